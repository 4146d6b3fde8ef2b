// Far levels of solids: what they cost, and what they keep of the picture.
#include <numeric>

#include "cooker/dag/rules.h"
#include "cooker/dag/structures.h"
#include "dag/far_step.h"
#include "foliage/bake.h"
#include "foliage/hull.h"
#include "foliage/keep_light.h"
#include "foliage/remnants.h"
#include "foliage/shards.h"
#include "foliage/shell_patch.h"
#include "geometry/swell.h"
#include "plan/plan.h"

namespace vgeo::test {
namespace {

/// Walls of single planks around a room with a crate in it, and a flagpole on top.
SourceMesh plankHut(Dice& dice) {
  SourceMesh mesh;
  for (int plank = 0; plank < 40; ++plank) {
    const float along = 0.1F * static_cast<float>(plank) - 1.95F;
    const float half = dice.between(0.044F, 0.05F);
    for (const float side : {-2.F, 2.F}) {
      addBox(mesh, {along, 1.5F, side}, {half, 1.5F, 0.02F});
      addBox(mesh, {side, 1.5F, along}, {0.02F, 1.5F, half});
    }
    for (const float y : {0.F, 3.F}) addBox(mesh, {along, y, 0}, {half, 0.02F, 2});
  }
  addBox(mesh, {0, 1.5F, 0}, {0.3F, 0.3F, 0.3F});
  addBar(mesh, {1, 3, 1}, {1, 6, 1}, 0.01F, 6);
  return mesh;
}

/// A shelf in a frame of profiles, most of whose area lies inside them.
SourceMesh trolley(Dice& dice) {
  SourceMesh mesh;
  const glm::vec3 half(dice.between(0.6F, 0.9F), dice.between(0.7F, 1), dice.between(0.4F, 0.6F));
  const auto addProfile = [&](glm::vec3 middle, int along) {
    for (const float width : {0.07F, 0.055F, 0.04F, 0.025F}) {
      glm::vec3 reach(width);
      reach[along] = half[along] + width;
      addBox(mesh, middle, reach);
    }
  };
  for (const float first : {-1.F, 1.F}) {
    for (const float second : {-1.F, 1.F}) addProfile(half * glm::vec3(first, 0, second), 1);
    addProfile(half * glm::vec3(0, 1, first), 0);
    addProfile(half * glm::vec3(first, 1, 0), 2);
  }
  addBox(mesh, {0, -0.8F * half.y, 0}, {half.x, 0.02F, half.z});
  return mesh;
}

SourceMesh tallLattice(Dice& dice) { return latticeOfPoles(dice, 5); }

float diagonalOf(const Mesh& mesh) {
  const auto side = [&](size_t axis) { return mesh.boundsMax[axis] - mesh.boundsMin[axis]; };
  return std::hypot(side(0), side(1), side(2));
}

/// The alpha modes of the stand-ins that are drawn at `pixels` across.
std::set<AlphaMode> standInModes(const Asset& asset, float pixels) {
  std::set<AlphaMode> modes;
  for (const uint32_t cluster : cutAt(asset, diagonalOf(asset.meshes[0]) / pixels)) {
    const Material& material = asset.materials[asset.clusters[cluster].material];
    if (material.standsFor != kNone) modes.insert(material.alphaMode);
  }
  return modes;
}

constexpr std::array kKinds{Kind{"Smooth", lumpyRing, true},      Kind{"Materials", ringOfFourMaterials, true},
                            Kind{"Boxes", buildingOfBoxes, true}, Kind{"Planks", plankHut, true},
                            Kind{"Bricks", touchingBricks, true}, Kind{"Lattice", tallLattice, true},
                            Kind{"Railing", railing, true},       Kind{"Trolley", trolley, true}};

class Far : public testing::TestWithParam<Kind> {};

TEST_P(Far, CostFollowsPixelsAndThePictureKeepsItsMean) {
  Dice dice(GTEST_FLAG_GET(random_seed));
  const SourceScene scene = sceneOf(GetParam().make(dice));
  const AssetReader reader = cookToReader(scene);
  const Mesh& mesh = reader.asset().meshes[0];
  const MaterialSampler sourceSampler(scene.materials, {});
  const MaterialSampler cookedSampler(readLook(reader, {}).materials, {});
  // The limit that docs/assemblies.md states for open frames.
  const float allowance = GetParam().make == tallLattice || GetParam().make == railing ? 2 : 1;
  for (const float pixels : {64.F, 32.F, 16.F, 8.F, 4.F, 0.5F}) {
    SCOPED_TRACE(std::to_string(pixels) + " pixels across");
    const float error = diagonalOf(mesh) / pixels;
    const SourceMesh cut = readCut(reader, 0, cutAt(reader.asset(), error), mesh.origin);
    EXPECT_LE(static_cast<float>(cut.triangleCount()), std::max(allowance * pixels * pixels, 32.F));
    const PictureDifference pictures =
        comparePictures({scene.meshes[0], sourceSampler}, {cut, cookedSampler}, error, 384, 24);
    EXPECT_NEAR(pictures.coverage, 1, 0.1);
    EXPECT_LE(pictures.colour, 0.1);
  }
}

INSTANTIATE_TEST_SUITE_P(, Far, testing::ValuesIn(kKinds), testing::PrintToStringParamName());

TEST(StandIns, AreOpaqueForWallsAndSheerForALattice) {
  Dice dice(1);
  EXPECT_EQ(standInModes(cookToReader(sceneOf(plankHut(dice))).asset(), 12), std::set{AlphaMode::Opaque});
  EXPECT_EQ(standInModes(cookToReader(sceneOf(tallLattice(dice))).asset(), 8), std::set{AlphaMode::Blend});
}

TEST(FarLevels, GoOnToEightTrianglesOnASeparatePart) {
  Dice dice(1);
  SourceScene scene = sceneOf(plankHut(dice));
  scene.placements.resize(2, scene.placements[0]);
  scene.placements[1].transform.rows[0][3] = 10;
  const auto rootTriangles = [&] { return cookToReader(scene, {.assemble = false}).asset().levels.back().triangles; };
  scene.placements[0].separate = true;
  EXPECT_GT(rootTriangles(), 8);
  scene.placements[1].separate = true;
  EXPECT_LE(rootTriangles(), 8);
}

TEST(StandIns, AreNotMadeForASmoothPropOrWithFoliageOff) {
  Dice dice(1);
  EXPECT_TRUE(standInModes(cookToReader(sceneOf(lumpyRing(dice))).asset(), 16).empty());
  const SourceScene hut = sceneOf(plankHut(dice));
  EXPECT_EQ(cookToReader(hut, {.foliage = false}).asset().materials.size(), hut.materials.size());
}

/// A mesh as the steps of a cook see it.
struct Planned {
  explicit Planned(SourceMesh mesh)
      : scene(sceneOf(std::move(mesh))),
        plan(planCook(scene, {})),
        source(StandInSource::of(tidy(plan.meshes[0].source), [&](const Patch& patch) {
          return ReferencePictures(patch, plan.materials->sampler, 64);
        })) {}

