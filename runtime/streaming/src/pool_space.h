// Hands out the pool's bytes. Space is first reserved, which is only a count and can be done the moment that another
// page is evicted. It gets an address later, when the frames that read the old contents have ended.
#pragma once

#include <vgeo/asset.h>
#include <vgeo/page_layout.h>

#include <deque>
#include <map>
#include <optional>
#include <queue>
#include <set>

namespace vgeo {

class Slots {
 public:
  Slots(uint32_t count, uint32_t framesInFlight);

  [[nodiscard]] uint32_t count() const { return count_; }
  /// Negative while root pages have reserved slots that other pages have yet to leave.
  [[nodiscard]] int64_t unreserved() const { return int64_t{count_} - reserved_; }
  /// The frame whose update comes next, or is running.
  [[nodiscard]] uint64_t frame() const { return frame_; }
  /// The first frame that may overwrite what earlier frames than this one have read.
  [[nodiscard]] uint64_t safeFrame() const { return frame_ + framesInFlight_ - 1; }
  void endFrame() { ++frame_; }

  void reserve() { ++reserved_; }
  /// The lowest free slot, for a reservation that has none yet.
  std::optional<uint32_t> take();
  /// Ends a reservation, and frees its slot unless that is kNone.
  void release(uint32_t slot);

 private:
  struct Retired {
    uint32_t slot;
    uint64_t safeFrame;
  };

  uint32_t count_;
  uint32_t framesInFlight_;
  int64_t reserved_ = 0;
  uint64_t frame_ = 1;
  uint32_t firstUntouched_ = 0;
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> free_;
  std::deque<Retired> retired_;
};

/// A root page's part of a shelf, which is a slot that root pages share.
struct RootBlock {
  uint32_t shelf = 0;
  uint32_t offset = 0;
  uint32_t bytes = 0;
  uint64_t safeFrame = 0;
};

/// A best-fit allocator over shelves. It may take every slot, since root pages come before all others.
class RootSpace {
 public:
  explicit RootSpace(Slots& slots) : slots_(slots) {}

  std::optional<RootBlock> reserve(uint32_t bytes);
  /// The block's offset in the pool, once it may be written.
  std::optional<uint64_t> address(const RootBlock& block);
  void release(const RootBlock& block);

 private:
  struct Shelf {
    uint32_t slot = kNone;
    uint64_t safeFrame = 0;
  };
  /// The shelf in the high half and the offset in the low, so that holes of different shelves never touch.
  using Place = uint64_t;

  bool addShelf();
  void addHole(Place place, uint32_t bytes);
  uint32_t removeHole(Place place);

  Slots& slots_;
  std::vector<Shelf> shelves_;
  std::vector<uint32_t> emptyShelves_;
  std::map<Place, uint32_t> holes_;
  std::set<std::pair<uint32_t, Place>> holesBySize_;
};

}  // namespace vgeo
