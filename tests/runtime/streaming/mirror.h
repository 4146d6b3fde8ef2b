// Stands where the GPU would: it applies each update to a pool of its own, and fails the test if a promise is broken.
#pragma once

#include <vgeo/streamer.h>

#include <map>

namespace vgeo::test {

class Mirror {
 public:
  explicit Mirror(const StreamerOptions& options);

  Streamer& streamer() { return streamer_; }
  /// Streamer::unload.
  void unload(AssetId id);
  /// Streamer::update, and every check.
  const StreamingUpdate& frame();
  /// The slots of a resident group's pages.
  [[nodiscard]] std::vector<uint32_t> slotsOf(AssetId id, uint32_t group) const;

 private:
  struct Block {
    uint64_t offset = 0;
    uint64_t bytes = 0;
    uint64_t lastReadFrame = 0;
    bool overwritten = false;
  };
  struct Copy {
    AssetId id;
    std::shared_ptr<const AssetReader> reader;
    std::vector<uint8_t> groups;
    std::vector<uint32_t> wholeFromLevels;
    std::map<uint32_t, size_t> blockOfPage;
  };

  Copy& copyOf(AssetId id);
  void apply(const StreamingUpdate::Upload& upload);
  void draw(const Copy& copy);

  StreamerOptions options_;
  Streamer streamer_;
  uint64_t frame_ = 100;
  std::map<uint32_t, Copy> copies_;
  std::vector<Block> blocks_;
};

}  // namespace vgeo::test
