// Finds the mip levels in a KTX2 or DDS file, ready to be copied to a GPU. It decodes no texel. The file is untrusted:
// whatever it holds, the result is valid data or an error. Messages continue a sentence that starts with its name.
#pragma once

#include <vgeo/result.h>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace vgeo {

inline constexpr std::string_view kKtx2MimeType = "image/ktx2";
inline constexpr std::string_view kDdsMimeType = "image/vnd-ms.dds";

struct GpuImageHeader {
  std::string_view mimeType;
  uint32_t width = 0;
  uint32_t height = 0;
  /// A VkFormat. 0 for Basis Universal, which needs a transcoder, and for a format that this library doesn't know.
  uint32_t vkFormat = 0;
  std::string_view formatName;  ///< For messages, such as "BC7", "ASTC" or "Basis Universal".
  bool isBasis = false;
  /// 1 is grey, 2 is red and green, 3 is colour and 4 is colour with alpha. A normal map with 2 leaves Z to the shader.
  uint32_t channels = 4;
  bool isSigned = false;  ///< Its values run from -1 to 1, so a normal map needs no scale and bias.
  /// A VkComponentSwizzle for each of red, green, blue and alpha, which makes a view read as `channels` says.
  std::array<uint32_t, 4> swizzle{};
};

struct GpuImageLevel {
  uint32_t width = 0;
  uint32_t height = 0;
  uint64_t offset = 0;  ///< Into GpuImageData::bytes, and aligned as a copy to an image requires.
  uint64_t bytes = 0;   ///< Exactly those of its rows of blocks, with no padding.
};

struct GpuImageData {
  GpuImageHeader header;              ///< Its vkFormat is not 0.
  std::vector<GpuImageLevel> levels;  ///< Largest first. The file may stop before the level of one texel.
  std::vector<uint8_t> bytes;
};

/// Whether the bytes start as a KTX2 or a DDS file does.
bool isGpuImage(std::span<const uint8_t> file);

/// Takes any sound KTX2 or DDS file, also one that readGpuImage does not. Fails with ErrorCode::Corrupt.
Result<GpuImageHeader> probeGpuImage(std::span<const uint8_t> file);

/// Reads a 2D image in BC1 to BC7, ETC2, ASTC or a common uncompressed format, and undoes KTX2's Zstandard.
/// Fails with Unsupported, and a message that names the cause, for Basis Universal, other formats, cube maps, arrays
/// and volumes, and with OutOfMemory if the levels come to more than `maxBytes`.
Result<GpuImageData> readGpuImage(std::span<const uint8_t> file, uint64_t maxBytes = uint64_t{2} << 30);

/// The sRGB or the linear twin of a VkFormat, or the format itself if it has none. Most DDS files don't say which they
/// hold, so let the material decide: base colour and emissive textures are sRGB, and the others linear.
uint32_t withSrgb(uint32_t vkFormat, bool srgb);

}  // namespace vgeo
