// The CPU rasteriser: orthographic, antialiased pictures for measuring coverage and for reports.
#pragma once

#include <span>

#include "measure/palette.h"

namespace vgeo {

/// A square view of a sphere.
struct OrthoView {
  glm::vec3 centre{0};
  float radius = 1;
  glm::vec3 toEye{0, 0, 1};  ///< A unit vector.
  uint32_t side = 64;        ///< In pixels.
  uint32_t subsamples = 4;   ///< Along each side of a pixel.
  glm::vec3 up{0, 1, 0};
};

struct Pixel {
  glm::vec3 albedo{0};  ///< Linear, times coverage.
  float coverage = 0;
  glm::vec3 normal{0};  ///< In the mesh's space, turned to the eye on back faces, times coverage.
};

/// Top row first. Single-sided back faces are culled, and partly opaque layers are composited.
std::vector<Pixel> rasterise(const SourceMesh& mesh, const Palette& palette, const OrthoView& view);

/// Turns triangles into fragments, with a fill rule that gives a shared edge's subsamples to one side.
class TriangleScanner {
 public:
  explicit TriangleScanner(const OrthoView& view);

  [[nodiscard]] bool facesEye(const std::array<glm::vec3, 3>& corners) const;
  /// The column and row, in which the centres of subsamples are whole numbers, and the depth.
  [[nodiscard]] glm::vec3 project(const glm::vec3& point) const;

  /// Valid until the next call. It scans front and back faces alike.
  std::span<Fragment> scan(const std::array<glm::vec3, 3>& corners);

 private:
  glm::vec3 centre_;
  glm::vec3 toEye_;
  glm::vec3 right_;  ///< Scaled to fixed-point subsamples, as is `down_`.
  glm::vec3 down_;
  int64_t side_;
  std::vector<Fragment> fragments_;
};

/// In a view with this for its up, no pole or beam runs along the rows, where it would be hit or missed as a whole.
inline constexpr glm::vec3 kLeaningUp{0.31F, 1, 0.17F};

/// Directions from all around, mostly near the horizon, where players stand. Any first few are well spread.
glm::vec3 viewDirection(uint32_t number);

}  // namespace vgeo
