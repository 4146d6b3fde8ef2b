// Every bad file is refused with its place and its cause.
#include <sys/resource.h>
#include <sys/stat.h>

#include "cooker/import/fbx_file.h"
#include "cooker/import/import_fixture.h"
#include "scene/input_limits.h"
#include "support/ktx2_and_dds.h"
#include "support/sanitized.h"

namespace vgeo::test {
namespace {

using BadInput = Import;

const std::string kTriangleObj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n";
const std::string kLfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";

TEST_F(BadInput, EmptyForeignAndLfsFilesAreRefusedInEveryFormat) {
  for (const std::string name : {"a.glb", "a.gltf", "a.fbx", "a.obj", "a.ply", "a.stl"}) {
    EXPECT_THAT(refusal(name, ""), HasSubstr("is empty")) << name;
    EXPECT_THAT(refusal(name, kLfsPointer), HasSubstr("Git LFS pointer")) << name;
    EXPECT_NE(refusal(name, "This file holds no model at all.\n"), "(it was accepted)") << name;
  }
  EXPECT_THAT(refusal("a.blend", "BLENDER"), HasSubstr("extension"));
}

TEST_F(BadInput, AGlbOrFbxCutShortIsRefused) {
  const std::string glb = GltfFile().glb();
  for (size_t size = 4; size < glb.size(); ++size) {
    EXPECT_THAT(refusal("a.glb", glb.substr(0, size)), HasSubstr("cut short")) << size;
  }
  FbxFile fbx;
  fbx.addNode(10, "wedge");
  for (size_t size = 0; size + 1 < fbx.text().size(); size += 7) {
    EXPECT_NE(refusal("a.fbx", fbx.text().substr(0, size)), "(it was accepted)") << size;
  }
  EXPECT_THAT(refusal("a.fbx", binaryFbx("C1", 3).substr(0, 60)), HasSubstr("cut short"));
}

TEST_F(BadInput, AFaultInTheJsonIsNamedByItsPlace) {
  const std::vector<std::array<const char*, 3>> cases{
      {"/asset/version", R"("1.0")", "asset.version is \"1.0\""},
      {"/extensionsRequired", R"(["ACME_warp"])", "\"ACME_warp\""},
      {"/scene", "4", "scene is 4, out of range"},
      {"/nodes/0/mesh", "-1", "nodes[0].mesh must be a whole number"},
      {"/nodes/0/children", "[0]", "nodes[0] is in or under a cycle"},
      {"/nodes/1/children", "[0, 0]", "nodes[0] is a child of both"},
      {"/nodes/0/scale", "[1, 1]", "nodes[0].scale must hold 3 numbers"},
      {"/nodes/0", "{}", "no triangles"},
      {"/meshes/0/primitives/0/mode", "0", "no triangles; skipped the points and lines"},
      {"/meshes/0/primitives/0/material", "0", "meshes[0].primitives[0].material is 0, out of range"},
      {"/meshes/0/primitives/0/attributes/NORMAL", "1", "accessors[1].type is \"SCALAR\""},
      {"/accessors/0/count", "5", "accessors[0] is out of range"},
      {"/accessors/0/count", "3", "element 5 is 3, and there are 3 vertices"},
      {"/accessors/0/byteOffset", "9007199254740992", "accessors[0] is out of range"},
      {"/accessors/1/count", "5", "5 corners"},
      {"/accessors/1/componentType", "5126", "unsigned whole numbers"},
      {"/accessors/1/sparse", R"({"count": 1, "values": {"bufferView": 1},
        "indices": {"bufferView": 0, "byteOffset": 12, "componentType": 5125}})",
       "sparse index out of range"},
      {"/bufferViews/0/byteStride", "8", "bufferViews[0].byteStride is 8"},
      {"/bufferViews/1/byteLength", "28", "bufferViews[1] is out of range"},
      {"/buffers/0/byteLength", "76", "buffers[0] is cut short"},
      {"/buffers/0/uri", R"("lost.bin")", "buffers[0].uri is \"lost.bin\", which was not found"},
      {"/buffers/0/uri", R"("data:;base64,@@@@")", "not base64"}};
  for (const auto& [place, value, message] : cases)
    EXPECT_THAT(refusal(GltfFile().set(place, value)), HasSubstr(message));
  EXPECT_THAT(refusal("a.gltf", "{\n\"asset\": }"), HasSubstr("line 2, column 10"));
}

