#include "measure/largest_distances.h"

#include <algorithm>

#include "geometry/parallel.h"

namespace vgeo {
namespace {

constexpr size_t kRunPoints = 2048;
// A first pass takes one point in this many. It raises the floor at once, where a pass in order would climb each hill.
constexpr size_t kFirstPassStride = 16;

/// Of every `stride`th point, as a heap with the smallest on top.
std::vector<float> largestOf(std::span<const glm::vec3> points, size_t stride, const TriangleIndex& to, size_t count,
                             float floor) {
  std::vector<float> largest(count, floor);
  uint32_t hint = 0;
  glm::vec3 onSurface(kFar);
  for (size_t i = 0; i < points.size(); i += stride) {
    // The last answer is often near enough for the next point too.
    const glm::vec3 offset = points[i] - onSurface;
    if (glm::dot(offset, offset) <= largest.front() * largest.front()) continue;
    const Nearest nearest = to.nearest({.point = points[i], .closeEnough = largest.front()}, hint);
    onSurface = to.nearestPoint(nearest, points[i]);
    if (nearest.distance <= largest.front()) continue;
    std::ranges::pop_heap(largest, std::greater());
    largest.back() = nearest.distance;
    std::ranges::push_heap(largest, std::greater());
  }
  return largest;
}

}  // namespace

std::vector<float> largestDistances(std::span<const glm::vec3> points, const TriangleIndex& to, size_t count,
                                    float floor) {
  const float raised = largestOf(points, kFirstPassStride, to, count, floor).front();
  std::vector<float> all(count * (points.size() / kRunPoints + 1), raised);
  parallelRuns(points.size(), kRunPoints, [&](size_t begin, size_t end) {
    std::ranges::copy(largestOf(points.subspan(begin, end - begin), 1, to, count, raised),
                      &all[begin / kRunPoints * count]);
  });
  std::ranges::partial_sort(all, all.begin() + static_cast<ptrdiff_t>(count), std::greater());
  all.resize(count);
  return all;
}

}  // namespace vgeo
