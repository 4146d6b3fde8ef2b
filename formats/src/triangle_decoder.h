#pragma once

#include "stream_cursor.h"

namespace vgeo {

/// Packing writes zeros up to this far past its last word.
inline constexpr uint32_t kSpillWords = 6;

/// For each vertex, the three earlier ones that it is predicted from.
using Predictors = std::array<Corners, kMaxWalkVertices>;

/// Follows the encoder's walk, and packs the triangles into `words`, writing up to kSpillWords past them.
/// On success every vertex number, in the triangles and the predictors, is below the cluster's count.
bool decodeTriangles(const Cluster& cluster, Cursors& streams, Predictors& predictors, uint32_t* words);

}  // namespace vgeo
