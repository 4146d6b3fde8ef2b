// glTF as people ship it.
#include <sys/resource.h>

#include "cooker/import/import_fixture.h"
#include "import/gltf/large_meshes.h"

namespace vgeo::test {
namespace {

using glm::vec2, glm::vec3, glm::vec4;
using Gltf = Import;

const std::vector<vec3> kSquare{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 0, 0}, {1, 1, 0}, {0, 1, 0}};

std::vector<vec3> cornersOf(const ImportedScene& imported) {
  return atCorners(imported.scene.meshes.at(0), imported.scene.meshes.at(0).positions);
}

/// Twice the area that faces +Z.
float facingArea(const std::vector<vec3>& corners) {
  float area = 0;
  for (size_t i = 0; i < corners.size(); i += 3)
    area += cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i]).z;
  return area;
}

TEST_F(Gltf, APlainFileIsCopiedWithNothingToSay) {
  const ImportedScene imported = read(GltfFile());
  EXPECT_EQ(cornersOf(imported), kSquare);
  EXPECT_THAT(imported.scene.meshes[0].normals, IsEmpty());
  EXPECT_THAT(imported.scene.placements, ElementsAre(Placement{.name = "square", .node = 0}));
  EXPECT_THAT(imported.scene.materials, ElementsAre(Material{"default"}));
  EXPECT_THAT(imported.warnings, IsEmpty());
  EXPECT_THAT(imported.notes, IsEmpty());
}

