#include "dag/solid_step.h"

#include <algorithm>

#include "dag/partition.h"
#include "dag/reduce_group.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

// A group with more of its vertices locked than this can't be halved without harm. On a surface about a fifth are. In
// a lattice or a block of bricks, which fills a volume, a group must be far larger to have an inside.
constexpr float kMaxLockedShare = 0.45F;
// A group loads and switches at once, so only a stall makes one larger than this.
constexpr size_t kMaxRoomyGroupTriangles = 16 * kGroupTriangles;

float lockedShare(std::span<const OpenCluster> frontier) {
  size_t locked = 0;
  size_t vertices = 0;
  for (const OpenCluster& cluster : frontier) {
    locked += cluster.shared.count();
    vertices += cluster.stored.vertexCount;
  }
  return static_cast<float>(locked) / static_cast<float>(vertices);
}

/// Raises `groupTriangles` until the groups have room to be reduced.
std::vector<Range> partitionWithRoom(std::vector<OpenCluster>& frontier, size_t& groupTriangles, uint32_t round) {
  std::vector<Range> groups = partitionClusters(frontier, groupTriangles, round);
  while (groupTriangles < kMaxRoomyGroupTriangles && lockedShare(frontier) > kMaxLockedShare) {
    groupTriangles *= 2;
    groups = partitionClusters(frontier, groupTriangles, round);
  }
  return groups;
}

std::optional<Reduction> reduceMembers(std::span<const OpenCluster> members, const MeshContext& context,
                                       const ReduceOptions& options) {
  GroupInput input = gatherGroup(members, context.reference.source.format);
  if (context.plan.lockBorder) {
    std::ranges::transform(input.locked, openVertices(input.patch), input.locked.begin(), std::bit_or());
  }
  input.guards = context.guards.on(input.patch, input.error);
  return reduceGroup(input, context.reference, options);
}

}  // namespace

void reduceSolid(Branch& branch, const MeshContext& context, size_t triangles, float maxError) {
  size_t groupTriangles = kGroupTriangles;
  for (uint32_t number = 0; branch.frontierTriangles() > triangles; ++number) {
    const size_t before = branch.frontierTriangles();
    const std::vector<Range> groups = partitionWithRoom(branch.frontier, groupTriangles, number);
    const ReduceOptions options{samplesPerTriangle(before / 2), groups.size() == 1 && !context.plan.lockBorder,
                                context.plan.hasBacks};
    std::vector<Branch> results(groups.size());
    parallelTasks(groups.size(), [&](size_t g) {
      const auto members = std::span(branch.frontier).subspan(groups[g].first, groups[g].count);
      const std::optional<Reduction> reduction = reduceMembers(members, context, options);
      if (reduction && reduction->error <= maxError) {
        results[g] = closeGroup(members, *reduction);
        context.progress(reduction->patch.triangleCount());
      } else {
        std::ranges::move(members, std::back_inserter(results[g].frontier));
      }
    });
    branch.frontier.clear();
    for (Branch& result : results) branch.append(std::move(result));

    // Stalled groups meet new neighbours in the next round. When most stall, larger groups have less border to lock.
    const size_t after = branch.frontierTriangles();
    if (static_cast<float>(after) <= kMaxKeptShare * static_cast<float>(before)) continue;
    if (groups.size() == 1 || maxError < kRootError || groupTriangles > before) break;
    groupTriangles *= 2;
  }
}

}  // namespace vgeo