TEST_F(BadInput, DamagedCompressedDataIsRefused) {
  const std::string meshopt = "/bufferViews/0/extensions/EXT_meshopt_compression/";
  for (const auto& [key, value] : {std::pair{"byteLength", "9"}, {"count", "5"}, {"filter", R"("QUATERNION")"}}) {
    EXPECT_THAT(refusal(GltfFile().compressWithMeshopt("EXT_meshopt_compression").set(meshopt + key, value)),
                HasSubstr("bufferViews[0].extensions.EXT_meshopt_compression"));
  }
  EXPECT_THAT(refusal(GltfFile().compressWithDraco().set("/bufferViews/2/byteLength", "30")),
              HasSubstr("damaged Draco"));
}

TEST_F(BadInput, BadPositionsAndIndicesAreRefusedInEveryFormat) {
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
      "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n";
  EXPECT_THAT(refusal(GltfFile().attribute<float>("POSITION", {0, 0, 0, 1, 0, 0, 1, NAN, 0, 0, 1, 0}, 3)),
              HasSubstr("NaN or infinite, at vertex 2"));
  EXPECT_THAT(refusal("a.obj", "v nan 0 0\n" + kTriangleObj), HasSubstr("NaN"));
  EXPECT_THAT(refusal("a.obj", kTriangleObj + "f 1 2 9\n"), HasSubstr("out of range"));
  EXPECT_THAT(refusal("a.ply", ply + "0 inf 0\n3 0 1 2\n"), HasSubstr("infinite"));
  EXPECT_THAT(refusal("a.ply", ply + "0 1 0\n4 0 1 2 99999\n"), HasSubstr("uses vertex 99999 of 3"));
}

TEST_F(BadInput, AnFbxCycleIsRefused) {
  FbxFile file;
  file.addNode(10, "hen");
  file.addNode(11, "egg", 10);
  file.connect(10, 11);
  EXPECT_THAT(refusal("a.fbx", file.text()), HasSubstr("node \"hen\" is in a cycle"));
}

/// Each format's way to name a texture.
class BadReference : public Import {
 protected:
  std::vector<std::pair<std::string, std::string>> modelsWithTexture(const std::string& path) {
    FbxFile fbx;
    fbx.addNode(10, "wedge");
    fbx.addMaterial(20, "a", 10);
    fbx.addTexture(30, path, 20);
    folder.write("art/a.mtl", "newmtl a\nmap_Kd " + path + '\n');
    return {{"art/a.glb", GltfFile().textured(R"({"uri": ")" + path + "\"}").glb()},
            {"art/a.fbx", fbx.text()},
            {"art/a.obj", "mtllib a.mtl\n" + kTriangleObj}};
  }
  void expectRefused(const std::string& path, const std::string& cause) {
    for (const auto& [name, contents] : modelsWithTexture(path)) {
      EXPECT_THAT(refusal(name, contents), AllOf(HasSubstr(path), HasSubstr(cause))) << name;
    }
  }
  std::string refusalOfBuffer(const std::string& uri) {
    return refusal("art/a.glb", GltfFile().set("/buffers/0/uri", '"' + uri + '"').glb());
  }
};

TEST_F(BadReference, AUrlIsNeverOpened) {
  expectRefused("example://textures/a.png", "network address");
  EXPECT_THAT(refusalOfBuffer("example://buffers/a.bin"), HasSubstr("network address"));
  EXPECT_THAT(refusal("a.obj", "mtllib example://a/a.mtl\n" + kTriangleObj), HasSubstr("network address"));
}

