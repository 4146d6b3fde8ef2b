// Where the texels of a KTX2 or DDS image come from, since a cook decodes neither.
#pragma once

#include <array>

#include "scene/source_scene.h"

namespace vgeo {

/// Of the files that may stand for one with the same stem. The formats that can hold alpha come first.
inline constexpr std::array kReadableExtensions{".png", ".tga", ".webp", ".jpg", ".jpeg"};

/// The file to give to decodeImage.
inline const std::vector<uint8_t>& readableBytes(const SourceImage& image) {
  return image.fallback.empty() ? image.bytes : image.fallback;
}

}  // namespace vgeo
