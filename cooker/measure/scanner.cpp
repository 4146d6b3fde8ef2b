#include "measure/scanner.h"

namespace vgeo {
namespace {

/// It always runs from its upper end, so both of its triangles find the very same columns.
struct Edge {
  float column, row, slope;

  Edge(const glm::vec3& upper, const glm::vec3& lower)
      : column(upper.x), row(upper.y), slope((lower.x - upper.x) / (lower.y - upper.y)) {}
  [[nodiscard]] Lanes columnsAt(Lanes rows) const {
    return Lanes::all(column) + (rows - Lanes::all(row)) * Lanes::all(slope);
  }
};

/// A corner's weight at each point of the picture.
struct WeightPlane {
  float perColumn, perRow;

  /// Rounding can put a point of a sliver far outside it.
  [[nodiscard]] Lanes at(Lanes columns, float row) const {
    return smaller(larger(columns * Lanes::all(perColumn) + Lanes::all(row * perRow), Lanes::all(0)), Lanes::all(1));
  }
};

std::array<const glm::vec3*, 3> fromTopToBottom(const Corners3& p) {
  const size_t firstRank = (p[1].y < p[0].y ? 1 : 0) + (p[2].y < p[0].y ? 1 : 0);
  const size_t secondRank = (p[0].y <= p[1].y ? 1 : 0) + (p[2].y < p[1].y ? 1 : 0);
  std::array sorted{&p[2], &p[2], &p[2]};
  sorted[firstRank] = p.data();
  sorted[secondRank] = &p[1];
  return sorted;
}

}  // namespace

TriangleScanner::TriangleScanner(const OrthoView& view, Range rows)
    : centre_(view.centre),
      toEye_(view.toEye),
      side_(static_cast<int32_t>(view.side * view.subsamples)),
      firstRow_(rows.first),
      middle_(static_cast<float>(side_ - 1) / 2),
      firstColumns_(side_ + kRun),
      endColumns_(side_ + kRun) {
  const glm::vec3 right = normalisedOr(glm::cross(view.up, toEye_), {1, 0, 0});
  const float scale = static_cast<float>(side_) / (2 * view.radius);
  right_ = right * scale;
  down_ = glm::cross(right, toEye_) * scale;
  const auto side = static_cast<float>(side_);
  const auto top = static_cast<float>(rows.first);
  const auto bottom = static_cast<float>(rows.end());
  columns_ = {Lanes::all(0), Lanes::all(side)};
  columnAndRows_ = {Lanes::of(0, top, top, top), Lanes::of(side, bottom, bottom, bottom)};
}

Range TriangleScanner::findSpans(const Corners3& corners) {
  const auto [top, middle, bottom] = fromTopToBottom(corners);
  const Edge longEdge(*top, *bottom);
  const Edge upperEdge(*top, *middle);
  const Edge lowerEdge(*middle, *bottom);
  const auto bounds = firstAfter(Lanes::of(0, top->y, bottom->y, 0), columnAndRows_);
  const int32_t firstRow = bounds[1];
  const int32_t endRow = bounds[2];
  for (int32_t y = firstRow; y < endRow; y += kRun) {
    const Lanes rows = Lanes::all(static_cast<float>(y)) + Lanes::of(0, 1, 2, 3);
    const Lanes oneEnd = longEdge.columnsAt(rows);
    const Lanes otherEnd = choose(rows <= Lanes::all(middle->y), upperEdge.columnsAt(rows), lowerEdge.columnsAt(rows));
    std::ranges::copy(firstAfter(smaller(oneEnd, otherEnd), columns_), &firstColumns_[y]);
    std::ranges::copy(firstAfter(larger(oneEnd, otherEnd), columns_), &endColumns_[y]);
  }
  return {static_cast<uint32_t>(firstRow), static_cast<uint32_t>(std::max(endRow - firstRow, 0))};
}

std::span<Fragment> TriangleScanner::scan(const Corners3& corners, const float* depths) {
  const float area = doubleArea(corners);
  if (area == 0) return {};
  const Range rows = findSpans(corners);
  const glm::vec3 origin = corners[0];
  const glm::vec3 toSecond = corners[1] - origin;
  const glm::vec3 toThird = corners[2] - origin;
  const float nearest = std::min({corners[0].z, corners[1].z, corners[2].z});
  const float perArea = 1 / area;
  const WeightPlane second{toThird.y * perArea, -toThird.x * perArea};
  const WeightPlane third{-toSecond.y * perArea, toSecond.x * perArea};

  const size_t most = size_t{rows.count} * side_ + kRun;
  if (fragments_.size() < most) fragments_.resize(most);
  Fragment* out = fragments_.data();
  const uint32_t side = side_;
  for (uint32_t y = rows.first; y < rows.end(); ++y) {
    const float row = static_cast<float>(y) - origin.y;
    const int32_t end = endColumns_[y];
    for (int32_t x = firstColumns_[y]; x < end; x += kRun) {
      const uint32_t subsample = (y - firstRow_) * side + x;
      const Lanes columns = Lanes::all(static_cast<float>(x) - origin.x) + Lanes::of(0, 1, 2, 3);
      uint32_t shown = (1U << std::min<int32_t>(end - x, kRun)) - 1;
      // Most of what is hidden is wholly behind, which shows before any weight is known.
      const Lanes known = depths != nullptr ? Lanes::loadUnaligned(depths + subsample) : Lanes::all(INFINITY);
      if ((shown & (Lanes::all(nearest) < known).bits()) == 0) continue;
      const Lanes u = second.at(columns, row);
      const Lanes v = third.at(columns, row);
      const Lanes depth = Lanes::all(origin.z) + u * Lanes::all(toSecond.z) + v * Lanes::all(toThird.z);
      shown &= (depth < known).bits();
      // All four are written and only the shown ones counted, since a branch on each would be mispredicted.
      for (uint32_t i = 0; i < kRun; ++i) {
        *out = {subsample + i, toArray(depth)[i], {toArray(u)[i], toArray(v)[i]}};
        out += shown >> i & 1;
      }
    }
  }
  return {fragments_.data(), out};
}

}  // namespace vgeo
