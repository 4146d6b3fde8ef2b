// Faces that lie on one another: copies, and layers that a grid has fused.
#pragma once

#include "geometry/snap.h"
#include "geometry/weld.h"

namespace vgeo {

/// The distance in metres between sheets that the grid has turned into copies of each other. 0 if it has fused none.
double findFusedGap(const SourceMesh& mesh, const Patch& snapped, const Twins& twins, std::span<const uint32_t> places);

/// Keeps one triangle of each stack of copies, unless that would open a closed mesh. Copies on a blended material add
/// up, and stay. Returns how many were dropped.
size_t dropCopies(SnappedMesh& snapped, const Twins& twins, std::span<const Material> sourceMaterials);

}  // namespace vgeo
