#include "image/blocks.h"

#include <vgeo/gpu_image.h>

#include <algorithm>
#include <cmath>

namespace vgeo {
namespace {

using Texel = std::array<uint8_t, 4>;
using Block = std::array<Texel, 16>;

constexpr size_t kAlpha = 3;

uint64_t littleEndian(const uint8_t* bytes, size_t count) {
  uint64_t value = 0;
  for (size_t i = 0; i < count; ++i) value |= uint64_t{bytes[i]} << 8 * i;
  return value;
}

Texel from565(uint64_t code) {
  const auto widen = [](uint64_t value, uint64_t most) {
    return static_cast<uint8_t>((value * 255 + most / 2) / most);
  };
  return {widen(code >> 11, 31), widen(code >> 5 & 63, 63), widen(code & 31, 31), 255};
}

/// Only in BC1 does the order of the two colours choose a mode with clear texels.
void readColours(const uint8_t* bytes, bool isBc1, Block& block) {
  const uint64_t first = littleEndian(bytes, 2);
  const uint64_t last = littleEndian(bytes + 2, 2);
  const int steps = isBc1 && first <= last ? 2 : 3;
  std::array<Texel, 4> colours{from565(first), from565(last)};
  for (int step = 1; step < steps; ++step) {
    for (size_t c = 0; c < 4; ++c) {
      colours[1 + step][c] = static_cast<uint8_t>((colours[0][c] * (steps - step) + colours[1][c] * step) / steps);
    }
  }
  const uint64_t indices = littleEndian(bytes + 4, 4);
  for (size_t i = 0; i < block.size(); ++i) block[i] = colours[indices >> 2 * i & 3];
}

void readRamp(const uint8_t* bytes, size_t channel, Block& block) {
  const int steps = bytes[0] > bytes[1] ? 7 : 5;
  std::array<uint8_t, 8> values{bytes[0], bytes[1], 0, 0, 0, 0, 0, 255};
  for (int step = 1; step < steps; ++step) {
    values[1 + step] = static_cast<uint8_t>((bytes[0] * (steps - step) + bytes[1] * step) / steps);
  }
  const uint64_t indices = littleEndian(bytes + 2, 6);
  for (size_t i = 0; i < block.size(); ++i) block[i][channel] = values[indices >> 3 * i & 7];
}

void readBc1(const uint8_t* bytes, Block& block) { readColours(bytes, true, block); }

void readBc2(const uint8_t* bytes, Block& block) {
  readColours(bytes + 8, false, block);
  const uint64_t alphas = littleEndian(bytes, 8);
  for (size_t i = 0; i < block.size(); ++i) block[i][kAlpha] = static_cast<uint8_t>(17 * (alphas >> 4 * i & 15));
}

void readBc3(const uint8_t* bytes, Block& block) {
  readColours(bytes + 8, false, block);
  readRamp(bytes, kAlpha, block);
}

void readBc4(const uint8_t* bytes, Block& block) { readRamp(bytes, 0, block); }

void readBc5(const uint8_t* bytes, Block& block) {
  readRamp(bytes, 0, block);
  readRamp(bytes + 8, 1, block);
}

template <size_t Channels, bool BlueFirst = false>
void readTexel(const uint8_t* bytes, Block& block) {
  std::copy_n(bytes, Channels, block[0].begin());
  if (BlueFirst) std::swap(block[0][0], block[0][2]);
}

struct BlockFormat {
  uint32_t vkFormat;
  uint32_t side;
  uint32_t bytes;
  void (*read)(const uint8_t*, Block&);
};

constexpr auto kBlockFormats = std::to_array<BlockFormat>({
    {9, 1, 1, readTexel<1>},
    {16, 1, 2, readTexel<2>},
    {23, 1, 3, readTexel<3>},
    {30, 1, 3, readTexel<3, true>},
    {37, 1, 4, readTexel<4>},
    {44, 1, 4, readTexel<4, true>},
    {131, 4, 8, readBc1},
    {133, 4, 8, readBc1},
    {135, 4, 16, readBc2},
    {137, 4, 16, readBc3},
    {139, 4, 8, readBc4},
    {141, 4, 16, readBc5},
});

/// What a view with the header's swizzle would read.
Texel asViewed(const Texel& stored, const GpuImageHeader& header) {
  Texel texel{};
  for (size_t c = 0; c < texel.size(); ++c) {
    // In the order of VkComponentSwizzle.
    const std::array<uint8_t, 7> choices{stored[c], 0, 255, stored[0], stored[1], stored[2], stored[kAlpha]};
    texel[c] = choices[header.swizzle[c]];
  }
  if (header.channels == 2) {
    const double x = texel[0] / 127.5 - 1;
    const double y = texel[1] / 127.5 - 1;
    texel[2] = static_cast<uint8_t>(std::lround(127.5 * (1 + std::sqrt(std::max(1 - x * x - y * y, 0.0)))));
  }
  return texel;
}

}  // namespace

Result<Bitmap> decodeGpuImage(std::span<const uint8_t> file) {
  const Result<GpuImageData> image = readGpuImage(file);
  if (!image) return image.error();
  const GpuImageHeader& header = image->header;
  const auto* format = std::ranges::find(kBlockFormats, withSrgb(header.vkFormat, false), &BlockFormat::vkFormat);
  if (format == kBlockFormats.end()) {
    return Error{ErrorCode::Unsupported,
                 "is in " + std::string(header.formatName) + ", which the cooker doesn't decode"};
  }
  if (std::max(header.width, header.height) > kMaxImageSide) {
    return Error{ErrorCode::OutOfMemory, "is above the limit of " + std::to_string(kMaxImageSide) + " pixels a side"};
  }
  Bitmap bitmap{header.width, header.height, header.channels == 4};
  bitmap.rgba.resize(size_t{4} * bitmap.width * bitmap.height);
  const uint8_t* bytes = &image->bytes[image->levels[0].offset];
  Block block{};
  for (size_t top = 0; top < bitmap.height; top += format->side) {
    for (size_t left = 0; left < bitmap.width; left += format->side, bytes += format->bytes) {
      format->read(bytes, block);
      for (size_t i = 0; i < size_t{format->side} * format->side; ++i) {
        const size_t x = left + i % format->side;
        const size_t y = top + i / format->side;
        if (x >= bitmap.width || y >= bitmap.height) continue;
        std::ranges::copy(asViewed(block[i], header), &bitmap.rgba[4 * (y * bitmap.width + x)]);
      }
    }
  }
  return bitmap;
}

}  // namespace vgeo
