// Sheets that have a back because each face is repeated in reverse.
#include "cooker/dag/rules.h"
#include "cooker/dag/structures.h"
#include "plan/plan.h"

namespace vgeo::test {
namespace {

/// The area of a material and its opaque stand-ins that faces up or down, as seen from there.
float areaFacing(const Asset& asset, const SourceMesh& mesh, float sign, uint32_t material) {
  float area = 0;
  for (size_t t = 0; t < mesh.triangleCount(); ++t) {
    const Material& own = asset.materials[mesh.materials[t]];
    const bool counts =
        mesh.materials[t] == material || (own.standsFor == material && own.alphaMode == AlphaMode::Opaque);
    if (counts) area += std::max(sign * areaVector(mesh.triangle(t)).y, 0.F) / 2;
  }
  return area;
}

class TwoSidedSheet : public testing::TestWithParam<Back> {};

TEST_P(TwoSidedSheet, IsWholeFromBothSidesAndReducesAsOneSideDoes) {
  Dice dice(GTEST_FLAG_GET(random_seed));
  const SourceMesh front = rollingSheet(dice);
  const SourceScene scene = sceneOf(withBack(front, GetParam()));
  const AssetReader one = cookToReader(sceneOf(front));
  const AssetReader both = cookToReader(scene);
  for (const float error : {0.005F, 0.01F, 0.02F, 0.05F, 0.1F}) {
    SCOPED_TRACE(error);
    const SourceMesh cut = readCut(both, 0, cutAt(both.asset(), error));
    // The sheet covers the unit square, and its border may move by the error.
    const float above = areaFacing(both.asset(), cut, 1, 0);
    EXPECT_NEAR(above, 1, 4 * error);
    EXPECT_NEAR(areaFacing(both.asset(), cut, -1, GetParam() == Back::OtherMaterial ? 1 : 0), above, 0.01);
    // Levels halve, so each side may be one level behind.
    EXPECT_LE(cut.triangleCount() / 2, 2.2 * countTriangles(one.asset(), cutAt(one.asset(), error)));
  }
  EXPECT_EQ(verifyAgainstSource(both, scene).faults, kNoFaults);
}

constexpr std::array kBackNames{"Same", "OtherMaterial", "OtherUvs", "OtherDiagonals"};

INSTANTIATE_TEST_SUITE_P(, TwoSidedSheet,
                         testing::Values(Back::Same, Back::OtherMaterial, Back::OtherUvs, Back::OtherDiagonals),
                         [](const auto& test) { return kBackNames[test.index]; });

TEST(Backs, KeepTheirOwnUvsAndNormalsAtEveryLevel) {
  Dice dice(1);
  const AssetReader reader = cookToReader(sceneOf(twoSidedSheet(dice, Back::OtherUvs)));
  for (const float error : {0.F, 0.01F, 0.03F}) {
    const SourceMesh cut = readCut(reader, 0, cutAt(reader.asset(), error), reader.asset().meshes[0].origin);
    for (const uint32_t v : cut.indices) {
      const glm::vec3& p = cut.positions[v];
      const glm::vec2 uv = cut.normals[v].y > 0 ? glm::vec2(p.x, p.z) : glm::vec2(3 - p.z, p.x / 2);
      ASSERT_LE(glm::distance(cut.uvSets[0][v], uv), 4 * error + 2e-4F) << error;
    }
  }
}

bool plansBacks(SourceMesh mesh) {
  SourceScene scene = sceneOf(std::move(mesh));
  return planCook(scene, {}).meshes[0].hasBacks;
}

TEST(Backs, AreFoundOnSheetsButNotBetweenBricks) {
  Dice dice(1);
  EXPECT_TRUE(plansBacks(twoSidedSheet(dice, Back::Same)));
  EXPECT_TRUE(plansBacks(twoSidedSheet(dice, Back::OtherDiagonals)));
  EXPECT_FALSE(plansBacks(rollingSheet(dice)));
  EXPECT_FALSE(plansBacks(touchingBricks(dice)));
}

}  // namespace
}  // namespace vgeo::test
