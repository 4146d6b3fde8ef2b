#include "dag/partition.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "geometry/bisect.h"
#include "geometry/hash.h"
#include "geometry/parallel.h"
#include "geometry/weld.h"

namespace vgeo {
namespace {

// Runs of clusters are partitioned side by side. Their borders are a few percent of all group borders. A small frontier
// gets shorter runs, so that it still has several, and their borders are then up to a tenth.
constexpr size_t kMostRunClusters = 1024;
constexpr size_t kFewestRunClusters = 256;
constexpr size_t kWantedRuns = 16;
// meshoptimizer's time for each group grows with the square of its clusters. Larger groups are cut by place alone.
constexpr size_t kMaxGrownClusters = 40;
constexpr size_t kClusterGrain = 256;

/// The vertices of a frontier, cluster by cluster, each as the number of the first at its place.
struct Places {
  std::vector<uint32_t> starts;
  std::vector<uint32_t> firsts;

  [[nodiscard]] std::span<const uint32_t> of(size_t cluster) const {
    return std::span(firsts).subspan(starts[cluster], starts[cluster + 1] - starts[cluster]);
  }
};

void forEachCluster(size_t count, const auto& body) {
  parallelRuns(count, kClusterGrain, [&](size_t begin, size_t end) {
    for (size_t c = begin; c < end; ++c) body(c);
  });
}

Places findPlaces(std::span<const OpenCluster> frontier) {
  Places places{.starts = {0}};
  for (const OpenCluster& cluster : frontier)
    places.starts.push_back(places.starts.back() + cluster.stored.vertexCount);
  auto points = unsetVector<glm::ivec3>(places.starts.back());
  forEachCluster(frontier.size(), [&](size_t c) {
    for (size_t v = 0; v < frontier[c].stored.vertexCount; ++v) points[places.starts[c] + v] = frontier[c].point(v);
  });
  places.firsts = firstEqualPoints(points);
  return places;
}

/// The clusters' centres, seen along axes that turn from round to round.
std::vector<Item> turnedCentres(std::span<const OpenCluster> frontier, uint32_t round) {
  const auto randomAxis = [&](uint64_t salt) {
    return glm::vec3(hashUnit(round, salt), hashUnit(round, salt + 1), hashUnit(round, salt + 2)) - 0.5F;
  };
  const glm::vec3 x = normalisedOr(randomAxis(0), {1, 0, 0});
  const glm::vec3 y = normalisedOr(glm::cross(x, randomAxis(3)), {0, 1, 0});
  const glm::vec3 z = glm::cross(x, y);
  std::vector<Item> items(frontier.size());
  for (uint32_t c = 0; c < frontier.size(); ++c) {
    const Float3& at = frontier[c].stored.encoded.cullBounds.centre;
    const glm::vec3 centre(at[0], at[1], at[2]);
    items[c] = {{glm::dot(centre, x), glm::dot(centre, y), glm::dot(centre, z)}, c};
  }
  return items;
}

/// Sorts one run by group, and returns the groups' sizes.
std::vector<uint32_t> partitionRun(std::span<const OpenCluster> frontier, const Places& places, std::span<Item> run,
                                   size_t targetTriangles) {
  size_t triangles = 0;
  std::vector<glm::ivec3> keys;
  std::vector<glm::vec3> positions;
  std::vector<uint32_t> counts;
  keys.reserve(run.size() * kMaxClusterVertices);
  positions.reserve(run.size() * kMaxClusterVertices);
  for (const Item& item : run) {
    const OpenCluster& cluster = frontier[item.id];
    triangles += cluster.stored.triangleCount;
    counts.push_back(cluster.stored.vertexCount);
    for (size_t v = 0; v < cluster.stored.vertexCount; ++v) {
      keys.emplace_back(places.of(item.id)[v], 0, 0);
      positions.emplace_back(cluster.point(v));
    }
  }
  const std::vector<uint32_t> vertices = firstEqualPoints(keys);
  const size_t targetClusters = std::max<size_t>(2, targetTriangles * run.size() / triangles);
  std::vector<uint32_t> groupOf(run.size());
  std::vector<uint32_t> sizes(meshopt_partitionClusters(groupOf.data(), vertices.data(), vertices.size(), counts.data(),
                                                        counts.size(), &positions[0].x, positions.size(),
                                                        sizeof(glm::vec3), targetClusters));
  for (const uint32_t group : groupOf) ++sizes[group];
  std::vector<uint32_t> next(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), next.begin(), 0U);
  const std::vector<Item> unsorted(run.begin(), run.end());
  for (size_t i = 0; i < run.size(); ++i) run[next[groupOf[i]]++] = unsorted[i];
  return sizes;
}

void markSharedVertices(std::span<OpenCluster> frontier, const Places& places, std::span<const uint32_t> groupOf) {
  // A place's first vertex names one of its groups. Any other group that finds it there marks it.
  auto owners = unsetVector<uint32_t>(places.firsts.size());
  forEachCluster(frontier.size(),
                 [&](size_t c) { std::fill_n(&owners[places.starts[c]], places.of(c).size(), groupOf[c]); });
  std::vector<uint8_t> shared(places.firsts.size());
  forEachCluster(frontier.size(), [&](size_t c) {
    for (const uint32_t first : places.of(c)) {
      if (owners[first] != groupOf[c]) std::atomic_ref(shared[first]).store(1, std::memory_order_relaxed);
    }
  });
  forEachCluster(frontier.size(), [&](size_t c) {
    for (size_t v = 0; v < places.of(c).size(); ++v) frontier[c].shared[v] = shared[places.of(c)[v]] != 0;
  });
}

}  // namespace

