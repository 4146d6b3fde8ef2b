// FBX, OBJ, PLY and STL as artists and scanners deliver them.
#include "cooker/import/fbx_file.h"
#include "cooker/import/import_fixture.h"
#include "image/bitmap.h"

namespace vgeo::test {
namespace {

using glm::vec2, glm::vec3, glm::vec4;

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

using Obj = Import;

TEST_F(Obj, MetalnessAndRoughnessMapsBecomeOneTexture) {
  for (const auto& [name, grey] : {std::pair<const char*, uint8_t>("metal.png", 200), {"rough.png", 30}}) {
    const std::vector<uint8_t> png = encodePng({1, 1, false, {grey, grey, grey, 255}});
    folder.write(name, std::string(png.begin(), png.end()));
  }
  folder.write("a.mtl", "newmtl steel\nPm 0\nPr 0.5\nmap_Pm metal.png\nmap_Pr rough.png\n");
  const SourceScene scene =
      read("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nusemtl steel\nf 1/1 2/1 3/1\n").scene;
  const Material& steel = scene.materials.at(0);
  EXPECT_EQ(std::pair(steel.metallic, steel.roughness), std::pair(1.F, 1.F));
  ASSERT_EQ(scene.images.size(), 1);
  EXPECT_THAT(decodeImage(scene.images.at(steel.metallicRoughnessTexture.image).bytes)->rgba,
              ElementsAre(255, 30, 200, 255));

  folder.write("a.mtl", "newmtl steel\nmap_Pm metal.png\nmap_Ns rough.png\n");
  const std::string fromBlender =
      "# Blender 4.2\nmtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nusemtl steel\nf 1/1 2/1 3/1\n";
  EXPECT_THAT(decodeImage(read("a.obj", fromBlender).scene.images.at(0).bytes)->rgba, ElementsAre(255, 30, 200, 255));
}

TEST_F(Obj, MaterialsAndPolygonsAreReadFromAWindowsFile) {
  folder.write("my leaf.png", pngOf(1));
  folder.write("mask.png", pngOf(2));
  folder.write("Plant.MTL",
               "\xef\xbb\xbfnewmtl leaf\r\nmap_Kd C:\\art\\my leaf.png\r\nmap_d mask.png\r\n"
               "newmtl glass\r\nKd 0 0.5 1\r\nd 0.25\r\n");
  const ImportedScene imported =
      read("plant.obj",
           "\xef\xbb\xbfmtllib plant.mtl\r\nv 0 0 0\r\nv 1 0 0\r\nv 1 1 0\r\nv 0 1 0\r\nvt 0 0\r\no plant\r\n"
           "usemtl leaf\r\nf 1/1 2/1 3/1 4/1\r\nusemtl glass\r\nf 1 2 3\r\nl 1 3\r\n");
  const SourceScene& scene = imported.scene;
  ASSERT_THAT(namesOf(scene.materials), ElementsAre("glass", "leaf"));
  ASSERT_EQ(scene.meshes.size(), 1);
  EXPECT_THAT(scene.meshes[0].materials, ElementsAre(1, 1, 0));
  EXPECT_EQ(scene.materials[0].baseColour, (Float4{0, 0.5, 1, 0.25}));
  EXPECT_EQ(scene.materials[0].alphaMode, AlphaMode::Blend);
  EXPECT_EQ(scene.materials[1].alphaMode, AlphaMode::Mask);
  EXPECT_EQ(scene.images.at(scene.materials[1].baseColourTexture.image).path, "my leaf.png");
  EXPECT_EQ(scene.images.at(scene.materials[1].opacityTexture.image).path, "mask.png");
  EXPECT_THAT(imported.warnings, IsEmpty());
  EXPECT_THAT(imported.notes, ElementsAre(HasSubstr("points and lines")));
}

TEST_F(Obj, TexturesAreFoundFromTheirLibrarysFolderAndALibraryMayBeEmpty) {
  folder.write("looks/a.mtl", "newmtl a\nmap_Kd a.png\n");
  folder.write("looks/a.png", pngOf(1));
  folder.write("a.png", pngOf(2));
  folder.write("empty.mtl", "");
  const ImportedScene imported = read(
      "a.obj", "mtllib empty.mtl\nmtllib looks/a.mtl \nv 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n");
  EXPECT_EQ(imported.scene.images.at(0).path, "looks/a.png");
  EXPECT_THAT(imported.warnings, IsEmpty());
}

TEST_F(Obj, AByteOrderMarkDoesntCostTheFirstVertex) {
  const SourceScene scene = read("a.obj", "\xef\xbb\xbfv 7 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3").scene;
  EXPECT_TRUE(reaches(scene, 0, {7, 0, 0}));
}

TEST_F(Obj, AMissingLibraryIsAWarningAndNamesAreValidText) {
  const ImportedScene imported = read("a.obj", "mtllib lost.mtl\no caf\xe9\nv 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n");
  EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("\"lost.mtl\" was not found")));
  EXPECT_THAT(namesOf(imported.scene.meshes), ElementsAre("caf\ufffd"));
}

