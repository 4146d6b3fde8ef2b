// The instances. Each is one or more records, which never change: one for a mesh or an assembly, and one for each
// placement that is drawn outside an assembly. The number of the first is InstanceId::index.
#pragma once

#include "asset_store.h"
#include "cell_map.h"
#include "view_capacity.h"

namespace vgeo {

class InstanceStore {
 public:
  InstanceStore(Context& context, const AssetStore& assets) : context_(context), assets_(assets) {}

  Result<InstanceId> place(AssetId asset, const Transform& transform, const InstanceOptions& options);
  Status move(InstanceId id, const Transform& transform);
  Status movePlacement(InstanceId id, uint32_t placement, const Transform& transform);
  Status setPlacementHidden(InstanceId id, uint32_t placement, bool hidden);
  void setHidden(InstanceId id, bool hidden);
  void setUser(InstanceId id, uint32_t user);
  void setUserData(InstanceId id, const UserData& data);
  void setMask(InstanceId id, uint32_t mask);
  void remove(InstanceId id);
  void removeAllOf(AssetId asset);
  /// After the mesh's draw distance has changed.
  void refreshAllOf(AssetId asset, uint32_t mesh);
  /// After the padding of the asset's meshes has changed.
  void repadAllOf(AssetId asset);
  /// The instance that had this index in a past frame, unless it has been removed.
  [[nodiscard]] InstanceId idInFrame(uint32_t index, uint64_t frame) const;

  /// Once a frame: makes room on the GPU, and uploads the edits.
  Status update(VkCommandBuffer cmd, Uploader& uploader);

  /// Of placed meshes, up to the most that the type holds.
  [[nodiscard]] uint32_t count() const { return static_cast<uint32_t>(std::min<uint64_t>(placedMeshes_, UINT32_MAX)); }
  /// Of all records, hidden ones too.
  [[nodiscard]] CutSize roots() const { return roots_; }
  /// These describe the GPU's copy, as of the last update.
  void describe(VgeoView& view) const;
  [[nodiscard]] uint32_t uploadedRecords() const { return uploadedRecords_; }

 private:
  struct Record {
    VgeoInstance gpu{};
    VgeoExtra extra{};
    CellMap::Member member;
    AssetId asset;
    uint32_t mesh = 0;  ///< kNone for the asset's assembly.
    uint32_t rootClusters = 0;
    uint32_t rootTriangles = 0;
    uint32_t generation = 0;
    uint32_t mask = 0;
    bool hidden = false;
    bool placementHidden = false;
    bool edited = false;
    bool extraEdited = true;
    bool uploaded = false;                      ///< A frame has seen it.
    std::unique_ptr<Transform> movedPlacement;  ///< In place of the file's Placement::transform.

    // The whole instance's, in its first record.
    Transform transform;
    std::vector<uint32_t> others;  ///< Its other records, ascending by placement.
    uint64_t firstFrame = 0;
    uint32_t placedMeshes = 0;
    uint32_t placeInAsset = kNone;  ///< In firstRecords_, while it lives.
  };

  [[nodiscard]] bool isAlive(InstanceId id) const;
  /// The record of one placement. Errors start with `call`.
  [[nodiscard]] Result<uint32_t> findPlacement(const std::string& call, InstanceId id, uint32_t placement) const;
  [[nodiscard]] const VgeoMesh& meshOf(const Record& record) const;
  template <class Visit>
  void forEachRecord(uint32_t first, const Visit& visit);
  Status makeRoomFor(size_t newRecords);
  uint32_t takeRecord();
  /// For a placement, or with kNone for InstanceOptions::mesh, or if that is kNone too for the assembly.
  uint32_t addRecord(const LoadedAsset& loaded, uint32_t placement, const InstanceOptions& options);
  Record& edit(uint32_t index);
  /// Sets the transform and bounds of a record, from the first record of its instance.
  void locate(uint32_t index, uint32_t first);
  /// The same for a record that moves.
  void relocate(uint32_t index, uint32_t first);
  void refreshMember(uint32_t index, const CellMap::Key& oldKey);
  void refreshMember(uint32_t index);

  Context& context_;
  const AssetStore& assets_;
  std::deque<Record> records_;
  std::vector<uint32_t> unused_;
  std::vector<uint32_t> removed_;  ///< Unused after the next frame, whose occluders may still name them.
  std::vector<uint32_t> edited_;
  std::vector<std::vector<uint32_t>> firstRecords_;  ///< By AssetId::index.
  uint64_t placedMeshes_ = 0;
  CutSize roots_;
  size_t recordsWithRoom_ = 0;  ///< The CPU had memory for this many.
  CellMap cells_;
  uint32_t uploadedCells_ = 0;
  uint32_t uploadedRecords_ = 0;
  Buffer instanceBuffer_;
  Buffer extraBuffer_;
  Buffer cellBuffer_;
};

}  // namespace vgeo
