// From a source mesh's floats to codes on one grid.
#pragma once

#include "geometry/patch.h"
#include "scene/source_scene.h"

namespace vgeo {

/// A code lies at origin + code * 2^exponent. The origin is itself a whole number of steps.
struct Grid {
  Double3 origin{};
  int32_t exponent = 0;
};

struct SnappedMesh {
  Grid grid;
  Patch patch;                   ///< Not welded, and every triangle has three different places. May be empty.
  std::vector<uint32_t> places;  ///< Patch::places().
};

/// Chooses the grid (from the edge lengths if `precisionMetres` is 0), quantises, and generates missing normals.
/// Throws CookError if the mesh is too large for the precision.
SnappedMesh snapMesh(SourceMesh mesh, double precisionMetres);

/// The reverse, with positions in grid steps. Baked colours multiply into the first colour set.
SourceMesh toSourceMesh(const Patch& patch);

}  // namespace vgeo