TEST_F(Obj, VertexColoursMayCountTo255) {
  const SourceMesh mesh = read("a.obj", "v 0 0 0 255 128 0\nv 1 0 0 1 1 1\nv 0 1 0 0 0 0\nf 1 2 3\n").scene.meshes[0];
  EXPECT_LT(distance(atCorners(mesh, mesh.colourSets.at(0))[0], vec4(1, 0.2159, 0, 1)), 1e-4);
}

TEST_F(Obj, MapCoordinatesThatFloatsCantHoldGetAWarning) {
  const auto warningsAt = [&](const std::string& x) {
    return read("a.obj", "v " + x + "0.001 0 0\nv " + x + "1 0 0\nv " + x + "0 1 0\nf 1 2 3\n").warnings;
  };
  EXPECT_THAT(warningsAt("50000"), ElementsAre(HasSubstr("move the origin")));
  EXPECT_THAT(warningsAt("50"), IsEmpty());
}

using Scan = Import;

const std::string kPlyElements =
    "element vertex 3\nproperty float x\nproperty float y\nproperty float z\nproperty uchar red\nproperty uchar green\n"
    "property uchar blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";
const std::string kTextPly =
    "ply\nformat ascii 1.0\n" + kPlyElements + "0 0 0 255 128 0\n1 0 0 0 0 0\n0 2 0 0 0 0\n3 0 1 2\n";
const std::string kBinaryPly = "ply\nformat binary_little_endian 1.0\n" + kPlyElements + bytesOf<float>({0, 0, 0}) +
                               bytesOf<uint8_t>({255, 128, 0}) + bytesOf<float>({1, 0, 0}) + "abc" +
                               bytesOf<float>({0, 2, 0}) + "abc\3" + bytesOf<int>({0, 1, 2});
const std::string kTextStl =
    "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 0\nendloop\nendfacet\nendsolid\n";
const std::string kBinaryStl = "solid" + std::string(75, ' ') + bytesOf<uint32_t>({1}) +
                               bytesOf<float>({0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 2, 0}) + std::string(2, '\0');
const std::vector<std::pair<std::string, std::string>> kScans{
    {".ply", kTextPly}, {".PLY", kBinaryPly}, {".stl", kTextStl}, {".STL", kBinaryStl}};

TEST_F(Scan, EachFormGivesTheTriangleWhateverItsFileIsCalled) {
  for (const auto& [extension, contents] : kScans) {
    const SourceScene scene = read("one" + extension, contents).scene;
    const SourceScene renamed = read("other/two" + extension, contents).scene;
    const SourceMesh& mesh = scene.meshes.at(0);
    EXPECT_EQ(atCorners(mesh, mesh.positions), (std::vector<vec3>{{0, 0, 0}, {1, 0, 0}, {0, 2, 0}}));
    EXPECT_THAT(mesh.normals, IsEmpty());
    EXPECT_EQ(scene.materials.at(0).baseColour, (Float4{1, 1, 1, 1}));
    EXPECT_EQ(scene.placements, renamed.placements);
    EXPECT_EQ(mesh.name, renamed.meshes[0].name);
  }
}

TEST_F(Scan, VertexColoursBecomeLinear) {
  const SourceMesh mesh = read("a.ply", kBinaryPly).scene.meshes[0];
  EXPECT_LT(distance(atCorners(mesh, mesh.colourSets.at(0))[0], vec4(1, 0.2159, 0, 1)), 1e-4);
}

TEST_F(Scan, UvsOnAPlysFacesGetAWarning) {
  std::string ply = kTextPly;
  ply.insert(ply.find("end_header"), "property list uchar float texcoord\n");
  ply.insert(ply.size() - 1, " 6 0 0 1 0 0 1");
  EXPECT_THAT(read("a.ply", ply).warnings, ElementsAre(HasSubstr("seams")));
}

TEST_F(Scan, AFileCutShortAnywhereIsRefused) {
  for (const auto& [extension, contents] : kScans) {
    for (size_t size = 0; size + 1 < contents.size(); ++size) {
      EXPECT_NE(refusal("a" + extension, contents.substr(0, size)), "(it was accepted)") << extension << ' ' << size;
    }
  }
}

}  // namespace
}  // namespace vgeo::test
