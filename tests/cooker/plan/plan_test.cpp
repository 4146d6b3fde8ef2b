// What the plan decides about vertex alpha, grids and repeated faces.
#include "plan/plan.h"

#include <gmock/gmock.h>

#include "cooker/plan/scenes.h"
#include "inspect/extract.h"
#include "scene/overrides.h"
#include "support/cooking.h"

namespace vgeo::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

SourceScene tufts() {
  Dice dice(1);
  return cardField(dice, 20);
}

VertexColours plannedMeaning(SourceScene scene) {
  const CookPlan plan = planCook(scene, {});
  EXPECT_EQ(plan.materials->materials[0].vertexColours, scene.materials[0].vertexColours);
  return scene.materials[0].vertexColours;
}

TEST(VertexAlpha, ThatWouldCutLeavesAwayIsDataAndGetsANote) {
  SourceScene scene = withWindInAlpha(tufts());
  EXPECT_THAT(planCook(scene, {}).notes, ElementsAre(AllOf(HasSubstr("\"grass\""), HasSubstr("--vertex-colours"))));
  EXPECT_EQ(scene.materials[0].vertexColours, VertexColours::Tint);
  EXPECT_EQ(plannedMeaning(withWindInAlpha(tufts(), 1)), VertexColours::Tint);
}

TEST(VertexAlpha, IsOpacityWhereItCutsNothingFadesTipsOrIsTheOnlyCutOut) {
  SourceScene scene = withWindInAlpha(tufts());
  SourceScene untextured = scene;
  untextured.materials[0].baseColourTexture = {};
  EXPECT_EQ(plannedMeaning(untextured), VertexColours::Colour);

  scene.materials[0].alphaMode = AlphaMode::Blend;
  EXPECT_EQ(plannedMeaning(scene), VertexColours::Tint);
  for (glm::vec4& colour : scene.meshes[0].colourSets[0]) colour.a = 1 - colour.a;
  EXPECT_EQ(plannedMeaning(scene), VertexColours::Colour);
  scene.materials[0].alphaMode = AlphaMode::Mask;
  EXPECT_EQ(plannedMeaning(scene), VertexColours::Colour);
}

TEST(VertexAlpha, IsWhatASettingSays) {
  for (const VertexColours meaning : {VertexColours::Colour, VertexColours::Tint, VertexColours::Data}) {
    SourceScene scene = withWindInAlpha(tufts());
    applyOverride({.vertexColours = meaning}, kNone, 0, scene);
    EXPECT_THAT(planCook(scene, {}).notes, IsEmpty());
    EXPECT_EQ(scene.materials[0].vertexColours, meaning);
  }
}

TEST(VertexAlpha, ThatIsDataIsStoredAsItCame) {
  const SourceScene scene = withWindInAlpha(tufts());
  const AssetReader reader = cookToReader(scene, {.foliage = false});
  const Mesh& mesh = reader.asset().meshes[0];
  const SourceMesh cut = readCut(reader, 0, selectCut(reader.asset(), 0, makeErrorView({}), 0), mesh.origin);
  EXPECT_EQ(cut.triangleCount(), scene.meshes[0].triangleCount());
  const float top = mesh.boundsMax[1] - mesh.boundsMin[1];
  for (size_t v = 0; v < cut.positions.size(); ++v) {
    ASSERT_NEAR(cut.colourSets[0][v].a, 0.4F * cut.positions[v].y / top, 1.F / 255);
  }
}

TEST(StrayTriangle, ThatTheGridCanSpanIsHarmless) {
  Dice dice(1);
  SourceScene scene = ringWithStrayTriangle(dice, 1e4F);
  const CookPlan plan = planCook(scene, {});
  EXPECT_THAT(plan.warnings, IsEmpty());
  EXPECT_EQ(plan.meshes[0].source.triangleCount(), scene.meshes[0].triangleCount());
}

TEST(StrayTriangle, ThatRuinsTheGridIsNamedInAWarning) {
  Dice dice(1);
  EXPECT_THAT(cookSource(ringWithStrayTriangle(dice, 3e6F)).warnings,
              ElementsAre(AllOf(HasSubstr("mesh \"ring\" is too wide"), HasSubstr("a vertex at (3e+06, "))));
}

TEST(RepeatedFaces, AStackOfCopiesIsKeptOnceWithANote) {
  Dice dice(1);
  const SourceMesh ring = lumpyRing(dice);
  SourceScene scene = sceneOf(repeated(ring, 5));
  const CookPlan plan = planCook(scene, {});
  EXPECT_EQ(plan.meshes[0].source.triangleCount(), ring.triangleCount());
  EXPECT_THAT(plan.notes,
              ElementsAre(HasSubstr("left out " + std::to_string(4 * ring.triangleCount()) + " triangles")));
}

size_t plannedTriangles(SourceScene scene) { return planCook(scene, {}).meshes[0].source.triangleCount(); }

TEST(RepeatedFaces, AFewCopiesAndBlendedOnesStay) {
  Dice dice(1);
  const SourceMesh sheet = rollingSheet(dice);
  EXPECT_EQ(plannedTriangles(sceneOf(repeated(sheet, 3))), 3 * sheet.triangleCount());
  SourceScene blended = sceneOf(repeated(sheet, 5));
  blended.materials[0].alphaMode = AlphaMode::Blend;
  EXPECT_EQ(plannedTriangles(blended), 5 * sheet.triangleCount());
}

TEST(RepeatedFaces, LayersCloserThanTheUsualGridGetAFinerOneAndStayApart) {
  constexpr float kGap = 5e-6F;
  SourceMesh mesh;
  for (int layer = 0; layer < 8; ++layer) {
    addGrid(mesh, 4, 4, [&](float u, float v) { return glm::vec3(u, kGap * static_cast<float>(layer), v); });
  }
  SourceScene scene = sceneOf(mesh);
  const CookPlan plan = planCook(scene, {});
  EXPECT_EQ(plan.meshes[0].source.triangleCount(), mesh.triangleCount());
  EXPECT_LT(std::ldexp(1.F, plan.meshes[0].grid.exponent), kGap);
}

}  // namespace
}  // namespace vgeo::test
