// Leaf cards: fewer, wider pieces with the same opaque area.
#pragma once

#include "geometry/seams.h"
#include "measure/palette.h"

namespace vgeo {

/// About halves a group of separate pieces. A piece with triangles to spare is simplified with its open edges free;
/// the others are thinned in like pairs. Survivors are widened to the opaque area that they stand for, times `gain`.
/// Pieces with a locked vertex are only simplified. The result is never empty.
Patch thinCards(const Patch& patch, std::span<const uint8_t> locked, const Palette& palette,
                std::span<const MaterialTraits> traits, float gain);

}  // namespace vgeo
