#include <bit>
#include <cmath>

#include "modelling.h"

namespace vgeo::samples {
namespace {

constexpr uint64_t kDefaultTriangles = 131'072;
constexpr int kHillsPerSide = 2;
constexpr float kHillMetres = 7;

glm::vec3 groundColour(glm::vec3 normal, float patches) {
  const glm::vec3 turf =
      glm::mix(glm::vec3(0.07F, 0.15F, 0.03F), glm::vec3(0.19F, 0.24F, 0.06F), 0.5F + 0.5F * patches);
  return glm::mix(glm::vec3(0.24F, 0.2F, 0.16F), turf, glm::smoothstep(0.68F, 0.86F, normal.y));
}

}  // namespace

SourceScene makeTerrain(const Options& options) {
  const uint32_t cells = atLeast(1, std::sqrt((options.triangles != 0 ? options.triangles : kDefaultTriangles) / 2.));
  // Octaves down to the size of a cell, so that more triangles mean more detail.
  const int octaves = std::max(1, static_cast<int>(std::bit_width(cells)) - 2);
  const Fractal hills{.seed = options.seed, .octaves = octaves, .gain = 0.46F, .period = kHillsPerSide};
  const Fractal patches{.seed = options.seed + 1, .octaves = 2, .period = 4 * kHillsPerSide};
  const auto inNoise = [&](uint32_t x, uint32_t z) {
    return glm::vec3(x % cells, 0, z % cells) * (static_cast<float>(kHillsPerSide) / cells) + 0.37F;
  };

  // Opposite borders read the same heights, so they agree exactly, and so do their normals and colours.
  std::vector<float> heights(size_t{cells} * cells);
  for (uint32_t i = 0; i < heights.size(); ++i) heights[i] = kHillMetres * noise(inNoise(i % cells, i / cells), hills);
  const auto height = [&](uint32_t x, uint32_t z) { return heights[size_t{z % cells} * cells + x % cells]; };
  const auto metres = [&](uint32_t index) { return static_cast<float>(double{kTerrainSideMetres} * index / cells); };

  SourceMesh mesh{.colourSets = {{}}};
  const size_t vertices = size_t{cells + 1} * (cells + 1);
  mesh.positions.reserve(vertices);
  mesh.normals.reserve(vertices);
  mesh.colourSets[0].reserve(vertices);
  mesh.indices.reserve(6 * heights.size());
  mesh.materials.reserve(2 * heights.size());
  for (uint32_t x = 0; x <= cells; ++x) {
    for (uint32_t z = 0; z <= cells; ++z) {
      const glm::vec3 normal = glm::normalize(glm::vec3(height(x + cells - 1, z) - height(x + 1, z), 2 * metres(1),
                                                        height(x, z + cells - 1) - height(x, z + 1)));
      addVertex(mesh, {metres(x), height(x, z), metres(z)}, groundColour(normal, noise(inNoise(x, z) * 4.F, patches)));
      mesh.normals.push_back(normal);
    }
  }
  addGrid(mesh, 0, cells + 1, cells + 1, 0);
  return makeScene("terrain", std::move(mesh), {makeMaterial("ground", glm::vec3(1), 0.95F)});
}

}  // namespace vgeo::samples
