// Truevision TGA: colour-mapped, true-colour and grey, plain or run-length encoded.
#pragma once

#include "image/bitmap.h"

namespace vgeo {

/// TGA has no signature, so this says whether every field of the header has a legal value.
bool looksLikeTga(std::span<const uint8_t> file);

/// For a file that looksLikeTga. Also checks that all its pixels are there.
Result<ImageHeader> probeTga(std::span<const uint8_t> file);

/// Fills the pixels of `bitmap`, which has the size that probeTga gave.
Status decodeTga(std::span<const uint8_t> file, Bitmap& bitmap);

}  // namespace vgeo
