// Measuring against the source fails each kind of wrong picture, and passes the good cook that it was made from.
#include <gmock/gmock.h>
#include <vgeo/samples.h>

#include "cooker/inspect/rewrite.h"
#include "cooker/plan/scenes.h"
#include "inspect/verify.h"
#include "inspect/verify_layers.h"
#include "plan/plan.h"
#include "scene/overrides.h"
#include "scene/placed_meshes.h"
#include "support/cooking.h"

namespace vgeo::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::vector<std::string> faultsOf(const AssetReader& reader, const SourceScene& source,
                                  const CookSettings& settings = {}) {
  return verifyAgainstSource(reader, source, settings).faults;
}

AssetReader cookAndPass(const SourceScene& source, const CookSettings& settings = {}) {
  AssetReader reader = cookToReader(source, settings);
  EXPECT_THAT(faultsOf(reader, source, settings), IsEmpty());
  return reader;
}

/// There is a fault, and every fault has these words.
auto onlyFaultsWith(const char* words) { return AllOf(Not(IsEmpty()), Each(HasSubstr(words))); }

bool isCoarse(const Asset& asset, const ClusterData& data) { return asset.clusters[data.index].producer != kNone; }

TEST(WrongCook, OfBarsThatVanishAtTooSmallAnErrorFails) {
  Dice dice(1);
  for (const SourceScene& scene : {sceneOf(railing(dice)), sceneOf(wireFence(dice))}) {
    const AssetReader good = cookAndPass(scene);
    EXPECT_THAT(faultsOf(rewrite(good, withErrorsDividedBy(good.asset(), 3)), scene),
                Contains(HasSubstr("must lie within")));
  }
}

TEST(WrongCook, ThatLacksOneThinWireAmongLargeFacesFails) {
  SourceMesh mesh;
  addBox(mesh, {0, 0, 0}, {10, 0.1F, 10});
  addBox(mesh, {0, 3, 0}, {10, 0.1F, 10});
  const AssetReader without = cookAndPass(sceneOf(mesh));
  addBar(mesh, {0, 0.1F, 0}, {0, 2.9F, 0}, 0.004F, 4);
  cookAndPass(sceneOf(mesh));
  EXPECT_THAT(faultsOf(without, sceneOf(mesh)), Contains(HasSubstr("all of it lies within")));
}

TEST(WrongCook, WhoseLevelsLosePartOfTheirBackFailsByHolesAlone) {
  Dice dice(1);
  const SourceScene scene = sceneOf(twoSidedSheet(dice, Back::OtherMaterial));
  const AssetReader good = cookAndPass(scene);
  // A quarter of the backs turn to the front. No point of the surface moves.
  const AssetReader bad = rewrite(good, good.asset(), [&](ClusterData& data) {
    if (!isCoarse(good.asset(), data) || good.asset().clusters[data.index].material != 1) return;
    for (size_t i = 0; i < data.corners.size(); i += 12) std::swap(data.corners[i], data.corners[i + 1]);
  });
  const Verification verdict = verifyAgainstSource(bad, scene);
  EXPECT_THAT(verdict.faults, onlyFaultsWith("shows as holes"));
  EXPECT_EQ(verdict.measurements.front().holes, 0);
  EXPECT_NEAR(verdict.measurements.at(1).holes, 0.125, 0.06);
}

/// Puts a copy of its neighbour in the list in place of every eighth triangle, unless a vertex would go unused.
void punchHoles(ClusterData& data) {
  for (size_t i = 3; i < data.corners.size(); i += 24) {
    const auto triangle = std::span(data.corners).subspan(i, 3);
    if (std::ranges::any_of(triangle, [&](uint8_t v) { return std::ranges::count(data.corners, v) == 1; })) continue;
    std::copy_n(&data.corners[i - 3], 3, triangle.begin());
  }
}

TEST(WrongCook, WhoseLevelsHaveHolesNarrowerThanTheirErrorFailsByLostCoverageAlone) {
  Dice dice(1);
  const SourceScene scene = sceneOf(rollingSheet(dice));
  const AssetReader good = cookAndPass(scene);
  // With errors this generous, every point of the source still has a triangle near enough.
  const Asset modest = withErrorsDividedBy(good.asset(), 0.125F);
  EXPECT_THAT(faultsOf(rewrite(good, modest), scene), IsEmpty());
  const AssetReader bad = rewrite(good, modest, [&](ClusterData& data) {
    if (isCoarse(modest, data)) punchHoles(data);
  });
  EXPECT_THAT(faultsOf(bad, scene), onlyFaultsWith("shows as holes"));
}

TEST(GoodCook, WhoseBordersAndThinPiecesDrawBackWithinTheErrorHasNoHoles) {
  Dice dice(GTEST_FLAG_GET(random_seed));
  int number = 0;
  for (const auto make : {sheetWithHoles, ringWithRopesAndSpecks, damagedRing, bowl, rolledSheet, plainWithSpikes,
                          buildingOfBoxes, panesInFrames, touchingBricks, scaffold}) {
    SCOPED_TRACE(number++);
    cookAndPass(sceneOf(make(dice)));
  }
  cookAndPass(cardField(dice, 300), {.foliage = false});
}

TEST(WrongCook, WithoutAnyBackFails) {
  Dice dice(1);
  const SourceMesh front = rollingSheet(dice);
  EXPECT_THAT(faultsOf(cookAndPass(sceneOf(front)), sceneOf(withBack(front, Back::Same))),
              onlyFaultsWith("shows as holes"));
}

