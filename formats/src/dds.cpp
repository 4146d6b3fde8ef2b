// The DDS container, with the header of Direct3D 9 or the longer one of Direct3D 10.
#include <algorithm>
#include <string>

#include "gpu_image_layout.h"

namespace vgeo {
namespace {

using Bytes = std::span<const uint8_t>;

constexpr uint32_t code(std::string_view letters) {
  return letters[0] | letters[1] << 8 | letters[2] << 16 | letters[3] << 24;
}

struct DdsHeader {
  uint32_t magic;
  uint32_t headerBytes;
  uint32_t flags;
  uint32_t height;
  uint32_t width;
  uint32_t pitch;
  uint32_t depth;
  uint32_t levels;
  std::array<uint32_t, 12> unused;
  uint32_t formatFlags;
  uint32_t formatCode;
  uint32_t texelBits;
  std::array<uint32_t, 3> colourMasks;
  uint32_t alphaMask;
  uint32_t capabilities;
  uint32_t shape;
  std::array<uint32_t, 3> unusedToo;
};
static_assert(sizeof(DdsHeader) == 128);

struct Dx10Header {
  uint32_t dxgiFormat;
  uint32_t dimension;
  uint32_t flags;
  uint32_t layers;
  uint32_t alphaMode;
};

// Of DdsHeader::formatFlags. The last is NVIDIA's.
constexpr uint32_t kHasAlpha = 0x1;
constexpr uint32_t kIsAlphaAlone = 0x2;
constexpr uint32_t kHasCode = 0x4;
constexpr uint32_t kIsRgb = 0x40;
constexpr uint32_t kIsGrey = 0x20000;
constexpr uint32_t kIsNormalMap = 0x80000000;

// VkFormat numbers.
constexpr uint32_t kR8 = 9;
constexpr uint32_t kRg8 = 16;
constexpr uint32_t kRgb8 = 23;
constexpr uint32_t kBgr8 = 30;
constexpr uint32_t kRgba8 = 37;
constexpr uint32_t kBgra8 = 44;
constexpr uint32_t kBc1 = 133;
constexpr uint32_t kBc3 = 137;

struct Spelling {
  uint32_t inFile;
  uint32_t vkFormat;
};

// The plain numbers are Direct3D 9's for RGBA in 16-bit integers, halves and floats.
constexpr auto kFormatCodes = std::to_array<Spelling>({{code("DXT1"), kBc1},
                                                       {code("DXT2"), 135},
                                                       {code("DXT3"), 135},
                                                       {code("DXT4"), kBc3},
                                                       {code("DXT5"), kBc3},
                                                       {code("ATI1"), 139},
                                                       {code("BC4U"), 139},
                                                       {code("BC4S"), 140},
                                                       {code("ATI2"), 141},
                                                       {code("BC5U"), 141},
                                                       {code("BC5S"), 142},
                                                       {36, 91},
                                                       {113, 97},
                                                       {116, 109}});

// From DXGI_FORMAT. A typeless format counts as its unsigned, linear one.
constexpr auto kDxgiFormats = std::to_array<Spelling>(
    {{2, 109},  {10, 97},  {11, 91},  {27, 37},  {28, 37},  {29, 43},  {48, 16},  {49, 16},  {51, 17},  {60, 9},
     {61, 9},   {70, 133}, {71, 133}, {72, 134}, {73, 135}, {74, 135}, {75, 136}, {76, 137}, {77, 137}, {78, 138},
     {79, 139}, {80, 139}, {81, 140}, {82, 141}, {83, 141}, {84, 142}, {87, 44},  {88, 44},  {90, 44},  {91, 50},
     {92, 44},  {93, 50},  {94, 143}, {95, 143}, {96, 144}, {97, 145}, {98, 145}, {99, 146}});

uint32_t lookUp(std::span<const Spelling> spellings, uint32_t inFile) {
  const auto found = std::ranges::find(spellings, inFile, &Spelling::inFile);
  return found == spellings.end() ? 0 : found->vkFormat;
}

uint32_t formatOfMasks(const DdsHeader& header) {
  // YUV and the signed bump formats have the same masks.
  if ((header.formatFlags & (kIsAlphaAlone | kIsRgb | kIsGrey)) == 0) return 0;
  const bool isRgb = header.colourMasks == std::array<uint32_t, 3>{0xff, 0xff00, 0xff0000};
  const bool isBgr = header.colourMasks == std::array<uint32_t, 3>{0xff0000, 0xff00, 0xff};
  if (header.texelBits == 8 && (header.colourMasks[0] == 0xff || header.alphaMask == 0xff)) return kR8;
  if (header.texelBits == 16 && header.colourMasks[0] == 0xff && header.alphaMask == 0xff00) return kRg8;
  if (header.texelBits == 24 && (isRgb || isBgr)) return isRgb ? kRgb8 : kBgr8;
  if (header.texelBits == 32 && (isRgb || isBgr)) return isRgb ? kRgba8 : kBgra8;
  return 0;
}

/// Its four letters, or else its number.
std::string spell(uint32_t formatCode) {
  std::string letters;
  for (int shift = 0; shift < 32; shift += 8) letters += static_cast<char>(formatCode >> shift);
  const bool printable = std::ranges::all_of(letters, [](char letter) { return letter >= ' ' && letter <= '~'; });
  return printable ? letters : std::to_string(formatCode);
}

const char* shapeRefusal(const DdsHeader& header, const Dx10Header& dx10) {
  constexpr uint32_t kCube = 0x200;
  constexpr uint32_t kVolume = 0x200000;
  constexpr uint32_t kDx10Cube = 0x4;
  constexpr uint32_t kDx10Volume = 4;
  if ((header.shape & kCube) != 0 || (dx10.flags & kDx10Cube) != 0) return "is a cube map, not a 2D image";
  if ((header.shape & kVolume) != 0 || dx10.dimension == kDx10Volume) return "is a volume, not a 2D image";
  if (dx10.layers > 1) return "is an array, not a single 2D image";
  return nullptr;
}

/// A block of BC1 whose first colour is not above its second makes the texels with index 3 clear.
bool hasClearBc1Texel(Bytes level) {
  constexpr size_t kBlockBytes = 8;
  constexpr uint32_t kLowBitOfEachIndex = 0x55555555;
  for (size_t block = 0; block < level.size(); block += kBlockBytes) {
    if (valueAt<uint16_t>(level, block) > valueAt<uint16_t>(level, block + 2)) continue;
    const auto indices = valueAt<uint32_t>(level, block + 4);
    if ((indices & (indices >> 1) & kLowBitOfEachIndex) != 0) return true;
  }
  return false;
}

/// DDS has one name for BC1 with and without alpha, and several ways to say that a format's alpha is not in use.
bool lacksAlpha(const DdsHeader& header, const Dx10Header& dx10, const GpuImageLayout& layout) {
  constexpr std::array<uint32_t, 3> kDxgiBgrx{88, 92, 93};
  constexpr uint32_t kAlphaModeBits = 7;
  constexpr uint32_t kOpaque = 3;
  if ((header.formatFlags & kHasCode) == 0) return (header.formatFlags & kHasAlpha) == 0 || header.alphaMask == 0;
  if (std::ranges::count(kDxgiBgrx, dx10.dxgiFormat) != 0) return true;
  if ((dx10.alphaMode & kAlphaModeBits) == kOpaque) return true;
  return withSrgb(layout.header.vkFormat, false) == kBc1 && !hasClearBc1Texel(layout.levels[0]);
}

Error damaged(const std::string& cause) { return damagedGpuImage(kDdsMimeType, cause); }

}  // namespace

bool startsAsDds(Bytes file) { return file.size() >= 4 && valueAt<uint32_t>(file, 0) == code("DDS "); }

Result<GpuImageLayout> readDdsLayout(Bytes file) {
  if (file.size() < sizeof(DdsHeader)) return damaged("it is cut short");
  const auto header = valueAt<DdsHeader>(file, 0);
  if (header.headerBytes != sizeof header - sizeof header.magic) return damaged("its header has the wrong size");
  Bytes rest = file.subspan(sizeof header);

  GpuImageLayout layout{.header = {kDdsMimeType, header.width, header.height}};
  Dx10Header dx10{};
  if ((header.formatFlags & kHasCode) == 0) {
    setFormat(layout, formatOfMasks(header), std::to_string(header.texelBits) + " bits a texel");
  } else if (header.formatCode != code("DX10")) {
    setFormat(layout, lookUp(kFormatCodes, header.formatCode), "code " + spell(header.formatCode));
  } else {
    if (rest.size() < sizeof dx10) return damaged("it is cut short");
    dx10 = valueAt<Dx10Header>(rest, 0);
    rest = rest.subspan(sizeof dx10);
    setFormat(layout, lookUp(kDxgiFormats, dx10.dxgiFormat), "DXGI format " + std::to_string(dx10.dxgiFormat));
  }
  if (const char* refusal = shapeRefusal(header, dx10)) layout.refusal = refusal;
  const uint32_t levelCount = layout.refusal.empty() ? std::max(header.levels, 1U) : 0;
  if (const char* fault = sizeFault(layout.header, levelCount)) return damaged(fault);
  if (!layout.refusal.empty()) return layout;

  for (size_t level = 0; level < levelCount; ++level) {
    const uint64_t bytes = levelOf(layout.header, level).bytes;
    if (bytes > rest.size()) return damaged("it is cut short");
    layout.levels.push_back(rest.first(bytes));
    rest = rest.subspan(bytes);
  }
  if (layout.header.channels == 4 && lacksAlpha(header, dx10, layout)) setChannels(layout.header, 3);
  if (layout.header.vkFormat == kBc3 && (header.formatFlags & kIsNormalMap) != 0) {
    // This is known as DXT5nm: X is in alpha, which has a block of its own.
    setChannels(layout.header, 2);
    layout.header.swizzle[0] = kSwizzleAlpha;
  }
  if (layout.header.vkFormat == kRg8 && (header.formatFlags & kHasCode) == 0) {
    // Grey with alpha, for which Vulkan has no format.
    layout.header.channels = 4;
    layout.header.swizzle = {kSwizzleRed, kSwizzleRed, kSwizzleRed, kSwizzleGreen};
  }
  return layout;
}

}  // namespace vgeo
