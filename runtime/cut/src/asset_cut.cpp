#include <vgeo/asset_cut.h>

#include <algorithm>
#include <cassert>

namespace vgeo {
namespace {

/// For each placement, how one step of a cut draws it.
struct Coverage {
  uint32_t layers = 0;
  bool whole = false;
};

/// What the assembly's clusters cover. Its source clusters are no part of a cut, so those that the drawn clusters
/// don't replace are just the ones that the checks for a mesh call holes.
void addAssembly(const AssetReader& reader, const Cut& drawn, std::vector<Coverage>& coverage) {
  const Asset& assembly = reader.assembly()->asset();
  const std::vector<uint32_t> unreplaced = findHoles(assembly, 0, drawn);
  // For each group, the most drawn clusters that lie above one another in its place.
  std::vector<uint32_t> layersAbove(assembly.groups.size());
  std::vector<uint32_t> uses(assembly.clusters.size());
  for (const uint32_t cluster : drawn) ++uses[cluster];
  for (auto index = static_cast<uint32_t>(assembly.clusters.size()); index-- > 0;) {
    const Cluster& cluster = assembly.clusters[index];
    const uint32_t layers = layersAbove[cluster.group] + uses[index];
    if (cluster.producer != kNone) {
      layersAbove[cluster.producer] = std::max(layersAbove[cluster.producer], layers);
      continue;
    }
    for (const uint32_t part : partsOf(reader.asset(), index)) {
      coverage[part] = {layers, uses[index] == 0 && !std::ranges::binary_search(unreplaced, index)};
    }
  }
}

std::vector<uint32_t> findPlacements(const AssetReader& reader, const AssetCut& cut, uint32_t step,
                                     bool (*isAtFault)(const Coverage&)) {
  const Asset& asset = reader.asset();
  std::vector<Coverage> coverage(asset.placements.size());
  if (reader.assembly() != nullptr) addAssembly(reader, clustersInStep(cut.assembly, step), coverage);
  for (const PartCut& part : cut.parts) {
    const Cut clusters = clustersInStep(part.clusters, step);
    if (clusters.empty()) continue;
    const uint32_t mesh = asset.placements[part.placement].mesh;
    coverage[part.placement].layers += findOverlaps(asset, mesh, clusters).empty() ? 1 : 2;
    coverage[part.placement].whole |= findHoles(asset, mesh, clusters).empty();
  }
  std::vector<uint32_t> found;
  for (uint32_t placement = 0; placement < coverage.size(); ++placement) {
    if (isAtFault(coverage[placement])) found.push_back(placement);
  }
  return found;
}

}  // namespace

Transform compose(const Transform& outer, const Transform& inner) {
  Transform product;
  for (size_t r = 0; r < 3; ++r) {
    const auto& row = outer.rows[r];
    for (size_t c = 0; c < 4; ++c) {
      product.rows[r][c] =
          row[0] * inner.rows[0][c] + row[1] * inner.rows[1][c] + row[2] * inner.rows[2][c] + (c == 3 ? row[3] : 0);
    }
  }
  return product;
}

std::span<const uint32_t> partsOf(const Asset& asset, uint32_t assemblyCluster) {
  const auto run = std::ranges::lower_bound(asset.assembly.runs, assemblyCluster, {}, &PartRun::cluster);
  assert(run != asset.assembly.runs.end() && run->cluster == assemblyCluster);
  return std::span(asset.assembly.parts).subspan(run->parts.first, run->parts.count);
}

AssetCut selectAssetCut(const AssetReader& reader, const Transform& transform, const CutCamera& camera,
                        const Band& band, const AssetResidency& resident) {
  const Asset& asset = reader.asset();
  AssetCut cut;
  const auto addPart = [&](uint32_t index, uint8_t endStep) {
    const Placement& placement = asset.placements[index];
    const CutView view = makeCutView(asset.meshes[placement.mesh], compose(transform, placement.transform), camera);
    std::vector<BlendedCluster> clusters = selectBlendCut(asset, placement.mesh, view, band, resident.meshes);
    for (BlendedCluster& cluster : clusters) cluster.endStep = std::min(cluster.endStep, endStep);
    std::erase_if(clusters, [](const BlendedCluster& cluster) { return cluster.firstStep >= cluster.endStep; });
    cut.parts.push_back({index, std::move(clusters)});
  };
  for (uint32_t index = 0; index < asset.placements.size(); ++index) {
    if (reader.assembly() == nullptr || asset.placements[index].separate) addPart(index, kBlendSteps);
  }
  if (reader.assembly() == nullptr) return cut;

  const Asset& assembly = reader.assembly()->asset();
  const CutView view = makeCutView(assembly.meshes[0], transform, camera);
  for (const BlendedCluster& selected : selectBlendCut(assembly, 0, view, band, resident.assembly)) {
    if (assembly.clusters[selected.cluster].producer != kNone) {
      cut.assembly.push_back(selected);
      continue;
    }
    for (const uint32_t part : partsOf(asset, selected.cluster)) addPart(part, selected.endStep);
  }
  std::ranges::sort(cut.parts, {}, &PartCut::placement);
  return cut;
}

Cut clustersInStep(std::span<const BlendedCluster> clusters, uint32_t step) {
  Cut cut;
  for (const BlendedCluster& blended : clusters) {
    if (blended.firstStep <= step && step < blended.endStep) cut.push_back(blended.cluster);
  }
  return cut;
}

std::vector<uint32_t> findOverlaps(const AssetReader& reader, const AssetCut& cut, uint32_t step) {
  return findPlacements(reader, cut, step, [](const Coverage& coverage) { return coverage.layers > 1; });
}

std::vector<uint32_t> findHoles(const AssetReader& reader, const AssetCut& cut, uint32_t step) {
  return findPlacements(reader, cut, step, [](const Coverage& coverage) { return !coverage.whole; });
}

uint64_t countTriangles(const AssetReader& reader, const AssetCut& cut) {
  uint64_t triangles = 0;
  const auto add = [&](const Asset& tables, std::span<const BlendedCluster> clusters) {
    for (const BlendedCluster& blended : clusters) triangles += tables.clusters[blended.cluster].triangleCount;
  };
  for (const PartCut& part : cut.parts) add(reader.asset(), part.clusters);
  if (reader.assembly() != nullptr) add(reader.assembly()->asset(), cut.assembly);
  return triangles;
}

}  // namespace vgeo
