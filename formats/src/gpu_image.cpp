#include <vgeo/memory_check.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "gpu_image_layout.h"

namespace vgeo {
namespace {

// The columns are those of TexelFormat: name, VkFormat, its sRGB twin, channels, and a block's bytes, width and height.
constexpr auto kTexelFormats = std::to_array<TexelFormat>({
    {"R8", 9, 15, 1, 1},
    {"RG8", 16, 22, 2, 2},
    {"signed RG8", 17, 0, 2, 2, 1, 1, true},
    {"RGB8", 23, 29, 3, 3},
    {"BGR8", 30, 36, 3, 3},
    {"RGBA8", 37, 43, 4, 4},
    {"BGRA8", 44, 50, 4, 4},
    {"RGBA16", 91, 0, 4, 8},
    {"RGBA16F", 97, 0, 4, 8},
    {"RGBA32F", 109, 0, 4, 16},
    {"BC1", 131, 132, 3, 8, 4, 4},
    {"BC1", 133, 134, 4, 8, 4, 4},
    {"BC2", 135, 136, 4, 16, 4, 4},
    {"BC3", 137, 138, 4, 16, 4, 4},
    {"BC4", 139, 0, 1, 8, 4, 4},
    {"signed BC4", 140, 0, 1, 8, 4, 4, true},
    {"BC5", 141, 0, 2, 16, 4, 4},
    {"signed BC5", 142, 0, 2, 16, 4, 4, true},
    {"BC6H", 143, 0, 3, 16, 4, 4},
    {"signed BC6H", 144, 0, 3, 16, 4, 4, true},
    {"BC7", 145, 146, 4, 16, 4, 4},
    {"ETC2", 147, 148, 3, 8, 4, 4},
    {"ETC2", 149, 150, 4, 8, 4, 4},
    {"ETC2", 151, 152, 4, 16, 4, 4},
    {"EAC", 153, 0, 1, 8, 4, 4},
    {"signed EAC", 154, 0, 1, 8, 4, 4, true},
    {"EAC", 155, 0, 2, 16, 4, 4},
    {"signed EAC", 156, 0, 2, 16, 4, 4, true},
    {"ASTC", 157, 158, 4, 16, 4, 4},
    {"ASTC", 159, 160, 4, 16, 5, 4},
    {"ASTC", 161, 162, 4, 16, 5, 5},
    {"ASTC", 163, 164, 4, 16, 6, 5},
    {"ASTC", 165, 166, 4, 16, 6, 6},
    {"ASTC", 167, 168, 4, 16, 8, 5},
    {"ASTC", 169, 170, 4, 16, 8, 6},
    {"ASTC", 171, 172, 4, 16, 8, 8},
    {"ASTC", 173, 174, 4, 16, 10, 5},
    {"ASTC", 175, 176, 4, 16, 10, 6},
    {"ASTC", 177, 178, 4, 16, 10, 8},
    {"ASTC", 179, 180, 4, 16, 10, 10},
    {"ASTC", 181, 182, 4, 16, 12, 10},
    {"ASTC", 183, 184, 4, 16, 12, 12},
});

Result<GpuImageLayout> readLayout(std::span<const uint8_t> file) {
  if (startsAsKtx2(file)) return readKtx2Layout(file);
  if (startsAsDds(file)) return readDdsLayout(file);
  return Error{ErrorCode::Corrupt, "is not a KTX2 or DDS image"};
}

}  // namespace

const TexelFormat* findTexelFormat(uint32_t vkFormat) {
  for (const TexelFormat& format : kTexelFormats) {
    if (vkFormat != 0 && (vkFormat == format.vkFormat || vkFormat == format.srgbFormat)) return &format;
  }
  return nullptr;
}

void setFormat(GpuImageLayout& layout, uint32_t vkFormat, const std::string& asWritten) {
  const TexelFormat* format = findTexelFormat(vkFormat);
  if (format == nullptr) {
    layout.header.formatName = "an unknown format";
    layout.refusal = "has a rare texel format (" + asWritten + "); save it as BC1 to BC7, or as 8-bit RGBA";
    return;
  }
  layout.header.vkFormat = vkFormat;
  layout.header.formatName = format->name;
  layout.header.isSigned = format->isSigned;
  setChannels(layout.header, format->channels);
}

void setChannels(GpuImageHeader& header, uint32_t channels) {
  header.channels = channels;
  header.swizzle = {};
  if (channels == 1) header.swizzle = {kSwizzleRed, kSwizzleRed, kSwizzleRed};
  if (channels == 2) header.swizzle[2] = kSwizzleZero;
  if (channels < 4) header.swizzle[3] = kSwizzleOne;
}

const char* sizeFault(const GpuImageHeader& header, uint32_t levelCount) {
  const uint32_t longest = std::max(header.width, header.height);
  if (header.width == 0 || header.height == 0) return "it has no texels";
  if (longest > kMaxGpuImageSide) return "it claims more than 65536 texels a side";
  if (levelCount > static_cast<uint32_t>(std::bit_width(longest))) return "it has more levels than its size allows";
  return nullptr;
}

GpuImageLevel levelOf(const GpuImageHeader& header, size_t level) {
  const TexelFormat& format = *findTexelFormat(header.vkFormat);
  const uint32_t width = std::max(header.width >> level, 1U);
  const uint32_t height = std::max(header.height >> level, 1U);
  const uint64_t columns = (width + format.blockWidth - 1) / format.blockWidth;
  const uint64_t rows = (height + format.blockHeight - 1) / format.blockHeight;
  return {.width = width, .height = height, .bytes = columns * rows * format.blockBytes};
}

Error damagedGpuImage(std::string_view mimeType, const std::string& cause) {
  const std::string kind = mimeType == kDdsMimeType ? "DDS" : "KTX2";
  return {ErrorCode::Corrupt, "is a damaged " + kind + " image (" + cause + ")"};
}

bool isGpuImage(std::span<const uint8_t> file) { return startsAsKtx2(file) || startsAsDds(file); }

Result<GpuImageHeader> probeGpuImage(std::span<const uint8_t> file) {
  const Result<GpuImageLayout> layout = readLayout(file);
  if (!layout) return layout.error();
  return layout->header;
}

Result<GpuImageData> readGpuImage(std::span<const uint8_t> file, uint64_t maxBytes) {
  const Result<GpuImageLayout> layout = readLayout(file);
  if (!layout) return layout.error();
  if (!layout->refusal.empty()) return Error{ErrorCode::Unsupported, layout->refusal};

  GpuImageData image{.header = layout->header};
  const uint64_t alignment = std::lcm(4U, findTexelFormat(image.header.vkFormat)->blockBytes);
  uint64_t total = 0;
  for (size_t number = 0; number < layout->levels.size(); ++number) {
    GpuImageLevel& level = image.levels.emplace_back(levelOf(image.header, number));
    level.offset = (total + alignment - 1) / alignment * alignment;
    total = level.offset + level.bytes;
  }
  if (total > maxBytes || !checkMemory(total, "an image")) {
    return Error{ErrorCode::OutOfMemory, "needs " + std::to_string(total) + " bytes of memory, which is too much"};
  }
  image.bytes.resize(total);
  for (size_t number = 0; number < image.levels.size(); ++number) {
    const std::span<const uint8_t> stored = layout->levels[number];
    const std::span out = std::span(image.bytes).subspan(image.levels[number].offset, image.levels[number].bytes);
    if (!layout->zstandard) {
      std::ranges::copy(stored, out.begin());
    } else if (ZSTD_decompress(out.data(), out.size(), stored.data(), stored.size()) != out.size()) {
      return damagedGpuImage(image.header.mimeType, "level " + std::to_string(number) + " can't be decompressed");
    }
  }
  return image;
}

uint32_t withSrgb(uint32_t vkFormat, bool srgb) {
  const TexelFormat* format = findTexelFormat(vkFormat);
  if (format == nullptr) return vkFormat;
  return srgb && format->srgbFormat != 0 ? format->srgbFormat : format->vkFormat;
}

}  // namespace vgeo
