// An image and its mip levels as an uncompressed DDS file, for a compressor to take level by level.
#pragma once

#include "image/bitmap.h"

namespace vgeo {

/// What a material does with an image.
enum class ImageRole : uint8_t {
  Colour,  ///< sRGB, and its alpha is not used.
  Normal,
  Data,    ///< Linear.
  CutOut,  ///< sRGB, and its alpha says which texels show.
};

struct ImageUse {
  ImageRole role = ImageRole::Colour;
  /// For a cut-out, the least alpha that shows, from 1 to 255. 0 if it is blended.
  uint8_t cutoff = 0;
  bool isOpacity = false;  ///< A cut-out without colours. Every channel holds the opacity.
  auto operator<=>(const ImageUse&) const = default;
};

/// Makes the channels say what `use` takes from them: an opacity goes into all four, and an unused alpha is dropped.
Bitmap prepareForUse(Bitmap image, const ImageUse& use);

/// Takes what prepareForUse gave. The smaller levels of a masked cut-out have an alpha of 0 or 255 alone, and show the
/// share of their texels that the first level does. So its coverage holds under any cutoff, and under dithering.
std::vector<uint8_t> encodeMipDds(const Bitmap& image, const ImageUse& use);

}  // namespace vgeo
