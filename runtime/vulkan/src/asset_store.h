// The loaded assets on the GPU: their tables, and the pool that holds their pages.
#pragma once

#include <utility>

#include "memory.h"

namespace vgeo {

/// Where an asset's tables lie, in bytes from the first.
struct TableLayout {
  uint64_t levels = 0;  ///< The meshes are at 0.
  uint64_t groups = 0;
  uint64_t nodes = 0;
  uint64_t clusters = 0;
  uint64_t pages = 0;
  uint64_t materials = 0;
  uint64_t end = 0;
};

struct LoadedAsset {
  AssetId id;
  std::shared_ptr<const AssetReader> reader;  ///< Null until it has opened, and if it was refused.
  bool refused = false;
  TableLayout layout;
  TableHeap::Block tables;
  uint32_t treePasses = 0;
  std::vector<VgeoMesh> meshes;
  std::vector<VgeoMaterial> materials;
  // What the GPU has yet to see.
  bool newTables = false;
  std::vector<uint32_t> editedMeshes;
  std::vector<uint32_t> editedMaterials;

  [[nodiscard]] VkDeviceAddress meshAddress(uint32_t mesh) const {
    return tables.region.address + uint64_t{mesh} * sizeof(VgeoMesh);
  }
};

class AssetStore {
 public:
  AssetStore(Context& context, Streamer streamer);
  Status allocatePool();

  Result<AssetId> load(std::shared_ptr<ByteSource> source);
  AssetId loadAsync(Streamer::SourceOpener open);
  void unload(AssetId id);
  [[nodiscard]] AssetState state(AssetId id) const;
  /// Null unless the asset is Opened or Ready.
  [[nodiscard]] const LoadedAsset* find(AssetId id) const;
  Status bindMaterial(AssetId id, uint32_t material, const MaterialBinding& binding);
  Status setDrawDistance(AssetId id, uint32_t mesh, float metres);

  /// Hands streaming what the views of a frame wanted.
  void want(const VgeoWantCounts& counts, std::span<const VgeoWant> wants);
  /// Once a frame: lets streaming decide, and uploads its pages and all edits.
  Status update(Uploader& uploader);

  /// How many tree passes reach the bottom of every loaded tree.
  [[nodiscard]] uint32_t treePasses() const;
  Streamer& streamer() { return streamer_; }
  [[nodiscard]] const Streamer& streamer() const { return streamer_; }
  std::vector<Error> takeErrors() { return std::exchange(errors_, {}); }

 private:
  LoadedAsset* edit(AssetId id);
  LoadedAsset& add(AssetId id);
  Status open(LoadedAsset& asset);
  Status uploadPage(const StreamingUpdate::Upload& page, Uploader& uploader);
  void applyResidency(const StreamingUpdate& update, Uploader& uploader);
  Status uploadEdits(Uploader& uploader);

  Context& context_;
  Streamer streamer_;
  TableHeap heap_;
  std::vector<Buffer> pool_;
  std::vector<LoadedAsset> assets_;  ///< By AssetId::index.
  std::vector<uint32_t> edited_;     ///< Into assets_, with repeats.
  std::array<uint32_t, VGEO_MAX_TREE_PASSES + 1> assetsByTreePasses_{};
  std::vector<Error> errors_;
};

}  // namespace vgeo
