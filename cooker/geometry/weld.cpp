#include "geometry/weld.h"

#include <vgeo/asset.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include "geometry/hash.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

// A bin's hash table stays in the processor's cache.
constexpr size_t kBinPoints = 16384;
constexpr size_t kMostUnbinnedPoints = 8 * kBinPoints;
// These two bound the table of counts, which has one for each run of points in each bin.
constexpr size_t kMaxBins = 2048;
constexpr size_t kMaxRuns = 64;

uint64_t hashOf(const glm::ivec3& point) { return hashPoint(point.x, point.y, point.z); }

struct NumberedPoint {
  glm::ivec3 point;
  uint32_t index;
};

/// The points ascend by index.
void matchPoints(size_t count, const auto& numberedAt, std::vector<uint32_t>& first) {
  std::vector<uint32_t> table(std::bit_ceil(count * 2 + 1), kNone);
  const size_t mask = table.size() - 1;
  for (uint32_t i = 0; i < count; ++i) {
    const NumberedPoint numbered = numberedAt(i);
    size_t entry = hashOf(numbered.point) & mask;
    while (table[entry] != kNone && numberedAt(table[entry]).point != numbered.point) entry = (entry + 1) & mask;
    if (table[entry] == kNone) table[entry] = i;
    first[numbered.index] = numberedAt(table[entry]).index;
  }
}

std::vector<uint32_t> findFirstEqual(size_t count, const auto& pointAt) {
  if (count <= kMostUnbinnedPoints) {
    std::vector<uint32_t> first(count);
    matchPoints(count, [&](uint32_t i) { return NumberedPoint{pointAt(i), i}; }, first);
    return first;
  }
  const size_t bins = std::min(std::bit_ceil(count / kBinPoints + 1), kMaxBins);
  const size_t grain = std::max(kCheapGrain, count / kMaxRuns + 1);
  const size_t runs = (count + grain - 1) / grain;
  const auto cellOf = [&](size_t i, size_t run) { return (hashOf(pointAt(i)) >> 48 & (bins - 1)) + run * bins; };

  // A stable counting sort into bins, each run of points writing to its own stretch of each bin.
  std::vector<uint32_t> next(runs * bins);
  parallelRuns(count, grain, [&](size_t begin, size_t end) {
    for (size_t i = begin, run = begin / grain; i < end; ++i) ++next[cellOf(i, run)];
  });
  std::vector<uint32_t> starts(bins + 1);
  for (size_t bin = 0; bin < bins; ++bin) {
    uint32_t end = starts[bin];
    for (size_t run = 0; run < runs; ++run) {
      const uint32_t points = next[bin + run * bins];
      next[bin + run * bins] = end;
      end += points;
    }
    starts[bin + 1] = end;
  }
  auto binned = unsetVector<NumberedPoint>(count);
  parallelRuns(count, grain, [&](size_t begin, size_t end) {
    for (size_t i = begin, run = begin / grain; i < end; ++i) {
      binned[next[cellOf(i, run)]++] = {pointAt(i), static_cast<uint32_t>(i)};
    }
  });

  auto first = largeVector<uint32_t>(count);
  parallelTasks(bins, [&](size_t bin) {
    matchPoints(starts[bin + 1] - starts[bin], [&](uint32_t i) { return binned[starts[bin] + i]; }, first);
  });
  return first;
}

}  // namespace

std::vector<uint32_t> firstEqualPoints(std::span<const glm::ivec3> points) {
  return findFirstEqual(points.size(), [&](size_t i) { return points[i]; });
}

std::vector<uint32_t> firstEqualPoints(std::span<const int32_t> codes, size_t stride) {
  const auto pointAt = [&](size_t i) {
    return glm::ivec3(codes[i * stride], codes[i * stride + 1], codes[i * stride + 2]);
  };
  return findFirstEqual(codes.empty() ? 0 : codes.size() / stride, pointAt);
}

Twins findTwins(std::span<const uint32_t> indices, std::span<const uint32_t> places) {
  const auto lowestFirst = [&](size_t t) {
    const std::array p{places[indices[3 * t]], places[indices[3 * t + 1]], places[indices[3 * t + 2]]};
    const size_t k = std::ranges::min_element(p) - p.begin();
    return std::array{p[k], p[(k + 1) % 3], p[(k + 2) % 3]};
  };
  // Twins have the same lowest place. Each place lists its triangles, in any order and counted from 1. Until a list is
  // sorted, its links lie in Twins::first.
  Twins twins{largeVector<uint32_t>(indices.size() / 3), largeVector<uint8_t>(indices.size() / 3)};
  auto lists = largeVector<uint32_t>(places.size());
  parallelEach(twins.first.size(), [&](size_t t) {
    const auto corners = lowestFirst(t);
    twins.winding[t] = corners[1] < corners[2] ? 0 : 1;
    twins.first[t] = std::atomic_ref(lists[corners[0]]).exchange(t + 1, std::memory_order_relaxed);
  });
  std::atomic<bool> exist = false;
  parallelRuns(lists.size(), kCheapGrain, [&](size_t begin, size_t end) {
    std::vector<std::pair<uint64_t, uint32_t>> listed;  // The other two places, and the triangle.
    for (size_t place = begin; place < end; ++place) {
      listed.clear();
      for (uint32_t link = lists[place]; link != 0; link = twins.first[link - 1]) {
        const auto corners = lowestFirst(link - 1);
        listed.emplace_back(uint64_t{std::min(corners[1], corners[2])} << 32 | std::max(corners[1], corners[2]),
                            link - 1);
      }
      std::ranges::sort(listed);
      for (size_t i = 0; i < listed.size(); ++i) {
        const bool isTwin = i > 0 && listed[i].first == listed[i - 1].first;
        twins.first[listed[i].second] = isTwin ? twins.first[listed[i - 1].second] : listed[i].second;
        if (isTwin) exist.store(true, std::memory_order_relaxed);
      }
    }
  });
  twins.exist = exist;
  return twins;
}

uint64_t borderHash(std::span<const uint32_t> indices, std::span<const uint32_t> places) {
  uint64_t sum = 0;
  for (size_t i = 0; i < indices.size(); ++i) {
    const uint32_t from = places[indices[i]];
    const uint32_t to = places[indices[i - i % 3 + (i + 1) % 3]];
    sum += mixHash(mixHash(1, from), to) - mixHash(mixHash(1, to), from);
  }
  return sum;
}

}  // namespace vgeo