TEST_F(BadReference, APipeIsNeverOpened) {
  folder.write("art/keep", "");
  for (const char* name : {"art/pipe.png", "art/pipe.mtl"}) ASSERT_EQ(mkfifo((folder / name).c_str(), 0600), 0);
  std::filesystem::create_symlink("pipe.png", folder / "art/link.png");
  expectRefused("pipe.png", "not a regular file");
  expectRefused("link.png", "not a regular file");
  EXPECT_THAT(refusalOfBuffer("pipe.png"), HasSubstr("not a regular file"));
  EXPECT_THAT(refusal("art/a.obj", "mtllib pipe.mtl\n" + kTriangleObj), HasSubstr("not a regular file"));
}

TEST_F(BadReference, AFileThatIsNoImageNeverGetsIn) {
  const std::string secret(100, 's');
  folder.write("secret.png", secret);
  folder.write("art/pointer.png", kLfsPointer);
  expectRefused("../secret.png", "is not a PNG, JPEG, WebP or TGA image");
  expectRefused("pointer.png", "Git LFS pointer");
  EXPECT_THAT(refusal(GltfFile().texturedWithBytes(secret)), HasSubstr("images[0] is not a PNG"));
  EXPECT_THAT(refusalOfBuffer("../secret.png"), HasSubstr("must be a .bin file"));
  EXPECT_THAT(refusal("art/a.obj", "mtllib ../secret.png\n" + kTriangleObj), HasSubstr("no .mtl file"));
}

TEST_F(BadReference, ASoundDdsImageGetsInWithTheReadableOneOfItsStem) {
  const FileBytes dds = writeDds({.code = "DXT1", .levels = {FileBytes(8)}});
  folder.write("art/bark.dds", std::string(dds.begin(), dds.end()));
  folder.write("art/BARK.png", pngOf(1));
  for (const auto& [name, contents] : modelsWithTexture("bark.dds")) {
    const ImportedScene imported = read(name, contents);
    ASSERT_EQ(imported.scene.images.size(), 1) << name;
    const SourceImage& image = imported.scene.images[0];
    EXPECT_EQ(image.bytes, dds) << name;
    EXPECT_EQ(std::string(image.fallback.begin(), image.fallback.end()), pngOf(1)) << name;
    EXPECT_THAT(imported.warnings, IsEmpty()) << name;
  }
}

TEST_F(BadReference, AnAbsolutePathOrAnotherKindOfImageIsLeftOutWithAWarning) {
  folder.write("art/old.dds", "DDS " + std::string(200, '\1'));
  for (const std::string& path : {folder.write("private/a.png", pngOf(1)).string(), std::string("old.dds")}) {
    for (const auto& [name, contents] : modelsWithTexture(path)) {
      const ImportedScene imported = read(name, contents);
      EXPECT_THAT(imported.scene.images, IsEmpty());
      EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr(path)));
    }
  }
}

/// A small file that claims too much must be refused before anything is allocated for it.
class SmallFileDeathTest : public Import {
 protected:
  void expectRefusedUnderCaps(const std::string& name, const std::string& contents, const std::string& cause) {
    const auto readUnderCaps = [&] {
      const rlimit seconds{10, 10};
      setrlimit(RLIMIT_CPU, &seconds);
      const rlimit bytes{256 << 20, 256 << 20};
      if (!kSanitized) setrlimit(RLIMIT_AS, &bytes);  // AddressSanitizer reserves terabytes.
      std::fputs(refusal(name, contents).c_str(), stderr);
      std::_Exit(0);
    };
    EXPECT_EXIT(readUnderCaps(), testing::ExitedWithCode(0), HasSubstr(cause));
  }
  void expectRefusedUnderCaps(const GltfFile& file, const std::string& cause) {
    expectRefusedUnderCaps("a.glb", file.glb(), cause);
  }
};

