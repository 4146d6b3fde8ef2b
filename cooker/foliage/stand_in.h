// Voxel stand-ins: shells around the source's opaque area, with baked colour, normal and opacity.
#pragma once

#include "foliage/stand_in_source.h"

namespace vgeo {

struct StandIn {
  Patch patch;          ///< Empty if the source is wholly clear.
  float pixelSize = 0;  ///< What it was fitted for.
};

/// What a recipe's last stand-in was simplified from. It often serves for the next level too, and otherwise tells where
/// the search for a voxel size starts.
struct VoxelShells {
  std::vector<Patch> patches;  ///< The outer shell first.
  float voxelSize = 0;
};

/// Which shell suits a plant best depends on the plant and the level, so there are several to try.
inline constexpr size_t kStandInRecipes = 3;
/// Two more, for when none of those will do: one for a deep, even crown, and one for small plants that stand apart.
inline constexpr size_t kDeepRecipe = 3;
inline constexpr size_t kScatteredRecipe = 4;

/// Builds one of at most about `targetTriangles`. `shells` are the recipe's own, and start empty.
StandIn buildStandIn(const StandInSource& source, size_t targetTriangles, size_t recipe, VoxelShells& shells);

}  // namespace vgeo
