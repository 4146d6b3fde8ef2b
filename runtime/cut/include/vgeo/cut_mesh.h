// The triangles of a cut, read from the file.
#pragma once

#include <vgeo/asset_reader.h>
#include <vgeo/page_view.h>

#include <functional>

namespace vgeo {

/// A plain indexed mesh, for collision, navigation and the like.
struct CutMesh {
  /// In mesh space: add Mesh::origin, then apply the placement. No two are equal, so a closed source stays closed.
  std::vector<Float3> positions;
  std::vector<uint32_t> indices;    ///< Three per triangle, counter-clockwise.
  std::vector<uint32_t> materials;  ///< One per triangle, into Asset::materials.
};

/// Reads the pages that hold `cut`, clusters of one mesh, and welds their triangles.
Result<CutMesh> readCutMesh(const AssetReader& reader, std::span<const uint32_t> cut);

/// Shows each cluster of `cut` to `visit` with all its attributes, page by page, and reads each page once.
/// The view lasts for the call.
Status visitClusters(const AssetReader& reader, std::span<const uint32_t> cut,
                     const std::function<void(uint32_t cluster, const ClusterView& view)>& visit);

}  // namespace vgeo
