// From triangles to fragments, for the CPU rasteriser and for the fitting of stand-ins.
#pragma once

#include <vector>

#include "geometry/patch.h"
#include "lanes.h"
#include "measure/fragment.h"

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

/// A subsample on an edge that two triangles share goes to exactly one of them.
class TriangleScanner {
 public:
  /// Subsamples are tested this many at a time, so a buffer of depths needs as many to spare at its end.
  static constexpr size_t kRun = 4;

  explicit TriangleScanner(const OrthoView& view) : TriangleScanner(view, {0, view.side * view.subsamples}) {}
  /// For a band of rows of subsamples. Fragments are then counted from its first.
  TriangleScanner(const OrthoView& view, Range rows);

  /// The column and row, in which the centres of subsamples are whole numbers, and the depth.
  [[nodiscard]] glm::vec3 project(const glm::vec3& point) const {
    const glm::vec3 offset = point - centre_;
    return {snapped(glm::dot(offset, right_) + middle_), snapped(glm::dot(offset, down_) + middle_),
            -glm::dot(offset, toEye_)};
  }
  [[nodiscard]] Corners3 project(const Corners3& corners) const {
    return {project(corners[0]), project(corners[1]), project(corners[2])};
  }

  // These take projected corners.

  [[nodiscard]] static bool facesEye(const Corners3& corners) { return doubleArea(corners) <= 0; }
  /// False for most triangles of a mesh that is finer than the picture.
  [[nodiscard]] bool mayCover(const Corners3& p) const {
    const auto lanesOf = [](const glm::vec3& corner) { return Lanes::of(corner.x, corner.y, 0, 0); };
    const auto first = firstAfter(smaller(lanesOf(p[0]), smaller(lanesOf(p[1]), lanesOf(p[2]))), columnAndRows_);
    const auto end = firstAfter(larger(lanesOf(p[0]), larger(lanesOf(p[1]), lanesOf(p[2]))), columnAndRows_);
    return std::min(end[0] - first[0], end[1] - first[1]) > 0;
  }
  /// Valid until the next call. It scans front and back faces alike. With `depths`, it gives only what is nearer.
  std::span<Fragment> scan(const Corners3& corners, const float* depths = nullptr);

 private:
  /// To a 256th of a subsample, so that adding 1 loses nothing.
  static float snapped(float place) {
    constexpr float kRounder = 49152;  // 1.5 * 2^15. Floats around it lie a 256th apart.
    return (place + kRounder) - kRounder;
  }
  /// Positive if the corners run clockwise, in a picture whose rows run down.
  static float doubleArea(const Corners3& p) {
    return (p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[2].x - p[0].x) * (p[1].y - p[0].y);
  }
  struct Bounds {
    Lanes first;
    Lanes end;
  };
  /// The first row or column that lies past each place, within the bounds.
  static std::array<int32_t, 4> firstAfter(Lanes places, const Bounds& bounds) {
    const auto [a, b, c, d] = toArray(smaller(larger(places + Lanes::all(1), bounds.first), bounds.end));
    return {static_cast<int32_t>(a), static_cast<int32_t>(b), static_cast<int32_t>(c), static_cast<int32_t>(d)};
  }
  /// Returns the triangle's rows, and finds its columns in each.
  Range findSpans(const Corners3& corners);

  glm::vec3 centre_;
  glm::vec3 toEye_;
  glm::vec3 right_;  ///< Scaled to subsamples, as is `down_`.
  glm::vec3 down_;
  int32_t side_;
  uint32_t firstRow_;
  Bounds columns_;        ///< In every lane.
  Bounds columnAndRows_;  ///< Of a column in the first lane, and of rows in the others.
  float middle_;
  std::vector<int32_t> firstColumns_;  ///< Of the triangle at hand, for each row.
  std::vector<int32_t> endColumns_;
  std::vector<Fragment> fragments_;
};

}  // namespace vgeo
