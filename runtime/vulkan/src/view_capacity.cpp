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

ViewCapacity::ViewCapacity(const CutSize& limit, bool grows) : limit_(limit), forNeed_(grows ? kSmallest : limit) {}

CutSize ViewCapacity::next(const CutSize& roots, bool hasDetail) const {
  if (hasDetail && !isMeasured_) return limit_;
  return {std::min(std::max(forNeed_.clusters, std::bit_ceil(2 * roots.clusters)), limit_.clusters),
          std::min(std::max(forNeed_.triangles, std::bit_ceil(2 * roots.triangles)), limit_.triangles)};
}

void ViewCapacity::report(const CutSize& need) {
  isMeasured_ = true;
  forNeed_ = {grown(forNeed_.clusters, need.clusters), grown(forNeed_.triangles, need.triangles)};
}

}  // namespace vgeo
