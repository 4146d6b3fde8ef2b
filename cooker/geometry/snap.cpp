#include "geometry/snap.h"

#include <algorithm>
#include <glm/common.hpp>

#include "geometry/normals.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

// Generated normals are estimates, and finer steps would store their noise.
constexpr uint8_t kGeneratedNormalBits = 8;
constexpr uint8_t kGivenNormalBits = 10;

/// 8 bits if they lose nothing: most colours were bytes once.
uint8_t colourBitsFor(const SourceMesh& mesh) {
  constexpr float kRounding = 1e-3F;  // In steps of a byte.
  const auto isByte = [](const glm::vec4& colour) {
    const glm::vec4 loss = glm::abs(colour * 255.F - glm::round(colour * 255.F));
    return std::max({loss.r, loss.g, loss.b, loss.a}) < kRounding;
  };
  const auto isAllBytes = [&](const auto& set) { return std::ranges::all_of(set, isByte); };
  return std::ranges::all_of(mesh.colourSets, isAllBytes) ? 8 : 16;
}

void quantiseVertex(const SourceMesh& mesh, const Grid& grid, double stepsPerMetre, size_t v, Patch& patch) {
  // Vertices that no triangle uses may lie anywhere.
  constexpr double kFarthest = 1 << 30;
  const std::span<int32_t> codes = patch.vertex(v);
  for (int i = 0; i < 3; ++i) {
    // Halves round up, never away from the origin, so that meshes with different origins agree.
    const double code = std::floor((mesh.positions[v][i] - grid.origin[i]) * stepsPerMetre + 0.5);
    codes[i] = static_cast<int32_t>(std::clamp(code, -kFarthest, kFarthest));
  }
  if (!mesh.normals.empty()) patch.setNormal(v, mesh.normals[v]);
  if (patch.format.tangents) {
    const glm::vec4& tangent = mesh.tangents[v];
    std::ranges::copy(quantiseDirection({tangent.x, tangent.y, tangent.z}, patch.format.normalBits),
                      &codes[patch.layout.tangent]);
    codes[patch.layout.tangent + 2] = tangent.w < 0 ? 1 : 0;
  }
  for (uint32_t set = 0; set < patch.format.uvSets; ++set) {
    if (!mesh.uvSets[set].empty()) patch.setUv(v, set, mesh.uvSets[set][v]);
  }
  for (uint32_t i = 0; i < 4U * patch.format.colourSets; ++i) {
    const auto& set = mesh.colourSets[i / 4];
    codes[patch.layout.colour + i] =
        quantiseColour(set.empty() ? 1 : set[v][static_cast<int>(i % 4)], patch.format.colourBits);
  }
}

void dropCollapsedTriangles(Patch& patch, std::span<const uint32_t> places) {
  std::vector<uint8_t> collapsed(patch.triangleCount());
  parallelEach(collapsed.size(), [&](size_t t) {
    const auto place = [&](size_t k) { return places[patch.indices[3 * t + k]]; };
    collapsed[t] = place(0) == place(1) || place(1) == place(2) || place(2) == place(0) ? 1 : 0;
  });
  dropTriangles(patch, collapsed);
}

}  // namespace

void dropTriangles(Patch& patch, std::span<const uint8_t> dropped) {
  size_t kept = std::ranges::find(dropped, 1) - dropped.begin();
  for (size_t t = kept; t < dropped.size(); ++t) {
    if (dropped[t] != 0) continue;
    std::copy_n(&patch.indices[3 * t], 3, &patch.indices[3 * kept]);
    patch.materials[kept++] = patch.materials[t];
  }
  patch.indices.resize(3 * kept);
  patch.materials.resize(kept);
}

SnappedMesh snapMesh(const SourceMesh& mesh, const Grid& grid) {
  const VertexFormat format{
      .normalBits = mesh.normals.empty() ? kGeneratedNormalBits : kGivenNormalBits,
      .colourBits = colourBitsFor(mesh),
      .uvSets = static_cast<uint8_t>(std::min<size_t>(mesh.uvSets.size(), kMaxUvSets)),
      .colourSets = static_cast<uint8_t>(std::min<size_t>(mesh.colourSets.size(), kMaxColourSets)),
      .tangents = !mesh.tangents.empty()};
  SnappedMesh snapped{.grid = grid, .patch = Patch(format, false)};
  Patch& patch = snapped.patch;
  SideTask allocating;
  allocating.start([&] {
    patch.indices = largeVector<uint32_t>(mesh.indices.size());
    patch.materials = largeVector<uint32_t>(mesh.materials.size());
  });
  patch.codes = largeVector<int32_t>(mesh.positions.size() * patch.layout.count);
  const double stepsPerMetre = std::ldexp(1.0, -grid.exponent);
  parallelEach(mesh.positions.size(), [&](size_t v) { quantiseVertex(mesh, grid, stepsPerMetre, v, patch); });
  allocating.wait();
  parallelEach(patch.materials.size(), [&](size_t t) {
    std::copy_n(&mesh.indices[3 * t], 3, &patch.indices[3 * t]);
    patch.materials[t] = patchMaterial(mesh.materials[t]);
  });
  snapped.places = patch.places();
  dropCollapsedTriangles(patch, snapped.places);
  return snapped;
}

void addMissingNormals(const SourceMesh& mesh, SnappedMesh& snapped) {
  std::vector<uint8_t> missing(mesh.positions.size());
  parallelEach(missing.size(),
               [&](size_t v) { missing[v] = mesh.normals.empty() || mesh.normals[v] == glm::vec3(0) ? 1 : 0; });
  if (std::ranges::find(missing, 1) == missing.end()) return;
  generateNormals(snapped.patch, mesh.positions, missing, snapped.places);
}

SourceMesh toSourceMesh(const Patch& patch) {
  SourceMesh mesh{.positions = patch.positions(), .indices = patch.indices, .materials = patch.materials};
  mesh.uvSets.resize(patch.format.uvSets);
  mesh.colourSets.resize(patch.format.colourSets > 0 || patch.baked() ? 1 : 0);
  const size_t vertices = patch.vertexCount();
  mesh.normals.resize(vertices);
  for (auto& set : mesh.uvSets) set.resize(vertices);
  for (auto& set : mesh.colourSets) set.resize(vertices);
  parallelEach(vertices, [&](size_t v) {
    mesh.normals[v] = patch.normal(v);
    for (uint32_t set = 0; set < patch.format.uvSets; ++set) mesh.uvSets[set][v] = patch.uv(v, set);
    if (!mesh.colourSets.empty()) mesh.colourSets[0][v] = patch.colour(v);
  });
  if (!patch.baked()) return mesh;
  for (size_t i = 0; i < patch.indices.size(); ++i) {
    if (isStandIn(patch.materials[i / 3])) mesh.colourSets[0][patch.indices[i]] = patch.bakedColour(patch.indices[i]);
  }
  return mesh;
}

}  // namespace vgeo
