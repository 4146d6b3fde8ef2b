// FBX as modelling tools write it.
#include "cooker/import/fbx_file.h"
#include "cooker/import/import_fixture.h"
#include "image/bitmap.h"

namespace vgeo::test {
namespace {

using glm::vec2, glm::vec3;

class Fbx : public Import {
 protected:
  ImportedScene readFbx() { return read("art/model.fbx", file.text()); }
  FbxFile file;
};

TEST_F(Fbx, CentimetresBecomeMetresInTheVertices) {
  file.addNode(10, "wedge", 0, true, R"(P: "Lcl Translation", "Lcl Translation", "", "A",500,0,0)");
  const SourceScene scene = readFbx().scene;
  EXPECT_EQ(atCorners(scene.meshes[0], scene.meshes[0].positions),
            (std::vector<vec3>{{0, 0, 0}, {1, 0, 0}, {0, 0, 2}}));
  EXPECT_EQ(atCorners(scene.meshes[0], scene.meshes[0].uvSets.at(0))[2], vec2(0, 0.75));
  EXPECT_TRUE(reaches(scene, 0, {5, 0, 2}));
}

TEST_F(Fbx, InchesAndZUpAreConvertedOnce) {
  file.settings = R"(P: "UpAxis", "int", "Integer", "",2
    P: "FrontAxis", "int", "Integer", "",1
    P: "FrontAxisSign", "int", "Integer", "",-1
    P: "UnitScaleFactor", "double", "Number", "",2.54)";
  file.addNode(10, "wedge");
  EXPECT_TRUE(reaches(readFbx().scene, 0, {0, 5.08, 0}));
}

TEST_F(Fbx, PivotsDontHideLodSiblingsOrInstancing) {
  const std::string pivot = R"(P: "RotationPivot", "Vector3D", "Vector", "",100,0,0
    P: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,180)";
  file.addNode(10, "group", 0, false);
  file.addNode(11, "rock_LOD0", 10, true, pivot);
  file.addNode(12, "rock_LOD1", 10, true, pivot);
  file.addNode(13, "UCX_rock");
  file.addNode(14, "copy");
  const SourceScene scene = readFbx().scene;
  EXPECT_THAT(namesOf(scene.placements), ElementsAre("rock_LOD0", "copy"));
  EXPECT_THAT(namesOf(scene.meshes), ElementsAre("wedge"));
  EXPECT_TRUE(reaches(scene, 0, {2, 0, 2}));
}

TEST_F(Fbx, TexturesFromAnotherMachineAreFoundNearTheModel) {
  const std::vector<std::pair<std::string, std::string>> cases{{R"(C:\Users\Zoë\Desktop\BARK.PNG)", "bark.png"},
                                                               {R"(D:\project\Maps\Leaf.png)", "maps/leaf.png"},
                                                               {R"(..\..\sourceimages\moss.png)", "Textures/moss.png"},
                                                               {R"(\\studio\share\樹皮.png)", "樹皮.png"},
                                                               {R"(..\shared\stone.png)", "../shared/stone.png"},
                                                               {"/Volumes/work/sand.png", "../textures/sand.png"},
                                                               {R"(C:\КОРА\Дуб.png)", "кора/дуб.png"},
                                                               {"\u00c9corce.png", "e\u0301corce.png"}};
  for (const auto& [written, real] : cases) {
    std::filesystem::create_directories(folder / "art");
    folder.write("art/" + real, pngOf(1));
    file = {};
    file.addNode(10, "wedge");
    file.addMaterial(20, "bark", 10, R"(P: "DiffuseColor", "Color", "", "A",0,0,0)");
    file.addTexture(30, written, 20);
    const ImportedScene imported = readFbx();
    ASSERT_EQ(imported.scene.images.size(), 1) << written;
    EXPECT_EQ(imported.scene.images[0].path, real);
    EXPECT_EQ(imported.scene.materials[0].baseColour, (Float4{1, 1, 1, 1})) << "the texture stands in its place";
    EXPECT_THAT(imported.warnings, IsEmpty());
  }
}

TEST_F(Fbx, AMissingTextureIsAWarningAndADependency) {
  file.addNode(10, "wedge");
  file.addMaterial(20, "bark", 10, R"(P: "DiffuseColor", "Color", "", "A",0.5,0.25,0)");
  file.addTexture(30, R"(C:\lost.png)", 20);
  const ImportedScene imported = readFbx();
  EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr(R"("C:\lost.png" was not found)")));
  EXPECT_EQ(imported.scene.materials[0].baseColour, (Float4{0.5, 0.25, 0, 1}));
  EXPECT_THAT(imported.dependencies, testing::Contains(folder / "art/lost.png"));
}

