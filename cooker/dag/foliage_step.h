// Reducing a branch of foliage under the loose bound.
#pragma once

#include "dag/whole.h"

namespace vgeo {

/// Foliage is done at this size, which still holds a rounded crown.
inline constexpr size_t kFoliageRootTriangles = 24;

/// Told the frontier's triangles and its error, before each level, it says whether to stop.
using Goal = std::function<bool(size_t triangles, float error)>;

/// Halves the frontier, level by level, until it meets the goal or can't be reduced.
/// At each level, thinned cards and a voxel stand-in compete.
void reduceFoliage(Branch& branch, Original original, const WholeContext& context, const Goal& goal);

}  // namespace vgeo
