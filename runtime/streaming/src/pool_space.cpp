#include "pool_space.h"

namespace vgeo {

Slots::Slots(uint32_t count, uint32_t framesInFlight) : count_(count), framesInFlight_(framesInFlight) {}

std::optional<uint32_t> Slots::take() {
  for (; !retired_.empty() && retired_.front().safeFrame <= frame_; retired_.pop_front()) {
    free_.push(retired_.front().slot);
  }
  if (free_.empty()) return firstUntouched_ < count_ ? std::optional(firstUntouched_++) : std::nullopt;
  const uint32_t slot = free_.top();
  free_.pop();
  return slot;
}

void Slots::release(uint32_t slot) {
  --reserved_;
  if (slot != kNone) retired_.push_back({slot, safeFrame()});
}

std::optional<RootBlock> RootSpace::reserve(uint32_t bytes) {
  if (holesBySize_.lower_bound({bytes, 0}) == holesBySize_.end() && !addShelf()) return std::nullopt;
  const Place place = holesBySize_.lower_bound({bytes, 0})->second;
  const uint32_t holeBytes = removeHole(place);
  if (holeBytes > bytes) addHole(place + bytes, holeBytes - bytes);
  const auto shelf = static_cast<uint32_t>(place >> 32);
  return RootBlock{shelf, static_cast<uint32_t>(place), bytes, shelves_[shelf].safeFrame};
}

std::optional<uint64_t> RootSpace::address(const RootBlock& block) {
  uint32_t& slot = shelves_[block.shelf].slot;
  if (slot == kNone) slot = slots_.take().value_or(kNone);
  if (slot == kNone || slots_.frame() < block.safeFrame) return std::nullopt;
  return uint64_t{slot} * VGEO_PAGE_BYTES + block.offset;
}

void RootSpace::release(const RootBlock& block) {
  Place place = Place{block.shelf} << 32 | block.offset;
  uint32_t bytes = block.bytes;
  if (holes_.contains(place + bytes)) bytes += removeHole(place + bytes);
  if (auto before = holes_.lower_bound(place); before != holes_.begin()) {
    --before;
    if (before->first + before->second == place) {
      place = before->first;
      bytes += removeHole(place);
    }
  }

  Shelf& shelf = shelves_[block.shelf];
  if (bytes < VGEO_PAGE_BYTES) {
    addHole(place, bytes);
    shelf.safeFrame = slots_.safeFrame();
  } else {
    slots_.release(shelf.slot);
    shelf = {};
    emptyShelves_.push_back(block.shelf);
  }
}

bool RootSpace::addShelf() {
  if (emptyShelves_.empty()) {
    if (shelves_.size() == slots_.count()) return false;
    emptyShelves_.push_back(static_cast<uint32_t>(shelves_.size()));
    shelves_.emplace_back();
  }
  addHole(Place{emptyShelves_.back()} << 32, VGEO_PAGE_BYTES);
  emptyShelves_.pop_back();
  slots_.reserve();
  return true;
}

void RootSpace::addHole(Place place, uint32_t bytes) {
  holes_.emplace(place, bytes);
  holesBySize_.emplace(bytes, place);
}

uint32_t RootSpace::removeHole(Place place) {
  const uint32_t bytes = holes_.extract(place).mapped();
  holesBySize_.erase({bytes, place});
  return bytes;
}

}  // namespace vgeo
