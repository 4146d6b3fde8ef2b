#include "geometry/triangle_index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>

#include "geometry/bisect.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

Lanes all(float value) { return Lanes::all(value); }

/// Four vectors at once.
struct Vectors {
  Lanes x, y, z;
};
Vectors operator-(const Vectors& a, const Vectors& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vectors operator*(const Vectors& a, Lanes s) { return {a.x * s, a.y * s, a.z * s}; }
Lanes dot(const Vectors& a, const Vectors& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vectors cross(const Vectors& a, const Vectors& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
Vectors all(const glm::vec3& v) { return {all(v.x), all(v.y), all(v.z)}; }

Vectors transpose(Lanes a, Lanes b, Lanes c, Lanes d) {
  const auto [x, y, z] = transposeThree(a, b, c, d);
  return {x, y, z};
}

Lanes cornerOf(const std::array<Lanes, 3>& corners, size_t box) {
  return Lanes::of(toArray(corners[0])[box], toArray(corners[1])[box], toArray(corners[2])[box], 0);
}

/// From the edge's start, `toPoint` reaches the point. An edge of no length divides to NaN, which clamps to 0.
[[gnu::always_inline]] inline Lanes squaredToEdge(const Vectors& edge, const Vectors& toPoint) {
  const Vectors rest = toPoint - edge * smaller(larger(dot(toPoint, edge) / dot(edge, edge), all(0)), all(1));
  return dot(rest, rest);
}

UnsetVector<uint32_t> orderByPlace(std::span<const glm::vec3> positions, std::span<const uint32_t> indices) {
  constexpr size_t kLeafTriangles = 4;
  auto items = unsetVector<Item>(indices.size() / 3);
  parallelEach(items.size(), [&](size_t t) {
    items[t] = {positions[indices[3 * t]] + positions[indices[3 * t + 1]] + positions[indices[3 * t + 2]],
                static_cast<uint32_t>(t)};
  });
  sortIntoTree(items, kLeafTriangles);
  auto order = unsetVector<uint32_t>(items.size());
  parallelEach(order.size(), [&](size_t i) { order[i] = items[i].id; });
  return order;
}

template <size_t kPerTriangle>
UnsetVector<uint32_t> inOrder(std::span<const uint32_t> values, std::span<const uint32_t> order) {
  auto sorted = unsetVector<uint32_t>(values.size());
  parallelEach(order.size(), [&](size_t i) {
    for (size_t k = 0; k < kPerTriangle; ++k) sorted[kPerTriangle * i + k] = values[kPerTriangle * order[i] + k];
  });
  return sorted;
}

/// With a zero after the last.
UnsetVector<glm::vec3> paddedPositions(const Patch& patch) {
  auto positions = unsetVector<glm::vec3>(patch.vertexCount() + 1);
  parallelEach(patch.vertexCount(), [&](size_t v) { positions[v] = patch.position(v); });
  positions.back() = glm::vec3(0);
  return positions;
}

void prefetchAll(const void* first, size_t bytes) {
  constexpr size_t kLineBytes = 64;
  for (size_t at = 0; at < bytes; at += kLineBytes) prefetch(static_cast<const char*>(first) + at);
}

}  // namespace

/// The corners of four triangles.
struct TriangleIndex::Leaf {
  Vectors a, b, c;
};

struct TriangleIndex::Search {
  Vectors point;
  Vectors facing;
  float bestSquared;
  float enoughSquared;
  bool facesOnly;  ///< Leaves out the distances to edges, which are half of the work.
  uint32_t bestRank = kNone;

  [[nodiscard]] bool done() const { return bestSquared <= enoughSquared && bestRank != kNone; }
};

struct TriangleIndex::Cast {
  IndexRay ray;  ///< Shortened to the best hit.
  glm::vec3 perDirection;
  const std::function<bool(const IndexHit&)>& accepts;
  IndexHit best;
};

void sortByPlace(Patch& patch) {
  const UnsetVector<uint32_t> order = orderByPlace(paddedPositions(patch), patch.indices);
  copyInParallel(inOrder<3>(patch.indices, order), patch.indices);
  copyInParallel(inOrder<1>(patch.materials, order), patch.materials);
}

TriangleIndex::TriangleIndex(std::span<const glm::vec3> positions, std::span<const uint32_t> indices)
    : positions_(positions.size() + 1, glm::vec3(0)),
      order_(orderByPlace(positions, indices)),
      sortedIndices_(inOrder<3>(indices, order_)),
      indices_(sortedIndices_) {
  std::ranges::copy(positions, positions_.begin());
  buildBoxes();
  findFacesOnlyRadius();
}

TriangleIndex TriangleIndex::ofSorted(const Patch& patch) {
  TriangleIndex index;
  index.positions_ = paddedPositions(patch);
  index.indices_ = patch.indices;
  index.buildBoxes();
  index.findFacesOnlyRadius();
  return index;
}

inline Lanes TriangleIndex::position(size_t rank, size_t corner) const {
  return Lanes::loadUnaligned(&positions_[indices_[size_t{3} * clampedRank(rank) + corner]].x);
}

[[gnu::always_inline]] inline TriangleIndex::Leaf TriangleIndex::readLeaf(uint32_t leaf) const {
  const size_t first = size_t{leaf} * kWidth;
  const auto corner = [&](size_t k) {
    return transpose(position(first, k), position(first + 1, k), position(first + 2, k), position(first + 3, k));
  };
  return {corner(0), corner(1), corner(2)};
}

void TriangleIndex::findFacesOnlyRadius() {
  constexpr size_t kProbes = 32;
  // Of the mean edge. Raising it spares more distances to edges, but more searches then find no face and start again.
  constexpr float kRadiusPerEdge = 0.4F;
  for (size_t i = 0; i < kProbes; ++i) {
    const uint32_t* triangle = &indices_[3 * (i * (indices_.size() / 3) / kProbes)];
    facesOnlyRadius_ += glm::distance(positions_[triangle[0]], positions_[triangle[1]]) * kRadiusPerEdge / kProbes;
  }
}

void TriangleIndex::buildBoxes() {
  const auto addRow = [&](size_t children, const auto& boxOf) {
    auto row = unsetVector<Boxes>((children + kWidth - 1) / kWidth);
    parallelEach(row.size(), [&](size_t node) {
      std::array<Lanes, kWidth> low{all(kFar), all(kFar), all(kFar), all(kFar)};
      std::array<Lanes, kWidth> high{all(-kFar), all(-kFar), all(-kFar), all(-kFar)};
      for (size_t i = 0; i < kWidth && node * kWidth + i < children; ++i) boxOf(node * kWidth + i, low[i], high[i]);
      row[node] = {transposeThree(low[0], low[1], low[2], low[3]), transposeThree(high[0], high[1], high[2], high[3])};
    });
    nodes_.push_back(std::move(row));
  };
  addRow((indices_.size() / 3 + kWidth - 1) / kWidth, [&](size_t leaf, Lanes& low, Lanes& high) {
    for (size_t rank = leaf * kWidth; rank < (leaf + 1) * kWidth; ++rank) {
      for (size_t k = 0; k < 3; ++k) {
        low = smaller(low, position(rank, k));
        high = larger(high, position(rank, k));
      }
    }
  });
  while (nodes_.back().size() > 1) {
    addRow(nodes_.back().size(), [&](size_t child, Lanes& low, Lanes& high) {
      const Boxes& boxes = nodes_.back()[child];
      for (size_t i = 0; i < kWidth; ++i) {
        low = smaller(low, cornerOf(boxes.low, i));
        high = larger(high, cornerOf(boxes.high, i));
      }
    });
  }
}

void TriangleIndex::searchLeaf(uint32_t leaf, Search& search) const {
  const auto [a, b, c] = readLeaf(leaf);
  const Vectors ab = b - a;
  const Vectors bc = c - b;
  const Vectors ca = a - c;
  const Vectors fromA = search.point - a;
  const Vectors fromB = search.point - b;
  const Vectors fromC = search.point - c;
  const Vectors normal = cross(ca, ab);
  const Lanes area = dot(normal, normal);
  const Lanes inside =
      smaller(dot(cross(ab, fromA), normal), smaller(dot(cross(bc, fromB), normal), dot(cross(ca, fromC), normal)));
  const Lanes height = dot(fromA, normal);
  Lanes toEdges = all(kLargestFloat);
  if (!search.facesOnly) {
    toEdges = smaller(squaredToEdge(ab, fromA), smaller(squaredToEdge(bc, fromB), squaredToEdge(ca, fromC)));
  }
  const Lanes toTriangle = choose((all(0) <= inside) & (all(0) < area), height * (height / area), toEdges);
  const auto squared = toArray(choose(dot(normal, search.facing) < all(0), all(kLargestFloat), toTriangle));
  for (uint32_t i = 0; i < kWidth; ++i) {
    search.bestRank = squared[i] < search.bestSquared ? leaf * kWidth + i : search.bestRank;
    search.bestSquared = std::min(search.bestSquared, squared[i]);
  }
}

void TriangleIndex::searchNode(size_t height, uint32_t node, uint32_t skippedChild, Search& search) const {
  // In a large mesh each step down would wait for memory, so the children are fetched while their boxes are tested.
  if (height == 0) prefetchAll(&indices_[size_t{3} * kWidth * kWidth * node], sizeof(uint32_t) * 3 * kWidth * kWidth);
  if (height == 1) prefetchAll(&nodes_[0][size_t{kWidth} * node], kWidth * sizeof(Boxes));
  const Boxes& boxes = nodes_[height][node];
  const auto gap = [&](size_t axis, Lanes p) {
    return larger(larger(boxes.low[axis] - p, p - boxes.high[axis]), all(0));
  };
  const Vectors gaps{gap(0, search.point.x), gap(1, search.point.y), gap(2, search.point.z)};
  const auto lanes = toArray(dot(gaps, gaps));

  // Non-negative floats order as their bits do, so the child's number can ride in the lowest two.
  std::array<uint32_t, kWidth> keys{};
  for (uint32_t i = 0; i < kWidth; ++i)
    keys[i] = i == skippedChild ? kNone : (std::bit_cast<uint32_t>(lanes[i]) & ~3U) | i;
  for (const auto& [i, j] : {std::pair{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}}) {
    const uint32_t low = std::min(keys[i], keys[j]);
    keys[j] = std::max(keys[i], keys[j]);
    keys[i] = low;
  }
  for (const uint32_t key : keys) {
    if ((key & ~3U) >= std::bit_cast<uint32_t>(search.bestSquared) || search.done()) return;
    if (height == 0) {
      searchLeaf(node * kWidth + (key & 3), search);
    } else {
      searchNode(height - 1, node * kWidth + (key & 3), kNone, search);
    }
  }
}

// Outward from the last answer, which is nearly always close by.
void TriangleIndex::searchFrom(uint32_t leaf, Search& search) const {
  uint32_t child = leaf / kWidth;
  searchNode(0, child, kNone, search);
  for (size_t height = 1; height < nodes_.size() && !search.done(); ++height, child /= kWidth) {
    searchNode(height, child / kWidth, child % kWidth, search);
  }
}

Nearest TriangleIndex::nearest(const NearestQuery& query, uint32_t& hint) const {
  // Most points lie close above some triangle's face, and a search for that alone passes over nearly every box.
  // Within a radius of many triangles it would open them all, and edges count from the start.
  const float enoughSquared = query.closeEnough * query.closeEnough;
  Search search{.point = all(query.point),
                .facing = all(query.facing),
                .bestSquared = enoughSquared,
                .enoughSquared = enoughSquared,
                .facesOnly = query.closeEnough < facesOnlyRadius_};
  if (query.closeEnough > 0) searchFrom(hint, search);
  const bool isMoreToSearch = search.facesOnly || query.maxDistance > query.closeEnough;
  if (search.bestRank == kNone && isMoreToSearch) {
    search.bestSquared = query.maxDistance * query.maxDistance;
    search.facesOnly = false;
    searchFrom(hint, search);
  }
  if (search.bestRank == kNone) return {kNone, query.maxDistance};
  hint = search.bestRank / kWidth;
  return {triangleAt(search.bestRank), std::sqrt(search.bestSquared), clampedRank(search.bestRank)};
}

glm::vec3 TriangleIndex::nearestPoint(const Nearest& found, const glm::vec3& point) const {
  const uint32_t* v = &indices_[size_t{3} * found.rank];
  const Corners3 corners{positions_[v[0]], positions_[v[1]], positions_[v[2]]};
  return interpolate(corners, nearestWeights(corners, point));
}

// Moeller and Trumbore's test, on four triangles at once.
void TriangleIndex::castLeaf(uint32_t leaf, Cast& cast) const {
  // Triangles overlap by this share, so that no ray slips between two.
  constexpr float kOverlap = 1e-4F;
  const auto [a, b, c] = readLeaf(leaf);
  const Vectors ab = b - a;
  const Vectors ac = c - a;
  const Vectors direction = all(cast.ray.direction);
  const Vectors fromA = all(cast.ray.origin) - a;
  const Vectors acrossC = cross(direction, ac);
  const Vectors acrossB = cross(fromA, ab);
  const Lanes facing = dot(ab, acrossC);
  const Lanes u = dot(fromA, acrossC) / facing;
  const Lanes v = dot(direction, acrossB) / facing;
  const auto along = toArray(dot(ac, acrossB) / facing);
  const uint32_t inside = ((all(-kOverlap) <= u) & (all(-kOverlap) <= v) & (u + v <= all(1 + kOverlap))).bits();
  for (uint32_t i = 0; i < kWidth; ++i) {
    if ((inside >> i & 1) == 0 || !(along[i] >= cast.ray.from && along[i] <= cast.ray.to)) continue;
    const IndexHit hit{.triangle = triangleAt(size_t{leaf} * kWidth + i),
                       .along = along[i],
                       .weights = {toArray(u)[i], toArray(v)[i]},
                       .front = toArray(facing)[i] > 0};
    if (!cast.accepts(hit)) continue;
    cast.best = hit;
    cast.ray.from = std::max(cast.ray.from, -std::abs(hit.along));
    cast.ray.to = std::min(cast.ray.to, std::abs(hit.along));
  }
}

void TriangleIndex::castNode(size_t height, uint32_t node, Cast& cast) const {
  const Boxes& boxes = nodes_[height][node];
  Lanes entering = all(cast.ray.from);
  Lanes leaving = all(cast.ray.to);
  for (int axis = 0; axis < 3; ++axis) {
    const bool forward = cast.perDirection[axis] > 0;
    const Lanes origin = all(cast.ray.origin[axis]);
    const Lanes first = ((forward ? boxes.low : boxes.high)[axis] - origin) * all(cast.perDirection[axis]);
    const Lanes last = ((forward ? boxes.high : boxes.low)[axis] - origin) * all(cast.perDirection[axis]);
    // A ray that runs in a box's wall gives NaN, which these pass over.
    entering = larger(first, entering);
    leaving = smaller(last, leaving);
  }
  const auto enters = toArray(entering);
  const auto leaves = toArray(leaving);
  const uint32_t unused = (boxes.high[0] < boxes.low[0]).bits();
  std::array<uint32_t, kWidth> order{0, 1, 2, 3};
  for (const auto& [i, j] : {std::pair{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}}) {
    if (enters[order[j]] < enters[order[i]]) std::swap(order[i], order[j]);
  }
  for (const uint32_t i : order) {
    constexpr float kRounding = 1e-6F;  // So that a ray still enters a box of no thickness.
    if (!(enters[i] <= std::min(leaves[i] + kRounding * std::abs(leaves[i]), cast.ray.to))) continue;
    if ((unused >> i & 1) != 0) continue;
    if (height == 0) {
      castLeaf(node * kWidth + i, cast);
    } else {
      castNode(height - 1, node * kWidth + i, cast);
    }
  }
}

IndexHit TriangleIndex::cast(const IndexRay& ray, const std::function<bool(const IndexHit&)>& accepts) const {
  Cast cast{ray, 1.F / ray.direction, accepts};
  castNode(nodes_.size() - 1, 0, cast);
  return cast.best;
}

glm::vec2 planeWeights(const std::array<glm::vec3, 3>& triangle, const glm::vec3& point) {
  const glm::dvec3 ab = triangle[1] - triangle[0];
  const glm::dvec3 ac = triangle[2] - triangle[0];
  const glm::dvec3 toPoint = point - triangle[0];
  const glm::dvec3 normal = glm::cross(ab, ac);
  const double area = glm::dot(normal, normal);
  if (area == 0) return {-1, -1};
  return glm::dvec2(glm::dot(glm::cross(toPoint, ac), normal), glm::dot(glm::cross(ab, toPoint), normal)) / area;
}

glm::vec2 nearestWeights(const std::array<glm::vec3, 3>& triangle, const glm::vec3& point) {
  glm::vec2 best = planeWeights(triangle, point);
  if (best.x >= 0 && best.y >= 0 && best.x + best.y <= 1) return best;
  constexpr std::array<glm::vec2, 3> kCorners{{{0, 0}, {1, 0}, {0, 1}}};
  float bestSquared = kLargestFloat;
  for (size_t k = 0; k < 3; ++k) {
    const glm::vec3 edge = triangle[(k + 1) % 3] - triangle[k];
    const glm::vec3 toPoint = point - triangle[k];
    const float along = std::clamp(glm::dot(toPoint, edge) / std::max(glm::dot(edge, edge), 1e-30F), 0.F, 1.F);
    const glm::vec3 rest = toPoint - edge * along;
    if (glm::dot(rest, rest) >= bestSquared) continue;
    bestSquared = glm::dot(rest, rest);
    best = kCorners[k] + (kCorners[(k + 1) % 3] - kCorners[k]) * along;
  }
  return best;
}

float distanceToTriangle(const std::array<glm::vec3, 3>& triangle, const glm::vec3& point) {
  const glm::vec2 weights = nearestWeights(triangle, point);
  return glm::length((triangle[1] - triangle[0]) * weights.x + (triangle[2] - triangle[0]) * weights.y -
                     (point - triangle[0]));
}

}  // namespace vgeo
