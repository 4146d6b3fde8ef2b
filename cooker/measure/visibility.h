// What of a surface can be seen from outside it. A stand-in for a solid answers for that alone: an eye that is inside
// a group's sphere never draws the group's output.
#pragma once

#include "measure/deviation.h"

namespace vgeo {

/// The depths of a surface from 32 directions. Only opaque materials hide anything.
class OutsideViews {
 public:
  explicit OutsideViews(const Surface& surface);

  /// The points of the surface that any direction shows, or nearly shows.
  [[nodiscard]] std::vector<glm::vec3> keepVisible(std::span<const glm::vec3> points) const;

  /// For each point of that surface, what it adds to the pictures over what it would on the outside of a ball. That is
  /// about 0 inside a tube, and 2 on a lone sheet with two sides.
  [[nodiscard]] std::vector<float> exposures(const Surface& surface, std::span<const SurfacePoint> points) const;

 private:
  struct View {
    glm::vec3 toEye;
    TriangleScanner scanner;
    std::vector<glm::vec2> depths;  ///< Of the first surface from the eye's side, and from the opposite one.
  };

  float subsampleWidth_;
  std::vector<View> views_;
};

}  // namespace vgeo
