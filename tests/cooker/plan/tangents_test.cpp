// The tangents that a plan gives to normal-mapped meshes.
#include <gtest/gtest.h>

#include <cmath>

#include "cooker/plan/scenes.h"
#include "plan/plan.h"

namespace vgeo::test {
namespace {

constexpr uint32_t kSide = 12;

using Mapping = std::function<glm::vec2(float across, float up)>;

/// A piece of an upright cylinder that faces +Z, without normals. `across` is the angle from +Z towards +X.
SourceScene wall(const std::vector<Mapping>& uvSets) {
  SourceMesh mesh{.name = "wall"};
  mesh.uvSets.resize(uvSets.size());
  for (uint32_t row = 0; row <= kSide; ++row) {
    for (uint32_t column = 0; column <= kSide; ++column) {
      const float across = static_cast<float>(column) / kSide - 0.5F;
      const float up = static_cast<float>(row) / kSide;
      mesh.positions.emplace_back(std::sin(across), up, std::cos(across));
      for (size_t set = 0; set < uvSets.size(); ++set) mesh.uvSets[set].push_back(uvSets[set](across, up));
      if (row == kSide || column == kSide) continue;
      const uint32_t v = row * (kSide + 1) + column;
      mesh.indices.insert(mesh.indices.end(), {v, v + 1, v + kSide + 2, v, v + kSide + 2, v + kSide + 1});
    }
  }
  mesh.materials.resize(mesh.triangleCount());
  const Texture map{.image = 0, .uvSet = static_cast<uint8_t>(uvSets.size() - 1)};
  return {.meshes = {mesh},
          .placements = {{"wall", 0}},
          .materials = {{.name = "stone", .normalTexture = map}},
          .images = {discImage()}};
}

glm::vec2 upright(float across, float up) { return {across, 1 - up}; }

/// `expected` takes the direction across the wall at a corner, and whether its triangle lies left of the middle.
void expectTangents(SourceScene scene, const std::function<glm::vec4(glm::vec3, bool)>& expected) {
  const CookPlan plan = planCook(scene, {});
  const Patch& patch = plan.meshes.at(0).source;
  ASSERT_TRUE(patch.format.tangents);
  ASSERT_EQ(patch.triangleCount(), 2 * kSide * kSide);
  for (size_t corner = 0; corner < patch.indices.size(); ++corner) {
    const uint32_t v = patch.indices[corner];
    const std::span<const int32_t> codes = patch.vertex(v).subspan(patch.layout.tangent);
    const auto [x, y, z] = dequantiseDirection(codes[0], codes[1], patch.format.normalBits);
    const glm::vec4 wanted =
        expected(glm::cross({0, 1, 0}, patch.normal(v)), areaVector(patch.triangle(corner / 3)).x < 0);
    ASSERT_LT(glm::distance(glm::vec4(x, y, z, codes[2] != 0 ? -1 : 1), wanted), 0.03) << "corner " << corner;
  }
}

TEST(Tangents, FollowUWithAPositiveSignOnAnUprightImage) {
  expectTangents(wall({upright}), [](glm::vec3 across, bool) { return glm::vec4(across, 1); });
}

TEST(Tangents, SplitTheVerticesWhereTheMappingIsMirrored) {
  expectTangents(wall({[](float across, float up) { return upright(std::abs(across), up); }}),
                 [](glm::vec3 across, bool isLeft) { return glm::vec4(across, 1) * (isLeft ? -1.F : 1.F); });
}

TEST(Tangents, ComeFromTheNormalMapsOwnUvSet) {
  expectTangents(wall({upright, [](float across, float up) { return glm::vec2(up, across); }}),
                 [](glm::vec3, bool) { return glm::vec4(0, 1, 0, 1); });
}

TEST(Tangents, ThatAreGivenStay) {
  SourceScene scene = wall({upright});
  scene.meshes[0].tangents.assign(scene.meshes[0].positions.size(), {0, -1, 0, -1});
  expectTangents(scene, [](glm::vec3, bool) { return glm::vec4(0, -1, 0, -1); });
}

TEST(Tangents, LieInTheSurfaceWhereUvsHaveNoArea) {
  expectTangents(wall({[](float, float) { return glm::vec2(0); }}),
                 [](glm::vec3 across, bool) { return glm::vec4(across, 1); });
}

TEST(Tangents, AreLeftOutWithoutANormalMapOrByTheSetting) {
  SourceScene scene = wall({upright});
  EXPECT_FALSE(planCook(scene, {.generateTangents = false}).meshes[0].source.format.tangents);
  scene.materials[0].normalTexture = {};
  EXPECT_FALSE(planCook(scene, {}).meshes[0].source.format.tangents);
}

}  // namespace
}  // namespace vgeo::test
