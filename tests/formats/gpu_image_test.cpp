// The readers of KTX2 and DDS.
#include <gmock/gmock.h>
#include <vgeo/gpu_image.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "support/ktx2_and_dds.h"
#include "support/value_of.h"

namespace vgeo::test {
namespace {

using testing::HasSubstr;
using Swizzle = std::array<uint32_t, 4>;

// VkFormat and VkComponentSwizzle.
constexpr uint32_t kRg8 = 16;
constexpr uint32_t kBc3 = 137;
constexpr uint32_t kBc4 = 139;
constexpr uint32_t kBc7 = 145;
enum : uint32_t { kSame, kZero, kOne, kRed, kGreen, kBlue, kAlpha };

// No block divides these.
constexpr uint32_t kWidth = 37;
constexpr uint32_t kHeight = 13;

struct Block {
  uint32_t bytes;
  uint32_t width = 4;
  uint32_t height = 4;
};

/// Of kWidth by kHeight texels, and down to one.
std::vector<FileBytes> makeLevels(const Block& block) {
  std::vector<FileBytes> levels;
  for (const auto& [width, height] : {std::pair(kWidth, kHeight), {18, 6}, {9, 3}, {4, 1}, {2, 1}, {1, 1}}) {
    const size_t blocks = size_t{(width - 1) / block.width + 1} * ((height - 1) / block.height + 1);
    FileBytes& level = levels.emplace_back(blocks * block.bytes);
    std::iota(level.begin(), level.end(), static_cast<uint8_t>(width));
  }
  return levels;
}

void expectLevels(const GpuImageData& image, const Block& block) {
  const std::vector<FileBytes> expected = makeLevels(block);
  ASSERT_EQ(image.levels.size(), expected.size());
  for (size_t number = 0; number < expected.size(); ++number) {
    const GpuImageLevel& level = image.levels[number];
    EXPECT_EQ(level.width, std::max(kWidth >> number, 1U));
    EXPECT_EQ(level.height, std::max(kHeight >> number, 1U));
    EXPECT_EQ(level.offset % std::lcm(4U, block.bytes), 0U);
    ASSERT_LE(level.offset + level.bytes, image.bytes.size());
    EXPECT_TRUE(std::ranges::equal(std::span(image.bytes).subspan(level.offset, level.bytes), expected[number]));
  }
}

FileBytes sized(DdsFile dds, const Block& block = {16}) {
  dds.width = kWidth;
  dds.height = kHeight;
  dds.levels = makeLevels(block);
  return writeDds(dds);
}

FileBytes sized(Ktx2File ktx, const Block& block = {16}) {
  ktx.width = kWidth;
  ktx.height = kHeight;
  ktx.levels = makeLevels(block);
  return writeKtx2(ktx);
}

FileBytes dds() { return sized(DdsFile{.dxgiFormat = 98}); }
FileBytes ktx2(bool zstandard = false) { return sized(Ktx2File{.vkFormat = kBc7, .zstandard = zstandard}); }

std::vector<FileBytes> soundFiles() {
  return {dds(), sized(DdsFile{.code = "DXT1"}, {8}), ktx2(), ktx2(true),
          sized(Ktx2File{.vkFormat = kBc3, .swizzle = "ag01"})};
}

FileBytes with(FileBytes file, size_t offset, const auto& value) {
  put(file, offset, value);
  return file;
}

void expectFault(const FileBytes& file, ErrorCode code, const std::string& words) {
  const Result<GpuImageData> image = readGpuImage(file);
  ASSERT_FALSE(image) << words;
  EXPECT_EQ(image.error().code, code) << words;
  EXPECT_THAT(image.error().message, HasSubstr(words));
  if (code == ErrorCode::Unsupported) {
    EXPECT_TRUE(probeGpuImage(file)) << words;
  }
}

TEST(GpuImage, Ktx2GivesTheLevelsOfEveryFamilyWithAndWithoutZstandard) {
  struct Case {
    uint32_t vkFormat;
    std::string_view name;
    uint32_t channels;
    Block block;
  };
  const std::vector<Case> cases{
      {9, "R8", 1, {1, 1, 1}},      {16, "RG8", 2, {2, 1, 1}},     {29, "RGB8", 3, {3, 1, 1}},
      {43, "RGBA8", 4, {4, 1, 1}},  {97, "RGBA16F", 4, {8, 1, 1}}, {109, "RGBA32F", 4, {16, 1, 1}},
      {132, "BC1", 3, {8}},         {133, "BC1", 4, {8}},          {135, "BC2", 4, {16}},
      {138, "BC3", 4, {16}},        {139, "BC4", 1, {8}},          {141, "BC5", 2, {16}},
      {142, "signed BC5", 2, {16}}, {143, "BC6H", 3, {16}},        {146, "BC7", 4, {16}},
      {147, "ETC2", 3, {8}},        {152, "ETC2", 4, {16}},        {155, "EAC", 2, {16}},
      {157, "ASTC", 4, {16}},       {168, "ASTC", 4, {16, 8, 5}},  {183, "ASTC", 4, {16, 12, 12}}};
  for (const Case& one : cases) {
    for (const bool zstandard : {false, true}) {
      SCOPED_TRACE(one.vkFormat);
      const GpuImageData image =
          valueOf(readGpuImage(sized(Ktx2File{.vkFormat = one.vkFormat, .zstandard = zstandard}, one.block)));
      EXPECT_EQ(image.header.mimeType, kKtx2MimeType);
      EXPECT_EQ(image.header.vkFormat, one.vkFormat);
      EXPECT_EQ(image.header.formatName, one.name);
      EXPECT_EQ(image.header.channels, one.channels);
      EXPECT_EQ(image.header.isSigned, one.name.starts_with("signed"));
      expectLevels(image, one.block);
    }
  }
}

TEST(GpuImage, DdsGivesTheLevelsOfEverySpellingOfAFormat) {
  struct Case {
    DdsFile file;
    uint32_t vkFormat;
    uint32_t channels;
    Block block;
  };
  const std::vector<Case> cases{
      {{.code = "DXT3"}, 135, 4, {16}},
      {{.code = "DXT5"}, 137, 4, {16}},
      {{.code = "ATI1"}, 139, 1, {8}},
      {{.code = "BC4S"}, 140, 1, {8}},
      {{.code = "ATI2"}, 141, 2, {16}},
      {{.code = "BC5S"}, 142, 2, {16}},
      {{.code = "q"}, 97, 4, {8, 1, 1}},
      {{.dxgiFormat = 29}, 43, 4, {4, 1, 1}},
      {{.dxgiFormat = 78}, 138, 4, {16}},
      {{.dxgiFormat = 83}, 141, 2, {16}},
      {{.dxgiFormat = 90}, 44, 4, {4, 1, 1}},
      {{.dxgiFormat = 92}, 44, 3, {4, 1, 1}},
      {{.dxgiFormat = 96}, 144, 3, {16}},
      {{.dxgiFormat = 99}, 146, 4, {16}},
      {{.formatFlags = 0x20000, .texelBits = 8, .masks = {0xff}}, 9, 1, {1, 1, 1}},
      {{.formatFlags = 0x20001, .texelBits = 16, .masks = {0xff, 0, 0, 0xff00}}, 16, 4, {2, 1, 1}},
      {{.formatFlags = 0x40, .texelBits = 24, .masks = {0xff0000, 0xff00, 0xff}}, 30, 3, {3, 1, 1}},
      {{.formatFlags = 0x40, .texelBits = 32, .masks = {0xff, 0xff00, 0xff0000}}, 37, 3, {4, 1, 1}},
      {{.formatFlags = 0x41, .texelBits = 32, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}}, 44, 4, {4, 1, 1}}};
  for (const Case& one : cases) {
    SCOPED_TRACE(one.vkFormat);
    const GpuImageData image = valueOf(readGpuImage(sized(one.file, one.block)));
    EXPECT_EQ(image.header.mimeType, kDdsMimeType);
    EXPECT_EQ(image.header.vkFormat, one.vkFormat);
    EXPECT_EQ(image.header.channels, one.channels);
    expectLevels(image, one.block);
  }
}

TEST(GpuImage, ALevelCountOfZeroMeansOneAndAChainMayStopEarly) {
  for (const uint32_t count : {0, 1, 3}) {
    EXPECT_EQ(valueOf(readGpuImage(with(dds(), 28, count))).levels.size(), std::max(count, 1U));
    EXPECT_EQ(valueOf(readGpuImage(with(ktx2(), 40, count))).levels.size(), std::max(count, 1U));
  }
}

TEST(GpuImage, Bc1InDdsHasAlphaOnlyIfATexelIsClear) {
  const auto channelsOf = [](const FileBytes& block) {
    return valueOf(probeGpuImage(writeDds({.code = "DXT1", .levels = {block}}))).channels;
  };
  EXPECT_EQ(channelsOf({1, 0, 2, 0, 0, 0x30, 0, 0}), 4U);
  EXPECT_EQ(channelsOf({1, 0, 2, 0, 0, 0x66, 0, 0}), 3U) << "no index is 3";
  EXPECT_EQ(channelsOf({2, 0, 1, 0, 0, 0x30, 0, 0}), 3U) << "index 3 is a colour";
}

TEST(GpuImage, TheSwizzleMakesAViewReadAsTheChannelsSay) {
  const auto expect = [](const FileBytes& file, uint32_t channels, const Swizzle& swizzle) {
    const GpuImageHeader header = valueOf(probeGpuImage(file));
    EXPECT_EQ(header.channels, channels);
    EXPECT_EQ(header.swizzle, swizzle);
  };
  expect(dds(), 4, {});
  expect(with(dds(), 144, 3), 3, {kSame, kSame, kSame, kOne});
  expect(sized(DdsFile{.code = "BC4U"}, {8}), 1, {kRed, kRed, kRed, kOne});
  expect(sized(DdsFile{.code = "DXT5", .formatFlags = 0x80000000}), 2, {kAlpha, kSame, kZero, kOne});
  expect(sized(Ktx2File{.vkFormat = kBc3, .swizzle = "ag01"}), 2, {kAlpha, kGreen, kZero, kOne});
  expect(sized(Ktx2File{.vkFormat = kBc7, .swizzle = "bgr1"}), 3, {kBlue, kGreen, kRed, kOne});
  expect(sized(Ktx2File{.vkFormat = kRg8, .swizzle = "rrrg"}, {2, 1, 1}), 4, {kRed, kRed, kRed, kGreen});
  expect(sized(Ktx2File{.vkFormat = kBc4, .swizzle = "rrra"}, {8}), 1, {kRed, kRed, kRed, kOne});
  expect(sized(Ktx2File{.vkFormat = kBc4, .swizzle = "rgba"}, {8}), 1, {kRed, kRed, kRed, kOne});
}

TEST(GpuImage, BasisUniversalIsDescribedButNotRead) {
  const auto expect = [](uint8_t model, const std::vector<uint8_t>& channelIds, uint32_t channels) {
    const FileBytes file = sized(Ktx2File{.colourModel = model, .channelIds = channelIds});
    const GpuImageHeader header = valueOf(probeGpuImage(file));
    EXPECT_TRUE(header.isBasis);
    EXPECT_EQ(header.width, kWidth);
    EXPECT_EQ(header.channels, channels);
    expectFault(file, ErrorCode::Unsupported, "Basis Universal");
  };
  expect(163, {0}, 3);
  expect(163, {0, 15}, 4);
  expect(163, {3, 4}, 2);
  expect(166, {0}, 3);
  expect(166, {3}, 4);
  expect(166, {4}, 1);
}

TEST(GpuImage, OtherShapesAndFormatsAreRefusedByName) {
  constexpr ErrorCode kCode = ErrorCode::Unsupported;
  expectFault(with(ktx2(), 36, 6), kCode, "cube map");
  expectFault(with(ktx2(), 28, 2), kCode, "volume");
  expectFault(with(ktx2(), 32, 2), kCode, "array");
  expectFault(with(ktx2(), 44, 3), kCode, "supercompression");
  expectFault(with(ktx2(), 12, 123), kCode, "VkFormat 123");
  expectFault(with(dds(), 112, 0xfe00), kCode, "cube map");
  expectFault(with(dds(), 136, 4), kCode, "cube map");
  expectFault(with(dds(), 132, 4), kCode, "volume");
  expectFault(with(dds(), 140, 2), kCode, "array");
  expectFault(with(dds(), 128, 26), kCode, "DXGI format 26");
  expectFault(sized(DdsFile{.code = "YUY2"}), kCode, "code YUY2");
  expectFault(sized(DdsFile{.formatFlags = 0x80000, .texelBits = 32, .masks = {0xff, 0xff00, 0xff0000, 0xff000000}}),
              kCode, "32 bits a texel");
}

TEST(GpuImage, AHeaderThatLiesIsCorrupt) {
  constexpr ErrorCode kCode = ErrorCode::Corrupt;
  expectFault(with(dds(), 0, 0), kCode, "is not a KTX2 or DDS image");
  expectFault(with(dds(), 4, 100), kCode, "is a damaged DDS image (its header has the wrong size)");
  expectFault(with(dds(), 16, 0), kCode, "no texels");
  expectFault(with(dds(), 16, ~0U), kCode, "more than 65536");
  expectFault(with(dds(), 16, 65536), kCode, "cut short");
  expectFault(with(dds(), 28, 7), kCode, "more levels");
  expectFault(with(ktx2(), 20, 0), kCode, "is a damaged KTX2 image (it has no texels)");
  expectFault(with(ktx2(), 20, 41), kCode, "level 0 has the wrong number of bytes");
  expectFault(with(ktx2(), 36, 0), kCode, "face");
  expectFault(with(ktx2(), 40, ~0U), kCode, "more levels");
  for (const size_t offset : {48, 52, 56, 60}) expectFault(with(ktx2(), offset, ~0U), kCode, "cut short");
  for (const size_t offset : {80, 88}) expectFault(with(ktx2(), offset, ~uint64_t{0}), kCode, "cut short");
  expectFault(sized(Ktx2File{.vkFormat = kBc7, .swizzle = "xyzw"}), kCode, "swizzle");
  expectFault(with(ktx2(true), 88, 20), kCode, "level 0 can't be decompressed");
}

TEST(GpuImage, ASmallFileCannotAskForMuchMemory) {
  const FileBytes claim =
      writeKtx2({.width = 32768, .height = 32768, .vkFormat = kBc7, .zstandard = true, .levels = {FileBytes(16)}});
  expectFault(with(claim, 96, 1 << 30), ErrorCode::Corrupt, "wrong number of bytes");

  const FileBytes blank =
      writeKtx2({.width = 2048, .height = 2048, .vkFormat = kBc7, .zstandard = true, .levels = {FileBytes(4 << 20)}});
  EXPECT_TRUE(readGpuImage(blank, 4 << 20));
  const Result<GpuImageData> refused = readGpuImage(blank, (4 << 20) - 1);
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error().code, ErrorCode::OutOfMemory);
}

