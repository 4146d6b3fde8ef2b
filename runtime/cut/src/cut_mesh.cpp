#include <vgeo/checksum.h>
#include <vgeo/cut_mesh.h>

#include <algorithm>
#include <unordered_map>

namespace vgeo {
namespace {

struct PositionHash {
  size_t operator()(const Float3& position) const {
    return checksum({reinterpret_cast<const uint8_t*>(position.data()), sizeof position});
  }
};

}  // namespace

Status visitClusters(const AssetReader& reader, std::span<const uint32_t> cut,
                     const std::function<void(uint32_t cluster, const ClusterView& view)>& visit) {
  const auto pageOf = [&](uint32_t cluster) { return reader.asset().clusters[cluster].page; };
  std::vector<uint32_t> byPage(cut.begin(), cut.end());
  std::ranges::stable_sort(byPage, {}, pageOf);
  for (auto next = byPage.begin(); next != byPage.end();) {
    const uint32_t page = pageOf(*next);
    const auto words = reader.readPage(page);
    if (!words) return words.error();
    for (; next != byPage.end() && pageOf(*next) == page; ++next) visit(*next, {*words, reader.slotOf(*next)});
  }
  return {};
}

Result<CutMesh> readCutMesh(const AssetReader& reader, std::span<const uint32_t> cut) {
  CutMesh mesh;
  std::unordered_map<Float3, uint32_t, PositionHash> indexAt;
  const Status status = visitClusters(reader, cut, [&](uint32_t cluster, const ClusterView& view) {
    std::array<uint32_t, kMaxClusterVertices> welded{};
    for (uint32_t vertex = 0; vertex < view.vertexCount(); ++vertex) {
      const auto [entry, isNew] = indexAt.try_emplace(view.position(vertex), mesh.positions.size());
      if (isNew) mesh.positions.push_back(entry->first);
      welded[vertex] = entry->second;
    }
    for (uint32_t triangle = 0; triangle < view.triangleCount(); ++triangle) {
      for (const uint32_t corner : view.triangle(triangle)) mesh.indices.push_back(welded[corner]);
      mesh.materials.push_back(reader.asset().clusters[cluster].material);
    }
  });
  if (!status) return status.error();
  return mesh;
}

}  // namespace vgeo