TEST_F(Gltf, QuantisedAttributesBecomeFloats) {
  GltfFile file;
  file.attribute<int16_t>("POSITION", {0, 0, 0, -1, 8, 0, 0, -1, 8, 8, 0, -1, 0, 8, 0, -1}, 4)
      .set("/accessors/2/type", R"("VEC3")")
      .set("/bufferViews/2/byteStride", "8")
      .set("/nodes/0/scale", "[0.125, 0.125, 0.125]")
      .attribute<int8_t>("NORMAL", {0, 0, -128, 0, 0, 127, 0, 0, 127, 0, 0, 127}, 3, true)
      .attribute<uint16_t>("TEXCOORD_0", {65535, 0, 0, 65535, 0, 0, 0, 0}, 2, true)
      .attribute<uint8_t>("TEXCOORD_1", {7, 9, 0, 0, 0, 0, 0, 0}, 2)
      .attribute<uint8_t>("COLOR_0", {255, 51, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 3, true)
      .attribute<uint8_t>("COLOR_1", std::vector<uint8_t>(16, 255), 4);
  const ImportedScene imported = read(file);
  const SourceMesh& mesh = imported.scene.meshes[0];
  EXPECT_EQ(cornersOf(imported), kSquare) << "the node's scale goes into the vertices";
  EXPECT_EQ(imported.scene.placements[0].transform, Transform{});
  EXPECT_EQ(atCorners(mesh, mesh.normals)[0], vec3(0, 0, -1));
  EXPECT_EQ(atCorners(mesh, mesh.uvSets.at(0))[1], vec2(0, 1));
  EXPECT_EQ(atCorners(mesh, mesh.uvSets.at(1))[0], vec2(7, 9));
  EXPECT_EQ(atCorners(mesh, mesh.colourSets.at(0))[0], vec4(1, 0.2F, 0, 1));
  EXPECT_EQ(atCorners(mesh, mesh.colourSets.at(1))[0], vec4(1)) << "without the flag";
}

TEST_F(Gltf, SparseIntegersReplaceElementsWithOrWithoutABase) {
  GltfFile file;
  file.attribute<uint8_t>("TEXCOORD_0", std::vector<uint8_t>(8, 255), 2, true)
      .set("/accessors/2/sparse", R"({"count": 1, "indices": {"componentType": 5123}})")
      .set("/accessors/2/sparse/indices/bufferView", file.addView(bytesOf<uint16_t>({1})))
      .set("/accessors/2/sparse/values/bufferView", file.addView(bytesOf<uint8_t>({255, 0})));
  for (const vec2 base : {vec2(1), vec2(0)}) {
    const SourceMesh mesh = read(file).scene.meshes[0];
    EXPECT_EQ(atCorners(mesh, mesh.uvSets[0]), (std::vector<vec2>{base, {1, 0}, base, base, base, base}));
    file.remove("/accessors/2/bufferView");
  }
}

TEST_F(Gltf, CompressedMeshesAreDecoded) {
  EXPECT_EQ(cornersOf(read(GltfFile().compressWithMeshopt("EXT_meshopt_compression"))), kSquare);
  EXPECT_EQ(cornersOf(read(GltfFile().compressWithMeshopt("KHR_meshopt_compression"))), kSquare);
  EXPECT_NEAR(facingArea(cornersOf(read(GltfFile().compressWithDraco()))), 2, 1e-5);
}

TEST_F(Gltf, StripsAndFansKeepTheirWinding) {
  const std::string mode = "/meshes/0/primitives/0/mode";
  EXPECT_EQ(facingArea(cornersOf(read(GltfFile().indices({0, 1, 3, 2}).set(mode, "5")))), 2);
  EXPECT_EQ(facingArea(cornersOf(read(GltfFile().indices({0, 1, 2, 3}).set(mode, "6")))), 2);
  EXPECT_EQ(facingArea(cornersOf(read(GltfFile().remove("/meshes/0/primitives/0/indices").set(mode, "6")))), 2);
}

TEST_F(Gltf, BuffersAreFoundHoweverTheirNamesAreWritten) {
  GltfFile file;
  folder.write("модели/Data/café 1.bin", file.binary());
  folder.write("модели/100%20.bin", file.binary());
  for (const char* uri : {"Data/caf%C3%A9%201.bin", "./data/CAFé 1.BIN", R"(Data\\café 1.bin)", "100%20.bin"}) {
    file.set("/buffers/0/uri", '"' + std::string(uri) + '"');
    EXPECT_EQ(cornersOf(read("модели/木.GLTF", "\xef\xbb\xbf" + file.json() + "\r\n")), kSquare) << uri;
  }
}

TEST_F(Gltf, AFileForEachMeshDoesntUseUpTheOpenFiles) {
  constexpr int kMeshes = 800;
  GltfFile file;
  for (int i = 1; i < kMeshes; ++i) {
    const std::string n = std::to_string(i);
    const std::string next = std::to_string(i + 1);
    folder.write(n + ".bin", bytesOf<float>({0, 0, 0, 1, 0, 0, 0, static_cast<float>(i), 0}));
    file.set("/buffers/" + n + "/byteLength", "36").set("/buffers/" + n + "/uri", '"' + n + ".bin\"");
    file.set("/bufferViews/" + next + "/byteLength", "36").set("/bufferViews/" + next + "/buffer", n);
    file.set("/accessors/" + next, R"({"componentType": 5126, "count": 3, "type": "VEC3"})");
    file.set("/accessors/" + next + "/bufferView", next)
        .set("/meshes/" + n + "/primitives/0/attributes/POSITION", next);
    file.set("/nodes/" + n + "/mesh", n).set("/scenes/0/nodes/-", n);
  }
  const auto readWithFewFiles = [&] {
    const rlimit files{kMeshes / 2, kMeshes / 2};
    setrlimit(RLIMIT_NOFILE, &files);
    std::_Exit(reaches(read(file).scene, kMeshes - 1, {0, kMeshes - 1, 0}) ? 0 : 1);
  };
  EXPECT_EXIT(readWithFewFiles(), testing::ExitedWithCode(0), "");
}

TEST_F(Gltf, DataUrisAreDecoded) {
  GltfFile file;
  file.set("/buffers/1", R"({"byteLength": 4, "uri": "data:application/gltf-buffer;base64,AgMA/w=="})")
      .set("/bufferViews/1", R"({"buffer": 1, "byteLength": 3})")
      .set("/accessors/1", R"({"bufferView": 1, "componentType": 5121, "count": 3.0, "type": "SCALAR"})");
  EXPECT_EQ(cornersOf(read(file)), (std::vector<vec3>{{1, 1, 0}, {0, 1, 0}, {0, 0, 0}}));
}

TEST_F(Gltf, InstancesShareOneMesh) {
  GltfFile file;
  const std::string attributes = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/";
  file.set("/nodes/0/translation", "[0, 0, 5]")
      .set(attributes + "TRANSLATION", file.addAccessor<float>({10, 0, 0, 20, 0, 0}, 3))
      .set(attributes + "ROTATION", file.addAccessor<int16_t>({0, 0, 0, 32767, 0, 0, 23170, 23170}, 4, true))
      .set(attributes + "SCALE", file.addAccessor<float>({1, 1, 1, 2, 3, 1}, 3));
  const SourceScene scene = read(file).scene;
  EXPECT_EQ(scene.meshes.size(), 1);
  ASSERT_EQ(scene.placements.size(), 2);
  EXPECT_TRUE(reaches(scene, 0, {11, 1, 5}));
  EXPECT_TRUE(reaches(scene, 1, {17, 2, 5}));
}

TEST_F(Gltf, NestedTransformsKeepEveryDigitFarFromTheOrigin) {
  GltfFile file;
  file.set("/nodes/0/translation", "[0.0001, 0, 0]")
      .set("/nodes/1", R"({"children": [0], "matrix": [-1,0,0,0, 0,1,0,0, 0,0,1,0, 100000.001,0,0,1]})")
      .set("/scenes/0/nodes", "[1]");
  EXPECT_TRUE(reaches(read(file).scene, 0, {99999.0009, 1, 0}, 1e-9));
}

TEST_F(Gltf, OnlyTheDefaultSceneIsRead) {
  GltfFile file;
  file.set("/nodes/1", R"({"name": "other", "mesh": 0})").set("/scenes/1/nodes", "[1]").set("/scene", "1");
  EXPECT_THAT(namesOf(read(file).scene.placements), ElementsAre("other"));
  EXPECT_THAT(namesOf(read(file.remove("/scene")).scene.placements), ElementsAre("square"));
  EXPECT_THAT(namesOf(read(file.remove("/scenes")).scene.placements), ElementsAre("square", "other"));
}

TEST_F(Gltf, ASkinnedMeshFollowsItsRestPoseAndNotItsNode) {
  GltfFile file;
  file.attribute<uint8_t>("JOINTS_0", std::vector<uint8_t>(16), 4)
      .set("/nodes/0", R"({"mesh": 0, "skin": 0, "translation": [50, 0, 0]})")
      .set("/nodes/1/translation", "[0, 7, 0]")
      .set("/skins/0/joints", "[1]")
      .set("/skins/0/inverseBindMatrices",
           file.addAccessor<float>({2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, -7, 0, 1}, 16));
  const ImportedScene imported = read(file);
  EXPECT_TRUE(reaches(imported.scene, 0, {2, 2, 0}));
  EXPECT_THAT(imported.warnings, IsEmpty());
}

TEST_F(Gltf, EachVertexFollowsItsOwnWeightedJoints) {
  GltfFile file;
  file.attribute<uint8_t>("JOINTS_0", {1, 0, 0, 0, 1, 0, 0, 0, 1, 2, 0, 0, 2, 0, 0, 0}, 4)
      .attribute<float>("WEIGHTS_0", {1, 0, 0, 0, 1, 0, 0, 0, 0.25, 0.75, 0, 0, 1, 0, 0, 0}, 4)
      .set("/nodes", R"([{"mesh": 0, "skin": 0}, {"translation": [9, 9, 9], "rotation": [0, 1, 0, 0]}, {},
                         {"translation": [0, 0, 4]}])")
      .set("/skins/0/joints", "[1, 2, 3]");
  const SourceScene scene = read(file).scene;
  EXPECT_TRUE(reaches(scene, 0, {1, 0, 0}) && reaches(scene, 0, {1, 1, 3}) && reaches(scene, 0, {0, 1, 4}));
  EXPECT_THAT(refusal(file.set("/skins/0/joints", "[1, 2]")), HasSubstr("joint out of range at vertex 2"));
}

