#include "import/polygon.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <queue>
#include <tuple>

namespace vgeo {
namespace {

/// A triangle that is lower than this share of its base may turn over when its corners are rounded. Six decimals on an
/// edge of a centimetre leave as much noise.
constexpr double kSliverHeight = 1e-4;

/// Twice the area, positive if the corners run counter-clockwise.
double turn(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

double squaredDistance(const glm::dvec2& a, const glm::dvec2& b) { return glm::dot(b - a, b - a); }

void triangulateQuad(std::span<const glm::dvec3> p, QuadSplit split, std::vector<uint32_t>& triangles) {
  const glm::dvec3 normal = glm::cross(p[2] - p[0], p[3] - p[1]);
  const auto smallerHalf = [&](size_t from) {
    const glm::dvec3 diagonal = p[from + 2] - p[from];
    return std::min(glm::dot(glm::cross(p[from + 1] - p[from], diagonal), normal),
                    glm::dot(glm::cross(diagonal, p[(from + 3) % 4] - p[from]), normal));
  };
  const auto isInside = [&](size_t from) { return smallerHalf(from) > kSliverHeight * glm::dot(normal, normal); };
  // The margin keeps rounding from splitting the rectangles of a grid both ways.
  const bool wantsSecond =
      split == QuadSplit::Shorter && glm::distance(p[1], p[3]) < (1 - kSliverHeight) * glm::distance(p[0], p[2]);
  if (isInside(0) ? !(wantsSecond && isInside(1)) : smallerHalf(0) >= smallerHalf(1)) {
    triangles = {0, 1, 2, 0, 2, 3};
  } else {
    triangles = {1, 2, 3, 1, 3, 0};
  }
}

/// The corners as seen along the axis that is nearest to the polygon's normal, so that they run counter-clockwise.
std::vector<glm::dvec2> flatten(std::span<const glm::dvec3> corners) {
  glm::dvec3 normal(0);
  for (size_t i = 2; i < corners.size(); ++i)
    normal += glm::cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
  int axis = 0;
  for (int other = 1; other < 3; ++other) {
    if (std::abs(normal[other]) > std::abs(normal[axis])) axis = other;
  }
  const int across = (axis + (normal[axis] < 0 ? 2 : 1)) % 3;
  const int up = 3 - axis - across;
  std::vector<glm::dvec2> points;
  points.reserve(corners.size());
  for (const glm::dvec3& corner : corners) points.emplace_back(corner[across], corner[up]);
  return points;
}

/// What cutting off a corner would give, best first. The last two are taken only where an outline crosses itself.
enum class Cut : uint8_t {
  Repeat,    ///< Nothing, as the corner lies on its neighbour.
  Ear,       ///< A triangle inside the polygon.
  Sliver,    ///< An ear that is very thin, or leaves something very thin.
  Straight,  ///< A triangle without area.
  Blocked,   ///< A triangle with another corner in it.
  Reflex,    ///< A triangle outside the polygon.
};

/// Cuts off the best corner until a triangle is left. Among equals the shortest cut wins, which keeps triangles small.
/// A cut changes only what its two neighbours would give, so every other corner keeps its place in the queue.
class EarClipper {
 public:
  explicit EarClipper(std::vector<glm::dvec2> points) : points_(std::move(points)), ring_(points_.size()) {
    const auto count = static_cast<uint32_t>(points_.size());
    for (uint32_t i = 0; i < count; ++i) ring_[i] = {.before = (i + count - 1) % count, .after = (i + 1) % count};
    for (uint32_t i = 0; i < count; ++i) {
      const auto [a, b, c] = triangleAt(i);
      if (turn(a, b, c) <= kSliverHeight * squaredDistance(a, c)) dents_[0].push_back(i);
    }
    dents_[1] = dents_[0];
    for (int axis = 0; axis < 2; ++axis)
      std::ranges::sort(dents_[axis], {}, [&](uint32_t i) { return points_[i][axis]; });
    for (uint32_t i = 0; i < count; ++i) enqueue(i);
  }

  void clip(std::vector<uint32_t>& triangles) {
    while (triangles.size() < 3 * (points_.size() - 2)) {
      const auto [cut, length, corner, version] = queue_.top();
      queue_.pop();
      Link& link = ring_[corner];
      if (version != link.version) continue;
      triangles.insert(triangles.end(), {link.before, corner, link.after});
      link.isCut = true;
      ring_[link.before].after = link.after;
      ring_[link.after].before = link.before;
      enqueue(link.before);
      enqueue(link.after);
    }
  }

 private:
  struct Link {
    uint32_t before = 0;
    uint32_t after = 0;
    uint32_t version = 0;  ///< Of the corner's one entry in the queue that still holds.
    bool isCut = false;
  };
  using Entry = std::tuple<Cut, double, uint32_t, uint32_t>;

  [[nodiscard]] std::array<glm::dvec2, 3> triangleAt(uint32_t corner) const {
    return {points_[ring_[corner].before], points_[corner], points_[ring_[corner].after]};
  }

  void enqueue(uint32_t corner) {
    const auto [a, b, c] = triangleAt(corner);
    queue_.emplace(judge(a, b, c), squaredDistance(a, c), corner, ++ring_[corner].version);
  }

  [[nodiscard]] Cut judge(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) const {
    if (a == b || b == c) return Cut::Repeat;
    const double area = turn(a, b, c);
    if (area <= 0) return area == 0 ? Cut::Straight : Cut::Reflex;
    const double sliverArea = kSliverHeight * squaredDistance(a, c);
    Cut cut = area > sliverArea ? Cut::Ear : Cut::Sliver;
    const double margin = kSliverHeight * glm::distance(a, c);
    for (const uint32_t dent : dentsNear(glm::min(glm::min(a, b), c) - margin, glm::max(glm::max(a, b), c) + margin)) {
      const glm::dvec2& p = points_[dent];
      if (ring_[dent].isCut || p == a || p == b || p == c || turn(a, b, p) < 0 || turn(b, c, p) < 0) continue;
      if (turn(c, a, p) >= 0) return Cut::Blocked;
      if (turn(c, a, p) >= -sliverArea) cut = Cut::Sliver;
    }
    return cut;
  }

  /// All that lie in the box, and some that don't.
  [[nodiscard]] std::span<const uint32_t> dentsNear(const glm::dvec2& low, const glm::dvec2& high) const {
    std::array<std::span<const uint32_t>, 2> strips;
    for (int axis = 0; axis < 2; ++axis) {
      const auto along = [&](uint32_t i) { return points_[i][axis]; };
      strips[axis] = {std::ranges::lower_bound(dents_[axis], low[axis], {}, along),
                      std::ranges::upper_bound(dents_[axis], high[axis], {}, along)};
    }
    return strips[0].size() < strips[1].size() ? strips[0] : strips[1];
  }

  std::vector<glm::dvec2> points_;
  std::vector<Link> ring_;
  /// The corners that are not clearly convex, sorted along each axis. A triangle that holds any corner holds one.
  std::array<std::vector<uint32_t>, 2> dents_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

}  // namespace

void triangulatePolygon(std::span<const glm::dvec3> corners, std::vector<uint32_t>& triangles, QuadSplit split) {
  triangles.clear();
  if (corners.size() == 3) {
    triangles = {0, 1, 2};
  } else if (corners.size() == 4) {
    triangulateQuad(corners, split, triangles);
  } else {
    EarClipper(flatten(corners)).clip(triangles);
  }
}

}  // namespace vgeo
