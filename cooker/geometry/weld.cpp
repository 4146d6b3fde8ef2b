#include "geometry/weld.h"

#include <vgeo/asset.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "geometry/hash.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

// A bin's hash table stays in the processor's cache.
constexpr size_t kBinPoints = 16384;
constexpr size_t kMaxBins = 2048;
constexpr size_t kMaxRuns = 64;

uint64_t hashPoint(const glm::ivec3& point) { return hashCodes(std::array{point.x, point.y, point.z}); }

struct Entry {
  glm::ivec3 point;
  uint32_t index;
};

/// `entries` ascend by index.
void matchEntries(std::span<const Entry> entries, std::vector<uint32_t>& first) {
  std::vector<uint32_t> table(std::bit_ceil(entries.size() * 2 + 1), kNone);
  const size_t mask = table.size() - 1;
  for (uint32_t i = 0; i < entries.size(); ++i) {
    size_t slot = hashPoint(entries[i].point) & mask;
    while (table[slot] != kNone && entries[table[slot]].point != entries[i].point) slot = (slot + 1) & mask;
    if (table[slot] == kNone) table[slot] = i;
    first[entries[i].index] = entries[table[slot]].index;
  }
}

}  // namespace

std::vector<uint32_t> firstEqualPoints(std::span<const glm::ivec3> points) {
  const size_t bins = std::min(std::bit_ceil(points.size() / kBinPoints + 1), kMaxBins);
  const size_t grain = std::max(kCheapGrain, points.size() / kMaxRuns + 1);
  const size_t runs = (points.size() + grain - 1) / grain;
  const auto cellOf = [&](size_t i, size_t run) { return (hashPoint(points[i]) >> 48 & (bins - 1)) + run * bins; };

  // A stable counting sort into bins, each run of points writing to its own part of each bin.
  std::vector<uint32_t> next(runs * bins);
  parallelRuns(points.size(), grain, [&](size_t begin, size_t end) {
    for (size_t i = begin, run = begin / grain; i < end; ++i) ++next[cellOf(i, run)];
  });
  std::vector<uint32_t> starts(bins + 1);
  for (size_t bin = 0; bin < bins; ++bin) {
    starts[bin + 1] = starts[bin];
    for (size_t run = 0; run < runs; ++run) starts[bin + 1] += std::exchange(next[bin + run * bins], starts[bin + 1]);
  }
  const auto entries = std::make_unique_for_overwrite<Entry[]>(points.size());
  parallelRuns(points.size(), grain, [&](size_t begin, size_t end) {
    for (size_t i = begin, run = begin / grain; i < end; ++i) {
      entries[next[cellOf(i, run)]++] = {points[i], static_cast<uint32_t>(i)};
    }
  });

  auto first = largeVector<uint32_t>(points.size());
  parallelTasks(bins,
                [&](size_t bin) { matchEntries({entries.get() + starts[bin], starts[bin + 1] - starts[bin]}, first); });
  return first;
}

Twins findTwins(std::span<const uint32_t> indices, std::span<const uint32_t> places) {
  auto keys = largeVector<glm::ivec3>(indices.size() / 3);
  Twins twins{.winding = std::vector<uint8_t>(keys.size())};
  parallelEach(keys.size(), [&](size_t t) {
    std::array corners{places[indices[3 * t]], places[indices[3 * t + 1]], places[indices[3 * t + 2]]};
    std::ranges::rotate(corners, std::ranges::min_element(corners));
    twins.winding[t] = corners[1] < corners[2] ? 0 : 1;
    keys[t] = {corners[0], std::min(corners[1], corners[2]), std::max(corners[1], corners[2])};
  });
  twins.first = firstEqualPoints(keys);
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
