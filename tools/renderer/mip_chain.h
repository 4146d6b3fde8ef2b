#pragma once

#include "image/bitmap.h"

namespace vgeo {

/// What a texture's channels mean.
struct TexelMeaning {
  bool srgb = false;
  bool transparent = false;  ///< Alpha says which texels show, so the others lend smaller levels no colour.
  /// Above 0 the texture is a mask, and the alpha of smaller levels is the share of its texels that reach this.
  float cutoff = 0;
  auto operator<=>(const TexelMeaning&) const = default;
};

/// The image, then every halving of it down to one texel.
std::vector<Bitmap> makeMipChain(Bitmap image, const TexelMeaning& meaning);

}  // namespace vgeo
