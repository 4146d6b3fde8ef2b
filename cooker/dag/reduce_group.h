// Halving one group under the strict bound.
#pragma once

#include <optional>

#include "dag/branch.h"
#include "measure/group_error.h"

namespace vgeo {

/// A level that keeps more than this share of its triangles is not worth storing.
inline constexpr float kMaxKeptShare = 0.85F;

struct ReduceOptions {
  float samplesPerTriangle = 1;
  bool mustReduce = false;  ///< The last resort may be used, since nothing is locked and no other group is left.
  bool hasBacks = false;
  float keptShare = 0.5F;  ///< Of the triangles.
};

/// Candidates compete on measured error. Nothing if the group stalls.
std::optional<Reduction> reduceGroup(const GroupInput& input, const Reference& reference, const ReduceOptions& options);

}  // namespace vgeo
