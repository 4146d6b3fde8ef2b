// Small scenes whose right answers are plain.
#pragma once

#include <cmath>

#include "scene/source_scene.h"

namespace vgeo::test {

/// Rolling ground of 2 n^2 triangles over the unit square, with UVs.
inline SourceScene makeSheet(uint32_t n) {
  SourceMesh mesh{.name = "sheet"};
  mesh.uvSets.resize(1);
  for (uint32_t i = 0; i < (n + 1) * (n + 1); ++i) {
    const uint32_t row = i / (n + 1);
    const glm::vec2 uv(static_cast<float>(i % (n + 1)) / n, static_cast<float>(row) / n);
    mesh.positions.emplace_back(uv.x, 0.1F * std::sin(9 * uv.x) * std::cos(7 * uv.y), uv.y);
    mesh.uvSets[0].push_back(uv);
    if (i % (n + 1) < n && row < n)
      mesh.indices.insert(mesh.indices.end(), {i, i + n + 1, i + 1, i + 1, i + n + 1, i + n + 2});
  }
  mesh.materials.resize(mesh.triangleCount());
  return {.meshes = {mesh}, .placements = {{.name = "sheet"}}, .materials = {{.name = "ground"}}};
}

/// A closed torus of 2 n^2 triangles.
inline SourceScene makeRing(uint32_t n) {
  SourceMesh mesh{.name = "ring"};
  const auto at = [n](uint32_t u, uint32_t v) { return u % n * n + v % n; };
  for (uint32_t u = 0; u < n; ++u) {
    for (uint32_t v = 0; v < n; ++v) {
      const glm::vec2 angles = glm::vec2(u, v) * 6.2831853F / static_cast<float>(n);
      const float reach = 1 + 0.4F * std::cos(angles.y);
      mesh.positions.emplace_back(reach * std::cos(angles.x), 0.4F * std::sin(angles.y), reach * std::sin(angles.x));
      mesh.indices.insert(mesh.indices.end(),
                          {at(u, v), at(u, v + 1), at(u + 1, v), at(u + 1, v), at(u, v + 1), at(u + 1, v + 1)});
    }
  }
  mesh.materials.resize(mesh.triangleCount());
  return {.meshes = {mesh}, .placements = {{.name = "ring"}}, .materials = {{.name = "stone"}}};
}

}  // namespace vgeo::test
