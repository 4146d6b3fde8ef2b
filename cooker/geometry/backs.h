// Finding the faces that are the backs of others. An exporter that repeats a polygon in reverse may split the two into
// triangles along different diagonals, so faces are matched as polygons.
#pragma once

#include "geometry/patch.h"

namespace vgeo {

/// Whether enough of a patch is sheets with backs to be reduced as such. The faces between stacked bricks also lie back
/// to back, and don't count.
bool hasBacks(const Patch& patch, std::span<const uint32_t> places);

/// Splits each back as its front is split, so that each of its triangles is the reverse of another.
void mirrorBacks(Patch& patch, std::span<const uint32_t> places);

}  // namespace vgeo
