// What is resident of one asset, by page, group and level.
#pragma once

#include <vgeo/streamer.h>

namespace vgeo {

enum class PageState : uint8_t {
  Absent,
  Loading,  ///< It has a reservation, and holds its dependencies in the pool.
  Resident,
  Failed,  ///< It, or a page that it depends on, could not be read.
};

struct PageRecord {
  PageState state = PageState::Absent;
  uint32_t slot = kNone;
  uint32_t dependents = 0;  ///< Loading and resident pages that depend on it directly.
  float priority = 0;       ///< The highest of the recent wants.
  uint64_t priorityFrame = 0;
  uint64_t wantedFrame = 0;
  uint64_t evictedFrame = 0;
  uint64_t search = 0;  ///< The last search for dependencies that passed it.
};

class StreamedAsset {
 public:
  StreamedAsset(AssetId id, std::shared_ptr<const AssetReader> reader);

  [[nodiscard]] AssetId id() const { return id_; }
  [[nodiscard]] const std::shared_ptr<const AssetReader>& reader() const { return reader_; }
  [[nodiscard]] const Asset& tables() const { return reader_->asset(); }
  [[nodiscard]] ResidentGroups residentGroups() const { return residentGroups_; }
  [[nodiscard]] std::span<PageRecord> pages() { return pages_; }
  [[nodiscard]] std::span<const uint32_t> dependenciesOf(uint32_t page) const;

  /// Reports the groups that end in a page as resident or absent. A page depends on the earlier part of such a group,
  /// so it is the last of the group's pages to come and the first to go.
  void reportGroups(uint32_t page, bool resident, StreamingUpdate& update);
  /// Reports the mesh of a group, if its whole levels are no longer those that were last reported.
  void reportMeshOf(uint32_t group, StreamingUpdate& update);

 private:
  [[nodiscard]] uint32_t meshOf(uint32_t group) const;

  AssetId id_;
  std::shared_ptr<const AssetReader> reader_;
  std::vector<PageRecord> pages_;
  std::vector<uint8_t> residentGroups_;
  std::vector<uint32_t> residentGroupsByLevel_;
  std::vector<uint32_t> reportedWholeLevels_;
};

}  // namespace vgeo
