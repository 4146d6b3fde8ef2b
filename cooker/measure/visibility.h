// What of a surface can be seen from outside it. A stand-in for a solid answers for that alone: an eye that is inside
// a group's sphere never draws the group's output.
#pragma once

#include "measure/deviation.h"

namespace vgeo {

/// The points of the surface that any of 32 directions shows, or nearly shows. Only opaque materials hide anything.
std::vector<glm::vec3> keepVisible(const Surface& surface, std::span<const glm::vec3> points);

}  // namespace vgeo