TEST_F(SmallFileDeathTest, GltfCountsAreHeldToTheLimits) {
  const auto zeros = [](const std::string& type, uint64_t count) {
    return R"({"componentType": 5125, "type": ")" + type + R"(", "count": )" + std::to_string(count) + "}";
  };
  expectRefusedUnderCaps(GltfFile().set("/accessors/0", zeros("VEC3", 100'000'000)), "decoded size");
  expectRefusedUnderCaps(GltfFile().set("/accessors/1", zeros("SCALAR", 300'000'000)), "decoded size");
  expectRefusedUnderCaps(
      GltfFile().set("/accessors/1", zeros("SCALAR", 2'000'000'000)).set("/meshes/0/primitives/0/mode", "5"),
      "triangles, above the limit");
  const std::string instances = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE";
  expectRefusedUnderCaps(GltfFile().set("/accessors/2", zeros("VEC3", kMaxSourceNodes + 1)).set(instances, "2"),
                         "instances, above the limit");
  expectRefusedUnderCaps(GltfFile().set("/accessors/2", zeros("VEC3", 4'000'000)).set(instances, "2"), "decoded size");
}

TEST_F(SmallFileDeathTest, CompressedSizesAreHeldToTheLimits) {
  expectRefusedUnderCaps(GltfFile()
                             .compressWithMeshopt("EXT_meshopt_compression")
                             .set("/bufferViews/0/byteLength", "1200000000")
                             .set("/bufferViews/0/extensions/EXT_meshopt_compression/count", "100000000"),
                         "decoded size");
  GltfFile draco;
  const std::string hugeCounts = std::string("DRACO\2\2\1\0\0\0", 11) + "\xff\xff\xff\x7f\xff\xff\xff\x7f";
  draco.compressWithDraco().set("/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/bufferView",
                                draco.addView(hugeCounts));
  expectRefusedUnderCaps(draco, "decoded size");
  expectRefusedUnderCaps("a.fbx", binaryFbx('d' + bytesOf<uint32_t>({200'000'000, 1, 4, 0}), 1), "claims more");
}

TEST_F(SmallFileDeathTest, ScanHeadersAreHeldToTheirFiles) {
  expectRefusedUnderCaps("a.ply", "ply\nformat ascii 1.0\nelement vertex 2000000000\nproperty float x\nend_header\n1\n",
                         "\"vertex\" 1 of the 2000000000");
  // 50 times this count is 0 in 32 bits.
  expectRefusedUnderCaps("a.stl", std::string(80, ' ') + bytesOf<uint32_t>({1U << 31}), "2147483648 triangles");
}

TEST_F(SmallFileDeathTest, NestingIsHeldToTheLimit) {
  GltfFile gltf;
  FbxFile fbx;
  for (int node = 1; node <= static_cast<int>(kMaxNesting) + 1; ++node) {
    gltf.set("/nodes/" + std::to_string(node) + "/children/0", std::to_string(node - 1));
    fbx.addNode(node + 1, "link", node == 1 ? 0 : node, false);
  }
  std::string braces;
  for (int level = 0; level < 100'000; ++level) braces += "A: {\n";
  expectRefusedUnderCaps(gltf, "levels of nesting");
  expectRefusedUnderCaps("a.gltf", std::string(1'000'000, '['), "levels of nesting");
  for (const std::string& file : {fbx.text(), braces, binaryFbx("C1", 100'000)}) {
    expectRefusedUnderCaps("a.fbx", file, "levels of nesting");
  }
}

TEST_F(SmallFileDeathTest, AnFbxWhosePathsDoubleAtEachLevelIsRefused) {
  FbxFile file;
  for (int node = 2; node < 60; ++node) {
    file.addNode(node, "link", node == 2 ? 0 : node - 1, false);
    file.connect(node, node == 2 ? 0 : node - 1);
  }
  expectRefusedUnderCaps("a.fbx", file.text(), "nodes, above the limit");
}

}  // namespace
}  // namespace vgeo::test
