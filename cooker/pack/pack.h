// The last stage: DAGs, placements, materials and images to the bytes of a .vgeo.
#pragma once

#include <vgeo/asset_reader.h>

#include <set>

#include "dag/mesh_dag.h"

namespace vgeo {

/// Its functions throw CookError.
class Packer {
 public:
  /// `materials` are numbered as patches number them. Stand-ins that no cluster uses are left out of the file.
  Packer(std::span<const MeshDag> meshes, std::vector<Placement> placements, std::span<const Material> materials,
         std::span<const SourceImage> images);

  /// The asset so far, without the bytes of its images.
  [[nodiscard]] AssetReader read() const;
  /// The placements that are not separate. read() cannot tell, since a file without an assembly marks none.
  [[nodiscard]] std::vector<uint32_t> partPlacements() const;
  /// For each of its materials, the number that patches have for it.
  [[nodiscard]] std::span<const uint32_t> patchMaterials() const { return patchMaterials_; }

  void addSceneNodes(std::vector<SceneNode> nodes) { asset_.sceneNodes = std::move(nodes); }
  void addAssembly(const MeshDag& assembly);

  /// `images` are those that it was made with.
  std::vector<uint8_t> finish(std::vector<SourceImage> images, bool embedImages) &&;

 private:
  using Blobs = std::vector<std::vector<uint8_t>>;

  uint32_t numberOf(uint32_t patchMaterial);
  /// Fills the tables of meshes and pages, and returns the clusters' geometry in their order.
  std::vector<const EncodedCluster*> packMeshes(std::span<const MeshDag> meshes, Asset& asset, Blobs& blobs);

  std::span<const Material> materials_;
  std::vector<uint32_t> numbers_;  ///< The reverse of patchMaterials_.
  std::vector<uint32_t> patchMaterials_;
  std::set<std::string> names_;
  Asset asset_;
  Blobs blobs_;
};

}  // namespace vgeo
