#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "inspect/extract.h"
#include "inspect/text.h"
#include "inspect/verify.h"
#include "measure/deviation.h"
#include "pipeline/plants.h"

namespace vgeo {
namespace {

/// A mesh is measured at full detail, and as it is drawn when it spans so many pixels.
constexpr std::array<float, 6> kPixelsAcross{2048, 512, 128, 64, 32, 16};
/// Pictures are no finer than this: their cost grows with its square.
constexpr float kMostPicturePixels = 256;

constexpr float kStrictMaxFactor = 1.5F;
constexpr float kLooseP99Factor = 2.5F;
// What it takes for a picture to match.
constexpr float kCoverageTolerance = 0.1F;
constexpr float kColourTolerance = 0.1F;
constexpr float kMostMismatch = 0.35F;

glm::vec3 toGlm(const Float3& v) { return {v[0], v[1], v[2]}; }

bool hasArea(const SourceMesh& mesh) {
  for (size_t corner = 0; corner < mesh.indices.size(); corner += 3) {
    const auto at = [&](size_t i) { return glm::dvec3(mesh.positions[mesh.indices[corner + i]]); };
    if (glm::cross(at(1) - at(0), at(2) - at(0)) != glm::dvec3(0)) return true;
  }
  return false;
}

/// Leaves the source with the asset's meshes, in its order. The cooker keeps the order, and drops meshes without area.
/// Gives the reason if the asset is no cook of this scene.
std::string pairMeshes(const Asset& asset, SourceScene& source) {
  if (source.meshes.size() != asset.meshes.size()) joinSplitPlants(source);
  std::vector<uint32_t> numbers;
  std::vector<SourceMesh> kept;
  for (SourceMesh& mesh : source.meshes) {
    const bool keeps = source.meshes.size() == asset.meshes.size() || hasArea(mesh);
    numbers.push_back(keeps ? static_cast<uint32_t>(kept.size()) : kNone);
    if (keeps) kept.push_back(std::move(mesh));
  }
  source.meshes = std::move(kept);
  std::erase_if(source.placements, [&](const Placement& placement) { return numbers[placement.mesh] == kNone; });
  if (asset.meshes.size() != source.meshes.size() || asset.placements.size() != source.placements.size()) {
    return "it has " + countText(asset.meshes.size()) + " meshes in " + countText(asset.placements.size()) +
           " placements, and the source has " + countText(source.meshes.size()) + " in " +
           countText(source.placements.size());
  }
  for (size_t index = 0; index < asset.placements.size(); ++index) {
    const Placement& cooked = asset.placements[index];
    const Placement& given = source.placements[index];
    if (cooked.mesh != numbers[given.mesh] || cooked.transform != given.transform) {
      return "placement \"" + cooked.name + "\" is not where the source has it";
    }
  }
  return {};
}

Measurement measureCut(const AssetReader& reader, uint32_t mesh, const Cut& cut, float pixelSize, const Surface& source,
                       const Palette& cookedPalette) {
  const Asset& asset = reader.asset();
  Measurement result{.mesh = mesh, .triangles = countTriangles(asset, cut), .pixelSize = pixelSize};
  for (const uint32_t index : cut) {
    const Cluster& cluster = asset.clusters[index];
    result.error = std::max(result.error, ownError(asset, cluster));
    if (cluster.producer != kNone) result.bound = std::max(result.bound, asset.groups[cluster.producer].bound);
  }
  const SourceMesh triangles = readCut(reader, mesh, cut);
  const Surface cooked{triangles, cookedPalette};
  // Ten samples lie beyond the 99.9th percentile at the least, and a scene of many small meshes stays quick.
  const size_t samples = std::clamp<size_t>(4 * source.mesh.triangleCount(), 10000, 100000);
  const Deviation deviation = measureDeviation(source, cooked, samples);
  const PictureDifference pictures = comparePictures(source, cooked, pixelSize);
  result.max = deviation.max;
  result.p999 = deviation.p999;
  result.p99 = deviation.p99;
  result.coverage = pictures.coverage;
  result.mismatch = pictures.mismatch;
  result.colour = pictures.colour;
  return result;
}

std::vector<Measurement> measureMesh(const AssetReader& reader, uint32_t index, const Surface& source,
                                     const Palette& cookedPalette) {
  const Mesh& mesh = reader.asset().meshes[index];
  const float diagonal = glm::distance(toGlm(mesh.boundsMin), toGlm(mesh.boundsMax));
  std::vector<std::pair<Cut, float>> cuts;
  const auto add = [&](float error) {
    Cut cut = selectCut(reader.asset(), index, makeErrorView({}), error);
    if (cuts.empty() || cut != cuts.back().first) {
      cuts.emplace_back(std::move(cut), std::max(error, diagonal / kMostPicturePixels));
    }
  };
  add(0);
  for (const float pixels : kPixelsAcross) add(diagonal / pixels);

  std::vector<Measurement> measurements(cuts.size());
  tbb::parallel_for(size_t{0}, cuts.size(), [&](size_t i) {
    measurements[i] = measureCut(reader, index, cuts[i].first, cuts[i].second, source, cookedPalette);
  });
  return measurements;
}

/// How a cut breaks its bound, or nothing. The source is measured as it came, so snapping to the grid is allowed for.
std::string findBreach(const Mesh& mesh, const Measurement& m) {
  const float snap = std::ldexp(1.F, mesh.gridExponent);
  const auto beyond = [&](const char* what, float measured, float factor) {
    const float allowed = factor * m.error + snap;
    return measured <= allowed ? std::string()
                               : std::string(what) + " lies within " + metresText(measured) +
                                     " of the source, and must lie within " + metresText(allowed);
  };
  if (m.bound == Bound::Strict) {
    const std::string most = beyond("99.9% of it", m.p999, 1);
    return most.empty() ? beyond("all of it", m.max, kStrictMaxFactor) : most;
  }
  if (std::abs(m.coverage - 1) > kCoverageTolerance || m.mismatch > kMostMismatch || m.colour > kColourTolerance) {
    return "its picture doesn't match the source's: coverage " + numberText(m.coverage) + ", mismatch " +
           numberText(m.mismatch) + ", colour difference " + numberText(m.colour);
  }
  return beyond("99% of it", m.p99, kLooseP99Factor);
}

}  // namespace

SourceVerdict verifyAgainstSource(const AssetReader& reader, SourceScene source) {
  const Asset& asset = reader.asset();
  const std::string prefix = reader.source().name() + ": ";
  if (const std::string mismatch = pairMeshes(asset, source); !mismatch.empty()) {
    return {.faults = {prefix + mismatch + "; give the model and the settings that it was cooked from"}};
  }
  const AssetLook look = readLook(reader, {}, source.images);
  const Palette sourcePalette(source.materials, source.images);
  const Palette cookedPalette(look.materials, look.images);

  std::vector<std::vector<Measurement>> ofMesh(asset.meshes.size());
  tbb::parallel_for(uint32_t{0}, static_cast<uint32_t>(asset.meshes.size()), [&](uint32_t index) {
    const Double3& origin = asset.meshes[index].origin;
    for (glm::vec3& p : source.meshes[index].positions) p = glm::dvec3(p) - glm::dvec3(origin[0], origin[1], origin[2]);
    ofMesh[index] = measureMesh(reader, index, {source.meshes[index], sourcePalette}, cookedPalette);
  });

  SourceVerdict verdict;
  for (const std::vector<Measurement>& measurements : ofMesh) {
    for (const Measurement& measurement : measurements) {
      const Mesh& mesh = asset.meshes[measurement.mesh];
      verdict.measurements.push_back(measurement);
      if (std::string breach = findBreach(mesh, measurement); !breach.empty()) {
        verdict.faults.push_back(
            breach.insert(0, prefix + "mesh \"" + mesh.name + "\" at error " + metresText(measurement.error) + ": "));
      }
    }
  }
  return verdict;
}

}  // namespace vgeo