TEST_F(Gltf, MorphWeightsApplyAndANodesOwnWin) {
  GltfFile file;
  file.set("/meshes/0/primitives/0/targets/0/POSITION",
           file.addAccessor<float>({0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 3))
      .set("/meshes/0/weights", "[0.5]")
      .set("/nodes", R"([{"mesh": 0}, {"mesh": 0, "weights": [0]}, {"mesh": 0}])")
      .set("/scenes/0/nodes", "[0, 1, 2]");
  const SourceScene scene = read(file).scene;
  EXPECT_EQ(scene.meshes.size(), 2);
  EXPECT_TRUE(reaches(scene, 0, {0, 0, 1}) && reaches(scene, 1, {0, 0, 0}));
}

TEST_F(Gltf, PrimitivesBecomeOneMeshWithEveryAttribute) {
  GltfFile file;
  file.attribute<float>("NORMAL", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}, 3)
      .attribute<float>("TANGENT", {0, 1, 0, -1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1}, 4)
      .attribute<float>("COLOR_1", std::vector<float>(16, 4), 4)
      .set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}, "indices": 1, "material": 0})")
      .set("/meshes/0/primitives/1/attributes/TEXCOORD_0", file.addAccessor<float>({0, 1, 1, 1, 1, 0, 0, 0}, 2))
      .set("/meshes/0/primitives/2", R"({"attributes": {"POSITION": 0}, "mode": 1})")
      .set("/materials/0/name", R"("brick")");
  const ImportedScene imported = read(file);
  ASSERT_EQ(imported.scene.meshes.size(), 1);
  const SourceMesh& mesh = imported.scene.meshes[0];
  EXPECT_THAT(namesOf(imported.scene.materials), ElementsAre("brick", "default"));
  EXPECT_THAT(mesh.materials, ElementsAre(1, 1, 0, 0));
  EXPECT_EQ(atCorners(mesh, mesh.tangents)[0], vec4(0, 1, 0, -1));
  EXPECT_EQ(atCorners(mesh, mesh.tangents)[6], vec4(0)) << "left for the cooker to generate";
  EXPECT_EQ(atCorners(mesh, mesh.normals)[6], vec3(0)) << "left for the cooker to generate";
  EXPECT_EQ(atCorners(mesh, mesh.colourSets.at(0))[0], vec4(1));
  EXPECT_EQ(atCorners(mesh, mesh.colourSets.at(1))[0], vec4(4)) << "wind data is not clamped";
  EXPECT_THAT(imported.notes, ElementsAre(HasSubstr("points and lines")));
}

