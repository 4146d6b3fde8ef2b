#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <glm/vector_relational.hpp>
#include <limits>

namespace vgeo {

/// An axis-aligned box. It starts empty.
struct Box {
  glm::vec3 low{std::numeric_limits<float>::max()};
  glm::vec3 high{std::numeric_limits<float>::lowest()};

  void add(const glm::vec3& point) { add(Box{point, point}); }
  void add(const Box& other) {
    low = glm::min(low, other.low);
    high = glm::max(high, other.high);
  }
  [[nodiscard]] glm::vec3 centre() const { return low / 2.F + high / 2.F; }
  [[nodiscard]] glm::vec3 size() const { return high - low; }
  [[nodiscard]] float diagonal() const { return glm::distance(low, high); }
  [[nodiscard]] Box grown(float margin) const { return {low - margin, high + margin}; }
  [[nodiscard]] bool overlaps(const Box& other) const {
    return glm::all(glm::lessThanEqual(low, other.high)) && glm::all(glm::lessThanEqual(other.low, high));
  }
};

Box boxAround(const auto& points) {
  Box box;
  for (const glm::vec3& point : points) box.add(point);
  return box;
}

/// The box around a box's image.
inline Box placedBox(const Box& box, const glm::dmat4& matrix) {
  Box placed;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::vec3 point = glm::mix(box.low, box.high, glm::bvec3(corner & 1, corner & 2, corner & 4));
    placed.add(glm::vec3(matrix * glm::dvec4(point, 1)));
  }
  return placed;
}

}  // namespace vgeo
