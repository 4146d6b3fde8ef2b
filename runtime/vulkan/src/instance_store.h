// The placed meshes. Each has a slot that never changes; an instance of a whole asset is a chain of them.
#pragma once

#include "asset_store.h"
#include "cell_map.h"

namespace vgeo {

class InstanceStore {
 public:
  InstanceStore(Context& context, const AssetStore& assets) : context_(context), assets_(assets) {}

  Result<InstanceId> place(AssetId asset, const Transform& transform, const InstanceOptions& options);
  Status move(InstanceId id, const Transform& transform);
  void setHidden(InstanceId id, bool hidden);
  void setUser(InstanceId id, uint32_t user);
  void setMask(InstanceId id, uint32_t mask);
  void remove(InstanceId id);
  void removeAllOf(AssetId asset);
  /// After the mesh's draw distance has changed.
  void refreshAllOf(AssetId asset, uint32_t mesh);

  /// Once a frame: makes room on the GPU, and uploads the edits.
  Status update(VkCommandBuffer cmd, Uploader& uploader);

  [[nodiscard]] uint32_t count() const { return count_; }
  /// These describe the GPU's copy, as of the last update.
  void describe(VgeoView& view) const;

 private:
  struct Slot {
    VgeoInstance gpu{};
    CellMap::Member member;
    AssetId asset;
    uint32_t mesh = 0;
    uint32_t placement = kNone;
    uint32_t next = kNone;
    uint32_t generation = 0;
    uint32_t placeInAsset = kNone;  ///< In firstSlots_, if it is the first of a living instance.
    uint32_t mask = 0;
    bool hidden = false;
    bool edited = false;
    bool uploaded = false;  ///< A frame has seen it.
  };

  [[nodiscard]] bool isAlive(InstanceId id) const;
  uint32_t takeSlot();
  Slot& edit(uint32_t index);
  /// Sets the slot's transform and bounds.
  void locate(uint32_t index, const Transform& transform);
  void refreshMember(uint32_t index, const CellMap::Key& oldKey);

  Context& context_;
  const AssetStore& assets_;
  std::deque<Slot> slots_;
  std::vector<uint32_t> unused_;
  std::vector<uint32_t> removed_;  ///< Unused after the next frame, whose occluders may still name them.
  std::vector<uint32_t> edited_;
  std::vector<std::vector<uint32_t>> firstSlots_;  ///< By AssetId::index.
  uint32_t count_ = 0;
  CellMap cells_;
  uint32_t uploadedCells_ = 0;
  Buffer instanceBuffer_;
  Buffer cellBuffer_;
  Buffer visibleCellBuffer_;
};

}  // namespace vgeo