std::vector<Range> partitionClusters(std::vector<OpenCluster>& frontier, size_t targetTriangles, uint32_t round) {
  size_t triangles = 0;
  for (const OpenCluster& cluster : frontier) triangles += cluster.stored.triangleCount;
  // Up to one and a half groups stay one, which has no border to lock.
  if (2 * triangles <= 3 * targetTriangles) {
    for (OpenCluster& cluster : frontier) cluster.shared.reset();
    return {{0, static_cast<uint32_t>(frontier.size())}};
  }

  const Places places = findPlaces(frontier);
  std::vector<Item> items = turnedCentres(frontier, round);
  const size_t targetClusters = targetTriangles * frontier.size() / triangles;
  const bool byPlace = targetTriangles > kMaxGrownClusters * kMaxClusterTriangles;
  const size_t runClusters = std::clamp(frontier.size() / kWantedRuns, kFewestRunClusters, kMostRunClusters);
  const std::vector<Range> runs = splitIntoRuns(items, byPlace ? targetClusters : runClusters);
  std::vector<std::vector<uint32_t>> sizes(runs.size());
  parallelTasks(runs.size(), [&](size_t r) {
    sizes[r] = byPlace ? std::vector{runs[r].count}
                       : partitionRun(frontier, places, std::span(items).subspan(runs[r].first, runs[r].count),
                                      targetTriangles);
  });

  std::vector<Range> groups;
  std::vector<uint32_t> groupOf(frontier.size());
  for (const auto& run : sizes) {
    for (const uint32_t size : run) {
      const Range group{groups.empty() ? 0 : groups.back().end(), size};
      for (uint32_t i = group.first; i < group.end(); ++i) groupOf[items[i].id] = groups.size();
      groups.push_back(group);
    }
  }
  markSharedVertices(frontier, places, groupOf);

  std::vector<OpenCluster> sorted(frontier.size());
  forEachCluster(frontier.size(), [&](size_t i) { sorted[i] = std::move(frontier[items[i].id]); });
  frontier = std::move(sorted);
  return groups;
}

}  // namespace vgeo
