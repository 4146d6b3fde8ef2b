// Stand-ins for sparse things: railings, frames, lattices, tufts that stand apart. A hull around those is mostly air.
// A shard is a sheer tetrahedron with the place, the extent, the colour and the exposed area of a bar, a sheet or a
// clump.
#pragma once

#include "foliage/stand_in_source.h"

namespace vgeo {

/// Larger levels would take too long, and collapses serve them well.
inline constexpr size_t kMostShardTriangles = 1400;

/// Has at most `triangles`, and at least four. Detail that is finer than `error` may be merged at no cost.
Patch buildShards(StandInSource& source, size_t triangles, float error);

}  // namespace vgeo
