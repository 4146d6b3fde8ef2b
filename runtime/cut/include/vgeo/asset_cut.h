// Chooses the clusters of a whole placed asset on the CPU, through its assembly if it has one. It is what the GPU
// selects for an instance of a whole asset. Nothing here culls.
#pragma once

#include <vgeo/asset_reader.h>
#include <vgeo/cut.h>

namespace vgeo {

/// One placement, drawn by its own mesh's levels.
struct PartCut {
  uint32_t placement = 0;
  std::vector<BlendedCluster> clusters;
  bool operator==(const PartCut&) const = default;
};

struct AssetCut {
  std::vector<PartCut> parts;  ///< Ascending by placement.
  /// The clusters that are drawn in place of all other placements. They count into AssetReader::assembly's tables.
  std::vector<BlendedCluster> assembly;
  bool operator==(const AssetCut&) const = default;
};

struct AssetResidency {
  ResidentGroups meshes;    ///< For the asset's groups.
  ResidentGroups assembly;  ///< For those of its assembly.
};

/// The camera for which a threshold is a plain error in metres of the world.
inline constexpr CutCamera kErrorCamera{.projScale = 1, .orthographic = true};

/// `outer` applied after `inner`, as an instance's transform is after a placement's.
Transform compose(const Transform& outer, const Transform& inner);

/// The placements that are drawn in place of a source cluster of the asset's assembly.
std::span<const uint32_t> partsOf(const Asset& asset, uint32_t assemblyCluster);

/// `transform` places the asset in the world. As with selectBlendCut, the clusters of any one step are a whole cut.
AssetCut selectAssetCut(const AssetReader& reader, const Transform& transform, const CutCamera& camera,
                        const Band& band, const AssetResidency& resident = {});

/// The clusters that are drawn in one step of the band. Without blending, every step has them all.
Cut clustersInStep(std::span<const BlendedCluster> clusters, uint32_t step = 0);

/// The placements that one step of `cut` draws more than once, wholly or in part. Empty for a valid cut.
std::vector<uint32_t> findOverlaps(const AssetReader& reader, const AssetCut& cut, uint32_t step = 0);

/// The placements that one step of `cut` neither draws whole nor replaces. Empty for a valid cut.
std::vector<uint32_t> findHoles(const AssetReader& reader, const AssetCut& cut, uint32_t step = 0);

/// Over all steps.
uint64_t countTriangles(const AssetReader& reader, const AssetCut& cut);

}  // namespace vgeo
