// The public functions that take and give plain arrays.
#include <gmock/gmock.h>
#include <vgeo/inspect.h>

#include <cmath>

#include "cooker/inspect/rewrite.h"
#include "image/bitmap.h"
#include "support/temp_folder.h"

namespace vgeo::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr uint32_t kSide = 16;
constexpr size_t kTriangles = size_t{2} * kSide * kSide;

/// Positions and indices alone.
MeshData makeHill() {
  MeshData mesh{.name = "hill"};
  for (uint32_t z = 0; z <= kSide; ++z) {
    for (uint32_t x = 0; x <= kSide; ++x) {
      const float u = static_cast<float>(x) / kSide;
      const float v = static_cast<float>(z) / kSide;
      mesh.positions.push_back({u, 0.2F * std::sin(3 * u) * std::sin(3 * v), v});
      const uint32_t i = z * (kSide + 1) + x;
      if (x == kSide || z == kSide) continue;
      mesh.indices.insert(mesh.indices.end(), {i, i + kSide + 1, i + 1, i + 1, i + kSide + 1, i + kSide + 2});
    }
  }
  return mesh;
}

/// Every attribute, two materials, an image and two placements.
SceneData makeScene() {
  MeshData mesh = makeHill();
  mesh.uvSets.resize(1);
  mesh.colourSets.resize(1);
  for (const Float3& p : mesh.positions) {
    mesh.normals.push_back({0, 5, 0});
    mesh.tangents.push_back({1, 0, 0, -1});
    mesh.uvSets[0].push_back({p[0], p[2]});
    mesh.colourSets[0].push_back({p[0], 0.5F, 1, p[2]});
  }
  for (size_t t = 0; t < kTriangles; ++t) mesh.materials.push_back(2 * t / kTriangles);
  SceneData scene{.name = "park",
                  .meshes = {mesh},
                  .placements = {{.name = "near"}, {.name = "far"}},
                  .materials = {{.name = "soil"}, {.name = "moss", .baseColourTexture = {.image = 0}}},
                  .images = {{"moss.png", "image/png", encodePng({1, 1, false, {20, 200, 20, 255}})}}};
  scene.placements[1].transform.rows[0][3] = 10;
  return scene;
}

AssetReader cook(SceneData scene, const CookSettings& settings = {}) {
  return open(valueOf(cookScene(std::move(scene), settings)).bytes);
}

