#pragma once

#include "geometry/patch.h"

namespace vgeo {

/// Gives smooth normals to the vertices flagged in `missing`, and appends copies of those that lie on hard edges.
/// `exact` holds the positions before snapping, in any unit. `places` is Patch::places(), and grows with the patch.
void generateNormals(Patch& patch, std::span<const glm::vec3> exact, std::span<const uint8_t> missing,
                     std::vector<uint32_t>& places);

}  // namespace vgeo
