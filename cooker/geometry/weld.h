#pragma once

#include <glm/vec3.hpp>
#include <span>
#include <vector>

namespace vgeo {

/// For each point, the index of the first point that equals it. Parallel on long lists.
std::vector<uint32_t> firstEqualPoints(std::span<const glm::ivec3> points);

}  // namespace vgeo
