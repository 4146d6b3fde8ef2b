#include "geometry/fans.h"

#include <atomic>
#include <numeric>

#include "geometry/parallel.h"

namespace vgeo {

Fans findFans(const Patch& patch, std::span<const uint32_t> places) {
  Fans fans{std::vector<uint32_t>(places.size()), largeVector<uint32_t>(patch.indices.size())};
  const auto next = [&](size_t corner) {
    return std::atomic_ref(fans.ends[places[patch.indices[corner]]]).fetch_add(1, std::memory_order_relaxed);
  };
  parallelEach(patch.indices.size(), next);
  std::exclusive_scan(fans.ends.begin(), fans.ends.end(), fans.ends.begin(), 0U);
  parallelEach(patch.indices.size(), [&](size_t corner) { fans.corners[next(corner)] = corner; });
  return fans;
}

}  // namespace vgeo
