// Bars, wires, strips and panes can vanish whole. Samples that are spaced by the lengths of edges miss that: a bar's
// only vertices are at its ends, where the rails stay close by. And no probe from the output finds it, since the output
// has nothing there. So the level below is searched along the length of each triangle that could vanish.
#pragma once

#include "geometry/triangle_index.h"
#include "measure/samples.h"

namespace vgeo {

struct ThinTriangle {
  Corners3 corners;  ///< Its shortest edge runs from the first to the second.
  float length = 0;  ///< Its longest edge.
  float width = 0;   ///< Its height over that edge.

  [[nodiscard]] glm::vec3 middle() const { return (corners[0] + corners[1] + corners[2]) / 3.F; }
};

/// The triangles that run along an open edge or between sharp corners, and those that are long for how tightly the
/// surface bends around them. Any other lies in a sheet that goes on past it, and whose own samples show where the
/// sheet has gone.
std::vector<ThinTriangle> findThinTriangles(const Patch& patch, std::span<const uint8_t> locked);

/// Whether a triangle lies wholly within `distance` of one other triangle, and so needs no probes.
bool liesWithin(const ThinTriangle& triangle, float distance, const Corners3& other);

/// Points of a thin triangle at which to look for the output.
struct Probes {
  std::array<glm::vec3, 8> points;
  size_t count = 0;

  [[nodiscard]] std::span<const glm::vec3> all() const { return std::span(points).first(count); }
};

/// They lie `spacing` apart or more. Triangles with different `number`s are probed at different places along them.
Probes probesOf(const ThinTriangle& triangle, float spacing, uint32_t number);

}  // namespace vgeo