  [[nodiscard]] float stepsPerMetre() const { return std::ldexp(1.F, -plan.meshes[0].grid.exponent); }

  SourceScene scene;
  CookPlan plan;
  StandInSource source;
};

TEST(Hull, IsClosedAndFillsOnlyTheGapsThatABallCannotPass) {
  SourceMesh pair;
  for (const float x : {-0.6F, 0.6F}) addBox(pair, {x, 0, 0}, {0.5F, 0.5F, 0.5F});
  const Planned planned(pair);
  const float metre = planned.stepsPerMetre();
  for (const auto& [radius, pieces] : {std::pair(0.04F, 2U), std::pair(0.2F, 1U)}) {
    const Patch hull = buildHull(planned.source, {0.025F * metre, radius * metre});
    EXPECT_EQ(findPieces(hull, hull.places()).count, pieces);
    EXPECT_EQ(std::ranges::count(openVertices(hull), 1), 0);
    // Two cubes, or one with the gap of 0.2 in it.
    EXPECT_NEAR(hull.area() / (metre * metre), pieces == 2 ? 12 : 10.8, 0.6);
  }
}

TEST(Bake, KeepsASmallHullWeldedOnlyWhereThatShadesNearlyAsWell) {
  const auto verticesPerTriangle = [](SourceMesh mesh) {
    Planned planned(std::move(mesh));
    StandInSource& source = planned.source;
    source.prepareToFit(true);
    const Patch hull = simplifyShell(buildHull(source, {source.diagonal() / 40, source.diagonal() / 20, true}), 20);
    const Patch baked = bake(source, source.diagonal() / 40, withSourceAttributes(source, hull, StandInKind::Opaque));
    return static_cast<float>(baked.vertexCount()) / static_cast<float>(baked.triangleCount());
  };
  SourceMesh ball;
  addGrid(ball, 24, 24, [](float u, float v) {
    const float radius = std::sin(kTurn * v / 2);
    return glm::vec3(radius * std::cos(angleOf(u)), std::cos(kTurn * v / 2), radius * std::sin(angleOf(u)));
  });
  SourceMesh box;
  addBox(box, {0, 0, 0}, {1, 0.7F, 0.5F});
  EXPECT_LT(verticesPerTriangle(ball), 1);
  EXPECT_EQ(verticesPerTriangle(box), 3);
}

TEST(FarLevels, HaveRisingErrorsSoThatEachIsDrawnSomewhere) {
  for (const int seed : {1, 2, 3}) {
    Dice dice(seed);
    const Planned planned(railing(dice));
    const Patch& patch = planned.source.patch();
    std::vector<uint32_t> triangles(patch.triangleCount());
    std::iota(triangles.begin(), triangles.end(), 0);
    const LayerGuards guards({});
    const WholeContext context{.sampler = planned.plan.materials->sampler,
                               .traits = planned.plan.materials->traits,
                               .guards = guards,
                               .progress = [](size_t) {}};
    const auto levels = findFarLevels(clusterSource(patch, triangles, kLargestFloat), {patch}, context, 20);
    ASSERT_GT(levels.size(), 2);
    EXPECT_EQ(std::ranges::adjacent_find(levels, std::greater_equal(), &Reduction::error), levels.end()) << seed;
  }
}

TEST(Shards, KeepTheCoverageOfBarsThatStandApart) {
  SourceMesh bars;
  for (const float x : {-2.F, 0.F, 2.F}) addBar(bars, {x, 0, x * x}, {0.5F * x, 3, 1}, 0.05F, 8);
  Planned planned(bars);
  const Patch shards = buildShards(planned.source, 12, 0.3F * planned.stepsPerMetre());
  EXPECT_EQ(shards.triangleCount(), 12);
  EXPECT_NEAR(planned.source.compareMeans(shards).whole().coverage, 1, 0.2);
  EXPECT_LT(deviationOf(positionsOf(planned.source.samples()), {shards.positions(), shards.indices}).max,
            0.3F * planned.stepsPerMetre());
}

float sunlightOn(const Patch& patch, const MaterialSampler& sampler) {
  const SourceMesh mesh = toSourceMesh(patch);
  return measureSunlight({mesh, sampler}, {mesh.positions, mesh.indices});
}

TEST(Light, OfAShellIsLoweredTowardThatOfWhatShadesItselfAndNeverRaised) {
  Dice dice(1);
  const Planned shell(lumpyRing(dice));
  SourceMesh heap;
  for (int i = 0; i < 300; ++i) addBox(heap, dice.inCube(1), glm::vec3(0.07F));
  const Planned crown(heap);
  const MaterialSampler& sampler = shell.plan.materials->sampler;
  const float smooth = sunlightOn(shell.source.patch(), sampler);
  const float shaded = sunlightOn(crown.source.patch(), sampler);
  ASSERT_LT(shaded, 0.8F * smooth);

  const Patch kept = keepLight(shell.source.patch(), sampler, shaded);
  EXPECT_EQ(kept.positions(), shell.source.patch().positions());
  EXPECT_NEAR((smooth - sunlightOn(kept, sampler)) / (smooth - shaded), 0.4, 0.2);
  EXPECT_EQ(keepLight(shell.source.patch(), sampler, 1).codes, shell.source.patch().codes);
}

TEST(Swell, MovesTheCornersOfABoxAndKeepsItClosed) {
  SourceMesh box;
  addBox(box, {0, 0, 0}, {1, 1, 1});
  const Planned planned(box);
  const Patch& patch = planned.source.patch();
  const float distance = 0.1F * planned.stepsPerMetre();
  EXPECT_GT(swell(patch, distance).area(), 1.05F * patch.area());
  EXPECT_LT(swell(patch, -distance).area(), 0.95F * patch.area());
  EXPECT_EQ(std::ranges::count(openVertices(swell(patch, distance)), 1), 0);
}

TEST(Remnants, StandForALostPoleWithinTheirBudget) {
  SourceMesh mesh;
  addBox(mesh, {0, 0, 0}, {1, 1, 1});
  addBar(mesh, {0, 1, 0}, {0, 5, 0}, 0.02F, 6);
  const Planned planned(mesh);
  std::vector<uint32_t> boxTriangles(12);
  std::iota(boxTriangles.begin(), boxTriangles.end(), 0);
  const std::vector<glm::vec3> points = positionsOf(planned.source.samples());
  const float tolerated = 0.1F * planned.stepsPerMetre();

  Patch level = extract(planned.source.patch(), boxTriangles);
  addRemnants(planned.source, points, tolerated, 2, level);
  EXPECT_EQ(level.triangleCount(), 12);
  addRemnants(planned.source, points, tolerated, 12, level);
  EXPECT_LE(deviationOf(points, {level.positions(), level.indices}).max, tolerated + 1);
  EXPECT_EQ(std::ranges::count(openVertices(level), 1), 0);
}

}  // namespace
}  // namespace vgeo::test
