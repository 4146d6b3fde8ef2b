// OBJ and MTL as artists and scanners deliver them.
#include "cooker/import/import_fixture.h"
#include "image/bitmap.h"

namespace vgeo::test {
namespace {

using glm::vec3, glm::vec4;

using Obj = Import;

const std::string kCard = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3\n";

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
  EXPECT_THAT(imported.notes, ElementsAre(HasSubstr("UTF-8")));
}

TEST_F(Obj, VertexColoursMayCountTo255) {
  const SourceMesh mesh = read("a.obj", "v 0 0 0 255 128 0\nv 1 0 0 1 1 1\nv 0 1 0 0 0 0\nf 1 2 3\n").scene.meshes[0];
  EXPECT_LT(distance(atCorners(mesh, mesh.colourSets.at(0))[0], vec4(1, 0.2159, 0, 1)), 1e-4);
}

TEST_F(Obj, MapCoordinatesKeepTheirMillimetres) {
  const ImportedScene imported = read("a.obj", "v 5000000.001 0 0\nv 5000001 0 0\nv 5000000 1 0\nf 1 2 3\n");
  EXPECT_TRUE(reaches(imported.scene, 0, {5000000.001, 0, 0}));
  EXPECT_THAT(imported.warnings, IsEmpty());
  EXPECT_EQ(read("a.obj", "v 50 0 0\nv 51 0 0\nv 50 1 0\nf 1 2 3\n").scene.placements[0].transform, Transform());
}

TEST_F(Obj, EveryWayOfTypingItGivesTheSameTriangle) {
  for (const char* text : {"  v .0 +0 0\n\tv 1,5 0 0 # note\nV 0 25E-001 0 1\n  f 1 2 3\n\x1a",
                           "v 0 0 0\rv 1.5 0 \\\r0\rv 0 2.5 0\r# C:\\art\\\rf -3 -2 -1",
                           "f 1/1/ 2/2/ 3/3/\nv 0 0 1e-999\nv 1.5 0 0\nv 0 2.5 0\nvn -1.#IND00 -nan(ind) nan\n"}) {
    const SourceMesh mesh = read("a.obj", text).scene.meshes.at(0);
    EXPECT_EQ(atCorners(mesh, mesh.positions), (std::vector<vec3>{{0, 0, 0}, {1.5, 0, 0}, {0, 2.5, 0}})) << text;
  }
}

TEST_F(Obj, ALineMayCrossTheBlocksThatTheFileIsReadIn) {
  for (size_t padding = (1 << 20) - 12; padding <= 1 << 20; ++padding) {
    const std::string text = std::string(padding, '#') + "\r\nv 7 0 0\r\nv 1 0 0\r\nv 1 1 0\r\nf 1 2 4";
    EXPECT_THAT(refusal("a.obj", text), AllOf(HasSubstr("line 5:"), HasSubstr("vertex 4 of 3")));
  }
}

TEST_F(Obj, AnotherEncodingIsNamed) {
  EXPECT_THAT(refusal("a.obj", std::string("\xff\xfev\0 \0", 6)), HasSubstr("not UTF-8"));
  EXPECT_THAT(read("a.obj", "mtllib ch\xeane.mtl\n" + kCard).warnings, ElementsAre(HasSubstr("not UTF-8")));
}

TEST_F(Obj, GroupsAreChildrenOfTheirObjectAndKeepTheirFacesTogether) {
  const SourceScene scene =
      read("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\no my hut\ng door\nf 1 2 3\ng wall\nf 1 2 3\ng door\nf 3 2 1\ng\n")
          .scene;
  EXPECT_THAT(namesOf(scene.nodes), ElementsAre("my hut", "door", "wall"));
  EXPECT_EQ(scene.nodes[2].parent, 0);
  EXPECT_EQ(scene.meshes.at(0).triangleCount(), 2);
}

TEST_F(Obj, ZBrushsColoursAreReadAndVerticesWithoutAnyAreWhite) {
  const SourceMesh mesh =
      read("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n#MRGB ffff0000\n#MRGB 000000ff\nf 1 2 3\n").scene.meshes[0];
  EXPECT_THAT(atCorners(mesh, mesh.colourSets.at(0)), ElementsAre(vec4(1), vec4(1, 0, 0, 1), vec4(0, 0, 1, 1)));
}

TEST_F(Obj, AMapsOptionsApplyWithAnyCountOfNumbers) {
  folder.write("2 oak.png", pngOf(1));
  folder.write("a.mtl", "newmtl a\nMAP_KD -s 4 2 -o 0.5 -clamp on \"2 oak.png\"\n");
  const Texture texture = read("a.obj", "mtllib a.mtl\n" + kCard).scene.materials.at(0).baseColourTexture;
  EXPECT_EQ(texture.uvTransform, (std::array<float, 6>{4, 0, 0.5, 0, 2, -1}));
  EXPECT_EQ(texture.wrapV, Wrap::Clamp);
}

TEST_F(Obj, SeveralLibrariesAreReadAndAMaterialInNoneIsAWarning) {
  folder.write("one.mtl", "newmtl b\n");
  folder.write("the other.mtl", "newmtl A\nKd 0.25\n");
  const ImportedScene imported = read("a.obj", "mtllib one.mtl the other.mtl\n" + kCard + "usemtl oak\nf 1 2 3\n");
  EXPECT_EQ(imported.scene.materials.at(0).baseColour, (Float4{0.25, 0.25, 0.25, 1}));
  EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("holds \"oak\"")));
}

