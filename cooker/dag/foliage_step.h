// Reducing a branch of foliage under the loose bound.
#pragma once

#include "dag/solid_step.h"
#include "foliage/likeness.h"

namespace vgeo {

/// Foliage is done at this size, which still holds a rounded crown.
inline constexpr size_t kFoliageRootTriangles = 24;

/// Told the error so far, it gives the number of triangles to stop at.
using FoliageGoal = std::function<size_t(float error)>;

/// Halves the frontier, level by level, until it meets the goal or can't be reduced.
/// At each level, thinned cards and a voxel stand-in compete. The frontier must stand for exactly `source`.
void reduceFoliage(Branch& branch, Patch source, const MeshContext& context, const FoliageGoal& goal);

}  // namespace vgeo
