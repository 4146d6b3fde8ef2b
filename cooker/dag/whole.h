// What the steps share that replace a whole frontier at once, and judge it by its pictures.
#pragma once

#include <functional>

#include "dag/branch.h"
#include "geometry/seams.h"
#include "measure/material_sampler.h"

namespace vgeo {

/// What a frontier stands for: its source, or a cut that is near enough to it.
struct Original {
  Patch patch;
  float error = 0;  ///< Of the patch itself, which every level adds to its own.
  Bound bound = Bound::Strict;
  /// If the frontier has parts: what it draws at the error of the first level, for collapses to start from.
  Patch drawn;
};

struct WholeContext {
  const MaterialSampler& sampler;
  std::span<const MaterialTraits> traits;
  bool hasBacks = false;
  const LayerGuards& guards;
  /// Told how many triangles each level has. It throws to cancel the cook.
  std::function<void(size_t)> progress;
};

}  // namespace vgeo
