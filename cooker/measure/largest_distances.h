// The few largest distances from many points to a surface, without finding the others.
#pragma once

#include "geometry/triangle_index.h"

namespace vgeo {

/// The `count` largest, largest first. Any that is under `floor`, or missing, is given as `floor`.
/// It is quickest when neighbouring points come together.
std::vector<float> largestDistances(std::span<const glm::vec3> points, const TriangleIndex& to, size_t count,
                                    float floor);

}  // namespace vgeo
