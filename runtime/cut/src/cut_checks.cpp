// Both checks walk the clusters from the root down. A group's output lies in higher levels than its members, so all of
// it has been seen by the time that the members are.
#include <vgeo/cut.h>

#include <algorithm>
#include <cassert>

namespace vgeo {
namespace {

/// How often `cut` names each of the mesh's clusters.
std::vector<uint32_t> countUses(const Mesh& mesh, std::span<const uint32_t> cut) {
  std::vector<uint32_t> uses(mesh.clusters.count);
  for (const uint32_t cluster : cut) {
    assert(cluster >= mesh.clusters.first && cluster < mesh.clusters.end());
    ++uses[cluster - mesh.clusters.first];
  }
  return uses;
}

}  // namespace

std::vector<uint32_t> findOverlaps(const Asset& asset, uint32_t mesh, std::span<const uint32_t> cut) {
  const Range clusters = asset.meshes[mesh].clusters;
  const Range groups = asset.meshes[mesh].groups;
  const std::vector<uint32_t> uses = countUses(asset.meshes[mesh], cut);
  std::vector<bool> partlyReplaced(groups.count);
  std::vector<uint32_t> overlaps;
  for (uint32_t index = clusters.end(); index-- > clusters.first;) {
    const Cluster& cluster = asset.clusters[index];
    const uint32_t layers = uses[index - clusters.first] + (partlyReplaced[cluster.group - groups.first] ? 1 : 0);
    if (layers > 1) overlaps.push_back(index);
    if (layers > 0 && cluster.producer != kNone) partlyReplaced[cluster.producer - groups.first] = true;
  }
  std::ranges::reverse(overlaps);
  return overlaps;
}

std::vector<uint32_t> findHoles(const Asset& asset, uint32_t mesh, std::span<const uint32_t> cut) {
  const Range clusters = asset.meshes[mesh].clusters;
  const Range groups = asset.meshes[mesh].groups;
  const std::vector<uint32_t> uses = countUses(asset.meshes[mesh], cut);
  std::vector<bool> whollyReplaced(groups.count, true);
  whollyReplaced.back() = false;  // The root.
  std::vector<uint32_t> holes;
  for (uint32_t index = clusters.end(); index-- > clusters.first;) {
    const Cluster& cluster = asset.clusters[index];
    if (uses[index - clusters.first] > 0 || whollyReplaced[cluster.group - groups.first]) continue;
    if (cluster.producer == kNone) {
      holes.push_back(index);
    } else {
      whollyReplaced[cluster.producer - groups.first] = false;
    }
  }
  std::ranges::reverse(holes);
  return holes;
}

}  // namespace vgeo
