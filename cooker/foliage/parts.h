// Telling foliage from solid parts, by shape and opacity alone.
#pragma once

#include <optional>

#include "geometry/pieces.h"
#include "measure/palette.h"

namespace vgeo {

/// A connected piece of the source. Lengths are in grid steps.
struct Part {
  glm::vec3 low{kRootError};
  glm::vec3 high{-kRootError};
  double area = 0;
  uint32_t triangles = 0;
  bool seeThrough = false;  ///< It has a masked or blended material.
  bool built = false;       ///< It belongs to a kit of solid parts that shares the mesh with foliage.

  [[nodiscard]] glm::vec3 centre() const { return (low + high) / 2.F; }
  [[nodiscard]] float diagonal() const { return glm::distance(low, high); }
  /// The diameter of a tube of its length and area.
  [[nodiscard]] float thickness() const { return static_cast<float>(area) / (3.14159F * diagonal()); }
  void add(const Part& other);
};

Part partOf(const Corners3& triangle);

struct FoliageParts {
  Pieces pieces;
  std::vector<Part> parts;
};

/// The parts of a mesh that is a mass of thin or small separate pieces. Nothing for any other, such as a building that
/// is a kit of solid parts.
std::optional<FoliageParts> findFoliage(const Patch& source, std::span<const uint32_t> places, const Palette& palette);

/// Whether a part stays triangles under the strict bound among parts that span `diagonal`: a trunk, a pot, the ground.
bool isSolidAmong(const Part& part, float diagonal);

}  // namespace vgeo