TEST_F(Obj, FacesThatNameNoMaterialTakeTheLibrarysOnlyOne) {
  const std::string model = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
  folder.write("a.mtl", "newmtl oak\n");
  EXPECT_THAT(namesOf(read("a.obj", model).scene.materials), ElementsAre("oak"));
  folder.write("a.mtl", "newmtl oak\nnewmtl ash\n");
  EXPECT_THAT(read("a.obj", model).warnings, ElementsAre(HasSubstr("name none")));
}

TEST_F(Obj, AnUnusedNanIsIgnoredAndAMissingNormalIsAWarning) {
  const ImportedScene imported = read("a.obj", "v nan 0 0\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\nf 2//1 3//1 4//2\n");
  EXPECT_THAT(imported.scene.meshes.at(0).normals, ElementsAre(vec3(0, 0, 1), vec3(0, 0, 1), vec3(0)));
  EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("that the file lacks")));
}

class ObjMaps : public Import {
 protected:
  void writeImage(const std::string& name, const Bitmap& bitmap) {
    const std::vector<uint8_t> png = encodePng(bitmap);
    folder.write(name, std::string(png.begin(), png.end()));
  }
  ImportedScene readWith(const std::string& statements, const std::string& faces = kCard) {
    folder.write("a.mtl", "newmtl a\n" + statements);
    return read("a.obj", "mtllib a.mtl\n" + faces);
  }
};

TEST_F(ObjMaps, ABumpMapIsANormalMapOnlyIfItHoldsNormals) {
  writeImage("normals.png", {1, 1, false, {130, 120, 250, 255}});
  writeImage("heights.png", {1, 1, false, {200, 200, 200, 255}});
  EXPECT_EQ(readWith("map_Bump -bm 1 normals.png").scene.materials[0].normalTexture.image, 0);
  for (const char* statement : {"bump heights.png", "bump lost.png"}) {
    const ImportedScene imported = readWith(statement);
    EXPECT_THAT(imported.scene.images, IsEmpty());
    EXPECT_THAT(imported.warnings, IsEmpty());
  }
  EXPECT_THAT(readWith("map_Bump lost.png", "# Blender\nmtllib ./a.mtl\n" + kCard).warnings,
              ElementsAre(HasSubstr("lost.png")));
}

TEST_F(ObjMaps, AColourMapWithoutAlphaCutsNothingAsTheOpacityMap) {
  writeImage("bark.png", {1, 1, false, {20, 90, 20, 255}});
  const Material material = readWith("map_Kd bark.png\nmap_d bark.png").scene.materials[0];
  EXPECT_EQ(material.alphaMode, AlphaMode::Opaque);
  EXPECT_EQ(material.opacityTexture.image, kNone);
}

TEST_F(ObjMaps, UnusedAlphaIsAWarningWhereFacesShowItUntilASettingSettlesIt) {
  writeImage("leaf.png", {2, 1, true, {0, 90, 0, 255, 0, 0, 0, 0}});
  EXPECT_THAT(readWith("map_Kd leaf.png").warnings, ElementsAre(HasSubstr("alpha-mode")));
  EXPECT_THAT(readWith("map_Kd -s 0.5 leaf.png").warnings, IsEmpty());
  settings.materials = {{.pattern = "a", .alphaMode = AlphaMode::Opaque}};
  EXPECT_THAT(readWith("map_Kd leaf.png").warnings, IsEmpty());
}

TEST_F(ObjMaps, EachUdimTileShowsItsOwnImage) {
  const std::string faces = kCard + "vt 1 1\nvt 2 1\nvt 1 2\nf 1/4 2/5 3/6\n";
  folder.write("skin.1001.png", pngOf(1));
  EXPECT_THAT(readWith("map_Kd skin.1001.png", faces).warnings, ElementsAre(HasSubstr("skin.1012.png")));
  folder.write("skin.1012.png", pngOf(2));
  settings.materials = {{.pattern = "a", .doubleSided = true}};
  for (const char* statement : {"map_Kd skin.1001.png", "map_Kd skin.<UDIM>.png"}) {
    const SourceScene scene = readWith(statement, faces).scene;
    ASSERT_THAT(namesOf(scene.materials), ElementsAre("a", "a.1012"));
    EXPECT_THAT(scene.meshes[0].materials, ElementsAre(0, 1));
    EXPECT_TRUE(scene.materials[1].doubleSided);
    EXPECT_EQ(scene.images.at(scene.materials[1].baseColourTexture.image).path, "skin.1012.png");
  }
}

}  // namespace
}  // namespace vgeo::test