testing::AssertionResult refused(const auto& result, ErrorCode code, const std::string& name, std::string_view words) {
  if (result) return testing::AssertionFailure() << "it was accepted";
  const Error& error = result.error();
  if (error.code == code && error.message.starts_with(name + ": ") && error.message.find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "code " << static_cast<int>(error.code) << ": " << error.message;
}

TEST(CookScene, NeedsOnlyPositionsAndIndices) {
  SceneData scene{.meshes = {makeHill(), {.name = "empty"}, makeHill()}};
  scene.meshes[2].name.clear();
  const AssetReader reader = cook(scene);
  const Asset& asset = reader.asset();
  ASSERT_EQ(asset.meshes.size(), 2);
  EXPECT_THAT(asset.placements, ElementsAre(Placement{"hill", 0}, Placement{"mesh2", 1}));
  EXPECT_THAT(asset.materials, ElementsAre(Material{.name = "default", .metallic = 0}));
  EXPECT_THAT(valueOf(verifyAgainstScene(reader, scene)).faults, IsEmpty());
}

TEST(CookScene, KeepsMaterialsPlacementsAndImagesAndLeavesOutAnUnplacedMesh) {
  SceneData scene = makeScene();
  scene.meshes.push_back(makeHill());
  const CookedAsset cooked = valueOf(cookScene(scene));
  EXPECT_TRUE(cooked.warnings.empty() && cooked.dependencies.empty());
  const AssetReader reader = open(cooked.bytes);
  EXPECT_EQ(reader.asset().meshes.size(), 1);
  EXPECT_EQ(reader.asset().materials, scene.materials);
  EXPECT_EQ(reader.asset().placements, scene.placements);
  EXPECT_EQ(valueOf(reader.readBlob(reader.asset().images.at(0).blob)), scene.images[0].bytes);
  EXPECT_TRUE(valueOf(cookScene(scene, {}, {.threads = 3})).bytes == cooked.bytes);
}

TEST(CookScene, FollowsTheSettings) {
  const SceneData scene = makeScene();
  EXPECT_THAT(cook(scene, {.includeNodes = {"f*"}}).asset().placements, ElementsAre(scene.placements[1]));
  EXPECT_THAT(cook(scene, {.excludeNodes = {"f*"}}).asset().placements, ElementsAre(scene.placements[0]));
  const CookSettings settings{
      .precisionMetres = 0.001,
      .merge = true,
      .embedImages = false,
      .materials = {{.pattern = "s*", .opacityImage = "moss.png", .vertexColours = VertexColours::Data}}};
  const AssetReader reader = cook(scene, settings);
  const Asset& asset = reader.asset();
  EXPECT_EQ(asset.placements.size(), 1);
  EXPECT_EQ(asset.meshes[0].gridExponent, -10);
  EXPECT_EQ(asset.images[0].blob, kNone);
  EXPECT_EQ(asset.materials[0], (Material{.name = "soil",
                                          .alphaMode = AlphaMode::Mask,
                                          .opacityTexture = {.image = 0},
                                          .vertexColours = VertexColours::Data}));
  EXPECT_EQ(asset.materials[1], scene.materials[1]);
  EXPECT_THAT(valueOf(verifyAgainstScene(reader, scene, {.settings = settings})).faults, IsEmpty());
}

struct Breakage {
  const char* words;
  void (*apply)(SceneData&);
};

constexpr auto kBreakages = std::to_array<Breakage>({
    {"no placed mesh has a triangle", [](SceneData& s) { s = {.name = s.name}; }},
    {"no placed mesh has a triangle", [](SceneData& s) { s.meshes[0] = {}; }},
    {"mesh 0 (\"hill\"): its 1537 indices", [](SceneData& s) { s.meshes[0].indices.push_back(0); }},
    {"indices[7] is 289, and must be below 289", [](SceneData& s) { s.meshes[0].indices[7] = 289; }},
    {"must be below 0", [](SceneData& s) { s.meshes[0].positions.clear(); }},
    {"511 materials for 512 triangles", [](SceneData& s) { s.meshes[0].materials.pop_back(); }},
    {"materials[3] is 2, and must be below 2", [](SceneData& s) { s.meshes[0].materials[3] = 2; }},
    {"288 normals for 289 positions", [](SceneData& s) { s.meshes[0].normals.pop_back(); }},
    {"290 tangents", [](SceneData& s) { s.meshes[0].tangents.emplace_back(); }},
    {"288 UVs", [](SceneData& s) { s.meshes[0].uvSets[0].pop_back(); }},
    {"288 colours", [](SceneData& s) { s.meshes[0].colourSets[0].pop_back(); }},
    {"8 UV sets", [](SceneData& s) { s.meshes[0].uvSets.resize(kMaxUvSets + 1); }},
    {"2 colour sets", [](SceneData& s) { s.meshes[0].colourSets.resize(kMaxColourSets + 1); }},
    {"positions are NaN or infinite at vertex 5", [](SceneData& s) { s.meshes[0].positions[5][2] = NAN; }},
    {"normals are NaN", [](SceneData& s) { s.meshes[0].normals[0][0] = INFINITY; }},
    {"tangents are NaN", [](SceneData& s) { s.meshes[0].tangents[0][3] = NAN; }},
    {"UVs are NaN", [](SceneData& s) { s.meshes[0].uvSets[0][0][1] = -INFINITY; }},
    {"colours are NaN", [](SceneData& s) { s.meshes[0].colourSets[0][0][3] = NAN; }},
    {"lacks UV set 0, which a texture of material \"moss\"", [](SceneData& s) { s.meshes[0].uvSets.clear(); }},
    {"lacks UV set 1", [](SceneData& s) { s.materials[1].baseColourTexture.uvSet = 1; }},
    {"material 0 (\"soil\"): a factor", [](SceneData& s) { s.materials[0].roughness = NAN; }},
    {"a factor", [](SceneData& s) { s.materials[0].baseColour[3] = INFINITY; }},
    {"a factor", [](SceneData& s) { s.materials[0].emissive[0] = NAN; }},
    {"a mode has no meaning", [](SceneData& s) { s.materials[0].alphaMode = AlphaMode{3}; }},
    {"a mode has no meaning", [](SceneData& s) { s.materials[0].vertexColours = VertexColours{3}; }},
    {"only the cooker makes stand-ins", [](SceneData& s) { s.materials[1].standsFor = 0; }},
    {"an image that the scene lacks", [](SceneData& s) { s.materials[0].normalTexture.image = 1; }},
    {"UV set, wrapping or transform", [](SceneData& s) { s.materials[1].baseColourTexture.uvSet = kMaxUvSets; }},
    {"UV set, wrapping or transform", [](SceneData& s) { s.materials[1].baseColourTexture.wrapV = Wrap{3}; }},
    {"UV set, wrapping or transform", [](SceneData& s) { s.materials[1].baseColourTexture.uvTransform[2] = NAN; }},
    {"placement 1 (\"far\"): it names a mesh", [](SceneData& s) { s.placements[1].mesh = 1; }},
    {"it names a node that the scene lacks", [](SceneData& s) { s.placements[0].node = 0; }},
    {"its parent must come before it", [](SceneData& s) { s.nodes = {{.parent = 0}}; }},
    {"node 0 (\"spawn\"): its extras are not JSON", [](SceneData& s) { s.nodes = {{.name = "spawn", .extras = "{"}}; }},
    {"its extras are not JSON", [](SceneData& s) { s.materials[0].extras = "wood"; }},
    {"its transform is NaN", [](SceneData& s) { s.placements[0].transform.rows[2][3] = INFINITY; }},
});

TEST(SceneData, EachFunctionThatTakesOneNamesEachKindOfFault) {
  const AssetReader good = cook(makeScene());
  for (const Breakage& breakage : kBreakages) {
    SCOPED_TRACE(breakage.words);
    SceneData scene = makeScene();
    breakage.apply(scene);
    EXPECT_TRUE(refused(cookScene(scene), ErrorCode::InvalidArgument, "park", breakage.words));
    EXPECT_TRUE(refused(verifyAgainstScene(good, scene), ErrorCode::InvalidArgument, "park", breakage.words));
    EXPECT_TRUE(refused(encodeGlb(scene), ErrorCode::InvalidArgument, "park", breakage.words));
  }
}

TEST(CookSettings, BadOnesAreRefusedByACookAndByVerification) {
  const std::vector<std::pair<CookSettings, const char*>> mistakes{
      {{.precisionMetres = -1}, "the precision must be"},
      {{.precisionMetres = NAN}, "the precision must be"},
      {{.precisionMetres = INFINITY}, "the precision must be"},
      {{.precisionMetres = 1e-12}, "2^24 times as large as the precision"},
      {{.precisionMetres = 100}, "every triangle is a line or a point"},
      {{.includeNodes = {"nowhere"}}, "no placed mesh"},
      {{.materials = {{.pattern = "*", .opacityImage = "other.png"}}}, "\"other.png\" is none of the scene's images"},
      {{.materials = {{.pattern = "*", .alphaCutoff = NAN}}}, "a factor"}};
  const AssetReader good = cook(makeScene());
  for (const auto& [settings, words] : mistakes) {
    SCOPED_TRACE(words);
    EXPECT_TRUE(refused(cookScene(makeScene(), settings), ErrorCode::InvalidArgument, "park", words));
    EXPECT_TRUE(refused(verifyAgainstScene(good, makeScene(), {settings}), ErrorCode::InvalidArgument, "park", words));
  }
}

TEST(CookScene, RefusesAMeshThatNoGridHolds) {
  SceneData scene = makeScene();
  scene.meshes[0].positions[0][0] = -3e38F;
  scene.meshes[0].positions[1][0] = 3e38F;
  EXPECT_TRUE(refused(cookScene(scene), ErrorCode::InvalidArgument, "park", "check its units"));
}

TEST(CookScene, TakesOddButLawfulInput) {
  SceneData scene = makeScene();
  scene.meshes.push_back(makeHill());
  scene.placements.push_back({.name = "not \xff UTF-8", .mesh = 1, .transform = {.rows = {}}});
  scene.materials[1].name = scene.materials[0].name;
  scene.images[0].bytes = {1, 2, 3};
  const CookedAsset cooked = valueOf(cookScene(scene));
  EXPECT_THAT(cooked.warnings, ElementsAre(HasSubstr("moss.png")));
  const AssetReader reader = open(cooked.bytes);
  EXPECT_EQ(reader.asset().placements.at(2).name, "not \xef\xbf\xbd UTF-8");
  EXPECT_THAT(valueOf(verifyAgainstScene(reader, scene)).faults, IsEmpty());
}

TEST(CookScene, TakesNormalsOfAnyLength) {
  for (const float length : {1e-30F, 1e30F, 3e38F}) {
    SceneData scene = makeScene();
    std::ranges::fill(scene.meshes[0].normals, Float3{0.6F * length, 0.8F * length, 0});
    const ExtractedScene cut = valueOf(extract(cook(scene)));
    EXPECT_THAT(cut.scene.meshes[0].normals[0], testing::Pointwise(testing::FloatNear(0.01F), Float3{0.6F, 0.8F, 0}))
        << length;
  }
}

TEST(CookScene, CanBeCancelledAndSurvivesACallbackThatThrows) {
  for (const std::string_view stage : {"import", "build", "pack"}) {
    const CookControl control{.progress = [&](std::string_view now, double) { return now != stage; }};
    EXPECT_TRUE(refused(cookScene(makeScene(), {}, control), ErrorCode::Cancelled, "park", "cancelled")) << stage;
  }
  const CookControl throwing{.progress = [](std::string_view, double) -> bool { throw std::runtime_error("closed"); }};
  EXPECT_TRUE(refused(cookScene(makeScene(), {}, throwing), ErrorCode::InvalidArgument, "park", "closed"));
}

AssetReader withLastByteDamaged(std::vector<uint8_t> bytes) {
  bytes.back() ^= 1;
  return open(std::move(bytes));
}

TEST(PublicVerify, GivesTheAssetsFaultsAsAValue) {
  const SceneData scene = makeScene();
  const std::vector<uint8_t> bytes = valueOf(cookScene(scene)).bytes;
  const Verification good = valueOf(verify(open(bytes)));
  EXPECT_TRUE(good.faults.empty() && good.measurements.empty());
  EXPECT_THAT(valueOf(verify(withLastByteDamaged(bytes))).faults, Contains(HasSubstr("checksum")));
  EXPECT_THAT(valueOf(verifyAgainstScene(withLastByteDamaged(bytes), scene)).faults, Contains(HasSubstr("checksum")));
  SceneData other = scene;
  for (Float3& position : other.meshes[0].positions) position[1] *= 2;
  EXPECT_THAT(valueOf(verifyAgainstScene(open(bytes), other)).faults, Contains(HasSubstr("must lie within")));
}

TEST(PublicVerify, MeasuresTheSameOnAnyNumberOfThreads) {
  const AssetReader reader = cook(makeScene());
  const auto figures = [&](unsigned threads) {
    std::vector<float> all;
    for (const Measurement& m : valueOf(verifyAgainstScene(reader, makeScene(), {.threads = threads})).measurements) {
      all.insert(all.end(), {m.max, m.p999, m.coverage, m.holes});
    }
    return all;
  };
  EXPECT_GE(figures(1).size(), 8);
  EXPECT_EQ(figures(1), figures(5));
}

TEST(PublicVerify, TakesAModelFileAndNamesOneThatItCannotRead) {
  const TempFolder folder;
  const std::vector<uint8_t> glb = valueOf(encodeGlb(makeScene()));
  const std::filesystem::path model = folder.write("park.glb", std::string(glb.begin(), glb.end()));
  const AssetReader reader = open(valueOf(cookFile(model)).bytes);
  const Verification verdict = valueOf(verifyAgainstFile(reader, model));
  EXPECT_THAT(verdict.faults, IsEmpty());
  EXPECT_EQ(verdict.measurements.at(0).triangles, kTriangles);
  std::vector<Placement> placements = makeScene().placements;
  for (uint32_t p = 0; p < placements.size(); ++p) placements[p].node = p;
  EXPECT_EQ(reader.asset().placements, placements);
  EXPECT_TRUE(refused(verifyAgainstFile(reader, model, {{.precisionMetres = -1}}), ErrorCode::InvalidArgument,
                      model.string(), "the precision must be"));
  const std::filesystem::path text = folder.write("text.glb", "no model");
  EXPECT_TRUE(refused(verifyAgainstFile(reader, text), ErrorCode::Corrupt, text.string(), ""));
}

TEST(PublicExtract, GivesBackEveryAttributeAtFullDetail) {
  const SceneData source = makeScene();
  const SceneData scene = valueOf(extract(cook(source))).scene;
  EXPECT_EQ(scene.placements, source.placements);
  EXPECT_EQ(scene.materials, source.materials);
  EXPECT_EQ(scene.images, source.images);
  ASSERT_EQ(scene.meshes.size(), 1);
  const MeshData& mesh = scene.meshes[0];
  EXPECT_EQ(std::ranges::count(mesh.materials, 1), kTriangles / 2);
  ASSERT_EQ(mesh.indices.size(), 3 * kTriangles);
  for (const uint32_t v : mesh.indices) {
    const Float3& p = mesh.positions[v];
    ASSERT_NEAR(p[1], 0.2F * std::sin(3 * p[0]) * std::sin(3 * p[2]), 1e-4);
    ASSERT_NEAR(mesh.normals[v][1], 1, 1e-3);
    ASSERT_EQ(mesh.tangents[v][3], -1);
    ASSERT_NEAR(mesh.uvSets[0][v][1], p[2], 1e-4);
    ASSERT_NEAR(mesh.colourSets[0][v][3], p[2], 1.0 / 255);
  }
}

TEST(PublicExtract, SelectsByErrorOrByCameraAndTheResultCooks) {
  const AssetReader reader = cook(makeScene());
  const SceneData coarse = valueOf(extract(reader, {.errorMetres = INFINITY})).scene;
  EXPECT_LE(coarse.meshes.at(0).materials.size(), 32);
  EXPECT_THAT(valueOf(verifyAgainstScene(cook(coarse), coarse)).faults, IsEmpty());
  const SceneData seen = valueOf(extract(reader, {.camera = CutCamera{.eye = {0, 1, 0}, .projScale = 200}})).scene;
  ASSERT_EQ(seen.meshes.size(), 2);
  EXPECT_GT(seen.meshes[seen.placements[0].mesh].indices.size(), seen.meshes[seen.placements[1].mesh].indices.size());
}

TEST(PublicExtract, FindsAnImageInTheFolderOrWarns) {
  const SceneData scene = makeScene();
  const AssetReader reader = cook(scene, {.embedImages = false});
  const TempFolder folder;
  const ExtractedScene without = valueOf(extract(reader, {.imageFolder = folder.path()}));
  EXPECT_THAT(without.warnings, ElementsAre(HasSubstr("moss.png")));
  EXPECT_EQ(without.scene.materials[1].baseColourTexture.image, kNone);
  folder.write("moss.png", std::string(scene.images[0].bytes.begin(), scene.images[0].bytes.end()));
  EXPECT_EQ(valueOf(extract(reader, {.imageFolder = folder.path()})).scene.images, scene.images);
}

TEST(PublicExtract, RefusesBadOptionsAndADamagedFile) {
  const std::vector<uint8_t> bytes = valueOf(cookScene({.meshes = {makeHill()}})).bytes;
  const AssetReader reader = open(bytes);
  for (const ExtractOptions& options : std::vector<ExtractOptions>{
           {.errorMetres = -1}, {.errorMetres = NAN}, {.thresholdPx = -1}, {.thresholdPx = NAN}}) {
    EXPECT_TRUE(refused(extract(reader, options), ErrorCode::InvalidArgument, "bad.vgeo", "must be 0 or more"));
  }
  for (const CutCamera& camera : std::vector<CutCamera>{
           {.eye = {0, NAN, 0}}, {.projScale = NAN}, {.projScale = -1}, {.nearMetres = 0}, {.nearMetres = INFINITY}}) {
    EXPECT_TRUE(refused(extract(reader, {.camera = camera}), ErrorCode::InvalidArgument, "bad.vgeo", "the camera"));
  }
  EXPECT_TRUE(refused(extract(withLastByteDamaged(bytes)), ErrorCode::Corrupt, "bad.vgeo", "checksum"));
}

TEST(EncodeGlb, RefusesAnImageThatItCannotConvert) {
  SceneData scene = makeScene();
  scene.images[0] = {"moss.dds", "image/vnd-ms.dds", {1, 2, 3}};
  EXPECT_TRUE(refused(encodeGlb(scene), ErrorCode::InvalidArgument, "park", "moss.dds"));
}

}  // namespace
}  // namespace vgeo::test
