#include "inspect/preview.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include "image/bitmap.h"
#include "inspect/extract.h"
#include "inspect/summary.h"
#include "measure/raster.h"

namespace vgeo {
namespace {

constexpr size_t kMostPreviews = 7;
/// Some sixty to a pixel. More would look the same, and only cost time and memory.
constexpr uint64_t kMostTriangles = 2'000'000;

/// Levels of the largest mesh, evenly spaced, with the errors that reach them.
std::vector<Preview> chooseLevels(const Asset& asset, const AssetSummary& summary) {
  const auto placed = [](const MeshSummary& mesh) { return mesh.instances * mesh.sourceTriangles; };
  const auto largest = std::ranges::max_element(summary.meshes, {}, placed);
  float stretch = 0;
  for (const Placement& placement : asset.placements) {
    if (&summary.meshes[placement.mesh] == &*largest) stretch = std::max(stretch, stretchBound(placement.transform));
  }
  const SceneCurve curve(asset);
  std::vector<Preview> levels;
  for (uint32_t level = 0; level < largest->levels.size(); ++level) {
    constexpr float kAboveRounding = 1.00001F;
    const float error = largest->levels[level].maxError * stretch * kAboveRounding;
    const uint64_t triangles = curve.triangles(error);
    if (triangles <= kMostTriangles && (levels.empty() || triangles != levels.back().triangles)) {
      levels.push_back({level, error, triangles});
    }
  }
  if (levels.size() <= kMostPreviews) return levels;
  std::vector<Preview> chosen(kMostPreviews);
  for (size_t i = 0; i < kMostPreviews; ++i) chosen[i] = levels[i * (levels.size() - 1) / (kMostPreviews - 1)];
  return chosen;
}

/// Adds a placed mesh, with what shading reads of it, relative to `centre`.
void appendPlaced(const SourceMesh& mesh, const Transform& transform, const glm::dvec3& centre, SourceMesh& out) {
  const auto column = [&](size_t c) {
    return glm::dvec3(transform.rows[0][c], transform.rows[1][c], transform.rows[2][c]);
  };
  const glm::dmat3 linear(column(0), column(1), column(2));
  const bool mirrored = glm::determinant(linear) < 0;
  const glm::dmat3 cofactors(glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]),
                             glm::cross(linear[0], linear[1]));
  const auto first = static_cast<uint32_t>(out.positions.size());
  for (size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    out.positions.emplace_back(linear * glm::dvec3(mesh.positions[vertex]) + column(3) - centre);
    const glm::dvec3 normal = cofactors * glm::dvec3(mesh.normals[vertex]) * (mirrored ? -1.0 : 1.0);
    out.normals.emplace_back(normal / std::max(glm::length(normal), std::numeric_limits<double>::min()));
    out.colourSets[0].push_back(mesh.colourSets.empty() ? glm::vec4(1) : mesh.colourSets[0][vertex]);
    for (size_t set = 0; set < out.uvSets.size(); ++set) {
      out.uvSets[set].push_back(set < mesh.uvSets.size() ? mesh.uvSets[set][vertex] : glm::vec2(0));
    }
  }
  for (size_t corner = 0; corner < mesh.indices.size(); ++corner) {
    out.indices.push_back(first + mesh.indices[mirrored ? corner + 2 - 2 * (corner % 3) : corner]);
  }
  out.materials.insert(out.materials.end(), mesh.materials.begin(), mesh.materials.end());
}

SourceMesh flatten(const SourceScene& scene, const glm::dvec3& centre) {
  SourceMesh flat;
  flat.colourSets.resize(1);
  for (const SourceMesh& mesh : scene.meshes) flat.uvSets.resize(std::max(flat.uvSets.size(), mesh.uvSets.size()));
  for (const Placement& placement : scene.placements) {
    appendPlaced(scene.meshes[placement.mesh], placement.transform, centre, flat);
  }
  return flat;
}

Bitmap light(const std::vector<Pixel>& pixels) {
  constexpr float kAmbient = 0.2F;
  constexpr float kSun = 0.7F;
  const glm::vec3 toSun = glm::normalize(glm::vec3(-0.1F, 0.75F, 0.65F));
  Bitmap bitmap{kPreviewSide, kPreviewSide, true, {}};
  const auto add = [&](float value) { bitmap.rgba.push_back(std::lround(255 * std::clamp(value, 0.F, 1.F))); };
  for (const Pixel& pixel : pixels) {
    const float coverage = std::max(pixel.coverage, 1e-6F);
    const float brightness = kAmbient + kSun * std::max(glm::dot(pixel.normal, toSun) / coverage, 0.F);
    for (int channel = 0; channel < 3; ++channel) {
      add(std::pow(std::max(pixel.albedo[channel], 0.F) / coverage * brightness, 1 / 2.2F));
    }
    add(pixel.coverage);
  }
  return bitmap;
}

}  // namespace

std::vector<Preview> drawPreviews(const AssetReader& reader, const std::filesystem::path& imageFolder) {
  const Asset& asset = reader.asset();
  if (asset.placements.empty()) return {};
  const AssetSummary summary = summarise(asset);
  const glm::dvec3 low(summary.boundsMin[0], summary.boundsMin[1], summary.boundsMin[2]);
  const glm::dvec3 high(summary.boundsMax[0], summary.boundsMax[1], summary.boundsMax[2]);
  const OrthoView view{.radius = static_cast<float>(glm::distance(low, high) / 2),
                       .toEye = glm::normalize(glm::vec3(0.5F, 0.4F, 0.8F)),
                       .side = kPreviewSide,
                       .subsamples = 3};
  if (!(view.radius > 0)) return {};
  AssetLook look = readLook(reader, imageFolder);
  const std::vector<SourceImage> images = std::move(look.images);  // Else each scene below would copy them.
  look.images.clear();
  const Palette palette(look.materials, images);

  std::vector<Preview> previews = chooseLevels(asset, summary);
  tbb::parallel_for(size_t{0}, previews.size(), [&](size_t i) {
    const SourceMesh flat =
        flatten(extractScene(reader, cutAtError(asset, previews[i].errorMetres), look), (low + high) / 2.0);
    previews[i].png = encodePng(light(rasterise(flat, palette, view)));
  });
  return previews;
}

}  // namespace vgeo