TEST(WrongCook, WhoseLevelsOfADoubleSidedMaterialHaveOneSideFails) {
  Dice dice(1);
  SourceScene scene = sceneOf(rollingSheet(dice));
  scene.materials[0].doubleSided = true;
  scene.materials[1] = {.name = "one side"};
  const AssetReader good = cookAndPass(scene);
  Asset asset = good.asset();
  for (Cluster& cluster : asset.clusters) cluster.material = cluster.producer == kNone ? 0 : 1;
  const AssetReader bad = rewrite(good, asset);
  EXPECT_THAT(verifyAsset(bad), IsEmpty());
  EXPECT_THAT(faultsOf(bad, scene), onlyFaultsWith("shows as holes"));
}

TEST(WrongCook, WhoseOverlaySinksInItsLevelsFails) {
  Dice dice(1);
  const SourceScene scene = roadOnTerrain(dice);
  const AssetReader good = cookAndPass(scene);
  // The road's levels lie 15 cm lower, and state errors that allow for it.
  const auto steps = static_cast<int32_t>(std::ldexp(-0.15F, -good.asset().meshes[1].gridExponent));
  const AssetReader bad = rewrite(good, good.asset(), [&](ClusterData& data) {
    if (data.mesh == 1 && isCoarse(good.asset(), data)) liftAll(data, steps);
  });
  EXPECT_THAT(faultsOf(bad, scene), Contains(HasSubstr("layer of \"road\" sinks into that of \"terrain\"")));
}

TEST(SunkOverlays, AreNotJudgedByAnotherSurfaceWhereTheirBaseHasDrawnBack) {
  Dice dice(1);
  SourceScene scene = decalsOnGround(dice, false);
  const std::vector<Contact> contacts = planCook(scene, {}).contacts;
  const auto faultsWithGroundAt = [&](float height) {
    for (glm::vec3& position : scene.meshes[0].positions) position.y = height;
    return findSunkOverlays(cookToReader(scene), contacts);
  };
  EXPECT_THAT(faultsWithGroundAt(0.02F), Contains(HasSubstr("sinks")));
  // At no error that shows the decals can the ground have risen this far. It is a roof, and the ground has gone.
  EXPECT_THAT(faultsWithGroundAt(1), IsEmpty());
}

TEST(WrongCook, WhoseDecalsAreSnappedIntoTheGroundFails) {
  Dice dice(1);
  SourceScene scene = decalsOnGround(dice, false);
  mergePlacements(scene);
  cookAndPass(scene);
  EXPECT_THAT(faultsOf(cookToReader(scene, {.precisionMetres = 0.01}), scene),
              Contains(AllOf(HasSubstr("at error 0"), HasSubstr("layer of \"decals\" sinks"))));
}

TEST(WrongCook, WhoseLeavesAreCutAwayByVertexAlphaFails) {
  Dice dice(1);
  const SourceScene scene = withWindInAlpha(cardField(dice, 40), 0.9F);
  cookAndPass(scene, {.foliage = false});
  SourceScene asOpacity = scene;
  applyOverride({.vertexColours = VertexColours::Colour}, kNone, 0, asOpacity);
  EXPECT_THAT(faultsOf(cookAndPass(asOpacity, {.foliage = false}), scene, {.foliage = false}),
              Contains(HasSubstr("picture doesn't match")));
}

TEST(WrongCook, ThatJoinsAPropWithAPlantFails) {
  Dice dice(1);
  SourceScene scene = cardField(dice, 10);
  addMesh(scene, scaled(lumpyRing(dice), 0.1F), {.name = "marble"});
  scene.placements[1].transform.rows[0][3] = 0.3;
  SourceScene joined = scene;
  joinPlacements(joined, std::array{0U, 1U});
  dropEmptyMeshes(joined);
  EXPECT_THAT(faultsOf(cookToReader(joined, {.foliage = false}), scene),
              ElementsAre(HasSubstr("a cook of the source has 2 in 2")));
}

TEST(WrongCook, WhoseStandInsAreTooFaintFailsByCoverage) {
  const SourceScene scene = samples::makeTree({.triangles = 4000, .textureSide = 32});
  const AssetReader good = cookAndPass(scene);
  const AssetReader bad = rewrite(good, good.asset(), [&](ClusterData& data) {
    if (good.asset().materials[good.asset().clusters[data.index].material].standsFor == kNone) return;
    for (size_t opacity = data.channels - 1; opacity < data.codes.size(); opacity += data.channels)
      data.codes[opacity] /= 2;
  });
  EXPECT_THAT(verifyAsset(bad), IsEmpty());
  EXPECT_THAT(faultsOf(bad, scene), Contains(HasSubstr("picture doesn't match")));
}

TEST(WrongCook, ThatAStrayTriangleCollapsedFails) {
  Dice dice(1);
  cookAndPass(ringWithStrayTriangle(dice, 1e3F));
  const SourceScene scene = ringWithStrayTriangle(dice, 3e6F);
  EXPECT_THAT(faultsOf(cookToReader(scene), scene), Contains(HasSubstr("look for a stray vertex")));
}

TEST(GoodCook, ThatDroppedAMeshSmallerThanItsPrecisionPasses) {
  Dice dice(1);
  SourceMesh speck;
  addBox(speck, {0, 0, 0}, glm::vec3(1e-5F));
  SourceScene scene;
  addMesh(scene, speck, {.name = "speck"});
  addMesh(scene, lumpyRing(dice), {.name = "ring"});
  EXPECT_EQ(cookAndPass(scene, {.precisionMetres = 0.001}).asset().meshes.size(), 1);
}

}  // namespace
}  // namespace vgeo::test
