// Seeded scenes that need a decision from the plan: overlays, cards, wind weights and a stray triangle.
#pragma once

#include <algorithm>

#include "cooker/dag/structures.h"
#include "image/bitmap.h"

namespace vgeo::test {

/// Adds a mesh with a placement and a material of its own, all of one name.
inline void addMesh(SourceScene& scene, SourceMesh mesh, const Material& material) {
  mesh.name = material.name;
  std::ranges::fill(mesh.materials, scene.materials.size());
  scene.placements.push_back({.name = material.name, .mesh = static_cast<uint32_t>(scene.meshes.size())});
  scene.meshes.push_back(std::move(mesh));
  scene.materials.push_back(material);
}

/// Lays the whole texture over the grid that was added last.
inline void addGridUvs(SourceMesh& mesh, int across, int along) {
  SourceMesh flat;
  addGrid(flat, across, along, [](float u, float v) { return glm::vec3(u, v, 0); });
  mesh.uvSets.resize(1);
  for (const glm::vec3& p : flat.positions) mesh.uvSets[0].emplace_back(p);
}

/// White, and clear where `isOpaque(u, v)` is false.
inline SourceImage maskImage(const std::function<bool(float, float)>& isOpaque) {
  constexpr uint32_t kSide = 32;
  Bitmap bitmap{kSide, kSide, true, {}};
  for (uint32_t y = 0; y < kSide; ++y) {
    for (uint32_t x = 0; x < kSide; ++x) {
      const bool opaque = isOpaque((static_cast<float>(x) + 0.5F) / kSide, (static_cast<float>(y) + 0.5F) / kSide);
      bitmap.rgba.insert(bitmap.rgba.end(), {255, 255, 255, static_cast<uint8_t>(opaque ? 255 : 0)});
    }
  }
  return {"mask.png", "image/png", encodePng(bitmap)};
}

inline SourceImage discImage() {
  return maskImage([](float u, float v) { return std::hypot(u - 0.5F, v - 0.5F) < 0.45F; });
}

/// It is cut out by the scene's first image.
inline Material maskedMaterial(const std::string& name, const Float4& colour = {1, 1, 1, 1}) {
  return {.name = name,
          .baseColour = colour,
          .alphaMode = AlphaMode::Mask,
          .doubleSided = true,
          .baseColourTexture = {.image = 0}};
}

// Every overlay below is red, and its base has no red in it.
inline constexpr Float4 kRed{1, 0, 0, 1};
inline constexpr Float4 kGreen{0, 1, 0, 1};

/// A mesh of square decals `side` metres wide, a millimetre above a mesh of 200 m of ground.
inline SourceScene decalsOnGround(Dice& dice, bool masked, float side = 4) {
  SourceMesh ground;
  addGrid(ground, 16, 16, [](float u, float v) { return 200.F * glm::vec3(u - 0.5F, 0, v - 0.5F); });
  SourceMesh decals;
  for (int i = 0; i < 64; ++i) {
    const glm::vec2 corner = 24.F * glm::vec2(glm::ivec2(i % 8, i / 8)) - 95.F + glm::vec2(dice.inCube(2));
    addGrid(decals, 1, 1,
            [&](float u, float v) { return glm::vec3(corner.x + side * u, 0.001F, corner.y + side * v); });
    addGridUvs(decals, 1, 1);
  }
  SourceScene scene{.images = {discImage()}};
  addMesh(scene, ground, {.name = "ground", .baseColour = kGreen});
  addMesh(scene, decals, masked ? maskedMaterial("decals", kRed) : Material{.name = "decals", .baseColour = kRed});
  return scene;
}

/// A label 1 m high and a few millimetres off an upright tank, on the side that faces +Z.
inline SourceScene labelOnTank(Dice& dice) {
  const float gap = dice.between(0.002F, 0.004F);
  const auto onCylinder = [](float radius, float turns, float y) {
    return glm::vec3(radius * std::cos(angleOf(turns)), y, radius * std::sin(angleOf(turns)));
  };
  SourceMesh tank;
  addGrid(tank, 96, 12, [&](float u, float v) { return onCylinder(1, u, 3 * v); });
  SourceMesh label;
  addGrid(label, 40, 12, [&](float u, float v) { return onCylinder(1 + gap, 0.125F + u / 4, 1 + v); });
  SourceScene scene;
  addMesh(scene, tank, {.name = "tank", .baseColour = kGreen});
  addMesh(scene, label, {.name = "label", .baseColour = kRed});
  return scene;
}

/// A winding road 6 m wide, 3 cm above 40 m of hills.
inline SourceScene roadOnTerrain(Dice& dice) {
  const glm::vec3 wave{dice.between(0.1F, 0.2F), dice.between(0.5F, 1), dice.between(0.1F, 0.2F)};
  const auto onHills = [&](float x, float z, float lift) {
    return glm::vec3(x, lift + wave.y * std::sin(wave.x * x) * std::cos(wave.z * z), z);
  };
  SourceMesh terrain;
  addGrid(terrain, 40, 40, [&](float u, float v) { return onHills(40 * u, 40 * v, 0); });
  SourceMesh road;
  addGrid(road, 8, 60, [&](float u, float v) { return onHills(17 + 6 * u + 5 * std::sin(5 * v), 1 + 38 * v, 0.03F); });
  SourceScene scene;
  addMesh(scene, terrain, {.name = "terrain", .baseColour = kGreen});
  addMesh(scene, road, {.name = "road", .baseColour = kRed});
  return scene;
}

/// A meadow of tufts, each two masked cards that cross.
inline SourceScene cardField(Dice& dice, int tufts) {
  SourceMesh mesh;
  const float half = 0.15F * std::sqrt(static_cast<float>(tufts));
  for (int tuft = 0; tuft < tufts; ++tuft) {
    const glm::vec3 foot = dice.inCube(half) * glm::vec3(1, 0, 1);
    const float turn = dice.between(0, 1);
    const float size = dice.between(0.3F, 0.6F);
    for (const float angle : {angleOf(turn), angleOf(turn + 0.25F)}) {
      addGrid(mesh, 1, 1, [&](float u, float v) {
        return foot + size * glm::vec3((u - 0.5F) * std::cos(angle), v, (u - 0.5F) * std::sin(angle));
      });
      addGridUvs(mesh, 1, 1);
    }
  }
  SourceScene scene{.images = {maskImage([](float u, float v) { return std::fmod(4 * u, 1.F) < 0.8F * (1 - v); })}};
  addMesh(scene, mesh, maskedMaterial("grass", kGreen));
  return scene;
}

/// Opaque ribbons with one side, which fall from the top of a head.
inline SourceMesh hair(Dice& dice) {
  SourceMesh mesh;
  for (int strand = 0; strand < 500; ++strand) {
    const float angle = dice.between(0, kTurn);
    const glm::vec3 out(std::cos(angle), 0, std::sin(angle));
    const float twist = angle + dice.between(-0.8F, 0.8F);
    const glm::vec3 across(std::sin(twist), 0, -std::cos(twist));
    const float root = dice.between(0.1F, 1.3F);
    const float length = dice.between(0.15F, 0.3F);
    addGrid(mesh, 1, 6, [&](float u, float v) {
      const float reach = 0.1F * std::sin(root) + 0.06F * std::sqrt(v);
      return reach * out + glm::vec3(0, 0.1F * std::cos(root) - length * v * v, 0) + 0.002F * u * across;
    });
  }
  return mesh;
}

/// White vertex colours whose alpha grows with the height, from 0 to `most`.
inline SourceScene withWindInAlpha(SourceScene scene, float most = 0.4F) {
  SourceMesh& mesh = scene.meshes[0];
  const float top = std::ranges::max(mesh.positions, {}, [](const glm::vec3& p) { return p.y; }).y;
  mesh.colourSets.resize(1);
  mesh.colourSets[0].resize(mesh.positions.size(), glm::vec4(1));
  for (size_t v = 0; v < mesh.positions.size(); ++v)
    mesh.colourSets[0][v].a = most * std::max(mesh.positions[v].y, 0.F) / top;
  return scene;
}

/// A ring 3 m across, and one triangle `distance` metres away.
inline SourceScene ringWithStrayTriangle(Dice& dice, float distance) {
  SourceMesh mesh = lumpyRing(dice);
  mesh.name = "ring";
  addTriangle(mesh, {{{distance, 0, 0}, {distance, 1, 0}, {distance, 0, 1}}});
  return sceneOf(mesh);
}

}  // namespace vgeo::test
