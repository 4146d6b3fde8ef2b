// GLB files are read back through the importer, and so through Assimp.
#include "inspect/extract.h"

#include <gmock/gmock.h>
#include <vgeo/asset_writer.h>

#include <glm/geometric.hpp>

#include "cooker/inspect/shapes.h"
#include "image/bitmap.h"
#include "import/import.h"
#include "inspect/glb_writer.h"
#include "inspect/report.h"
#include "inspect/summary.h"
#include "inspect/text.h"
#include "support/cooking.h"
#include "support/temp_folder.h"

namespace vgeo::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string_view textOf(const std::vector<uint8_t>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

SourceScene throughGlb(const SourceScene& scene) {
  const TempFolder folder;
  return importScene(folder.write("scene.glb", textOf(writeGlb(scene))), {}).scene;
}

SourceScene extractAt(const AssetReader& reader, float error) {
  return extractScene(reader, cutAtError(reader, error), readLook(reader, {}));
}

glm::dvec3 placed(const SourceScene& scene, size_t placement, size_t corner) {
  const SourceMesh& mesh = scene.meshes[scene.placements[placement].mesh];
  const glm::dvec4 p(mesh.positions[mesh.indices[corner]], 1);
  const auto row = [&](size_t r) {
    const auto& m = scene.placements[placement].transform.rows[r];
    return glm::dot(glm::dvec4(m[0], m[1], m[2], m[3]), p);
  };
  return {row(0), row(1), row(2)};
}

Transform scaled(double scale) { return {{{{scale, 0, 0, 0}, {0, scale, 0, 0}, {0, 0, scale, 0}}}}; }

SourceImage png(const std::string& path, const Bitmap& bitmap) { return {path, "image/png", encodePng(bitmap)}; }

TEST(GlbWriter, KeepsGeometryAttributesAndMaterials) {
  SourceScene scene = makeSheet(2);
  SourceMesh& mesh = scene.meshes[0];
  for (const glm::vec2& uv : std::vector(mesh.uvSets[0])) {
    mesh.normals.emplace_back(0, 3, 0);
    mesh.colourSets.resize(1);
    mesh.colourSets[0].emplace_back(uv, 0.25F, 0.5F);
  }
  scene.materials[0] = {.name = "Grün \"x\"",
                        .baseColour = {0.5F, 0.25F, 1, 0.75F},
                        .metallic = 0,
                        .roughness = 0.5F,
                        .alphaCutoff = 0.25F,
                        .alphaMode = AlphaMode::Mask,
                        .doubleSided = true};
  const SourceScene read = throughGlb(scene);
  ASSERT_EQ(read.meshes.size(), 1U);
  EXPECT_EQ(read.materials, scene.materials);
  ASSERT_EQ(read.meshes[0].indices.size(), mesh.indices.size());
  for (size_t corner = 0; corner < mesh.indices.size(); ++corner) {
    const uint32_t a = mesh.indices[corner];
    const uint32_t b = read.meshes[0].indices[corner];
    EXPECT_EQ(read.meshes[0].positions[b], mesh.positions[a]);
    EXPECT_EQ(read.meshes[0].normals[b], glm::vec3(0, 1, 0));
    EXPECT_EQ(read.meshes[0].uvSets[0][b], mesh.uvSets[0][a]);
    EXPECT_EQ(read.meshes[0].colourSets[0][b], mesh.colourSets[0][a]);
  }
}

TEST(GlbWriter, SplitsAShearIntoTwoNodesThatPlaceTheSame) {
  SourceScene scene = makeSheet(1);
  scene.placements.push_back({.name = "sheared", .transform = {{{{1, 0.7, 0, 5}, {0, 2, 0.3, 6}, {0.2, 0, -1, 7}}}}});
  EXPECT_THAT(textOf(writeGlb(scene)), HasSubstr("children"));
  const SourceScene read = throughGlb(scene);
  ASSERT_EQ(read.placements.size(), 2U);
  for (size_t corner = 0; corner < 6; ++corner) {
    EXPECT_LT(glm::distance(placed(read, 1, corner), placed(scene, 1, corner)), 1e-5);
  }
}

TEST(GlbWriter, BakesEachTexturesTransformIntoAUvSet) {
  SourceScene scene = makeSheet(1);
  scene.images = {png("white.png", {1, 1, false, {255, 255, 255, 255}})};
  scene.materials[0].baseColourTexture = {.image = 0, .uvTransform = {2, 0, 0.5F, 0, 4, 0}};
  scene.materials[0].normalTexture = {.image = 0};
  const SourceScene read = throughGlb(scene);
  const Material& material = read.materials[0];
  EXPECT_EQ(material.baseColourTexture.uvTransform, Texture{}.uvTransform);
  const SourceMesh& mesh = read.meshes[0];
  for (size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    const glm::vec2 uv(mesh.positions[vertex].x, mesh.positions[vertex].z);
    EXPECT_EQ(mesh.uvSets.at(material.baseColourTexture.uvSet)[vertex], glm::vec2(2 * uv.x + 0.5F, 4 * uv.y));
    EXPECT_EQ(mesh.uvSets.at(material.normalTexture.uvSet)[vertex], uv);
  }
}

TEST(GlbWriter, MergesOpacityIntoTheBaseColoursAlpha) {
  SourceScene scene = makeSheet(1);
  scene.images = {png("leaf.png", {1, 1, false, {10, 20, 30, 255}}),
                  png("mask.png", {2, 1, false, {0, 9, 9, 255, 200, 9, 9, 255}})};
  scene.materials[0].alphaMode = AlphaMode::Mask;
  scene.materials[0].opacityTexture.image = 1;
  const auto baseColour = [&] {
    const SourceScene read = throughGlb(scene);
    return valueOf(decodeImage(read.images.at(read.materials[0].baseColourTexture.image).bytes)).rgba;
  };
  EXPECT_THAT(baseColour(), ElementsAre(255, 255, 255, 0, 255, 255, 255, 200));
  scene.materials[0].baseColourTexture.image = 0;
  EXPECT_THAT(baseColour(), ElementsAre(10, 20, 30, 0, 10, 20, 30, 200));
}

TEST(Extract, GivesEachPlacementTheCutForItsScaleAndSharesEqualOnes) {
  SourceScene scene = makeRing(48);
  scene.placements = {
      {.name = "a"}, {.name = "large", .transform = scaled(16)}, {.name = "mirrored", .transform = scaled(-1)}};
  const AssetReader reader = cookToReader(scene);
  const SourceScene cut = extractAt(reader, 0.0625F);
  ASSERT_EQ(cut.meshes.size(), 2U);
  EXPECT_EQ(cut.placements[0].mesh, cut.placements[2].mesh);
  const size_t large = cut.meshes[cut.placements[1].mesh].triangleCount();
  EXPECT_GT(large, 2 * cut.meshes[cut.placements[0].mesh].triangleCount());
  EXPECT_EQ(large, extractAt(reader, 0.0625F / 16).meshes[0].triangleCount());
  EXPECT_EQ(extractAt(reader, 0).meshes.size(), 1U);
}

TEST(Extract, WeldsClustersAndKeepsTheSourcesCoordinates) {
  const SourceScene finest = extractAt(cookToReader(makeRing(32)), 0);
  EXPECT_EQ(finest.meshes[0].positions.size(), 32U * 32);
  EXPECT_EQ(finest.placements[0].transform, Transform{});
  for (const glm::vec3& p : finest.meshes[0].positions)
    EXPECT_NEAR(std::hypot(std::hypot(p.x, p.z) - 1, p.y), 0.4, 1e-3);
}

TEST(Extract, KeepsTheDetailOfAMeshFarFromTheOrigin) {
  SourceScene scene = makeRing(32);
  for (glm::vec3& p : scene.meshes[0].positions) p.x += 100000;
  const AssetReader reader = cookToReader(scene);
  const Mesh& mesh = reader.asset().meshes[0];
  const SceneCut cut = cutAtError(reader, 0.05F);
  const SourceMesh exact = readCut(reader, 0, cut.entries[0].clusters);
  const SourceScene extracted = extractScene(reader, cut, readLook(reader, {}));
  ASSERT_EQ(extracted.meshes[0].indices.size(), exact.indices.size());
  for (size_t corner = 0; corner < exact.indices.size(); ++corner) {
    EXPECT_NEAR(placed(extracted, 0, corner).x, mesh.origin[0] + exact.positions[exact.indices[corner]].x, 1e-6);
  }
}

/// One stand-in triangle in red, with this code for its opacity.
AssetReader makeStandIn(int32_t opacity) {
  const SourceMesh triangle{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, .indices = {0, 1, 2}, .materials = {0}};
  Asset asset = cookToReader({.meshes = {triangle}, .placements = {{}}, .materials = {{.name = "leaf"}}}).asset();
  asset.materials.resize(1);
  asset.materials.push_back({.name = "far leaf",
                             .baseColour = {0, 1, 0, 1},
                             .alphaMode = AlphaMode::Blend,
                             .doubleSided = true,
                             .standsFor = 0});
  asset.clusters.at(0).material = 1;
  std::vector<int32_t> codes;
  for (int32_t vertex = 0; vertex < 3; ++vertex)
    codes.insert(codes.end(), {vertex % 2, vertex / 2, 0, 0, 0, 255, 0, 0, opacity});
  const std::array<uint8_t, 3> corners{0, 1, 2};
  const EncodedCluster cluster = encodeCluster({asset.meshes[0].format, true, codes, corners});
  asset.pages.at(0).decodedBytes = decodedPageBytes(cluster.decodedBytes);
  const std::vector<std::vector<uint8_t>> blobs{encodePage(std::array{&cluster})};
  return valueOf(AssetReader::open(makeMemorySource("stand-in.vgeo", writeAsset(asset, blobs))));
}

TEST(Extract, ShowsAStandInThroughVertexColourAndBlendsOnlyWhereNeeded) {
  for (const auto& [opacity, mode] : {std::pair{51, AlphaMode::Blend}, std::pair{255, AlphaMode::Opaque}}) {
    const SourceScene scene = throughGlb(extractAt(makeStandIn(opacity), 0));
    EXPECT_THAT(scene.materials, ElementsAre(Material{.name = "far leaf", .alphaMode = mode, .doubleSided = true}));
    EXPECT_THAT(scene.meshes[0].colourSets.at(0), testing::Each(glm::vec4(1, 0, 0, opacity / 255.F)));
  }
}

TEST(Extract, FindsAReferencedImageByItsHashOrWarns) {
  SourceScene scene = makeSheet(2);
  scene.images = {png("maps/bark.png", {1, 1, false, {1, 2, 3, 255}})};
  scene.materials[0].baseColourTexture.image = 0;
  const AssetReader reader = cookToReader(scene, {.embedImages = false});
  const TempFolder folder;
  folder.write("maps/bark.png", textOf(scene.images[0].bytes));
  EXPECT_EQ(readLook(reader, folder.path()).images.at(0).bytes, scene.images[0].bytes);
  folder.write("maps/bark.png", "another file");
  const AssetLook look = readLook(reader, folder.path());
  EXPECT_THAT(look.warnings, ElementsAre(HasSubstr("maps/bark.png")));
  EXPECT_EQ(look.materials[0].baseColourTexture.image, kNone);
}

TEST(SceneCurve, CountsWhatIsSelectedAndFindsTheFinestCutInABudget) {
  SourceScene scene = makeRing(48);
  scene.placements.push_back({.name = "large", .transform = scaled(3)});
  const AssetReader reader = cookToReader(scene);
  const SceneCurve curve(reader);
  for (const uint64_t budget : {100, 1000, 5000}) {
    const float error = curve.errorFor(budget);
    const SourceScene cut = extractAt(reader, error);
    const size_t triangles =
        cut.meshes[cut.placements[0].mesh].triangleCount() + cut.meshes[cut.placements[1].mesh].triangleCount();
    EXPECT_EQ(curve.triangles(error), triangles);
    EXPECT_LE(triangles, budget);
    EXPECT_GT(curve.triangles(std::nextafter(error, 0.F)), budget);
  }
  EXPECT_EQ(curve.errorFor(4 * 48 * 48), 0);
  EXPECT_TRUE(std::isinf(curve.errorFor(1)));
}

TEST(Summary, CountsMeshesOnceAndBoundsThePlacedScene) {
  SourceScene scene = makeRing(32);
  scene.placements.push_back({.name = "moved", .transform = {{{{-2, 0, 0, 10}, {0, 1, 0, 0}, {0, 0, 1, 0}}}}});
  const AssetSummary summary = summarise(cookToReader(scene));
  EXPECT_EQ(summary.sourceTriangles, 2U * 32 * 32);
  EXPECT_EQ(summary.meshes[0].instances, 2U);
  EXPECT_NEAR(summary.boundsMin[0], -1.4, 1e-3);
  EXPECT_NEAR(summary.boundsMax[0], 12.8, 1e-3);
  EXPECT_EQ(methodsText(summary.meshes[0].levels[0]), "source");
  EXPECT_EQ(methodsText(summary.meshes[0].levels[1]), "collapse");
}

TEST(Report, KeepsEveryNameAsText) {
  const std::string markup = "<script>\"&'";
  SourceScene scene = makeRing(16);
  scene.meshes[0].name = markup;
  const ReportEntry entry{.name = markup,
                          .status = "failed",
                          .error = markup,
                          .warnings = {markup},
                          .notes = {markup},
                          .section = reportSection(cookToReader(scene), {})};
  const std::string page = reportPage({&entry, 1});
  EXPECT_THAT(page, Not(HasSubstr("<script")));
  EXPECT_THAT(page, HasSubstr("<b>&#60;script&#62;&#34;&#38;&#39;</b>"));
  EXPECT_THAT(page, HasSubstr("data:image/png;base64,iVBORw0KGgo"));
  EXPECT_THAT(page, HasSubstr("<polyline"));
}

TEST(Text, SpellsFiguresAndHidesControlCharacters) {
  EXPECT_EQ(countText(1234567), "1,234,567");
  EXPECT_EQ(bytesText(1023), "1023 B");
  EXPECT_EQ(bytesText(3 << 19), "1.5 MiB");
  EXPECT_EQ(metresText(0.0025), "2.5 mm");
  EXPECT_EQ(numberText(999.7), "1000");
  EXPECT_EQ(secondsText(185), "3 min 5 s");
  EXPECT_EQ(printable("Große\x1b[2J\n"), "Große?[2J?");
  EXPECT_EQ(printable("\u009b2J 20\u00b0"), "?2J 20\u00b0");
}

}  // namespace
}  // namespace vgeo::test
