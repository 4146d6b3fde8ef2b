#include "assemble/region_levels.h"

#include "dag/far_step.h"
#include "dag/foliage_step.h"
#include "dag/mesh_work.h"

namespace vgeo {
namespace {

/// The numbers of placements are no part of it, so adding or removing one elsewhere changes no key.
std::string keyOf(const RegionTask& task, const WholeContext& context) {
  const auto& [patch, error, bound, drawn] = task.original;
  Digest digest;
  digest.add(WorkKind::Region, task.isFoliage, task.goalTriangles, error, bound, task.frontier.size());
  addPatch(patch, digest);
  addPatch(drawn, digest);
  std::vector<uint32_t> materials = patch.materials;
  materials.insert(materials.end(), drawn.materials.begin(), drawn.materials.end());
  for (const OpenCluster& cluster : task.frontier) {
    digest.add(cluster.partTriangles);
    const DagGroup* producer = cluster.stored.producer;
    if (producer == nullptr) continue;
    digest.add(cluster.stored.material, cluster.codes, cluster.corners, producer->error, producer->bound);
    materials.push_back(cluster.stored.material);
  }
  addMaterials(materialsAround(materials), context.sampler, context.traits, digest);
  return digest.text();
}

std::vector<Reduction> findLevels(RegionTask task, const WholeContext& context) {
  const VertexFormat format = task.original.patch.format;
  Branch branch{.frontier = {task.frontier.begin(), task.frontier.end()}};
  if (!task.isFoliage) return findFarLevels(branch, std::move(task.original), context, task.goalTriangles);
  std::vector<Reduction> levels;
  size_t groups = 0;
  const Goal keepLevels = [&](size_t triangles, float /*error*/) {
    if (branch.groups.size() > groups) {
      groups = branch.groups.size();
      const DagGroup& group = *branch.groups.back();
      levels.push_back({gatherGroup(branch.frontier, format).patch, branch.frontierError(), group.method, group.bound});
    }
    return !branch.hasParts() && triangles <= task.goalTriangles;
  };
  reduceFoliage(branch, std::move(task.original), context, keepLevels);
  return levels;
}

void transferLevels(auto& transfer, std::vector<Reduction>& levels, const VertexFormat& format) {
  transfer.size(levels);
  for (Reduction& level : levels) {
    Patch& patch = level.patch;
    uint8_t baked = patch.baked() ? 1 : 0;
    transfer(level.error, level.method, level.bound, baked, patch.codes, patch.indices, patch.materials);
    patch.format = format;
    patch.layout = channelLayout(format, baked != 0);
  }
}

}  // namespace

std::vector<Reduction> levelsOfRegion(RegionTask task, const WholeContext& context, WorkCache* cache) {
  if (cache == nullptr) return findLevels(std::move(task), context);
  const VertexFormat format = task.original.patch.format;
  const std::string key = keyOf(task, context);
  std::vector<Reduction> levels;
  if (const auto stored = cache->find(WorkKind::Region, key)) {
    WorkReader read(*stored);
    transferLevels(read, levels, format);
    return levels;
  }
  levels = findLevels(std::move(task), context);
  WorkWriter write;
  transferLevels(write, levels, format);
  cache->store(key, write.bytes);
  return levels;
}

}  // namespace vgeo
