// What of a surface can be seen from outside it. A stand-in for a solid answers for that alone: an eye that is inside
// a group's sphere never draws the group's output.
#pragma once

#include "measure/deviation.h"

namespace vgeo {

inline constexpr uint32_t kVisibilityViews = 32;

/// The points of the surface that at least `leastViews` of kVisibilityViews directions show. Only opaque materials
/// hide anything.
std::vector<glm::vec3> keepVisible(const Surface& surface, std::span<const glm::vec3> points, uint32_t leastViews);

}  // namespace vgeo
