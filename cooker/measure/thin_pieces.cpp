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
  const std::vector<glm::vec3> positions = patch.positions();
  const auto cornersOf = [&](size_t t) {
    return Corners3{positions[patch.indices[3 * t]], positions[patch.indices[3 * t + 1]],
                    positions[patch.indices[3 * t + 2]]};
  };
  std::vector<float> doubleAreas(patch.triangleCount());
  for (size_t t = 0; t < patch.triangleCount(); ++t) {
    const glm::vec3 facing = areaVector(cornersOf(t));
    doubleAreas[t] = glm::length(facing);
    const glm::vec3 normal = doubleAreas[t] > 0 ? facing * (1 / doubleAreas[t]) : facing;
    for (size_t k = 0; k < 3; ++k) {
      Surroundings& sums = around[placeOf(t, k)];
      sums.normals += normal;
      sums.triangles += 1;
      sums.border += placeOf(t, k + 1) - placeOf(t, k + 2);
    }
  }
  // The normals around a place lean from their mean by an angle whose cosine is the mean's length.
  std::vector<float> cosines(places.size());
  std::vector<uint8_t> isOuter(places.size());
  for (size_t v = 0; v < places.size(); ++v) {
    cosines[v] = glm::length(around[v].normals) / std::max(around[v].triangles, 1.F);
    const bool isOpen = around[v].border != 0 && locked[v] == 0;
    isOuter[v] = isOpen || cosines[v] < kMaxCornerCosine ? 1 : 0;
  }

  std::vector<ThinTriangle> thin;
  for (size_t t = 0; t < patch.triangleCount(); ++t) {
    const std::array at{placeOf(t, 0), placeOf(t, 1), placeOf(t, 2)};
    const float cosine = (cosines[at[0]] + cosines[at[1]] + cosines[at[2]]) * (1.F / 3);
    const float bend = std::sqrt(std::max(1 - cosine * cosine, 0.F));
    Corners3 p = cornersOf(t);
    const std::array squares = squaredEdges(p);
    const float squaredLength = std::max({squares[0], squares[1], squares[2]});
    // The width is twice the area over the length.
    const bool isBroad = squaredLength * bend <= kMinLengthPerRadius * doubleAreas[t];
    if (isBroad && isOuter[at[0]] + isOuter[at[1]] + isOuter[at[2]] < 2) continue;
    std::ranges::rotate(p, p.begin() + (std::ranges::min_element(squares) - squares.begin()));
    const float length = std::sqrt(squaredLength);
    thin.push_back({p, length, doubleAreas[t] / length});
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
