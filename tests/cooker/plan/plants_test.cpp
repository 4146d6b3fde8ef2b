// Which meshes the plan joins as one plant.
#include <gmock/gmock.h>
#include <vgeo/samples.h>

#include <set>

#include "cooker/plan/scenes.h"
#include "plan/plan.h"

namespace vgeo::test {
namespace {

using testing::IsEmpty;

SourceScene smallTree() { return samples::makeTree({.triangles = 4000, .textureSide = 32}); }
SourceScene smallPalm() { return samples::makePalm({.triangles = 4000}); }

/// One mesh and one placement for each material, as many exporters write a plant.
SourceScene splitByMaterial(SourceScene scene) {
  const SourceMesh whole = scene.meshes[0];
  scene.meshes.clear();
  scene.placements.clear();
  for (uint32_t material = 0; material < scene.materials.size(); ++material) {
    SourceMesh& part = scene.meshes.emplace_back(whole);
    part.indices.clear();
    for (size_t i = 0; i < whole.indices.size(); ++i) {
      if (whole.materials[i / 3] == material) part.indices.push_back(whole.indices[i]);
    }
    part.materials.assign(part.triangleCount(), material);
    scene.placements.push_back({.name = scene.materials[material].name, .mesh = material});
  }
  return scene;
}

TEST(JoinSplitPlants, JoinsAPlantThatWasSplitByMaterial) {
  for (const SourceScene& plant : {smallTree(), smallPalm()}) {
    SourceScene scene = splitByMaterial(plant);
    EXPECT_EQ(planCook(scene, {}).notes.size(), 1);
    ASSERT_EQ(scene.meshes.size(), 1);
    EXPECT_EQ(scene.placements.size(), 1);
    const auto materialsOf = [](const SourceMesh& m) { return std::multiset(m.materials.begin(), m.materials.end()); };
    EXPECT_TRUE(materialsOf(scene.meshes[0]) == materialsOf(plant.meshes[0]));
  }
}

void expectLeftAlone(SourceScene scene) {
  const SourceScene before = scene;
  EXPECT_THAT(planCook(scene, {}).notes, IsEmpty());
  EXPECT_EQ(scene.meshes.size(), before.meshes.size());
  EXPECT_TRUE(scene.placements == before.placements);
}

TEST(JoinSplitPlants, LeavesPartsThatStandApartAreInstancedOrShareAMaterial) {
  const SourceScene split = splitByMaterial(smallTree());
  SourceScene apart = split;
  apart.placements[0].transform.rows[0][3] = 30;
  expectLeftAlone(apart);
  SourceScene instanced = split;
  instanced.placements.push_back({.name = "second crown", .mesh = 1});
  expectLeftAlone(instanced);
  SourceScene sharing = split;
  sharing.meshes[1].materials[0] = 0;
  expectLeftAlone(sharing);
}

TEST(JoinSplitPlants, LeavesSolidsAndTheGround) {
  Dice dice(1);
  expectLeftAlone(splitByMaterial(sceneOf(ringOfFourMaterials(dice))));
  SourceScene planted = splitByMaterial(smallTree());
  planted.meshes[0] = {};
  addBox(planted.meshes[0], {0, 0, 0}, {40, 0.1F, 40});
  expectLeftAlone(planted);
}

TEST(JoinSplitPlants, KeepsThePlantsPivot) {
  SourceScene scene = splitByMaterial(smallTree());
  for (Placement& placement : scene.placements) placement.transform.rows[0][3] = 30;
  const Transform transform = scene.placements[0].transform;
  ASSERT_EQ(planCook(scene, {}).meshes.size(), 1);
  EXPECT_EQ(scene.placements.at(0).transform, transform);
}

TEST(JoinSplitPlants, JoinsNothingWhenSwitchedOff) {
  for (const CookSettings& settings : {CookSettings{.joinPlants = false}, CookSettings{.foliage = false}}) {
    SourceScene scene = splitByMaterial(smallTree());
    EXPECT_EQ(planCook(scene, settings).meshes.size(), 2);
  }
}

/// A ring 0.8 m across, with a material of its own.
SourceScene withProp(SourceScene scene, glm::vec3 place, bool hasOwnTransform) {
  Dice dice(1);
  SourceMesh prop = scaled(lumpyRing(dice), 0.3F);
  for (glm::vec3& position : prop.positions) position += hasOwnTransform ? glm::vec3(0) : place;
  addMesh(scene, std::move(prop), {.name = "marble"});
  for (int axis = 0; axis < 3 && hasOwnTransform; ++axis) scene.placements.back().transform.rows[axis][3] = place[axis];
  return scene;
}

TEST(JoinSplitPlants, LeavesAPropUnderTheCrownItsMeshAndItsPlacement) {
  for (const auto& [place, hasOwnTransform] :
       {std::pair(glm::vec3(1.5F, 0.1F, 0), true), {{1.5F, 0.1F, 0}, false}, {{0.3F, 0.1F, 0}, true}}) {
    SCOPED_TRACE(place.x);
    expectLeftAlone(withProp(smallTree(), place, hasOwnTransform));

    SourceScene scene = withProp(splitByMaterial(smallTree()), place, hasOwnTransform);
    const Transform transform = scene.placements.back().transform;
    const CookPlan plan = planCook(scene, {});
    ASSERT_EQ(scene.placements.size(), 2);
    EXPECT_EQ(scene.placements[1].name, "marble");
    EXPECT_EQ(scene.placements[1].transform, transform);
    EXPECT_FALSE(plan.meshes[scene.placements[1].mesh].foliage);
  }
}

/// Masts, sails with a frayed foot, and ropes that run every way among them: one mesh for each.
SourceScene ship(Dice& dice) {
  SourceMesh masts;
  SourceMesh sails;
  SourceMesh rigging;
  for (const float x : {-6.F, 0.F, 6.F}) {
    addBar(masts, {x, 0, 0}, {x, 16, 0}, 0.2F, 8);
    for (const float y : {3.F, 7.F, 11.F}) {
      addGrid(sails, 6, 6,
              [&](float u, float v) { return glm::vec3(x + 0.3F + 4 * v * (1 - v), y + 3.5F * v, 8 * u - 4); });
      addGridUvs(sails, 6, 6);
    }
  }
  for (int rope = 0; rope < 150; ++rope) {
    const auto end = [&](float y) { return glm::vec3(dice.between(-7, 7), y, dice.between(-4, 4)); };
    const glm::vec3 foot = end(dice.between(0, 8));
    addBar(rigging, foot, end(dice.between(8, 16)), 0.03F, 5);
  }
  SourceScene scene{.images = {maskImage([](float /*u*/, float v) { return v < 0.92F; })}};
  addMesh(scene, masts, {.name = "masts"});
  addMesh(scene, sails, maskedMaterial("sails"));
  addMesh(scene, rigging, {.name = "rigging"});
  return scene;
}

TEST(JoinSplitPlants, LeavesTheSailsAndTheRiggingOfAShip) {
  Dice dice(GTEST_FLAG_GET(random_seed));
  SourceScene scene = ship(dice);
  expectLeftAlone(scene);
  // Both are masses of thin pieces, so only their being no leaves keeps them apart.
  const CookPlan plan = planCook(scene, {});
  EXPECT_TRUE(plan.meshes.at(1).foliage && plan.meshes.at(2).foliage);
}

}  // namespace
}  // namespace vgeo::test
