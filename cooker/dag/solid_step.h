// Reducing a branch under the strict bound.
#pragma once

#include <functional>

#include "dag/branch.h"
#include "measure/group_error.h"
#include "plan/mesh_plan.h"

namespace vgeo {

/// About 12 full clusters.
inline constexpr size_t kGroupTriangles = size_t{12} * kMaxClusterTriangles;
/// A mesh is done at this size. Another level would save less than its own cluster costs.
inline constexpr size_t kRootTriangles = 12;

/// What every step of one mesh shares.
struct MeshContext {
  const MeshPlan& plan;
  Reference reference;
  const Palette& palette;
  const LayerGuards& guards;
  float sampleSpacing = 0;  ///< On the source.
  /// Told how many triangles each group made. It throws to cancel the cook.
  std::function<void(size_t)> progress;
};

/// Halves the frontier, level by level, until it has at most `triangles` or can't be reduced.
/// Groups whose error would pass `maxError` are left as they are.
void reduceSolid(Branch& branch, const MeshContext& context, size_t triangles, float maxError = kRootError);

}  // namespace vgeo
