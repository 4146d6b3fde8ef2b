// Seeded meshes of the kinds that simplifiers get wrong. Most have a few thousand triangles.
#pragma once

#include <cmath>
#include <functional>
#include <glm/geometric.hpp>
#include <numbers>
#include <random>

#include "scene/source_scene.h"

namespace vgeo::test {

inline constexpr float kTurn = 2 * std::numbers::pi_v<float>;

/// The standard distributions differ between libraries. These draws don't.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}
  float between(float low, float high) { return low + (high - low) * static_cast<float>(engine_() >> 8) * 0x1p-24F; }
  uint32_t below(size_t count) { return engine_() % count; }
  glm::vec3 inCube(float half) { return {between(-half, half), between(-half, half), between(-half, half)}; }

 private:
  std::mt19937 engine_;
};

inline void addTriangle(SourceMesh& mesh, const std::array<glm::vec3, 3>& corners) {
  for (const glm::vec3& corner : corners) {
    mesh.indices.push_back(mesh.positions.size());
    mesh.positions.push_back(corner);
  }
  mesh.materials.push_back(0);
}

/// Quads over u and v from 0 to 1, as unwelded triangles.
inline void addGrid(SourceMesh& mesh, int across, int along, const std::function<glm::vec3(float, float)>& surface) {
  const auto at = [&](int u, int v) { return surface(static_cast<float>(u) / across, static_cast<float>(v) / along); };
  for (int u = 0; u < across; ++u) {
    for (int v = 0; v < along; ++v) {
      addTriangle(mesh, {at(u, v), at(u, v + 1), at(u + 1, v)});
      addTriangle(mesh, {at(u + 1, v), at(u, v + 1), at(u + 1, v + 1)});
    }
  }
}

/// A whole turn gives exactly the angle 0, so that a surface closes.
inline float angleOf(float turns) { return kTurn * (turns - std::floor(turns)); }

inline void addBox(SourceMesh& mesh, glm::vec3 centre, glm::vec3 half) {
  for (int face = 0; face < 6; ++face) {
    addGrid(mesh, 1, 1, [&](float u, float v) {
      const float side = face < 3 ? 1 : -1;
      glm::vec3 corner;
      corner[face % 3] = side;
      corner[(face + 1) % 3] = 2 * v - 1;
      corner[(face + 2) % 3] = (2 * u - 1) * side;
      return centre + half * corner;
    });
  }
}

inline SourceMesh lumpyRing(Dice& dice) {
  SourceMesh mesh;
  const float lumps = dice.between(0.01F, 0.1F);
  const auto waves = static_cast<float>(2 + dice.below(7));
  addGrid(mesh, 40 + static_cast<int>(dice.below(20)), 24, [&](float u, float v) {
    const float a = angleOf(u);
    const float b = angleOf(v);
    const float tube = 0.35F + lumps * std::sin(waves * a) * std::cos(3 * b);
    const float reach = 1 + tube * std::cos(b);
    return glm::vec3(reach * std::cos(a), tube * std::sin(b), reach * std::sin(a));
  });
  return mesh;
}

inline SourceMesh rollingSheet(Dice& dice) {
  SourceMesh mesh;
  const glm::vec3 wave{dice.between(4, 14), dice.between(0.03F, 0.2F), dice.between(4, 14)};
  addGrid(mesh, 32, 32,
          [&](float u, float v) { return glm::vec3(u, wave.y * std::sin(wave.x * u) * std::cos(wave.z * v), v); });
  return mesh;
}

inline SourceMesh sheetWithHoles(Dice& dice) {
  const SourceMesh whole = rollingSheet(dice);
  SourceMesh mesh;
  for (size_t i = 0; i < whole.positions.size(); i += 3) {
    if (dice.below(12) != 0) addTriangle(mesh, {whole.positions[i], whole.positions[i + 1], whole.positions[i + 2]});
  }
  return mesh;
}

inline SourceMesh flatShadedRing(Dice& dice) {
  SourceMesh mesh = lumpyRing(dice);
  for (size_t i = 0; i < mesh.positions.size(); i += 3) {
    const glm::vec3* p = &mesh.positions[i];
    mesh.normals.insert(mesh.normals.end(), 3, glm::cross(p[1] - p[0], p[2] - p[0]));
  }
  return mesh;
}

/// Every few triangles lie elsewhere in the texture.
inline SourceMesh ringOfUvIslands(Dice& dice) {
  SourceMesh mesh = lumpyRing(dice);
  mesh.uvSets.resize(1);
  glm::vec3 island{0};
  for (size_t i = 0; i < mesh.positions.size(); ++i) {
    if (i % 18 == 0) island = dice.inCube(1);
    mesh.uvSets[0].emplace_back(island + 0.2F * mesh.positions[i]);
  }
  return mesh;
}

inline SourceMesh ringOfFourMaterials(Dice& dice) {
  SourceMesh mesh = lumpyRing(dice);
  for (size_t t = 0; t < mesh.triangleCount(); ++t) {
    mesh.materials[t] = dice.below(40) == 0 ? 3 : t / 300 % 3;
  }
  return mesh;
}

/// Separate planks, posts and bolts along the axes.
inline SourceMesh buildingOfBoxes(Dice& dice) {
  SourceMesh mesh;
  for (int box = 0; box < 150; ++box) {
    glm::vec3 half = glm::vec3(0.05F) + dice.inCube(0.04F);
    if (box % 4 != 3) half[box % 4] *= 8;
    addBox(mesh, dice.inCube(2), half);
  }
  return mesh;
}