TEST_F(Fbx, OneImageForColourAndTransparencyMasksByItsAlphaOnce) {
  folder.write("art/leaf.png", pngOf(1, true));
  file.addNode(10, "wedge");
  file.addMaterial(20, "leaf", 10);
  file.addTexture(30, "leaf.png", 20, "DiffuseColor", R"(P: "Scaling", "Vector", "", "A",2,4,1)");
  file.connect(30, 20, "TransparentColor");
  const Material material = readFbx().scene.materials[0];
  EXPECT_EQ(material.alphaMode, AlphaMode::Mask);
  EXPECT_EQ(material.opacityTexture.image, kNone);
  EXPECT_EQ(material.baseColourTexture.uvTransform, (std::array<float, 6>{2, 0, 0, 0, 4, -3}));
}

/// Each placement as its name, its mesh's number and its material's name.
std::vector<std::string> paintOf(const SourceScene& scene) {
  std::vector<std::string> placed;
  for (const auto& placement : scene.placements) {
    const SourceMesh& mesh = scene.meshes[placement.mesh];
    placed.push_back(placement.name + ' ' + std::to_string(placement.mesh) + ' ' +
                     scene.materials[mesh.materials[0]].name);
  }
  return placed;
}

TEST_F(Fbx, InstancesKeepTheirOwnMaterials) {
  int node = 10;
  for (const char* name : {"a", "b", "c", "d"}) file.addNode(node++, name);
  file.addMaterial(20, "red", 10);
  file.addMaterial(21, "blue", 11);
  file.addMaterial(22, "green", 12);
  file.connect(21, 13);
  const auto expected = ElementsAre("a 0 red", "b 1 blue", "c 2 green", "d 1 blue");
  EXPECT_THAT(paintOf(readFbx().scene), expected);
  EXPECT_THAT(paintOf(read("old.fbx", paintedBinaryFbx(7400)).scene), expected);
  EXPECT_THAT(paintOf(read("new.fbx", paintedBinaryFbx(7500)).scene), expected);
}

TEST_F(Fbx, UserPropertiesBecomeExtrasOfTheirOwnNodeOrMaterial) {
  file.addNode(12, "crate", 0, true, R"(P: "RotationPivot", "Vector3D", "Vector", "",1,2,3
    P: "mass", "Number", "", "A+U",-2.5,-10,10
    P: "MaxHandle", "int", "Integer", "UH",7
    P: "burns", "Bool", "", "A+U",1)");
  file.addNode(10, "crate", 0, false, R"(P: "note", "KString", "", "U", "a: {b}, c")");
  file.addNode(11, "socket", 12, false, R"(P: "aim", "Vector", "", "A+U",0,1,0.5)");
  file.addMaterial(20, "pine", 12, R"(P: "sound", "Enum", "", "A+U",1, "tin~wood")");
  const SourceScene scene = readFbx().scene;
  ASSERT_EQ(scene.nodes.size(), 3);
  EXPECT_EQ(scene.nodes[0].extras, R"({"mass":-2.5,"burns":true})");
  EXPECT_EQ(scene.nodes[1].extras, R"({"aim":[0,1,0.5]})");
  EXPECT_EQ(scene.nodes[1].parent, 0);
  EXPECT_EQ(scene.nodes[2].extras, R"({"note":"a: {b}, c"})");
  EXPECT_EQ(scene.materials.at(0).extras, R"({"sound":1})");
}

TEST_F(Fbx, HiddenNodesAndCoarserLevelsOfALodGroupAreNotPlaced) {
  file.addNode(10, "proxies", 0, false, R"(P: "Visibility", "Visibility", "", "A",0)");
  file.addNode(11, "proxy", 10);
  file.add("Model", 12, "rock", "LodGroup", "Version: 232");
  file.connect(12, 0);
  file.addNode(14, "near", 12, true, R"(P: "Visibility", "Visibility", "", "A",1)");
  file.addNode(13, "far", 12);
  EXPECT_THAT(namesOf(readFbx().scene.placements), ElementsAre("near"));
}

TEST_F(Fbx, Version6IsNamedAndNotCalledDamaged) {
  std::string text = file.text();
  text.replace(text.find("FBXVersion: 7400"), 16, "FBXVersion: 6100");
  for (const std::string& old : {text, paintedBinaryFbx(6100)}) {
    EXPECT_THAT(refusal("old.fbx", old), AllOf(HasSubstr("FBX 6.1"), HasSubstr("export it again")));
  }
}

TEST_F(Fbx, AHighShininessIsNoMirror) {
  file.addNode(10, "wedge");
  file.addMaterial(20, "lacquer", 10, R"(P: "ShininessExponent", "Number", "", "A",160)");
  EXPECT_NEAR(readFbx().scene.materials.at(0).roughness, 1 / 3., 1e-4);
}

