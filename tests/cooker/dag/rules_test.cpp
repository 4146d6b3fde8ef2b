// The six rules of docs/format.md on generated meshes. --gtest_random_seed=N draws other meshes of each kind.
#include <gtest/gtest.h>
#include <vgeo/cut_mesh.h>
#include <vgeo/samples.h>

#include <algorithm>
#include <set>

#include "inspect/extract.h"
#include "inspect/verify.h"
#include "measure/deviation.h"
#include "shapes.h"
#include "support/cooking.h"

namespace vgeo::test {
namespace {

const std::vector<std::string> kNoFaults;

#ifdef __SANITIZE_ADDRESS__
constexpr size_t kSamples = 1000;  // That run looks for bad accesses, and is ten times slower.
constexpr float kLevelStride = 8;
#else
constexpr size_t kSamples = 20000;
constexpr float kLevelStride = 1.3F;
#endif

Cut cutAt(const Asset& asset, float error) { return selectCut(asset, 0, makeErrorView({}), error); }

glm::vec3 originOf(const Mesh& mesh) { return {mesh.origin[0], mesh.origin[1], mesh.origin[2]}; }

/// 0, then stored errors that lie at least `stride` times apart. Each is the largest error of its cut.
std::vector<float> statedErrors(const Asset& asset, float stride) {
  std::set<float> stored;
  for (const Group& group : asset.groups) stored.insert(group.error);
  std::vector<float> errors{0};
  for (const float error : stored) {
    if (error != kRootError && error >= stride * errors.back()) errors.push_back(error);
  }
  return errors;
}

/// Whether every edge is walked as often one way as the other.
bool isClosed(const CutMesh& mesh) {
  std::vector<uint64_t> forward;
  std::vector<uint64_t> backward;
  for (size_t i = 0; i < mesh.indices.size(); ++i) {
    const uint64_t from = mesh.indices[i];
    const uint64_t to = mesh.indices[i - i % 3 + (i + 1) % 3];
    forward.push_back(from << 32 | to);
    backward.push_back(to << 32 | from);
  }
  std::ranges::sort(forward);
  std::ranges::sort(backward);
  return forward == backward;
}

void expectWhole(const AssetReader& reader, const Cut& cut, bool closed) {
  EXPECT_FALSE(cut.empty());
  EXPECT_TRUE(findHoles(reader.asset(), 0, cut).empty());
  EXPECT_TRUE(findOverlaps(reader.asset(), 0, cut).empty());
  EXPECT_TRUE(!closed || isClosed(valueOf(readCutMesh(reader, cut))));
}

std::vector<uint8_t> groupsInFirstPages(const Asset& asset, uint32_t pages) {
  std::vector<uint8_t> resident(asset.groups.size());
  for (size_t g = 0; g < resident.size(); ++g) resident[g] = pagesOf(asset, asset.groups[g]).end() <= pages;
  return resident;
}

/// From eyes near and far, with all pages resident and with only the first few.
void expectWholeCuts(const AssetReader& reader, bool closed, Dice& dice) {
  const Asset& asset = reader.asset();
  const Mesh& mesh = asset.meshes[0];
  for (int view = 0; view < 4; ++view) {
    const glm::vec3 eye = originOf(mesh) + dice.inCube(mesh.cullBounds.radius * static_cast<float>(1 << view));
    const CutCamera camera{.eye = {eye.x, eye.y, eye.z}, .projScale = 100, .nearMetres = mesh.cullBounds.radius / 100};
    const uint32_t pages = asset.rootPageCount + dice.below(asset.pages.size() - asset.rootPageCount + 1);
    const std::vector<uint8_t> resident = groupsInFirstPages(asset, view % 2 == 0 ? kNone : pages);
    const Cut cut = selectCut(asset, 0, makeCutView(mesh, {}, camera), dice.between(0.5F, 4), resident);
    expectWhole(reader, cut, closed);
    for (const uint32_t cluster : cut) EXPECT_TRUE(resident[asset.clusters[cluster].group]);
  }
}

void expectTrueErrors(const AssetReader& reader, SourceScene scene) {
  const Mesh& mesh = reader.asset().meshes[0];
  SourceMesh& source = scene.meshes[0];
  for (glm::vec3& position : source.positions) position -= originOf(mesh);
  const Palette palette(scene.materials, scene.images);
  for (const float error : statedErrors(reader.asset(), kLevelStride)) {
    const SourceMesh cut = readCut(reader, 0, cutAt(reader.asset(), error));
    SCOPED_TRACE(std::to_string(cut.triangleCount()) + " triangles");
    const float allowed = std::max(error, std::ldexp(1.F, mesh.gridExponent));
    const Deviation deviation = measureDeviation({source, palette}, {cut, palette}, kSamples);
    EXPECT_LE(deviation.p999 / allowed, 1);
    EXPECT_LE(deviation.max / allowed, 1.5F);
    // Samples by area would miss a rope or a speck.
    EXPECT_LE(deviationOf(source.positions, TriangleIndex(cut.positions, cut.indices)).max / allowed, 1.5F);
  }
}

struct Kind {
  const char* name;
  SourceMesh (*make)(Dice&);
  bool closed;
};

void PrintTo(const Kind& kind, std::ostream* out) { *out << kind.name; }  // NOLINT(readability-identifier-naming)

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
#ifndef __SANITIZE_ADDRESS__
    Kind{"Large", largeTerrain, false},
#endif
};

class Rules : public testing::TestWithParam<Kind> {};

TEST_P(Rules, Hold) {
  Dice dice(GTEST_FLAG_GET(random_seed));
  const SourceScene scene = sceneOf(GetParam().make(dice));
  const AssetReader reader = cookToReader(scene);
  const Asset& asset = reader.asset();
  const Mesh& mesh = asset.meshes[0];
  EXPECT_EQ(verifyAsset(reader), kNoFaults);
  expectWholeCuts(reader, GetParam().closed, dice);
  expectWhole(reader, cutAt(asset, INFINITY), GetParam().closed);
  EXPECT_LE(countTriangles(asset, cutAt(asset, INFINITY)), kMostRootTriangles);

  const auto side = [&](size_t axis) { return mesh.boundsMax[axis] - mesh.boundsMin[axis]; };
  EXPECT_LE(std::ldexp(1.F, mesh.gridExponent), 1.001F * std::hypot(side(0), side(1), side(2)) / 16384);
  for (const uint32_t cluster : cutAt(asset, 0)) EXPECT_EQ(asset.clusters[cluster].producer, kNone);
  for (const Group& group : asset.groups) ASSERT_EQ(group.bound, Bound::Strict);
  expectTrueErrors(reader, scene);
}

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
