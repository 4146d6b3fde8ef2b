// Telling foliage from solid parts, by shape and opacity alone.
#pragma once

#include "geometry/pieces.h"
#include "measure/palette.h"

namespace vgeo {

/// A connected piece of the source. Lengths are in grid steps.
struct Part {
  glm::vec3 low{kRootError};
  glm::vec3 high{-kRootError};
  float area = 0;
  uint32_t triangles = 0;
  bool seeThrough = false;  ///< It has a masked or blended material.

  [[nodiscard]] glm::vec3 centre() const { return (low + high) / 2.F; }
  [[nodiscard]] float diagonal() const { return glm::distance(low, high); }
  /// The diameter of a tube of its length and area.
  [[nodiscard]] float thickness() const { return area / (3.14159F * diagonal()); }
  void add(const Part& other);
};

std::vector<Part> describeParts(const Patch& source, const Pieces& pieces, const Palette& palette);

/// Whether a part stays triangles under the strict bound among parts that span `diagonal`: a trunk, a pot, the ground.
bool isSolidAmong(const Part& part, float diagonal);

/// Whether the mesh is a mass of thin or small separate pieces, and not a kit of solid ones such as a building.
bool isFoliage(const Patch& source, const Pieces& pieces, std::span<const Part> parts, const Palette& palette);

/// Fewer pieces than this are never foliage.
inline constexpr uint32_t kMinFoliagePieces = 6;

}  // namespace vgeo
