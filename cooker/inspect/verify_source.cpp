#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "geometry/parallel.h"
#include "inspect/extract.h"
#include "inspect/text.h"
#include "inspect/verify.h"
#include "inspect/verify_layers.h"
#include "measure/deviation.h"
#include "plan/plan.h"

namespace vgeo {
namespace {

/// A mesh is measured at full detail, and as it is drawn when it spans so many pixels.
constexpr std::array<float, 9> kPixelsAcross{4096, 2048, 1024, 512, 256, 128, 64, 32, 16};
/// The cost of a picture grows with the square of these.
constexpr float kMostPicturePixels = 256;
constexpr float kMostSubsamplesAcross = 384;
constexpr size_t kMostSamples = 100000;

constexpr float kStrictMaxFactor = 1.5F;
constexpr float kLooseP99Factor = 2.5F;
// What it takes for a picture to match.
constexpr float kCoverageTolerance = 0.1F;
constexpr float kColourTolerance = 0.1F;
constexpr float kMostMismatch = 0.35F;
// A thin edge can fold over within the error, which turns a few faces away.
constexpr float kMostHoles = 0.03F;

glm::vec3 toGlm(const Float3& v) { return {v[0], v[1], v[2]}; }

/// Why the asset is no cook of the planned scene, or nothing.
std::string findMismatch(const Asset& asset, const SourceScene& source) {
  if (asset.meshes.size() != source.meshes.size() || asset.placements.size() != source.placements.size()) {
    return "it has " + countText(asset.meshes.size()) + " meshes in " + countText(asset.placements.size()) +
           " placements, and a cook of the source has " + countText(source.meshes.size()) + " in " +
           countText(source.placements.size());
  }
  for (size_t index = 0; index < asset.placements.size(); ++index) {
    const Placement& cooked = asset.placements[index];
    if (cooked.mesh != source.placements[index].mesh || cooked.transform != source.placements[index].transform) {
      return "placement \"" + cooked.name + "\" is not where the source has it";
    }
  }
  if (asset.materials.size() < source.materials.size()) return "it lacks some of the source's materials";
  return {};
}

/// Samples by area miss a wire among walls. This is the middle of each opaque triangle that is at least `minWidth`
/// wide, or of about `most` of them.
std::vector<glm::vec3> middlesOfTriangles(const Surface& surface, float minWidth, size_t most) {
  const size_t triangles = surface.mesh.triangleCount();
  std::vector<glm::vec3> middles;
  for (size_t t = 0; t < triangles; t += triangles / most + 1) {
    const Corners3 p = surface.mesh.triangle(t);
    if (surface.palette.material(surface.mesh.materials[t]).alphaMode != AlphaMode::Opaque) continue;
    if (glm::length(areaVector(p)) > minWidth * boxAround(p).diagonal()) middles.push_back((p[0] + p[1] + p[2]) / 3.F);
  }
  return middles;
}

/// Measures the cuts of one mesh. A small mesh gets few samples and small pictures, unless they show a fault.
class MeshMeasurer {
 public:
  MeshMeasurer(const AssetReader& reader, uint32_t mesh, const Surface& source, const Palette& cookedPalette)
      : reader_(reader),
        index_(mesh),
        mesh_(reader.asset().meshes[mesh]),
        source_(source),
        cookedPalette_(cookedPalette),
        diagonal_(glm::distance(toGlm(mesh_.boundsMin), toGlm(mesh_.boundsMax))),
        middles_(middlesOfTriangles(source, 2 * snap(), kMostSamples)) {}

  [[nodiscard]] std::vector<Measurement> measureCuts() const {
    std::vector<std::pair<Cut, float>> cuts;
    const auto add = [&](float error) {
      Cut cut = selectCut(reader_.asset(), index_, makeErrorView({}), error);
      if (cuts.empty() || cut != cuts.back().first) cuts.emplace_back(std::move(cut), error);
    };
    add(0);
    for (const float pixels : kPixelsAcross) add(diagonal_ / pixels);
    std::vector<Measurement> measurements(cuts.size());
    parallelTasks(cuts.size(), [&](size_t i) { measurements[i] = measure(cuts[i].first, cuts[i].second); });
    return measurements;
  }

