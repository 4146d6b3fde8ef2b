#include "dag/solid_step.h"

#include <algorithm>

#include "dag/partition.h"
#include "dag/reduce_group.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

std::optional<Reduction> reduceMembers(std::span<const OpenCluster> members, const MeshContext& context,
                                       const ReduceOptions& options) {
  GroupInput input = gatherGroup(members, context.reference.source.format);
  if (context.lockBorder)
    std::ranges::transform(input.locked, openVertices(input.patch), input.locked.begin(), std::bit_or());
  return reduceGroup(input, context.reference, options);
}

}  // namespace

void reduceSolid(Branch& branch, const MeshContext& context, size_t triangles, float maxError) {
  size_t groupTriangles = kGroupTriangles;
  for (uint32_t number = 0; branch.frontierTriangles() > triangles; ++number) {
    const size_t before = branch.frontierTriangles();
    const std::vector<Range> groups = partitionClusters(branch.frontier, groupTriangles, number);
    const ReduceOptions options{samplesPerTriangle(before / 2), groups.size() == 1 && !context.lockBorder};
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
