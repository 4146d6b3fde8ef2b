// Plants. Each cook takes seconds, so they are few and small.
#include <gtest/gtest.h>
#include <vgeo/samples.h>

#include <algorithm>

#include "cooker/plan/scenes.h"
#include "image/bitmap.h"
#include "inspect/verify.h"
#include "support/cooking.h"

namespace vgeo::test {
namespace {

const std::vector<std::string> kNoFaults;

SourceScene smallTree() { return samples::makeTree({.triangles = 4000, .textureSide = 32}); }
SourceScene smallPalm() { return samples::makePalm({.triangles = 4000}); }
SourceScene smallGrass() { return samples::makeGrass({.triangles = 2000}); }

bool uses(const Asset& asset, Method method) {
  return std::ranges::any_of(asset.groups, [&](const Group& group) { return group.method == method; });
}

bool isStrict(const Asset& asset) {
  return std::ranges::all_of(asset.groups, [](const Group& group) { return group.bound == Bound::Strict; });
}

void expectStandInsNameTheirSource(const Asset& asset, const SourceScene& source) {
  for (const Cluster& cluster : asset.clusters) {
    const Material& material = asset.materials[cluster.material];
    if (material.standsFor == kNone) continue;
    ASSERT_NE(cluster.producer, kNone);
    ASSERT_TRUE(material.name.starts_with(source.materials.at(material.standsFor).name));
    for (const auto slot : kTextureSlots) ASSERT_EQ((material.*slot).image, kNone);
  }
}

/// The rules, and the coverage, colour and distance of several cuts.
Asset expectSurvives(const SourceScene& plant) {
  const AssetReader reader = cookToReader(plant);
  EXPECT_EQ(verifyAsset(reader), kNoFaults);
  const Verification verdict = verifyAgainstSource(reader, plant);
  EXPECT_EQ(verdict.faults, kNoFaults);
  const Measurement& coarsest = verdict.measurements.at(verdict.measurements.size() - 1);
  EXPECT_EQ(coarsest.bound, Bound::Loose);
  EXPECT_LT(coarsest.triangles, plant.meshes[0].triangleCount() / 4);
  expectStandInsNameTheirSource(reader.asset(), plant);
  return reader.asset();
}

TEST(Foliage, ATreeSurvivesOnCardsAndThenVoxels) {
  const Asset asset = expectSurvives(smallTree());
  EXPECT_TRUE(uses(asset, Method::Cards));
  EXPECT_TRUE(uses(asset, Method::Voxels));
  EXPECT_TRUE(std::ranges::any_of(asset.materials, [](const Material& m) { return m.standsFor != kNone; }));
}

TEST(Foliage, APalmSurvives) { expectSurvives(smallPalm()); }

TEST(Foliage, GrassSurvives) { expectSurvives(smallGrass()); }

TEST(Foliage, BlendedLeavesWithASeparateOpacityMapSurvive) {
  SourceScene tree = smallTree();
  Bitmap mask = valueOf(decodeImage(tree.images[0].bytes));
  for (size_t i = 0; i < mask.rgba.size(); ++i) mask.rgba[i] = mask.rgba[i | 3];
  mask.hasAlpha = false;
  tree.images[0].bytes = encodePng(mask);
  Material& leaves = tree.materials[1];
  leaves.alphaMode = AlphaMode::Blend;
  leaves.opacityTexture = std::exchange(leaves.baseColourTexture, {});
  expectSurvives(tree);
}

TEST(Foliage, SwitchedOffLeavesNeitherCardsNorVoxels) {
  const AssetReader reader = cookToReader(smallTree(), {.foliage = false});
  const Asset& asset = reader.asset();
  EXPECT_EQ(verifyAsset(reader), kNoFaults);
  EXPECT_TRUE(isStrict(asset) && !uses(asset, Method::Cards) && !uses(asset, Method::Voxels));
  EXPECT_EQ(asset.materials, smallTree().materials);
}

TEST(Foliage, ABuildingOfManyBoxesStaysStrictHoweverItIsTurned) {
  Dice dice(1);
  SourceMesh building = buildingOfBoxes(dice);
  for (glm::vec3& p : building.positions) p = {0.8F * p.x + 0.6F * p.z, p.y, 0.8F * p.z - 0.6F * p.x};
  EXPECT_TRUE(isStrict(cookToReader(sceneOf(building)).asset()));
}

TEST(Foliage, GivesTheSameBytesOnAnyNumberOfThreads) {
  const SourceScene tree = samples::makeTree({.triangles = 2000, .textureSide = 32});
  EXPECT_TRUE(cookSource(tree, {}, {.threads = 1}).bytes == cookSource(tree, {}, {.threads = 5}).bytes);
}

// Just large enough for two regions.
TEST(Foliage, AGroveThatSplitsIntoRegionsSurvives) {
  SourceScene grove = samples::makeTree({.triangles = 100000, .textureSide = 64});
  SourceMesh& mesh = grove.meshes[0];
  const SourceMesh tree = mesh;
  const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
  for (const glm::vec3 place : {glm::vec3(7, 0, 0), {0, 0, 7}}) {
    for (const uint32_t index : tree.indices) mesh.indices.push_back(index + mesh.positions.size());
    for (const glm::vec3& position : tree.positions) mesh.positions.push_back(position + place);
    append(mesh.normals, tree.normals);
    append(mesh.tangents, tree.tangents);
    append(mesh.materials, tree.materials);
    for (size_t set = 0; set < tree.uvSets.size(); ++set) append(mesh.uvSets[set], tree.uvSets[set]);
    for (size_t set = 0; set < tree.colourSets.size(); ++set) append(mesh.colourSets[set], tree.colourSets[set]);
  }
  const Asset asset = expectSurvives(grove);
  // All loose groups of one region's level share an error.
  const auto hasSeveralRegions = [&](const Level& level) {
    const auto groups = std::span(asset.groups).subspan(level.groups.first, level.groups.count);
    const auto otherError = [&](const Group& g) { return g.bound == Bound::Loose && g.error != groups[0].error; };
    return groups[0].bound == Bound::Loose && std::ranges::any_of(groups, otherError);
  };
  EXPECT_TRUE(std::ranges::any_of(asset.levels, hasSeveralRegions));
}

TEST(Foliage, AFieldOfCrossedCardsKeepsTheLooseBound) {
  Dice dice(GTEST_FLAG_GET(random_seed));
  expectSurvives(cardField(dice, 600));
}

TEST(Foliage, HairOfOneSidedRibbonsKeepsTheLooseBound) {
  Dice dice(GTEST_FLAG_GET(random_seed));
  expectSurvives(sceneOf(hair(dice)));
}

TEST(Foliage, ACrownWithWindWeightsInItsAlphaIsWholeAtEveryLevel) {
  const SourceScene plain = smallTree();
  const AssetReader reader = cookToReader(withWindInAlpha(plain));
  EXPECT_EQ(reader.asset().materials[1].vertexColours, VertexColours::Tint);
  // The tree without the weights shows what the crown should cover, whatever the plan takes them for.
  const Verification verdict = verifyAgainstSource(reader, plain);
  EXPECT_EQ(verdict.faults, kNoFaults);
  EXPECT_EQ(verdict.measurements.at(verdict.measurements.size() - 1).bound, Bound::Loose);
}

}  // namespace
}  // namespace vgeo::test
