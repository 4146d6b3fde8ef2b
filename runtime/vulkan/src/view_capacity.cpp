#include "view_capacity.h"

#include <algorithm>
#include <bit>

namespace vgeo {
namespace {

/// About a screen of smooth surfaces.
constexpr CutSize kSmallest{1 << 15, 1 << 20};

/// A first phase takes at most half of a list, and a need may double unforeseen. So a list that is half full grows, and
/// is then a third full.
uint64_t grown(uint64_t capacity, uint64_t need) { return 2 * need > capacity ? 3 * need : capacity; }

}  // namespace

ViewCapacity::ViewCapacity(const CutSize& limit, bool grows) : limit_(limit), held_(grows ? kSmallest : limit) {}

void ViewCapacity::holdRoots(const CutSize& roots) {
  held_ = {std::max(held_.clusters, std::bit_ceil(2 * roots.clusters)),
           std::max(held_.triangles, std::bit_ceil(2 * roots.triangles))};
}

void ViewCapacity::report(uint64_t frame, const CutSize& need) {
  reportedFrame_ = frame;
  held_ = {grown(held_.clusters, need.clusters), grown(held_.triangles, need.triangles)};
}

CutSize ViewCapacity::next() const {
  if (reportedFrame_ < distrustedFrame_) return limit_;
  return {std::min(held_.clusters, limit_.clusters), std::min(held_.triangles, limit_.triangles)};
}

}  // namespace vgeo
