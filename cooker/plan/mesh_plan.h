#pragma once

#include "geometry/keep_layers.h"
#include "geometry/snap.h"
#include "plan/foliage_pieces.h"

namespace vgeo {

/// What has been decided about one mesh.
struct MeshPlan {
  std::string name;
  Grid grid;
  /// Full detail, as the file will hold it. It is not welded, and its first vertices are the model's, in their order.
  Patch source;
  Pieces pieces;
  bool lockBorder = false;
  bool standIns = true;   ///< Whether levels may have materials that the source has not.
  bool hasBacks = false;  ///< Some triangles are the reverse of others.
  /// It is placed only as a separate part, beside other placements. No assembly will replace it at any distance.
  bool isSeparatePart = false;
  std::optional<FoliagePlan> foliage;
  std::vector<LayerGuard> guards;  ///< Where it lies just above or beneath another surface.
  /// The mesh is too wide for a grid that keeps its shape, which it needs a step of this size for. Else 0.
  double unmetStepMetres = 0;
  size_t droppedCopies = 0;
};

}  // namespace vgeo