  /// Each way in which a cut breaks its bound.
  [[nodiscard]] std::vector<std::string> findBreaches(const Measurement& m) const {
    std::vector<std::string> breaches{breachOfDistance(m), breachOfPicture(m)};
    std::erase(breaches, "");
    return breaches;
  }

 private:
  [[nodiscard]] std::string breachOfDistance(const Measurement& m) const {
    const auto beyond = [&](const char* what, float measured, float factor) {
      const float allowed = factor * m.error + snap();
      return measured <= allowed ? std::string()
                                 : std::string(what) + " lies within " + metresText(measured) +
                                       " of the source, and must lie within " + metresText(allowed);
    };
    if (m.bound == Bound::Loose) return beyond("99% of it", m.p99, kLooseP99Factor);
    const std::string most = beyond("99.9% of it", m.p999, 1);
    return most.empty() ? beyond("all of it", m.max, kStrictMaxFactor) : most;
  }

  [[nodiscard]] std::string breachOfPicture(const Measurement& m) const {
    const bool isLoose = m.bound == Bound::Loose;
    if (m.holes > kMostHoles) {
      return "it is missing or faces away from the eye over " + numberText(100 * m.holes) +
             "% of the source's area, which shows as holes";
    }
    // A grid that the user chose may be coarse enough to change the picture of full detail.
    const bool mustMatch = isLoose || (m.error == 0 && snap() * kPixelsAcross[0] < diagonal_);
    const bool matches = std::abs(m.coverage - 1) <= kCoverageTolerance && m.colour <= kColourTolerance &&
                         (!isLoose || m.mismatch <= kMostMismatch);
    if (!mustMatch || matches) return {};
    return "its picture doesn't match the source's: coverage " + numberText(m.coverage) + ", mismatch " +
           numberText(m.mismatch) + ", colour difference " + numberText(m.colour);
  }

  /// The source is measured as it came, so snapping to the grid is allowed for.
  [[nodiscard]] float snap() const { return std::ldexp(1.F, mesh_.gridExponent); }

  [[nodiscard]] Measurement measure(const Cut& cut, float selectedError) const {
    const Asset& asset = reader_.asset();
    Measurement result{.mesh = index_, .triangles = countTriangles(asset, cut)};
    for (const uint32_t index : cut) {
      const Cluster& cluster = asset.clusters[index];
      result.error = std::max(result.error, ownError(asset, cluster));
      if (cluster.producer != kNone) result.bound = std::max(result.bound, asset.groups[cluster.producer].bound);
    }
    const SourceMesh triangles = readCut(reader_, index_, cut);
    const IndexedSurface cooked({triangles, cookedPalette_});
    const float farthestMiddle = deviationOf(middles_, cooked.index).max;
    const auto look = [&](size_t samples, float subsamplesAcross) {
      const Deviation deviation = measureDeviation(source_, cooked, samples);
      result.max = std::max(deviation.max, farthestMiddle);
      result.p999 = deviation.p999;
      result.p99 = deviation.p99;
      const float reach = kStrictMaxFactor * result.error + snap();
      result.holes = result.bound == Bound::Strict ? measureHoles(source_, cooked, reach, samples / kSamplesPerRay) : 0;
      result.pixelSize = std::max(selectedError, diagonal_ / std::min(kMostPicturePixels, subsamplesAcross / 1.5F));
      const PictureDifference pictures =
          comparePictures(source_, cooked, result.pixelSize, static_cast<uint32_t>(subsamplesAcross));
      result.coverage = pictures.coverage;
      result.mismatch = pictures.mismatch;
      result.colour = pictures.colour;
    };
    const size_t sourceTriangles = source_.mesh.triangleCount();
    const float across =
        std::min(kSubsamplesPerRootTriangle * std::sqrt(static_cast<float>(sourceTriangles)) + kFewestSubsamplesAcross,
                 kMostSubsamplesAcross);
    look(std::min(kSamplesPerTriangle * sourceTriangles + kFewestSamples, kMostSamples),
         result.bound == Bound::Loose ? kMostSubsamplesAcross : across);
    if (!findBreaches(result).empty()) look(kMostSamples, kMostSubsamplesAcross);
    return result;
  }