TEST_F(Fbx, UserPropertiesAreReadFromABinaryFile) {
  const SourceScene scene = read("model.fbx", paintedBinaryFbx(7400)).scene;
  ASSERT_EQ(scene.nodes.size(), 4);
  EXPECT_EQ(scene.nodes[3].extras, R"({"rank":-13})");
}

TEST_F(Fbx, AShininessMapIsGlossUnlessBlenderWroteIt) {
  folder.write("art/finish.png", pngOf(10));
  file.addNode(10, "wedge");
  file.addMaterial(20, "steel", 10);
  file.addTexture(30, "finish.png", 20, "ShininessExponent");
  const auto roughnessOf = [&](const std::string& creator) {
    std::string text = file.text();
    text.insert(text.find("FBXVersion"), "Creator: \"" + creator + "\"\n");
    const SourceScene scene = read("art/model.fbx", text).scene;
    EXPECT_EQ(scene.materials[0].roughness, 1);
    return decodeImage(scene.images.at(scene.materials[0].metallicRoughnessTexture.image).bytes)->rgba[1];
  };
  const int rough = roughnessOf("Blender (stable FBX IO) - 4.2.0");
  EXPECT_EQ(roughnessOf("FBX SDK/FBX Plugins version 2020.3"), 255 - rough);
  EXPECT_LT(rough, 128);
}

TEST_F(Fbx, EachInheritTypeHasItsOwnRule) {
  file.addNode(10, "parent", 0, false, R"(P: "Lcl Scaling", "Lcl Scaling", "", "A",2,3,1)");
  for (int type = 0; type < 3; ++type) {
    file.addNode(11 + type, "child", 10, true, R"(P: "Lcl Translation", "Lcl Translation", "", "A",100,0,0
      P: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,90
      P: "InheritType", "enum", "", "",)" + std::to_string(type));
  }
  const SourceScene scene = readFbx().scene;
  EXPECT_TRUE(reaches(scene, 0, {2, 2, 0}));
  EXPECT_TRUE(reaches(scene, 1, {2, 3, 0}));
  EXPECT_TRUE(reaches(scene, 2, {2, 1, 0}));
}

TEST_F(Fbx, AGeometricRotationIsAlwaysXyzAndSparesTheChildren) {
  file.addNode(10, "turned", 0, true, R"(P: "RotationOrder", "enum", "", "",5
    P: "GeometricRotation", "Vector3D", "Vector", "",90,0,90)");
  file.addNode(11, "child", 10);
  const SourceScene scene = readFbx().scene;
  EXPECT_TRUE(reaches(scene, 0, {0, 1, 0}) && reaches(scene, 0, {2, 0, 0}));
  EXPECT_TRUE(reaches(scene, 1, {0, 0, 2}));
}

TEST_F(Fbx, ANodeFarOutKeepsItsMillimetres) {
  file.addNode(10, "far", 0, true, R"(P: "Lcl Translation", "Lcl Translation", "", "A",500000000.1,0,0)");
  EXPECT_TRUE(reaches(readFbx().scene, 0, {5000000.001, 0, 2}));
}

TEST_F(Fbx, TheMaterialsOfMayaAndMaxWinOverThePhongBesideThem) {
  folder.write("art/wood.png", pngOf(1));
  const std::vector<std::array<std::string, 3>> kinds{
      {"Maya|baseColor", "Maya|specularRoughness", "Maya|baseColor"},
      {"Maya|base_color", "Maya|roughness", "Maya|TEX_color_map"},
      {"3dsMax|Parameters|base_color", "3dsMax|Parameters|roughness", "3dsMax|Parameters|base_color_map"},
      {"3dsMax|main|basecolor", "3dsMax|main|roughness", "3dsMax|main|base_color_map"},
      {"3dsMax|main|baseColor", "3dsMax|main|roughness", "3dsMax|main|baseColorMap"}};
  for (const auto& [colour, roughness, slot] : kinds) {
    file = {};
    file.addNode(10, "wedge");
    std::string properties = "P: \"DiffuseColor\", \"Color\", \"\", \"A\",0,0,1\n";
    properties += "P: \"" + colour + "\", \"Color\", \"\", \"A\",1,0.5,0\n";
    properties += "P: \"" + roughness + "\", \"Float\", \"\", \"A\",0.25\n";
    file.addMaterial(20, "wood", 10, properties);
    const Material plain = readFbx().scene.materials.at(0);
    EXPECT_EQ(plain.baseColour, (Float4{1, 0.5, 0, 1})) << colour;
    EXPECT_EQ(plain.roughness, 0.25) << colour;
    file.addTexture(30, "wood.png", 20, slot);
    EXPECT_EQ(readFbx().scene.materials.at(0).baseColourTexture.image, 0) << slot;
  }
}

