#include <gtest/gtest.h>
#include <vgeo/samples.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <map>
#include <set>

#include "image/bitmap.h"

namespace vgeo::samples {
namespace {

size_t countTriangles(const SourceScene& scene) {
  size_t triangles = 0;
  for (const SourceMesh& mesh : scene.meshes) triangles += mesh.triangleCount();
  return triangles;
}

void expectValid(const SourceMesh& mesh, size_t materials) {
  const size_t vertices = mesh.positions.size();
  ASSERT_GT(mesh.triangleCount(), 0U);
  EXPECT_EQ(mesh.materials.size() * 3, mesh.indices.size());
  EXPECT_LT(std::ranges::max(mesh.indices), vertices);
  EXPECT_LT(std::ranges::max(mesh.materials), materials);
  EXPECT_EQ(mesh.normals.size(), vertices);
  EXPECT_TRUE(mesh.tangents.empty() || mesh.tangents.size() == vertices);
  for (const auto& uvs : mesh.uvSets) EXPECT_EQ(uvs.size(), vertices);
  for (const auto& colours : mesh.colourSets) EXPECT_EQ(colours.size(), vertices);
  EXPECT_TRUE(std::ranges::all_of(mesh.positions, [](glm::vec3 position) { return glm::length(position) < 200; }));
  EXPECT_TRUE(
      std::ranges::all_of(mesh.normals, [](glm::vec3 normal) { return std::abs(glm::length(normal) - 1) < 1e-4; }));
}

/// Of one material's triangles, with vertices matched by exact position.
struct Solid {
  size_t openEdges = 0;
  double volume = 0;
};

Solid measureSolid(const SourceMesh& mesh, uint32_t material) {
  Solid solid;
  std::map<std::pair<Float3, Float3>, int> balance;
  for (size_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
    if (mesh.materials[triangle] != material) continue;
    const auto corner = [&](size_t i) { return mesh.positions[mesh.indices[3 * triangle + i % 3]]; };
    solid.volume += glm::dot(corner(0), glm::cross(corner(1), corner(2))) / 6;
    for (size_t i = 0; i < 3; ++i) {
      const auto from = std::bit_cast<Float3>(corner(i));
      const auto to = std::bit_cast<Float3>(corner(i + 1));
      balance[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  solid.openEdges = std::ranges::count_if(balance, [](const auto& edge) { return edge.second != 0; });
  return solid;
}

TEST(Samples, AreValidScenesAtEverySize) {
  for (const Sample& sample : allSamples()) {
    for (const uint64_t triangles : {1, 300, 5000}) {
      SCOPED_TRACE(std::string(sample.name) + " of " + std::to_string(triangles));
      const SourceScene scene = sample.make({.triangles = triangles, .textureSide = 4});
      for (const SourceMesh& mesh : scene.meshes) expectValid(mesh, scene.materials.size());
      std::set<uint32_t> placed;
      for (const Placement& placement : scene.placements) placed.insert(placement.mesh);
      EXPECT_EQ(placed.size(), scene.meshes.size());
      std::set<std::string> names;
      for (const Material& material : scene.materials) {
        EXPECT_TRUE(names.insert(material.name).second);
        EXPECT_TRUE(material.baseColourTexture.image == kNone ||
                    material.baseColourTexture.image < scene.images.size());
      }
    }
  }
}

TEST(Samples, HaveAboutTheTrianglesAskedFor) {
  for (const Sample& sample : allSamples()) {
    for (const uint64_t triangles : {20'000, 70'000}) {
      EXPECT_NEAR(countTriangles(sample.make({.triangles = triangles, .textureSide = 0})), triangles, triangles * 0.06)
          << sample.name;
    }
  }
}

TEST(Samples, DependOnTheirSeedAlone) {
  for (const Sample& sample : allSamples()) {
    const auto positions = [&](uint32_t seed) {
      return sample.make({.seed = seed, .triangles = 1000, .textureSide = 0}).meshes[0].positions;
    };
    EXPECT_TRUE(positions(7) == positions(7)) << sample.name;
    EXPECT_FALSE(positions(7) == positions(8)) << sample.name;
  }
}

TEST(Samples, SolidPartsAreClosedAndFaceOutward) {
  for (const auto make : {makeRock, makeTree, makePalm}) {
    const Solid solid = measureSolid(make({.triangles = 3000, .textureSide = 4}).meshes[0], 0);
    EXPECT_EQ(solid.openEdges, 0U);
    EXPECT_GT(solid.volume, 0.1);
  }
  EXPECT_GT(measureSolid(makeGrass().meshes[0], 0).openEdges, 0U);
}

TEST(Rock, HasUvSeamsButNoSeamsInItsNormals) {
  const SourceMesh mesh = makeRock({.triangles = 1200, .textureSide = 4}).meshes[0];
  std::map<Float3, size_t> firstAt;
  size_t seamVertices = 0;
  for (size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    const size_t first = firstAt.emplace(std::bit_cast<Float3>(mesh.positions[vertex]), vertex).first->second;
    EXPECT_TRUE(mesh.normals[first] == mesh.normals[vertex]);
    seamVertices += mesh.uvSets[0][first] != mesh.uvSets[0][vertex] ? 1 : 0;
  }
  EXPECT_EQ(seamVertices, 12U * 9 + 8 * 2);  // A copy along each edge of 10 cells, and two at each corner.
}

TEST(Terrain, MeetsItsOwnCopiesExactly) {
  const SourceMesh mesh = makeTerrain({.triangles = 1800}).meshes[0];
  for (const int axis : {0, 2}) {
    const auto border = [&](float at) {
      std::set<std::array<float, 4>> points;
      for (size_t i = 0; i < mesh.positions.size(); ++i) {
        const glm::vec3 position = mesh.positions[i];
        if (position[axis] == at)
          points.insert({position[2 - axis], position.y, mesh.normals[i].x, mesh.colourSets[0][i].g});
      }
      return points;
    };
    EXPECT_EQ(border(0).size(), 31U);
    EXPECT_EQ(border(0), border(kTerrainSideMetres));
  }
}

TEST(Tree, HasLeavesThatAMaskCutsOut) {
  const SourceScene tree = makeTree({.triangles = 500, .textureSide = 0});
  const Material& leaves = tree.materials.back();
  EXPECT_EQ(leaves.alphaMode, AlphaMode::Mask);
  const Result<Bitmap> mask = decodeImage(tree.images.at(leaves.baseColourTexture.image).bytes);
  ASSERT_TRUE(mask);
  double opaque = 0;
  for (size_t i = 3; i < mask->rgba.size(); i += 4) opaque += mask->rgba[i] / 255.;
  EXPECT_NEAR(opaque / (mask->width * mask->height), 0.45, 0.15);
}

}  // namespace
}  // namespace vgeo::samples
