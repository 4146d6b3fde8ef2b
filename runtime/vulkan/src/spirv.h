// The SPIR-V of shaders/passes.
#pragma once

#include <cstdint>

namespace vgeo::spirv {

// clang-format off
inline constexpr uint32_t kBegin[] =
#include "shaders/begin.comp.inc"
;
inline constexpr uint32_t kCells[] =
#include "shaders/cells.comp.inc"
;
inline constexpr uint32_t kInstances[] =
#include "shaders/instances.comp.inc"
;
inline constexpr uint32_t kParts[] =
#include "shaders/parts.comp.inc"
;
inline constexpr uint32_t kTree[] =
#include "shaders/tree.comp.inc"
;
inline constexpr uint32_t kClusters[] =
#include "shaders/clusters.comp.inc"
;
inline constexpr uint32_t kCheck[] =
#include "shaders/check.comp.inc"
;
inline constexpr uint32_t kPrefix[] =
#include "shaders/prefix.comp.inc"
;
inline constexpr uint32_t kSort[] =
#include "shaders/sort.comp.inc"
;
inline constexpr uint32_t kExpand[] =
#include "shaders/expand.comp.inc"
;
inline constexpr uint32_t kOccluders[] =
#include "shaders/occluders.comp.inc"
;
inline constexpr uint32_t kFirstPhase[] =
#include "shaders/first_phase.comp.inc"
;
inline constexpr uint32_t kHostDepth[] =
#include "shaders/host_depth.comp.inc"
;
inline constexpr uint32_t kPyramid[] =
#include "shaders/pyramid.comp.inc"
;
inline constexpr uint32_t kPatch[] =
#include "shaders/patch.comp.inc"
;
inline constexpr uint32_t kFeedback[] =
#include "shaders/feedback.comp.inc"
;
inline constexpr uint32_t kPlacements[] =
#include "shaders/placements.comp.inc"
;
inline constexpr uint32_t kPick[] =
#include "shaders/pick.comp.inc"
;
inline constexpr uint32_t kRaster[] =
#include "shaders/raster.comp.inc"
;
inline constexpr uint32_t kDepthRaster[] =
#include "shaders/raster.comp.depth.inc"
;
inline constexpr uint32_t kExportVertex[] =
#include "shaders/export_depth.vert.inc"
;
inline constexpr uint32_t kExportFragment[] =
#include "shaders/export_depth.frag.inc"
;
// clang-format on

}  // namespace vgeo::spirv