TEST_F(Fbx, MayasPropertiesThatAnotherProgramCarriesAlongDontApply) {
  file.addNode(10, "wedge");
  file.addMaterial(20, "wood", 10, R"(P: "DiffuseColor", "Color", "", "A",0,0,1
    P: "Maya|baseColor", "Vector3D", "Vector", "U",1,0,0)");
  EXPECT_EQ(readFbx().scene.materials.at(0).baseColour, (Float4{0, 0, 1, 1}));
}

TEST_F(Fbx, MaxsGlossIsInvertedAndItsSwitchesHold) {
  folder.write("art/wood.png", pngOf(1));
  file.addNode(10, "wedge");
  file.addMaterial(20, "wood", 10, R"(P: "3dsMax|Parameters|roughness", "Float", "", "A",0.25
    P: "3dsMax|Parameters|roughness_inv", "Bool", "", "A",1
    P: "3dsMax|Parameters|base_color_map_on", "Bool", "", "A",0)");
  file.addTexture(30, "wood.png", 20, "3dsMax|Parameters|base_color_map");
  const SourceScene scene = readFbx().scene;
  EXPECT_EQ(scene.materials.at(0).roughness, 0.75);
  EXPECT_THAT(scene.images, IsEmpty());
}

TEST_F(Fbx, TransparencyIsReadInEachOfItsForms) {
  const auto opacityOf = [&](const std::string& properties) {
    file = {};
    file.addNode(10, "wedge");
    file.addMaterial(20, "glass", 10, properties);
    return readFbx().scene.materials.at(0).baseColour[3];
  };
  const std::string factor = "P: \"TransparencyFactor\", \"Number\", \"\", \"A\",0.75\n";
  EXPECT_EQ(opacityOf(factor), 0.25);
  EXPECT_EQ(opacityOf(factor + R"(P: "TransparentColor", "Color", "", "A",0,0,0)"), 1);
  EXPECT_EQ(opacityOf(factor + R"(P: "Opacity", "double", "Number", "",0.5)"), 0.5);
  EXPECT_EQ(opacityOf(R"(P: "TransparencyFactor", "Number", "", "A",1)"), 1) << "Maya's way to say opaque";
}

TEST_F(Fbx, AnImageIsFoundByItsAbsoluteNameAndBehindShaderNodes) {
  folder.write("art/wood.png", pngOf(1));
  file.addNode(10, "wedge");
  file.addMaterial(20, "wood", 10);
  file.addTexture(30, "", 20);
  EXPECT_THAT(readFbx().warnings, ElementsAre(HasSubstr("procedural")));
  file.add("Texture", 31, "bitmap", "", "FileName: \"D:\\maps\\wood.png\"\nRelativeFilename: \"\"");
  file.connect(31, 30, "3dsMax|parameters|map");
  file.connect(30, 31, "loop");
  const ImportedScene imported = readFbx();
  EXPECT_EQ(imported.scene.images.at(0).path, "wood.png");
  EXPECT_THAT(imported.warnings, IsEmpty());
}

TEST_F(Fbx, AnEmbeddedImageIsReadFromItsPiecesOfBase64) {
  file.addNode(10, "wedge");
  file.addMaterial(20, "wood", 10);
  file.addTexture(30, "dot.tga", 20);
  file.add("Video", 40, "dot", "Clip", R"(RelativeFilename: "dot.tga"
    Content: , "AA==", "AAIAAAAAAA",
     "AAAAABAAEAGAABAgM=")");
  const SourceImage image = readFbx().scene.images.at(0);
  EXPECT_THAT(decodeImage(image.bytes)->rgba, ElementsAre(3, 2, 1, 255));
}

TEST_F(Fbx, AOneByteValueAndAnEndOffsetOfZeroAreNoDamage) {
  std::string binary = paintedBinaryFbx(7400);
  binary.resize(binary.size() - 13);
  BinaryRecord{"Audio", {"Z\1"}}.appendTo(binary, 4);
  binary.replace(binary.find("PolygonVertexIndex") - 13, 4, 4, '\0');
  EXPECT_EQ(read("a.fbx", binary).scene.placements.size(), 4);
}

TEST_F(Fbx, AMeshThatAssimpCannotReadIsRefusedAndNotDropped) {
  file.addNode(10, "wedge");
  file.objects.replace(file.objects.find("0,1,-3"), 6, "0,1,-9");
  EXPECT_THAT(refusal("a.fbx", file.text()), HasSubstr("mesh \"wedge\" is damaged"));
}

}  // namespace
}  // namespace vgeo::test
