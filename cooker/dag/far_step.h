// The last levels of a solid, where collapses stall or shrink it. Each replaces the whole frontier, keeps the mean of
// its picture, and comes soon enough that the level before it never has more triangles than pixels.
#pragma once

#include "dag/solid_step.h"

namespace vgeo {

/// A stand-in for a solid has at most this many triangles. A finer one would take seconds to make.
inline constexpr size_t kMostFarTriangles = 4000;
/// Far levels end at this size. Fewer triangles seldom keep a shape's coverage from every side.
inline constexpr size_t kFarRootTriangles = 20;

/// Reduces a frontier that no other shares a vertex with, until it meets the goal or can't be reduced.
void reduceFar(Branch& branch, Original original, const WholeContext& context, const Goal& goal);

/// Reduces the source clusters of a whole mesh to its root: in ordinary rounds while those keep its picture and pay
/// their way, and then in far levels.
void reduceWholeSolid(Branch& branch, const MeshContext& context, float diagonal);

}  // namespace vgeo