TEST_F(Gltf, ALargeMeshGivesWhatItsPartsGiveThroughAssimp) {
  GltfFile file;
  file.attribute<float>("POSITION", {9, 9, 9, 0, 0, 0, 1, 0, 0, 1, 1, 0}, 3)
      .attribute<float>("NORMAL", {1, 0, 0, 0, 0, 1, 0, 0.5, 1, 0, 0, 2}, 3)
      .attribute<float>("TANGENT", {0, 0, 0, 1, 1, 0, 0, -1, 1, 0, 0, 1, 1, 0, 0, 1}, 4)
      .attribute<float>("TEXCOORD_0", {0, 0, 0.25, 0.5, 0.75, 2, -3, 0.125}, 2)
      .attribute<uint8_t>("COLOR_0", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 3, true)
      .set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 2, "NORMAL": 3, "TANGENT": 4, "TEXCOORD_0": 5,
                                          "COLOR_0": 6}, "material": 0})")
      .set("/meshes/0/primitives/1/indices", file.addAccessor<uint8_t>({3, 2, 1, 3, 2, 1}, 1))
      .set("/materials/0", "{}");
  std::vector<uint32_t> many(3 * kLargeMeshTriangles);
  for (size_t i = 0; i < many.size(); ++i) many[i] = 1 + i % 3;
  const SourceMesh small = read(file.indices({1, 2, 3})).scene.meshes[0];
  SourceMesh large = read(file.indices(many)).scene.meshes[0];
  ASSERT_EQ(large.triangleCount(), kLargeMeshTriangles + 2);
  EXPECT_EQ(large.positions.size(), 6) << "the unused vertex goes";
  large.indices.erase(large.indices.begin(), large.indices.end() - 9);
  EXPECT_EQ(atCorners(large, large.positions), atCorners(small, small.positions));
  EXPECT_EQ(atCorners(large, large.normals), atCorners(small, small.normals));
  EXPECT_EQ(atCorners(large, large.tangents), atCorners(small, small.tangents));
  EXPECT_EQ(atCorners(large, large.uvSets.at(0)), atCorners(small, small.uvSets.at(0)));
  EXPECT_EQ(atCorners(large, large.colourSets.at(0)), atCorners(small, small.colourSets.at(0)));
  EXPECT_EQ(std::vector(large.materials.end() - 3, large.materials.end()), small.materials);
}

