// Seeded meshes of things that are built from pieces: bars, wires, panes, sheets with backs, layers and bricks.
#pragma once

#include "cooker/dag/shapes.h"

namespace vgeo::test {

/// A tube through `points`, which has vertices only there.
inline void addTube(SourceMesh& mesh, const std::vector<glm::vec3>& points, float radius, int sides, bool capped) {
  const glm::vec3 axis = glm::normalize(points.back() - points.front());
  const glm::vec3 right =
      glm::normalize(glm::cross(axis, std::abs(axis.z) < 0.9F ? glm::vec3(0, 0, 1) : glm::vec3(1, 0, 0)));
  const glm::vec3 up = glm::cross(right, axis);
  const auto rim = [&](size_t point, int side) {
    const float angle = kTurn * static_cast<float>(side % sides) / static_cast<float>(sides);
    return points[point] + radius * (std::cos(angle) * right + std::sin(angle) * up);
  };
  const size_t last = points.size() - 1;
  for (int side = 0; side < sides; ++side) {
    for (size_t i = 0; i < last; ++i) {
      addTriangle(mesh, {rim(i, side), rim(i + 1, side), rim(i, side + 1)});
      addTriangle(mesh, {rim(i, side + 1), rim(i + 1, side), rim(i + 1, side + 1)});
    }
    if (!capped || side == 0 || side == sides - 1) continue;
    addTriangle(mesh, {rim(0, 0), rim(0, side), rim(0, side + 1)});
    addTriangle(mesh, {rim(last, 0), rim(last, side + 1), rim(last, side)});
  }
}

inline void addBar(SourceMesh& mesh, glm::vec3 from, glm::vec3 to, float radius, int sides) {
  addTube(mesh, {from, to}, radius, sides, true);
}

/// Bars between two rails, along X. A bar's only vertices lie in the rails, which stay when the bar goes.
inline void addRailing(SourceMesh& mesh, Dice& dice, int bars, float z) {
  const float pitch = dice.between(0.1F, 0.4F);
  const float height = dice.between(1, 2.5F);
  const float radius = dice.between(0.004F, 0.012F);
  const int sides = 4 + static_cast<int>(dice.below(5));
  const float half = pitch * static_cast<float>(bars) / 2;
  for (int bar = 0; bar < bars; ++bar) {
    const float x = pitch * (static_cast<float>(bar) + 0.5F);
    addBar(mesh, {x, 0, z}, {x, height, z}, radius, sides);
  }
  for (const float y : {0.F, height}) addBox(mesh, {half, y, z}, {half, 0.03F, 0.03F});
}

inline SourceMesh railing(Dice& dice) {
  SourceMesh mesh;
  addRailing(mesh, dice, 60, 0);
  return mesh;
}

/// So many bars that the finest levels are sampled sparsely.
inline SourceMesh manyRailings(Dice& dice) {
  SourceMesh mesh;
  for (int row = 0; mesh.triangleCount() < 130000; ++row) addRailing(mesh, dice, 200, 2 * static_cast<float>(row));
  return mesh;
}

/// Railings that have next to none of the area or the triangles of their mesh.
inline SourceMesh railingsOnLargeTerrain(Dice& dice) {
  SourceMesh mesh = scaled(largeTerrain(dice), 30);
  for (const float z : {3.F, 12.F, 27.F}) addRailing(mesh, dice, 40, z);
  return mesh;
}

/// Chain-link: zigzag wires that hook into their neighbours, between two posts.
inline SourceMesh wireFence(Dice& dice) {
  constexpr int kWires = 24;
  constexpr int kBends = 12;
  const float cell = dice.between(0.04F, 0.1F);
  const float radius = dice.between(0.001F, 0.003F);
  SourceMesh mesh;
  for (int wire = 0; wire < kWires; ++wire) {
    std::vector<glm::vec3> points;
    for (int bend = 0; bend <= kBends; ++bend) {
      const int side = (wire + bend) % 2;
      points.emplace_back(cell * static_cast<float>(wire + side), cell * static_cast<float>(bend),
                          2 * radius * static_cast<float>(side));
    }
    addTube(mesh, points, radius, 3, false);
  }
  for (const float x : {0.F, cell * kWires}) addBar(mesh, {x, 0, 0}, {x, cell * kBends, 0}, 0.02F, 8);
  return mesh;
}

/// Each pane is two triangles, whose corners all lie in the frame.
inline SourceMesh panesInFrames(Dice& dice) {
  SourceMesh mesh;
  for (int window = 0; window < 36; ++window) {
    const int row = window / 6;
    const glm::vec3 centre(2 * (window % 6), 2 * row, dice.between(-0.3F, 0.3F));
    const glm::vec2 half(dice.between(0.2F, 0.8F), dice.between(0.2F, 0.8F));
    for (const float side : {-1.F, 1.F}) {
      addBox(mesh, centre + glm::vec3(side * half.x, 0, 0), {0.03F, half.y, 0.04F});
      addBox(mesh, centre + glm::vec3(0, side * half.y, 0), {half.x, 0.03F, 0.04F});
    }
    addGrid(mesh, 1, 1,
            [&](float u, float v) { return centre + glm::vec3(half * glm::vec2(2 * v - 1, 2 * u - 1), 0); });
    mesh.materials.end()[-1] = mesh.materials.end()[-2] = 3;
  }
  return mesh;
}

enum class Back : uint8_t { Same, OtherMaterial, OtherUvs, OtherDiagonals };

/// Repeats each quad of a mesh of addGrid in reverse.
inline SourceMesh withBack(SourceMesh mesh, Back back) {
  const size_t frontVertices = mesh.positions.size();
  for (size_t i = 0; i < frontVertices; i += 6) {
    const auto [a, b, c, d] =
        std::array{mesh.positions[i], mesh.positions[i + 1], mesh.positions[i + 2], mesh.positions[i + 5]};
    addTriangle(mesh, back == Back::OtherDiagonals ? std::array{a, d, b} : std::array{a, c, b});
    addTriangle(mesh, back == Back::OtherDiagonals ? std::array{a, c, d} : std::array{c, d, b});
    if (back == Back::OtherMaterial) mesh.materials.end()[-1] = mesh.materials.end()[-2] = 1;
  }
  if (back != Back::OtherUvs) return mesh;
  mesh.uvSets.resize(1);
  for (size_t v = 0; v < mesh.positions.size(); ++v) {
    const glm::vec3& p = mesh.positions[v];
    mesh.uvSets[0].push_back(v < frontVertices ? glm::vec2(p.x, p.z) : glm::vec2(3 - p.z, p.x / 2));
  }
  return mesh;
}

inline SourceMesh twoSidedSheet(Dice& dice, Back back) { return withBack(rollingSheet(dice), back); }

/// Sheets that lie far closer to each other than their vertices do.
inline SourceMesh stackedLayers(Dice& dice) {
  SourceMesh mesh;
  const float gap = dice.between(0.00002F, 0.002F);
  const float wave = dice.between(3, 8);
  for (int layer = 0; layer < 12; ++layer) {
    addGrid(mesh, 10, 10, [&](float u, float v) {
      return glm::vec3(u, gap * static_cast<float>(layer) + 0.1F * std::sin(wave * u) * std::cos(4 * v), v);
    });
  }
  return mesh;
}

inline SourceMesh repeated(const SourceMesh& one, uint32_t times) {
  SourceMesh mesh;
  for (size_t t = 0; t < times * one.triangleCount(); ++t) addTriangle(mesh, one.triangle(t % one.triangleCount()));
  return mesh;
}

/// One ring, pasted in the same place again and again.
inline SourceMesh pastedCopies(Dice& dice) {
  const SourceMesh ring = lumpyRing(dice);
  return repeated(ring, 2 + dice.below(5));
}

/// A block of `side` cubed bricks, whose neighbours share their corners exactly. Some are missing.
inline SourceMesh blockOfBricks(Dice& dice, int side) {
  SourceMesh mesh;
  const glm::vec3 half = glm::vec3(2 + dice.below(3), 1, 2) / 32.F;
  for (int i = 0; i < side * side * side; ++i) {
    const glm::ivec3 cell(i % side, i / side % side, i / side / side);
    if (dice.below(10) != 0) addBox(mesh, 2.F * half * glm::vec3(cell), half);
  }
  return mesh;
}

inline SourceMesh touchingBricks(Dice& dice) { return blockOfBricks(dice, 6); }

/// Poles along the three axes that cross at `side` cubed joints.
inline SourceMesh latticeOfPoles(Dice& dice, int side) {
  SourceMesh mesh;
  const float radius = dice.between(0.01F, 0.05F);
  const glm::vec3 bay = glm::vec3(1.5F) + dice.inCube(0.5F);
  for (int i = 0; i < side * side * side; ++i) {
    const glm::ivec3 joint(i % side, i / side % side, i / side / side);
    for (int axis = 0; axis < 3; ++axis) {
      glm::ivec3 next = joint;
      if (++next[axis] < side) addBar(mesh, bay * glm::vec3(joint), bay * glm::vec3(next), radius, 4);
    }
  }
  return mesh;
}

inline SourceMesh scaffold(Dice& dice) { return latticeOfPoles(dice, 4); }

}  // namespace vgeo::test
