// The six rules of docs/format.md on generated meshes. --gtest_random_seed=N draws other meshes of each kind.
#include "cooker/dag/rules.h"

#include <vgeo/samples.h>

#include "cooker/dag/structures.h"
#include "scene/cook_error.h"

namespace vgeo::test {
namespace {

constexpr std::array kKinds{
    Kind{"Smooth", lumpyRing, true},
    Kind{"Open", rollingSheet, false},
    Kind{"Holes", sheetWithHoles, false},
    Kind{"FlatShaded", flatShadedRing, true},
    Kind{"UvIslands", ringOfUvIslands, true},
    Kind{"Materials", ringOfFourMaterials, true},
    Kind{"Boxes", buildingOfBoxes, true},
    Kind{"RopesAndSpecks", ringWithRopesAndSpecks, false},
    Kind{"Spikes", plainWithSpikes, false},
    Kind{"Slivers", longGear, true},
    Kind{"Bowl", bowl, false},
    Kind{"Layers", rolledSheet, false},
    Kind{"Damaged", damagedRing, false},
    Kind{"Tiny", [](Dice& dice) { return scaled(lumpyRing(dice), 1e-6F); }, true},
    Kind{"Huge", [](Dice& dice) { return scaled(rollingSheet(dice), 1e7F); }, false},
    Kind{"Railing", railing, true},
    Kind{"WireFence", wireFence, false},
    Kind{"Panes", panesInFrames, false},
    Kind{"TwoSided", [](Dice& dice) { return twoSidedSheet(dice, Back::Same); }, true},
    Kind{"BackOfOtherMaterial", [](Dice& dice) { return twoSidedSheet(dice, Back::OtherMaterial); }, true},
    Kind{"BackOfOtherUvs", [](Dice& dice) { return twoSidedSheet(dice, Back::OtherUvs); }, true},
    Kind{"BackOfOtherDiagonals", [](Dice& dice) { return twoSidedSheet(dice, Back::OtherDiagonals); }, true},
    Kind{"StackedLayers", stackedLayers, false},
    Kind{"PastedCopies", pastedCopies, true},
    Kind{"Bricks", touchingBricks, true},
    Kind{"Scaffold", scaffold, true},
    Kind{"Large", largeTerrain, false},
};

class Rules : public testing::TestWithParam<Kind> {};

TEST_P(Rules, Hold) { expectRulesHold(GetParam()); }

INSTANTIATE_TEST_SUITE_P(, Rules, testing::ValuesIn(kKinds), testing::PrintToStringParamName());

TEST(Dag, GivesTheSameBytesOnAnyNumberOfThreads) {
  Dice dice(1);
  SourceScene scene = sceneOf(ringOfFourMaterials(dice));
  scene.meshes.push_back(rollingSheet(dice));
  scene.placements.push_back({.name = "sheet", .mesh = 1});
  EXPECT_TRUE(cookSource(scene, {}, {.threads = 1}).bytes == cookSource(scene, {}, {.threads = 5}).bytes);
}

TEST(Dag, CooksOneTriangleAsItsOwnRoot) {
  SourceMesh mesh;
  addTriangle(mesh, {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}});
  const AssetReader reader = cookToReader(sceneOf(mesh));
  EXPECT_EQ(verifyAsset(reader), kNoFaults);
  EXPECT_EQ(reader.asset().groups.size(), 1);
  EXPECT_EQ(countTriangles(reader.asset(), cutAt(reader.asset(), 0)), 1);
}

/// Each attribute is a plain function of the place, so that any vertex of any level can be judged.
glm::vec2 uvAt(glm::vec3 p, uint32_t set) {
  return {p.x + static_cast<float>(set), p.z - 10 * static_cast<float>(set)};
}
glm::vec4 colourAt(glm::vec3 p, uint32_t set) { return {p.x, p.z, 0.25F + 0.5F * static_cast<float>(set), 1 - p.x}; }

SourceMesh withEveryAttribute(SourceMesh mesh) {
  mesh.uvSets.resize(kMaxUvSets);
  mesh.colourSets.resize(kMaxColourSets);
  for (const glm::vec3& p : mesh.positions) {
    mesh.tangents.emplace_back(1, 0, 0, -1);
    for (uint32_t set = 0; set < kMaxUvSets; ++set) mesh.uvSets[set].push_back(uvAt(p, set));
    for (uint32_t set = 0; set < kMaxColourSets; ++set) mesh.colourSets[set].push_back(colourAt(p, set));
  }
  return mesh;
}

TEST(Attributes, AllAreCarriedThroughTheLevels) {
  Dice dice(1);
  const AssetReader reader = cookToReader(sceneOf(withEveryAttribute(rollingSheet(dice))));
  const Mesh& mesh = reader.asset().meshes[0];
  ASSERT_TRUE(mesh.format.tangents && mesh.format.uvSets == kMaxUvSets && mesh.format.colourSets == kMaxColourSets);
  for (const float error : statedErrors(reader.asset(), 3)) {
    const SourceMesh cut = readCut(reader, 0, cutAt(reader.asset(), error), mesh.origin);
    // A vertex that moves may take its values along.
    const float slide = 4 * error + 2e-4F;
    for (size_t v = 0; v < cut.positions.size(); ++v) {
      ASSERT_EQ(cut.tangents[v].w, -1);
      ASSERT_GT(cut.tangents[v].x, error == 0 ? 0.999F : 0);
      for (uint32_t set = 0; set < kMaxUvSets; ++set) {
        ASSERT_LE(glm::distance(cut.uvSets[set][v], uvAt(cut.positions[v], set)), slide) << set << " at " << error;
      }
      for (uint32_t set = 0; set < kMaxColourSets; ++set) {
        ASSERT_LE(glm::distance(cut.colourSets[set][v], colourAt(cut.positions[v], set)), slide + 1.F / 255) << error;
      }
    }
  }
}

TEST(Attributes, ASetThatNoTextureUsesKeepsItsOwnValues) {
  Dice dice(1);
  SourceMesh mesh = rollingSheet(dice);
  mesh.uvSets.resize(2);
  for (const glm::vec3& p : mesh.positions) {
    mesh.uvSets[0].push_back(uvAt(p, 0));
    mesh.uvSets[1].emplace_back(std::floor(5 * p.x), 1000 * std::floor(3 * p.z));  // Such as the number of a branch.
  }
  const AssetReader reader = cookToReader(sceneOf(mesh));
  for (const float error : statedErrors(reader.asset(), 2)) {
    const SourceMesh cut = readCut(reader, 0, cutAt(reader.asset(), error));
    for (const glm::vec2& data : cut.uvSets[1]) {
      ASSERT_TRUE(std::ranges::find(mesh.uvSets[1], data) != mesh.uvSets[1].end()) << data.x << ", " << data.y;
    }
  }
}

/// The least cosine between a vertex's normal and its triangle's, and the number of vertices, at full detail.
std::pair<float, size_t> shadingOf(SourceMesh mesh) {
  const AssetReader reader = cookToReader(sceneOf(std::move(mesh)));
  const SourceMesh cut = readCut(reader, 0, cutAt(reader.asset(), 0));
  float cosine = 1;
  for (size_t i = 0; i < cut.indices.size(); ++i) {
    const auto at = [&](size_t k) { return cut.positions[cut.indices[i - i % 3 + k]]; };
    const glm::vec3 face = glm::normalize(glm::cross(at(1) - at(0), at(2) - at(0)));
    cosine = std::min(cosine, glm::dot(cut.normals[cut.indices[i]], face));
  }
  return {cosine, cut.positions.size()};
}

TEST(Attributes, GeneratedNormalsKeepHardEdgesAndSmoothTheRest) {
  SourceMesh box;
  addBox(box, {0, 0, 0}, {1, 2, 3});
  EXPECT_GT(shadingOf(box).first, 0.999F);
  SourceMesh dome;
  addGrid(dome, 6, 6, [](float u, float v) { return glm::vec3(u, -0.3F * (u * u + v * v), v); });
  const auto [cosine, vertices] = shadingOf(dome);
  EXPECT_GT(cosine, 0.98F);
  EXPECT_EQ(vertices, 7 * 7);
}

TEST(Pages, GroupsOfHeavyVerticesSpanPagesAndAnyResidencyDrawsWhole) {
  Dice dice(1);
  SourceMesh mesh = withEveryAttribute(lumpyRing(dice));
  for (uint32_t set = 1; set < kMaxUvSets; ++set) {
    for (glm::vec2& uv : mesh.uvSets[set]) uv = dice.inCube(200);
  }
  const AssetReader reader = cookToReader(sceneOf(mesh));
  const Asset& asset = reader.asset();
  EXPECT_TRUE(std::ranges::any_of(asset.groups, [&](const Group& group) { return pagesOf(asset, group).count > 1; }));
  EXPECT_EQ(verifyAsset(reader), kNoFaults);
  ASSERT_LT(asset.rootPageCount, asset.pages.size());
  for (uint32_t pages = asset.rootPageCount; pages <= asset.pages.size(); ++pages) {
    expectWhole(reader, selectCut(asset, 0, makeErrorView({}), 0, groupsInFirstPages(asset, pages)), true);
  }
}

TEST(Progress, RisesToOneAndCancelsAtAnyCall) {
  SourceMesh mesh;
  addGrid(mesh, 10, 10, [&](float u, float v) { return glm::vec3(u, u * v, v); });
  std::vector<double> told;
  size_t allowed = SIZE_MAX;
  const CookControl control{.threads = 2, .progress = [&](std::string_view, double fraction) {
                              told.push_back(fraction);
                              return told.size() <= allowed;
                            }};
  cookSource(sceneOf(mesh), {}, control);
  EXPECT_TRUE(std::ranges::is_sorted(told));
  EXPECT_EQ(told.back(), 1);
  for (const size_t calls : {size_t{0}, size_t{1}, told.size() / 2, told.size() - 1}) {
    told.clear();
    allowed = calls;
    EXPECT_THROW(cookSource(sceneOf(mesh), {}, control), CookCancelled);
    EXPECT_EQ(told.size(), calls + 1);
  }
}

// The other plants are in foliage_test.cpp, which the sanitizers don't run.
TEST(Dag, ASmallPlantVerifies) {
  const AssetReader reader = cookToReader(samples::makeTree({.triangles = 600, .textureSide = 0}));
  EXPECT_EQ(verifyAsset(reader), kNoFaults);
  EXPECT_TRUE(std::ranges::any_of(reader.asset().groups, [](const Group& g) { return g.bound == Bound::Loose; }));
}

}  // namespace
}  // namespace vgeo::test
