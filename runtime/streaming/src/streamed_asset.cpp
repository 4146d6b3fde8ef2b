#include "streamed_asset.h"

#include <algorithm>

namespace vgeo {

StreamedAsset::StreamedAsset(AssetId id, std::shared_ptr<const AssetReader> reader)
    : id_(id),
      reader_(std::move(reader)),
      pages_(tables().pages.size()),
      residentGroups_(tables().groups.size()),
      residentGroupsByLevel_(tables().levels.size()),
      reportedWholeLevels_(tables().meshes.size(), kNone) {}

std::span<const uint32_t> StreamedAsset::dependenciesOf(uint32_t page) const {
  const Range dependencies = tables().pages[page].dependencies;
  return std::span(tables().pageDependencies).subspan(dependencies.first, dependencies.count);
}

void StreamedAsset::reportGroups(uint32_t page, bool resident, StreamingUpdate& update) {
  for (const uint32_t cluster : reader_->clustersOf(page)) {
    const uint32_t group = tables().clusters[cluster].group;
    if (cluster + 1 != tables().groups[group].clusters.end()) continue;
    residentGroups_[group] = resident ? 1 : 0;
    const uint32_t level = tables().meshes[meshOf(group)].levels.first + tables().groups[group].level;
    residentGroupsByLevel_[level] += resident ? 1 : -1;
    update.groups.push_back({id_, group, resident});
  }
}

void StreamedAsset::reportMeshOf(uint32_t group, StreamingUpdate& update) {
  const uint32_t mesh = meshOf(group);
  const Range levels = tables().meshes[mesh].levels;
  const auto isWhole = [&](uint32_t level) {
    return residentGroupsByLevel_[levels.first + level] == tables().levels[levels.first + level].groups.count;
  };
  uint32_t wholeFrom = levels.count;
  while (wholeFrom > 0 && isWhole(wholeFrom - 1)) --wholeFrom;
  if (std::exchange(reportedWholeLevels_[mesh], wholeFrom) != wholeFrom)
    update.meshes.push_back({id_, mesh, wholeFrom});
}

uint32_t StreamedAsset::meshOf(uint32_t group) const {
  const std::vector<Mesh>& meshes = tables().meshes;
  const auto endsBefore = [&](const Mesh& mesh) { return mesh.groups.end() <= group; };
  return static_cast<uint32_t>(std::ranges::partition_point(meshes, endsBefore) - meshes.begin());
}

}  // namespace vgeo