  static constexpr size_t kSamplesPerTriangle = 6;
  static constexpr size_t kFewestSamples = 400;
  static constexpr size_t kSamplesPerRay = 8;
  static constexpr float kSubsamplesPerRootTriangle = 1.5F;
  static constexpr float kFewestSubsamplesAcross = 24;

  const AssetReader& reader_;
  uint32_t index_;
  const Mesh& mesh_;
  IndexedSurface source_;
  const Palette& cookedPalette_;
  float diagonal_;
  std::vector<glm::vec3> middles_;  ///< Of triangles that the grid can't have collapsed.
};

/// `source` is moved into the mesh's space.
Verification verifyMesh(const AssetReader& reader, uint32_t index, SourceMesh source, const MeshPlan& plan,
                        const Palette& sourcePalette, const Palette& cookedPalette) {
  const Mesh& mesh = reader.asset().meshes[index];
  const std::string subject = "mesh \"" + mesh.name + "\"";
  for (glm::vec3& p : source.positions) p = glm::dvec3(p) - glm::dvec3(mesh.origin[0], mesh.origin[1], mesh.origin[2]);
  const MeshMeasurer measurer(reader, index, {source, sourcePalette}, cookedPalette);
  Verification result{measurer.measureCuts()};
  if (plan.unmetStepMetres > 0) {
    result.faults.push_back(subject + ": its grid step is " + metresText(std::ldexp(1.0, mesh.gridExponent)) +
                            ", and its shape needs " + metresText(plan.unmetStepMetres) + "; look for a stray vertex");
  }
  for (const Measurement& m : result.measurements) {
    const std::string place = subject + " at error " + metresText(m.error) + ": ";
    for (const std::string& breach : measurer.findBreaches(m)) result.faults.push_back(place + breach);
  }
  return result;
}

}  // namespace

Verification verifyAgainstSource(const AssetReader& reader, SourceScene source, CookSettings settings) {
  const Asset& asset = reader.asset();
  const std::string prefix = reader.source().name() + ": ";
  // Leaving a plant's meshes apart is never wrong.
  if (asset.meshes.size() == source.meshes.size()) settings.joinPlants = false;
  const CookPlan plan = planCook(source, settings);
  if (const std::string mismatch = findMismatch(asset, source); !mismatch.empty()) {
    return {.faults = {prefix + mismatch + "; give the model and the settings that it was cooked from"}};
  }
  const AssetLook look = readLook(reader, {}, source.images);
  const Palette sourcePalette(source.materials, source.images);
  const Palette cookedPalette(look.materials, look.images);
  std::vector<Verification> ofMesh(asset.meshes.size());
  parallelTasks(ofMesh.size(), [&](size_t m) {
    ofMesh[m] = verifyMesh(reader, m, std::move(source.meshes[m]), plan.meshes[m], sourcePalette, cookedPalette);
  });

  Verification all;
  for (const Verification& mesh : ofMesh) {
    std::ranges::copy(mesh.measurements, std::back_inserter(all.measurements));
    std::ranges::copy(mesh.faults, std::back_inserter(all.faults));
  }
  std::ranges::copy(findSunkOverlays(reader, plan.contacts), std::back_inserter(all.faults));
  for (std::string& fault : all.faults) fault.insert(0, prefix);
  return all;
}

}  // namespace vgeo