TEST(GpuImage, EveryTruncationIsCorrupt) {
  for (const FileBytes& file : soundFiles()) {
    ASSERT_TRUE(isGpuImage(file) && readGpuImage(file));
    for (auto end = file.begin(); end != file.end(); ++end) {
      const Result<GpuImageHeader> header = probeGpuImage(FileBytes(file.begin(), end));
      ASSERT_TRUE(!header && header.error().code == ErrorCode::Corrupt) << end - file.begin();
    }
  }
}

TEST(GpuImage, AMutatedFileGivesAnErrorOrLevelsInsideItsBytes) {
  constexpr size_t kHeaderBytes = 360;
  constexpr std::array<uint8_t, 6> kEdges{0, 1, 2, 0x7f, 0x80, 0xff};
  std::mt19937 random(1);
  for (const FileBytes& sound : soundFiles()) {
    int refused = 0;
    for (int trial = 0; trial < 4000; ++trial) {
      FileBytes file = sound;
      for (int edit = 0; edit <= trial % 4; ++edit) {
        const size_t at = random() % (trial % 3 == 0 ? file.size() : kHeaderBytes);
        file[at] = trial % 2 == 0 ? static_cast<uint8_t>(random()) : kEdges[random() % kEdges.size()];
      }
      const Result<GpuImageData> image = readGpuImage(file, 1 << 20);
      if (!image) {
        ASSERT_FALSE(image.error().message.empty());
        ++refused;
        continue;
      }
      ASSERT_FALSE(image->levels.empty());
      for (const GpuImageLevel& level : image->levels) ASSERT_LE(level.offset + level.bytes, image->bytes.size());
    }
    EXPECT_GT(refused, 100);
    EXPECT_LT(refused, 3900);
  }
}

TEST(GpuImage, AFormatHasItsSrgbTwinOrStaysAsItIs) {
  EXPECT_EQ(withSrgb(kBc7, true), 146U);
  EXPECT_EQ(withSrgb(146, true), 146U);
  EXPECT_EQ(withSrgb(146, false), kBc7);
  EXPECT_EQ(withSrgb(kBc4, true), kBc4);
  EXPECT_EQ(withSrgb(123, true), 123U);
}

}  // namespace
}  // namespace vgeo::test
