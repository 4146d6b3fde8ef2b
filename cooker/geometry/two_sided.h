// Sheets that have a back because each triangle is repeated in reverse, as SketchUp exports them. To a simplifier every
// edge of theirs has four triangles and none is a border. So each pair is reduced as one triangle that has the
// attributes of both sides, and the result is given its back again.
#pragma once

#include <functional>

#include "geometry/seams.h"

namespace vgeo {

/// Reduces a patch with the given locks and materials to `targetTriangles`, as collapseEdges does.
using Reducer = std::function<Patch(const Patch& patch, std::span<const uint8_t> locked,
                                    std::span<const MaterialTraits> traits, size_t targetTriangles)>;

/// Calls `reduce` so that each triangle that has a back keeps one.
Patch reduceWithBacks(const Patch& patch, std::span<const uint8_t> locked, std::span<const MaterialTraits> traits,
                      size_t targetTriangles, const Reducer& reduce);

}  // namespace vgeo
