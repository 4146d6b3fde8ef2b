// A foliage mesh as a tree of regions. A region holds whole pieces, so a stand-in for it has no border to lock.
#pragma once

#include "dag/solid_step.h"

namespace vgeo {

/// Builds the DAG, short of its root, of a mesh that the plan has found to be foliage.
/// Solid pieces stay triangles as long as they can, and a grove splits by place.
Branch buildFoliage(const MeshContext& context);

}  // namespace vgeo
