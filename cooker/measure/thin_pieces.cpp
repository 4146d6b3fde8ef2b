#include "measure/thin_pieces.h"

#include <algorithm>

#include "geometry/hash.h"

namespace vgeo {
namespace {

// A triangle's length over the radius of the bend across it. A bar has tens or hundreds, and a scan's slivers a few.
constexpr float kMinLengthPerRadius = 5;
// The normals at a corner of a box have a mean of length 0.58, and at the rim of a sheet with a back, 0.
constexpr float kMaxCornerCosine = 0.7F;
// A tube has several triangles side by side, whose probes lie at different places along it.
constexpr float kMaxProbesAlong = 6;

/// What the triangles around a place add up to.
struct Surroundings {
  glm::vec3 normals{0};
  float triangles = 0;
  uint32_t border = 0;  ///< A sum in which each edge cancels its opposite.
};

}  // namespace

std::vector<ThinTriangle> findThinTriangles(const Patch& patch, std::span<const uint8_t> locked) {
  const std::vector<uint32_t> places = patch.places();
  const auto placeOf = [&](size_t t, size_t k) { return places[patch.indices[3 * t + k % 3]]; };
  std::vector<Surroundings> around(places.size());
  for (size_t t = 0; t < patch.triangleCount(); ++t) {
    const glm::vec3 normal = normalisedOr(areaVector(patch.triangle(t)), {});
    for (size_t k = 0; k < 3; ++k) {
      Surroundings& sums = around[placeOf(t, k)];
      sums.normals += normal;
      sums.triangles += 1;
      sums.border += placeOf(t, k + 1) - placeOf(t, k + 2);
    }
  }
  // The normals around a place lean from their mean by an angle whose cosine is the mean's length.
  std::vector<float> cosines(places.size());
  for (size_t v = 0; v < places.size(); ++v)
    cosines[v] = glm::length(around[v].normals) / std::max(around[v].triangles, 1.F);

  std::vector<ThinTriangle> thin;
  for (size_t t = 0; t < patch.triangleCount(); ++t) {
    float cosine = 0;
    int outerCorners = 0;
    for (size_t k = 0; k < 3; ++k) {
      const uint32_t place = placeOf(t, k);
      cosine += cosines[place] / 3;
      const bool isOpen = around[place].border != 0 && locked[place] == 0;
      outerCorners += isOpen || cosines[place] < kMaxCornerCosine ? 1 : 0;
    }
    Corners3 p = patch.triangle(t);
    const std::array lengths{glm::distance(p[0], p[1]), glm::distance(p[1], p[2]), glm::distance(p[2], p[0])};
    const float length = std::ranges::max(lengths);
    const float width = glm::length(areaVector(p)) / length;
    const float bend = std::sqrt(std::max(1 - cosine * cosine, 0.F));
    if (outerCorners < 2 && length * bend <= kMinLengthPerRadius * width) continue;
    std::ranges::rotate(p, p.begin() + (std::ranges::min_element(lengths) - lengths.begin()));
    thin.push_back({p, length, width});
  }
  return thin;
}

bool liesWithin(const ThinTriangle& triangle, float distance, const Corners3& other) {
  // The distance to one triangle is convex, so it is largest at a corner.
  return std::ranges::all_of(triangle.corners,
                             [&](const glm::vec3& p) { return distanceToTriangle(other, p) <= distance; });
}

Probes probesOf(const ThinTriangle& triangle, float spacing, uint32_t number) {
  const Corners3& p = triangle.corners;
  Probes probes{{triangle.middle()}, 1};
  if (triangle.length <= spacing) return probes;
  // The middle of a pane is that of its diagonal.
  const glm::vec3& farCorner = glm::distance(p[0], p[2]) > glm::distance(p[1], p[2]) ? p[0] : p[1];
  probes.points[probes.count++] = (farCorner + p[2]) / 2.F;
  const float along =
      std::floor(std::min(triangle.length / std::max(triangle.width, spacing), kMaxProbesAlong + 1)) - 1;
  for (int i = 0; i < static_cast<int>(along); ++i) {
    probes.points[probes.count++] =
        glm::mix((p[0] + p[1]) / 2.F, p[2], (static_cast<float>(i) + hashUnit(number)) / along);
  }
  return probes;
}

}  // namespace vgeo
