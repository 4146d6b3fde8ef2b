// PLY and STL as scanners and CAD programs deliver them.
#include "cooker/import/import_fixture.h"

namespace vgeo::test {
namespace {

using glm::vec2, glm::vec3, glm::vec4;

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

TEST_F(Scan, AFileCutShortAnywhereIsRefused) {
  for (const auto& [extension, contents] : kScans) {
    for (size_t size = 0; size + 1 < contents.size(); ++size) {
      EXPECT_NE(refusal("a" + extension, contents.substr(0, size)), "(it was accepted)") << extension << ' ' << size;
    }
  }
}

/// A text PLY of a square's corners, with `elements` after them.
std::string squarePly(const std::string& elements, const std::string& rows) {
  return "ply\nformat ascii 1.0\nelement camera 1\nproperty list uchar float view\nelement vertex 4\nproperty double "
         "x\n"
         "property double y\nproperty double z\n" +
         elements + "end_header\n2 9 9\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n" + rows;
}

TEST_F(Scan, EachFaceOfAPlyHasItsOwnUvsColourAndTexture) {
  folder.write("a.png", pngOf(1));
  folder.write("b b.png", pngOf(2));
  const SourceScene scene =
      read("a.ply", squarePly("comment TextureFile a.png\ncomment TextureFile b b.png\nelement face 2\n"
                              "property list uchar int vertex_indices\nproperty list uchar float texcoord\n"
                              "property int texnumber\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n",
                              "3 0 1 2 6 0 0 1 0 0 1 0 255 0 0\n3 2 1 3 6 0.5 0.25 0 0 0 0 1 0 0 255\n"))
          .scene;
  const SourceMesh& mesh = scene.meshes.at(0);
  const std::vector<vec2> uvs = atCorners(mesh, mesh.uvSets.at(0));
  const std::vector<vec4> colours = atCorners(mesh, mesh.colourSets.at(0));
  EXPECT_EQ(std::pair(uvs[2], uvs[3]), std::pair(vec2(0, 0), vec2(0.5, 0.75)));
  EXPECT_EQ(std::pair(colours[2], colours[3]), std::pair(vec4(1, 0, 0, 1), vec4(0, 0, 1, 1)));
  EXPECT_EQ(scene.images.at(scene.materials[mesh.materials[1]].baseColourTexture.image).path, "b b.png");
}

TEST_F(Scan, EveryRowOfStripsIsReadAndWoundAlike) {
  const SourceMesh mesh = read("a.ply", squarePly("element tristrips 2\nproperty list int int vertex_indices\n",
                                                  "8 0 1 2 -1 0 1 2 3\n4 0 1 2 3\n"))
                              .scene.meshes.at(0);
  ASSERT_EQ(mesh.triangleCount(), 5);
  for (size_t t = 0; t < 5; ++t) {
    const auto [a, b, c] = mesh.triangle(t);
    EXPECT_EQ(cross(b - a, c - a), vec3(0, 0, 1));
  }
}

TEST_F(Scan, BinaryDataMayStartWithALineFeedAfterAnyHeader) {
  for (const std::string end : {"\n", "\r", "\r\n"}) {
    std::string ply;
    for (const char* line :
         {"ply", "format binary_big_endian 1.0", "element vertex 3", "property char x", "property short y",
          "property uint8 z", "element face 1", "property list uchar uchar vertex_index", "end_header"}) {
      ply += line + end;
    }
    ply += bytesOf<uint8_t>({10, 255, 254, 200, 0, 0, 0, 0, 1, 0, 0, 0, 3, 0, 1, 2});
    EXPECT_TRUE(reaches(read("a.ply", ply).scene, 0, {10, -2, 200}));
  }
}

TEST_F(Scan, PaddingIsIgnoredButRowsBeyondTheCountAreAWarning) {
  EXPECT_THAT(read("a.stl", kBinaryStl + "\r\nmade by hand").warnings, IsEmpty());
  EXPECT_THAT(read("a.stl", kBinaryStl + kBinaryStl.substr(84)).warnings, ElementsAre(HasSubstr("goes on")));
  EXPECT_THAT(read("a.ply", kTextPly + "3 2 1 0\n").warnings, ElementsAre(HasSubstr("goes on")));
}

TEST_F(Scan, AnStlsFacetColoursAreReadInBothConventions) {
  std::string stl = kBinaryStl.substr(0, kBinaryStl.size() - 2);
  const auto colourOf = [&](uint16_t bits) {
    return read("a.stl", stl + bytesOf<uint16_t>({bits})).scene.meshes[0].colourSets.at(0)[0];
  };
  EXPECT_EQ(colourOf(0x801f), vec4(0, 0, 1, 1));
  stl.replace(10, 10, "COLOR=" + bytesOf<uint8_t>({0, 255, 0, 255}));
  EXPECT_EQ(colourOf(0x001f), vec4(1, 0, 0, 1));
  EXPECT_EQ(colourOf(0x801f), vec4(0, 1, 0, 1));
}

}  // namespace
}  // namespace vgeo::test
