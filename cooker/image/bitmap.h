// Image files to pixels and back.
#pragma once

#include <vgeo/result.h>

#include <cstdint>
#include <span>
#include <vector>

namespace vgeo {

struct Bitmap {
  uint32_t width = 0;
  uint32_t height = 0;
  bool hasAlpha = false;      ///< Whether the file stored any. Without, alpha is 255.
  std::vector<uint8_t> rgba;  ///< Top row first, as stored: no gamma or premultiplication is applied.
};

/// Decodes PNG, JPEG, WebP or TGA, told apart by their bytes.
Result<Bitmap> decodeImage(std::span<const uint8_t> file);

std::vector<uint8_t> encodePng(const Bitmap& bitmap);

}  // namespace vgeo
