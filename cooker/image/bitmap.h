// Image files to pixels and back.
#pragma once

#include <vgeo/result.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace vgeo {

struct Bitmap {
  uint32_t width = 0;
  uint32_t height = 0;
  bool hasAlpha = false;      ///< Whether the file stored any. Without, alpha is 255.
  std::vector<uint8_t> rgba;  ///< Top row first, as stored: no gamma or premultiplication is applied.
};

/// Twice the largest texture that most GPUs take.
inline constexpr uint32_t kMaxImageSide = 32768;

struct ImageHeader {
  std::string_view mimeType;
  uint32_t width = 0;
  uint32_t height = 0;
  bool hasAlpha = false;
};

/// Reads a header without decoding pixels. Fails with Unsupported for an image of a kind that decodeImage doesn't read,
/// OutOfMemory for one above kMaxImageSide, and Corrupt for a damaged one and for bytes that are no image.
/// Messages continue a sentence that starts with the image's name.
Result<ImageHeader> probeImage(std::span<const uint8_t> file);

/// Decodes PNG, JPEG, WebP or TGA, told apart by their bytes. Fails as probeImage does.
Result<Bitmap> decodeImage(std::span<const uint8_t> file);

/// Writes the alpha channel only if `bitmap.hasAlpha`.
std::vector<uint8_t> encodePng(const Bitmap& bitmap);

}  // namespace vgeo
