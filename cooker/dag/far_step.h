// The last levels of a solid, where collapses stall or shrink it. Each replaces the whole frontier, keeps the mean of
// its picture, and comes soon enough that the level before it never has more triangles than pixels.
#pragma once

#include "dag/solid_step.h"

namespace vgeo {

/// A stand-in for a solid has at most this many triangles. A finer one would take seconds to make.
inline constexpr size_t kMostFarTriangles = 4000;
/// Far levels end at this size. Fewer triangles seldom keep a shape's coverage from every side.
inline constexpr size_t kFarRootTriangles = 20;
/// A separate part goes on to this size. It is under a pixel wide while its model still has several, and each adds its
/// root to what the model costs.
inline constexpr size_t kSeparateRootTriangles = 8;

/// The levels that follow a frontier which shares no vertex with another, finest first. They go on until no parts and
/// at most `triangles` are left, or no more can be made.
std::vector<Reduction> findFarLevels(const Branch& branch, Original original, const WholeContext& context,
                                     size_t triangles);

/// Reduces the source clusters of a whole mesh to its root: in ordinary rounds while those keep its picture and pay
/// their way, and then in far levels.
void reduceWholeSolid(Branch& branch, const MeshContext& context, float diagonal);

}  // namespace vgeo
