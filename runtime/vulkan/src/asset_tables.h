// One loaded asset, and its tables as the GPU reads them.
#pragma once

#include "memory.h"
#include "transforms.h"

namespace vgeo {

/// Where an asset's tables lie, in bytes from the first.
struct TableLayout {
  uint64_t levels = 0;  ///< The meshes are at 0.
  uint64_t groups = 0;
  uint64_t nodes = 0;
  uint64_t clusters = 0;
  uint64_t pages = 0;
  uint64_t materials = 0;
  uint64_t parts = 0;
  uint64_t runs = 0;
  uint64_t end = 0;
};

/// An assembly streams as an asset of its own, which the host never sees. It has no materials but its owner's.
struct LoadedAsset {
  AssetId id;
  AssetId assembly;                           ///< If it has one.
  AssetId owner;                              ///< If it is one.
  std::shared_ptr<const AssetReader> reader;  ///< Null until it has opened, and if it was refused.
  bool refused = false;
  TableLayout layout;
  TableHeap::Block tables;
  uint32_t treePasses = 0;
  std::vector<VgeoMesh> meshes;
  std::vector<VgeoMaterial> materials;
  FarSphere bounds;                  ///< Around all that an instance of the whole asset draws, in the asset's space.
  std::vector<uint32_t> separate;    ///< The placements that stay out of its assembly, ascending.
  std::vector<uint32_t> partMeshes;  ///< The meshes of the others.
  float paddingMetres = 0;           ///< The most that any of its materials has.
  // What the GPU has yet to see.
  bool newPadding = false;
  bool newTables = false;
  std::vector<uint32_t> editedMeshes;
  std::vector<uint32_t> editedMaterials;

  [[nodiscard]] bool hasAssembly() const { return reader && reader->assembly() != nullptr; }
  [[nodiscard]] bool isAssembly() const { return owner.index != kNone; }
  [[nodiscard]] VkDeviceAddress meshAddress(uint32_t mesh) const {
    return tables.region.address + uint64_t{mesh} * sizeof(VgeoMesh);
  }
};

/// How many tree passes reach the bottom of every loaded tree, in each round of selection.
struct TreePasses {
  uint32_t instances = 0;
  uint32_t parts = 0;  ///< 0 while no asset has an assembly, and there is no second round.
};

/// The format allows more than the passes' fields do. No cooked file comes near.
Status checkLimits(const AssetReader& reader);
uint32_t countTreePasses(const Asset& asset);

// `owner` is the asset that an assembly lies in, and null for any other.

TableLayout layOut(const Asset& asset, const LoadedAsset* owner);
/// Fills in all that follows from the reader and the place of the tables.
void describeAsset(LoadedAsset& loaded, const LoadedAsset* owner);
/// With every group absent.
std::vector<std::byte> buildTables(const LoadedAsset& loaded, const LoadedAsset* owner);

uint32_t groupBits(const Asset& asset, const Group& group, bool resident);
VgeoMaterial describeMaterial(const Material& material, const MaterialBinding& binding);

}  // namespace vgeo
