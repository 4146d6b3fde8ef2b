#include "geometry/snap.h"

#include <algorithm>
#include <format>
#include <glm/common.hpp>

#include "geometry/hash.h"
#include "geometry/normals.h"
#include "geometry/parallel.h"
#include "scene/cook_error.h"

namespace vgeo {
namespace {

constexpr double kMinStepsAlongDiagonal = 16384;
// Floats hold every code up to 2^24. Stand-ins and moved vertices may lie outside the source's box.
constexpr int kMaxCodeBits = 23;
constexpr size_t kEdgeSamples = 4096;
// The step is a sixteenth of the median edge, which keeps shapes, and half of a short one, which keeps small parts.
constexpr double kStepsPerMedianEdge = 16;
constexpr double kStepsPerShortEdge = 2;
constexpr size_t kShortEdgeRank = 10;  // One edge in this many is shorter.
// Generated normals are estimates, and finer steps would store their noise.
constexpr uint8_t kGeneratedNormalBits = 8;
constexpr uint8_t kGivenNormalBits = 10;

struct Box {
  glm::vec3 low{kRootError};
  glm::vec3 high{-kRootError};
};

/// Of the vertices that triangles use.
Box boxOf(const SourceMesh& mesh) {
  std::vector<Box> boxes(mesh.indices.size() / kCheapGrain + 1);
  parallelRuns(mesh.indices.size(), kCheapGrain, [&](size_t begin, size_t end) {
    Box box;
    for (size_t i = begin; i < end; ++i) {
      box = {glm::min(box.low, mesh.positions[mesh.indices[i]]), glm::max(box.high, mesh.positions[mesh.indices[i]])};
    }
    boxes[begin / kCheapGrain] = box;
  });
  Box all;
  for (const Box& box : boxes) all = {glm::min(all.low, box.low), glm::max(all.high, box.high)};
  return all;
}

double stepForEdges(const SourceMesh& mesh) {
  std::vector<double> lengths;
  const size_t count = std::min(kEdgeSamples, mesh.indices.size());
  for (size_t i = 0; i < count; ++i) {
    const size_t corner = count < kEdgeSamples ? i : mixHash(mixHash(1, i), 0) % mesh.indices.size();
    const size_t next = corner - corner % 3 + (corner + 1) % 3;
    const glm::dvec3 edge =
        glm::dvec3(mesh.positions[mesh.indices[corner]]) - glm::dvec3(mesh.positions[mesh.indices[next]]);
    if (edge != glm::dvec3(0)) lengths.push_back(glm::length(edge));
  }
  if (lengths.empty()) return 1;
  std::ranges::sort(lengths);
  return std::min(lengths[lengths.size() / 2] / kStepsPerMedianEdge,
                  lengths[lengths.size() / kShortEdgeRank] / kStepsPerShortEdge);
}

int32_t floorLog2(double value) { return value > 0 ? std::ilogb(value) : kMinGridExponent; }

Grid chooseGrid(const SourceMesh& mesh, double precisionMetres) {
  const Box box = boxOf(mesh);
  const glm::dvec3 size = glm::dvec3(box.high) - glm::dvec3(box.low);
  const int32_t finest = std::max(floorLog2(std::max({size.x, size.y, size.z})) - kMaxCodeBits, kMinGridExponent);
  Grid grid;
  if (precisionMetres > 0) {
    grid.exponent = floorLog2(precisionMetres);
    if (grid.exponent < finest) {
      throw CookError(
          std::format("mesh \"{}\" is more than 2^24 times as large as the precision; use a precision of {} m or more, "
                      "or split the mesh",
                      mesh.name, std::ldexp(1.0, finest)));
    }
  } else {
    grid.exponent =
        std::max(finest, floorLog2(std::min(stepForEdges(mesh), glm::length(size) / kMinStepsAlongDiagonal)));
  }
  if (grid.exponent > kMaxGridExponent) {
    throw CookError("mesh \"" + mesh.name + "\" needs a grid step above 2^30 m; check its units and the precision");
  }
  for (int i = 0; i < 3; ++i) {
    grid.origin[i] = std::ldexp(std::round(std::ldexp(box.low[i] + size[i] / 2, -grid.exponent)), grid.exponent);
  }
  return grid;
}

/// 8 bits if they lose nothing: most colours were bytes once.
uint8_t colourBitsFor(const SourceMesh& mesh) {
  const auto isByte = [](const glm::vec4& colour) {
    const glm::vec4 loss = glm::abs(colour * 255.F - glm::round(colour * 255.F));
    return std::max({loss.r, loss.g, loss.b, loss.a}) < 1e-3F;
  };
  return std::ranges::all_of(mesh.colourSets, [&](const auto& set) { return std::ranges::all_of(set, isByte); }) ? 8
                                                                                                                 : 16;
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
  size_t kept = std::ranges::find(collapsed, 1) - collapsed.begin();
  for (size_t t = kept; t < collapsed.size(); ++t) {
    if (collapsed[t] != 0) continue;
    std::copy_n(&patch.indices[3 * t], 3, &patch.indices[3 * kept]);
    patch.materials[kept++] = patch.materials[t];
  }
  patch.indices.resize(3 * kept);
  patch.materials.resize(kept);
}

}  // namespace

SnappedMesh snapMesh(SourceMesh mesh, double precisionMetres) {
  const VertexFormat format{
      .normalBits = mesh.normals.empty() ? kGeneratedNormalBits : kGivenNormalBits,
      .colourBits = colourBitsFor(mesh),
      .uvSets = static_cast<uint8_t>(std::min<size_t>(mesh.uvSets.size(), kMaxUvSets)),
      .colourSets = static_cast<uint8_t>(std::min<size_t>(mesh.colourSets.size(), kMaxColourSets)),
      .tangents = !mesh.tangents.empty()};
  SnappedMesh snapped{.grid = chooseGrid(mesh, precisionMetres), .patch = Patch(format, false)};
  Patch& patch = snapped.patch;

  std::vector<uint8_t> missing(mesh.positions.size());
  patch.codes = largeVector<int32_t>(mesh.positions.size() * patch.layout.count);
  const double stepsPerMetre = std::ldexp(1.0, -snapped.grid.exponent);
  parallelEach(mesh.positions.size(), [&](size_t v) {
    quantiseVertex(mesh, snapped.grid, stepsPerMetre, v, patch);
    missing[v] = mesh.normals.empty() || mesh.normals[v] == glm::vec3(0) ? 1 : 0;
  });
  patch.indices = std::move(mesh.indices);
  patch.materials = std::move(mesh.materials);
  parallelEach(patch.materials.size(), [&](size_t t) { patch.materials[t] = patchMaterial(patch.materials[t]); });
  const std::vector<glm::vec3> exact = std::move(mesh.positions);
  mesh = {};

  snapped.places = patch.places();
  dropCollapsedTriangles(patch, snapped.places);
  if (std::ranges::find(missing, 1) != missing.end()) generateNormals(patch, exact, missing, snapped.places);
  return snapped;
}

SourceMesh toSourceMesh(const Patch& patch) {
  SourceMesh mesh{.positions = patch.positions(), .indices = patch.indices, .materials = patch.materials};
  mesh.uvSets.resize(patch.format.uvSets);
  mesh.colourSets.resize(patch.format.colourSets > 0 || patch.baked() ? 1 : 0);
  for (size_t v = 0; v < patch.vertexCount(); ++v) {
    mesh.normals.push_back(patch.normal(v));
    for (uint32_t set = 0; set < patch.format.uvSets; ++set) mesh.uvSets[set].push_back(patch.uv(v, set));
    if (!mesh.colourSets.empty()) mesh.colourSets[0].push_back(patch.baked() ? patch.bakedColour(v) : patch.colour(v));
  }
  return mesh;
}

}  // namespace vgeo