TEST_F(Gltf, MaterialsKeepTheirFactorsSamplersAndTransforms) {
  GltfFile file;
  file.texturedWithBytes(pngOf(9, true))
      .set("/samplers/0", R"({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728})")
      .set("/textures/1", R"({"source": 0, "sampler": 0})")
      .set("/materials/0", R"({"name": "leaf", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 1], "metallicFactor": 0, "roughnessFactor": 0.75},
        "emissiveFactor": [1, 0.5, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
        "occlusionTexture": {"index": 0, "strength": 0.5},
        "normalTexture": {"index": 1, "scale": 2, "texCoord": 3, "extensions": {"KHR_texture_transform":
          {"offset": [0.5, 0.25], "scale": [2, 3], "rotation": 1.5707963267948966, "texCoord": 0}}}})");
  const SourceScene scene = read(file).scene;
  Material material = scene.materials.at(0);
  EXPECT_THAT(std::exchange(material.normalTexture.uvTransform, Texture{}.uvTransform),
              testing::Pointwise(testing::FloatNear(1e-6F), std::array<float, 6>{0, 3, 0.5, -2, 0, 0.25}));
  Material expected{"leaf", {0.5, 1, 1, 1}, {4, 2, 0}, 0, 0.75, 2, 0.5, 0.25, AlphaMode::Mask, true};
  expected.normalTexture = {0, 0, Wrap::Clamp, Wrap::Mirror, true};
  expected.occlusionTexture = {0};
  EXPECT_EQ(material, expected);
  ASSERT_EQ(scene.images.size(), 1);
  EXPECT_EQ(bytesOf(scene.images[0].bytes), pngOf(9, true));
  EXPECT_THAT(scene.images[0].path, testing::MatchesRegex("embedded/image-[0-9a-f]{8}\\.png"));
}

TEST_F(Gltf, AMissingKtx2TextureFallsBackOnItsPng) {
  folder.write("my tex.png", pngOf(1));
  GltfFile file;
  file.textured(R"({"uri": "my%20tex.png"})")
      .set("/images/1/uri", R"("tex.ktx2")")
      .set("/textures/0/extensions/KHR_texture_basisu/source", "1");
  const ImportedScene imported = read(file);
  ASSERT_EQ(imported.scene.images.size(), 1);
  EXPECT_EQ(imported.scene.images[0].path, "my tex.png");
  EXPECT_EQ(imported.scene.images[0].mimeType, "image/png");
  EXPECT_THAT(imported.warnings, IsEmpty());
  EXPECT_THAT(imported.dependencies, testing::IsSupersetOf({folder / "my tex.png", folder / "tex.ktx2"}));
}

TEST_F(Gltf, NanInOtherAttributesIsRepairedWithAWarning) {
  const ImportedScene imported = read(GltfFile().attribute<float>("NORMAL", std::vector<float>(12, NAN), 3));
  EXPECT_THAT(imported.scene.meshes[0].normals, testing::Each(vec3(0)));
  EXPECT_THAT(imported.warnings, ElementsAre(AllOf(HasSubstr("NaN"), HasSubstr("\"square\""))));
}

}  // namespace
}  // namespace vgeo::test
