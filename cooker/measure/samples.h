// Points of the source surface that clusters carry up the DAG, so that each level is measured against the source and
// not against the level below.
#pragma once

#include "geometry/patch.h"

namespace vgeo {

using Samples = std::vector<glm::vec3>;

/// How many samples a level of `triangles` can afford for each of them. The total shrinks from level to level, but
/// more slowly than the triangles, so the fine levels are cheap and the coarse ones are measured densely.
float samplesPerTriangle(size_t triangles);

/// A source cluster's vertices, and more points on each triangle that is larger than `spacing`.
Samples sampleSource(const Patch& source, std::span<const uint32_t> triangles, float spacing);

/// Calls `visit(weights)` at the points that split each edge into `order` parts, and at the lattice points between,
/// or at the middle if there are none. It leaves out the corners. `edges` has a bit for each edge that is wanted.
void forLattice(uint32_t order, uint32_t edges, const auto& visit) {
  const float step = 1.F / static_cast<float>(order);
  if (order < 3) visit(glm::vec2(1.F / 3), true);
  for (uint32_t i = 1; i < order; ++i) {
    const float along = static_cast<float>(i) * step;
    for (uint32_t j = 1; i + j < order; ++j) visit(glm::vec2(along, static_cast<float>(j) * step), true);
    if ((edges & 1) != 0) visit(glm::vec2(along, 0), false);
    if ((edges & 2) != 0) visit(glm::vec2(1 - along, along), false);
    if ((edges & 4) != 0) visit(glm::vec2(0, along), false);
  }
}

/// Where a sample lies on a simplified patch.
struct Fit {
  uint32_t triangle = 0;
  float distance = 0;
};

/// Keeps the worst-fitting sample of each triangle in each cell of `spacing`, so that every piece keeps some.
/// Returns their numbers, sorted by triangle.
std::vector<uint32_t> thinSamples(const Samples& samples, std::span<const Fit> fits, size_t triangles, float spacing);

}  // namespace vgeo
