// KTX2 and DDS in the renderer. Most tests expect the picture that a PNG of the same texels gives.
#include "renderer/textures.h"

#include <gmock/gmock.h>
#include <vgeo/asset_writer.h>
#include <vgeo/checksum.h>
#include <vgeo/images.h>

#include "runtime/vulkan/host.h"
#include "support/ktx2_and_dds.h"
#include "support/temp_folder.h"

namespace vgeo::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint32_t kSide = 256;
constexpr uint32_t kLevelCount = 9;

FileBytes join(FileBytes first, const FileBytes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

FileBytes repeat(const FileBytes& unit, size_t count) {
  FileBytes all(unit.size() * count);
  for (size_t i = 0; i < all.size(); ++i) all[i] = unit[i % unit.size()];
  return all;
}

/// Blocks of one value. BC3 is a BC4 for alpha and a BC1, and BC5 is two of BC4.
FileBytes bc4(uint8_t value) { return {value, value, 0, 0, 0, 0, 0, 0}; }
FileBytes bc1(uint16_t rgb565) {
  return {static_cast<uint8_t>(rgb565), static_cast<uint8_t>(rgb565 >> 8), 0, 0, 0, 0, 0, 0};
}

/// Mode 6, which has seven bits for each of two ends of each channel.
FileBytes bc7(const std::array<uint64_t, 4>& rgba) {
  uint64_t bits = 1 << 6;
  for (size_t end = 0; end < 8; ++end) bits |= rgba[end / 2] >> 1 << (7 + 7 * end);
  FileBytes block(16);
  put(block, 0, bits);
  return block;
}

/// From kSide down to one texel, with one block all over the first level and another all over the rest.
std::vector<FileBytes> chainOf(const FileBytes& top, const FileBytes& others) {
  std::vector<FileBytes> levels;
  for (uint32_t level = 0; level < kLevelCount; ++level) {
    const size_t blocks = std::max(kSide >> level >> 2, 1U);
    levels.push_back(repeat(level == 0 ? top : others, blocks * blocks));
  }
  return levels;
}

FileBytes png(const FileBytes& rgba) { return encodePng({1, 1, true, rgba}); }
FileBytes dds(std::string_view code, const FileBytes& block) { return writeDds({.code = code, .levels = {block}}); }
FileBytes ktx2(VkFormat format, const FileBytes& level) {
  return writeKtx2({.vkFormat = format, .zstandard = true, .levels = {level}});
}

Material materialWith(Texture Material::* slot, AlphaMode alphaMode = AlphaMode::Opaque) {
  Material material{.name = "textured", .metallic = 0, .alphaMode = alphaMode};
  (material.*slot).image = 0;
  return material;
}

/// A cooked square with its material and its image replaced, so that the cooker has no say in them.
FileBytes squareWith(const Material& material, const FileBytes& file, bool shared = false) {
  static const AssetReader kCooked = cookToReader(makeStripes(), {.foliage = false});
  Asset asset = kCooked.asset();
  std::vector<FileBytes> blobs(asset.blobs.size());
  for (uint32_t blob = 0; blob < blobs.size(); ++blob) blobs[blob] = valueOf(kCooked.readBlob(blob));
  asset.materials.at(0) = material;
  Image& image = asset.images.at(0);
  image.path = "texture";
  image.hash = checksum(file);
  if (shared) {
    image.blob = kNone;
    image.sharedFile = sharedImageName(file, kDdsMimeType);
  } else {
    blobs[image.blob] = file;
  }
  return writeAsset(asset, blobs);
}

class Textures : public GpuTest {
 protected:
  void TearDown() override {
    EXPECT_THAT(renderer->takeWarnings(), ElementsAre());
    renderer.reset();
    GpuTest::TearDown();
  }

  AssetId load(const Material& material, const FileBytes& file) {
    return renderer->load(makeMemorySource("square.vgeo", squareWith(material, file)));
  }

  /// The square fills the picture.
  Bitmap shoot(uint32_t side) {
    LookAt at = look({0, 0, 1}, {0, 0, 0}, side, side);
    at.orthographicHeightMetres = at.farMetres = 2;
    settings.selection = {.camera = makeCamera(at), .thresholdPx = 0};
    renderer->renderUntilSettled(settings);
    return renderer->readImage();
  }

  Bitmap shootAlone(AssetId asset, uint32_t side = 8) {
    renderer->place(asset);
    Bitmap picture = shoot(side);
    renderer->unload(asset);
    return picture;
  }

  void expectAlike(const Material& material, const FileBytes& expected, const std::vector<FileBytes>& files) {
    const Bitmap reference = shootAlone(load(material, expected));
    ASSERT_GT(countDifferent(reference, shootAlone(load(material, png({255, 255, 255, 255})))), 32U);
    for (size_t i = 0; i < files.size(); ++i) {
      EXPECT_EQ(countDifferent(shootAlone(load(material, files[i])), reference), 0U) << "file " << i;
    }
  }

  std::optional<Renderer> renderer{std::in_place, gpu, RendererOptions{.poolBytes = 8 << 20, .workerThreads = 0}};
  FrameSettings settings{.maxTriangles = 1 << 10, .maxClusters = 1 << 8};
  const Material coloured = materialWith(&Material::baseColourTexture);
};

TEST_F(Textures, ColourIsSrgbAndDataIsLinearWhateverTheFileSays) {
  const FileBytes orange = bc1(0xc308);
  const FileBytes bgr = repeat({66, 97, 198}, 16);
  expectAlike(
      coloured, png({198, 97, 66, 255}),
      {dds("DXT1", orange), dds("DXT3", join(FileBytes(8, 255), orange)), dds("DXT5", join(bc4(255), orange)),
       writeDds({.dxgiFormat = 98, .levels = {bc7({198, 97, 66, 255})}}), ktx2(VK_FORMAT_BC1_RGB_UNORM_BLOCK, orange),
       ktx2(VK_FORMAT_BC7_SRGB_BLOCK, bc7({198, 97, 66, 255})), ktx2(VK_FORMAT_B8G8R8_SRGB, bgr)});
  const FileBytes grey = png({100, 100, 100, 255});
  // The half 0x3014 is 0.127, which sRGB encodes as 100.
  expectAlike(coloured, grey,
              {dds("ATI1", bc4(100)), ktx2(VK_FORMAT_R8_SRGB, FileBytes(16, 100)),
               ktx2(VK_FORMAT_R16G16B16A16_SFLOAT, repeat({0x14, 0x30}, 64))});
  expectAlike(materialWith(&Material::occlusionTexture), grey,
              {dds("ATI1", bc4(100)), ktx2(VK_FORMAT_BC7_SRGB_BLOCK, bc7({100, 100, 100, 255}))});
}

TEST_F(Textures, ANormalMapOfTwoChannelsGetsItsThird) {
  // The normal is (-0.48, 0.6, 0.64).
  const FileBytes xInAlpha = join(bc4(66), bc1(50 << 5));
  Material material = materialWith(&Material::normalTexture);
  material.baseColour = {0.4F, 0.4F, 0.4F, 1};  // White would be overexposed at most angles.
  settings.path = Path::Compute;
  expectAlike(material, png({66, 204, 209, 255}),
              {dds("ATI2", join(bc4(66), bc4(204))), ktx2(VK_FORMAT_BC5_SNORM_BLOCK, join(bc4(256 - 61), bc4(76))),
               writeDds({.code = "DXT5", .formatFlags = 0x80000000, .levels = {xInAlpha}})});
}

TEST_F(Textures, TheFilesOwnMipLevelsAreDrawn) {
  const std::vector<FileBytes> levels = chainOf(bc1(0xf800), bc1(0x001f));
  const Bitmap red = shootAlone(load(coloured, png({255, 0, 0, 255})), kSide);
  const Bitmap blue = shootAlone(load(coloured, png({0, 0, 255, 255})));
  for (const FileBytes& file :
       {writeDds({.width = kSide, .height = kSide, .code = "DXT1", .levels = levels}),
        writeKtx2({.width = kSide, .height = kSide, .vkFormat = VK_FORMAT_BC1_RGB_SRGB_BLOCK, .levels = levels})}) {
    EXPECT_EQ(countDifferent(shootAlone(load(coloured, file), kSide), red), 0U);
    EXPECT_EQ(countDifferent(shootAlone(load(coloured, file)), blue), 0U);
  }
}

TEST_F(Textures, AMaskKeepsItsCoverageNearAndFarAndInItsShadow) {
  // One column in four is opaque, and the smaller levels hold the average.
  const FileBytes column{0, 255, 0x01, 0x10, 0x00, 0x01, 0x10, 0x00};
  const FileBytes white = bc1(0xffff);
  const auto file = [](std::string_view code, const std::vector<FileBytes>& levels) {
    return writeDds({.width = kSide, .height = kSide, .code = code, .levels = levels});
  };
  const std::vector<std::pair<Material, FileBytes>> masks{
      {materialWith(&Material::baseColourTexture, AlphaMode::Mask),
       file("DXT5", chainOf(join(column, white), join(bc4(64), white)))},
      {materialWith(&Material::opacityTexture, AlphaMode::Mask), file("ATI1", chainOf(column, bc4(64)))}};
  for (const Path path : {Path::Draw, Path::Compute}) {
    settings.path = path;
    for (const auto& [material, mask] : masks) {
      EXPECT_NEAR(countCovered(shootAlone(load(material, mask), kSide)), kSide * kSide * 0.25, 600);
      EXPECT_NEAR(countCovered(shootAlone(load(material, mask), 64)), 64 * 64 * 0.25, 120);
    }
  }

  // The caster is behind the camera. Its left half is clear.
  const FileBytes half = writeDds({.width = 8, .code = "ATI1", .levels = {join(bc4(0), bc4(255))}});
  renderer->place(load(coloured, png({200, 200, 200, 255})));
  renderer->place(load(masks[1].first, half), makeTransform({0, 0, 30}));
  settings.towardSun = {0, 0, 1};
  const Bitmap unshadowed = shoot(32);
  settings.shadows = true;
  EXPECT_NEAR(countDifferent(shoot(32), unshadowed), 32 * 32 * 0.5, 70);
}

TEST_F(Textures, AMaskWithoutMipLevelsIsCutAtItsCutoffFromAfar) {
  for (const uint8_t alpha : {100, 160}) {
    const FileBytes file =
        writeDds({.width = kSide, .height = kSide, .code = "ATI1", .levels = {chainOf(bc4(alpha), {0})[0]}});
    EXPECT_EQ(countCovered(shootAlone(load(materialWith(&Material::opacityTexture, AlphaMode::Mask), file))),
              alpha < 128 ? 0U : 64U);
  }
}

TEST_F(Textures, ASharedImageIsFoundAboveTheAssetAndNamedIfItIsMissing) {
  const TempFolder folder;
  const auto text = [](const FileBytes& bytes) { return std::string(bytes.begin(), bytes.end()); };
  const FileBytes red = dds("DXT1", bc1(0xf800));
  const std::string name = sharedImageName(red, kDdsMimeType);
  const std::filesystem::path asset = folder.write("props/square.vgeo", text(squareWith(coloured, red, true)));
  renderer->unload(renderer->load(asset));
  EXPECT_THAT(renderer->takeWarnings(), ElementsAre(HasSubstr(name)));

  folder.write(std::filesystem::path(kSharedImageFolder) / name, text(red));
  const Bitmap shared = shootAlone(renderer->load(asset));
  EXPECT_EQ(countDifferent(shared, shootAlone(load(coloured, png({255, 0, 0, 255})))), 0U);
}

TEST_F(Textures, WhatCannotBeDrawnIsNamedAndLeftOut) {
  const std::vector<std::pair<FileBytes, std::string>> cases{
      {writeKtx2({.colourModel = 166, .levels = {FileBytes(16)}}), "is Basis Universal"},
      {ktx2(VK_FORMAT_ASTC_4x4_SRGB_BLOCK, FileBytes(16)), "is ASTC"},
      {ktx2(VK_FORMAT_ETC2_R8G8B8_SRGB_BLOCK, FileBytes(8)), "is ETC2"},
      {dds("DXT5", FileBytes(15)), "cut short"}};
  const Bitmap white = shootAlone(load(coloured, png({255, 255, 255, 255})));
  for (const auto& [file, words] : cases) {
    EXPECT_EQ(countDifferent(shootAlone(load(coloured, file)), white), 0U);
    EXPECT_THAT(renderer->takeWarnings(),
                ElementsAre(AllOf(HasSubstr("square.vgeo: image texture"), HasSubstr(words))));
  }
}

TEST(TextureLimits, ADeviceWithoutBcIsToldSo) {
  const TextureLimits withoutBc{kSide, [](VkFormat format) { return format < VK_FORMAT_BC1_RGB_UNORM_BLOCK; }};
  const Result<TextureData> texture = prepareTexture(dds("DXT1", bc1(0)), {}, false, withoutBc);
  ASSERT_FALSE(texture);
  EXPECT_THAT(texture.error().message, HasSubstr("is BC1, which this device can't sample"));
  EXPECT_TRUE(prepareTexture(ktx2(VK_FORMAT_R8_UNORM, FileBytes(16)), {}, false, withoutBc));
}

TEST(TextureLimits, LevelsThatAreTooLargeAreSkipped) {
  const TextureLimits small{kSide / 4, [](VkFormat) { return true; }};
  DdsFile file{.width = kSide, .height = kSide, .code = "DXT1", .levels = chainOf(bc1(0), bc1(0))};
  EXPECT_EQ(valueOf(prepareTexture(writeDds(file), {}, false, small)).image.levels.at(0).width, kSide / 4);
  file.levels.resize(2);
  const Result<TextureData> texture = prepareTexture(writeDds(file), {}, false, small);
  ASSERT_FALSE(texture);
  EXPECT_THAT(texture.error().message, HasSubstr("no mip level within this device's 64 texels"));
}

}  // namespace
}  // namespace vgeo::test