/// They have almost no area, and so no weight in a quadric.
inline SourceMesh ringWithRopesAndSpecks(Dice& dice) {
  SourceMesh mesh = lumpyRing(dice);
  for (int rope = 0; rope < 2; ++rope) {
    const glm::vec3 foot = dice.inCube(1);
    addGrid(mesh, 4, 30, [&](float u, float v) {
      return foot + glm::vec3(0.003F * std::cos(angleOf(u)) + v * v, 3 * v, 0.003F * std::sin(angleOf(u)));
    });
    addBox(mesh, dice.inCube(3), glm::vec3(0.004F));
  }
  return mesh;
}

/// Single vertices stand out of a plane.
inline SourceMesh plainWithSpikes(Dice& dice) {
  constexpr int kSide = 32;
  std::vector<float> heights(size_t{kSide + 1} * (kSide + 1));
  for (int spike = 0; spike < 12; ++spike) heights[dice.below(heights.size())] = dice.between(-0.4F, 0.4F);
  SourceMesh mesh;
  addGrid(mesh, kSide, kSide,
          [&](float u, float v) { return glm::vec3(u, heights[std::lround((u * (kSide + 1) + v) * kSide)], v); });
  return mesh;
}

/// So many triangles that its finest levels are sampled sparsely: smooth, rough, stepped and spiky by quarters.
inline SourceMesh largeTerrain(Dice& dice) {
  constexpr int kSide = 250;
  const float roughness = dice.between(0.0002F, 0.004F);
  const float waves = dice.between(9, 60);
  std::vector<float> draws(size_t{kSide + 1} * (kSide + 1));
  for (float& draw : draws) draw = dice.between(0, 1);
  SourceMesh mesh;
  addGrid(mesh, kSide, kSide, [&](float u, float v) {
    const float draw = draws[std::lround(u * kSide) * (kSide + 1) + std::lround(v * kSide)];
    const float hills = 0.02F * std::sin(waves * u) * std::cos(13 * v);
    const std::array heights{hills, hills + roughness * draw, std::floor(200 * hills) / 200, draw < 0.002F ? 0.05F : 0};
    return glm::vec3(u, heights[std::min(static_cast<size_t>(4 * v), size_t{3})], v);
  });
  return mesh;
}

/// A gear of slivers that run its whole length, with a fan at each end.
inline SourceMesh longGear(Dice& dice) {
  SourceMesh mesh;
  const auto teeth = static_cast<float>(5 + dice.below(30));
  const float length = dice.between(0.1F, 6);
  addGrid(mesh, 300, 3, [&](float u, float v) {
    const float radius = v == 0 || v == 1 ? 0 : 1 + 0.1F * std::tanh(4 * std::sin(teeth * angleOf(u)));
    return glm::vec3(radius * std::cos(angleOf(u)), v < 0.5F ? 0 : length, radius * std::sin(angleOf(u)));
  });
  return mesh;
}

/// A coarse triangle that spans its mouth is farthest from it along a ridge, which samples easily miss.
inline SourceMesh bowl(Dice& dice) {
  SourceMesh mesh;
  const float reach = dice.between(0.15F, 0.45F) * kTurn;
  addGrid(mesh, 40, 20, [&](float u, float v) {
    const float radius = std::sin(reach * v);
    return glm::vec3(radius * std::cos(angleOf(u)), std::cos(reach * v), radius * std::sin(angleOf(u)));
  });
  return mesh;
}

/// Layers so close that the nearest surface is often the wrong one.
inline SourceMesh rolledSheet(Dice& dice) {
  SourceMesh mesh;
  const float turns = dice.between(2, 5);
  const float gap = dice.between(0.05F, 0.5F);
  addGrid(mesh, 160, 6, [&](float u, float v) {
    const float radius = 0.5F + gap * u;
    return glm::vec3(radius * std::cos(kTurn * turns * u), v * (1 + u), radius * std::sin(kTurn * turns * u));
  });
  return mesh;
}

/// Points, lines, copies, reversed copies, and fins that give an edge three triangles.
inline SourceMesh damagedRing(Dice& dice) {
  SourceMesh mesh = lumpyRing(dice);
  const size_t triangles = mesh.triangleCount();
  for (int fault = 0; fault < 30; ++fault) {
    const size_t first = size_t{3} * dice.below(triangles);
    const auto [a, b, c] = std::array{mesh.positions[first], mesh.positions[first + 1], mesh.positions[first + 2]};
    addTriangle(mesh, {a, a, a});
    addTriangle(mesh, {a, b, b});
    addTriangle(mesh, fault % 2 == 0 ? std::array{a, b, c} : std::array{c, b, a});
    addTriangle(mesh, {a, b, c + dice.inCube(0.1F)});
  }
  return mesh;
}

inline SourceMesh scaled(SourceMesh mesh, float scale) {
  for (glm::vec3& position : mesh.positions) position *= scale;
  return mesh;
}

inline SourceScene sceneOf(SourceMesh mesh) {
  return {.meshes = {std::move(mesh)},
          .placements = {{.name = "shape"}},
          .materials = {{.name = "white"},
                        {.name = "red", .baseColour = {1, 0, 0, 1}},
                        {.name = "green", .baseColour = {0, 1, 0, 1}},
                        {.name = "blue", .baseColour = {0, 0, 1, 1}}}};
}

}  // namespace vgeo::test
