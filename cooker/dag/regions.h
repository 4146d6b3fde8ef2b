// A foliage mesh as a tree of regions. A region holds whole pieces, so a stand-in for it has no border to lock.
#pragma once

#include <optional>

#include "dag/solid_step.h"

namespace vgeo {

/// Builds the DAG, short of its root, of a mesh that is foliage. Nothing if it is not.
/// Solid parts stay triangles as long as they can, and a grove splits by place.
std::optional<Branch> buildFoliage(const MeshContext& context, std::span<const uint32_t> places);

}  // namespace vgeo
