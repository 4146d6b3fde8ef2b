#include "cell_map.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "describe_camera.h"

namespace vgeo {
namespace {

/// 21 bits an axis at this step repeat every 1,000 km, which costs nothing but tight bounds.
constexpr double kStepsPerMetre = 2;
constexpr uint64_t kAxisMask = (1 << 21) - 1;
/// Well below a full cell, so that one instance coming and going doesn't split and merge by turns.
constexpr size_t kMergedMembers = VGEO_CELL_INSTANCES * 3 / 4;

/// Puts two zeros after each of 21 bits.
uint64_t spread(uint64_t bits) {
  bits = (bits | bits << 32) & 0x1f00000000ffff;
  bits = (bits | bits << 16) & 0x1f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & 0x1249249249249249;
}

}  // namespace

CellMap::Key CellMap::keyOf(const Double3& centre, uint32_t record) {
  constexpr double kLargestStep = 1e18;
  uint64_t code = 0;
  for (size_t axis = 0; axis < 3; ++axis) {
    const double step = std::clamp(std::floor(centre[axis] * kStepsPerMetre), -kLargestStep, kLargestStep);
    code |= spread(static_cast<uint64_t>(static_cast<int64_t>(step)) & kAxisMask) << axis;
  }
  return {code, record};
}

std::vector<CellMap::Member>& CellMap::edit(uint32_t cell) {
  if (!std::exchange(cells_[cell].edited, true)) edited_.push_back(cell);
  return cells_[cell].members;
}

void CellMap::splitCell(uint32_t cell) {
  if (unused_.empty()) {
    unused_.push_back(cellCount());
    cells_.emplace_back();
  }
  const uint32_t other = unused_.back();
  unused_.pop_back();
  std::vector<Member>& members = edit(cell);
  const auto middle = members.begin() + std::ssize(members) / 2;
  std::ranges::nth_element(members, middle, {}, &Member::key);
  byFirstKey_.emplace(middle->key, other);
  edit(other).reserve(VGEO_CELL_INSTANCES);
  edit(other).assign(middle, members.end());
  members.erase(middle, members.end());
}

void CellMap::insert(const Member& member) {
  uint32_t cell = entryOf(member.key)->second;
  if (cells_[cell].members.size() == VGEO_CELL_INSTANCES) {
    splitCell(cell);
    cell = entryOf(member.key)->second;
  }
  edit(cell).push_back(member);
}

void CellMap::mergeIfSmall(Entry entry) {
  const auto later = entry == byFirstKey_.begin() ? std::next(entry) : entry;
  if (later == byFirstKey_.end()) return;
  const uint32_t earlier = std::prev(later)->second;
  const size_t earlierSize = cells_[earlier].members.size();
  const size_t laterSize = cells_[later->second].members.size();
  if (earlierSize + laterSize > kMergedMembers && earlierSize != 0 && laterSize != 0) return;
  const std::vector<Member> moved = std::exchange(edit(later->second), {});
  std::vector<Member>& members = edit(earlier);
  members.insert(members.end(), moved.begin(), moved.end());
  unused_.push_back(later->second);
  byFirstKey_.erase(later);
}

void CellMap::erase(const Key& key) {
  const auto entry = entryOf(key);
  std::vector<Member>& members = edit(entry->second);
  *std::ranges::find(members, key, &Member::key) = members.back();
  members.pop_back();
  mergeIfSmall(entry);
}

void CellMap::replace(const Key& key, const Member& member) {
  if (const auto entry = entryOf(key); entry == entryOf(member.key)) {
    *std::ranges::find(edit(entry->second), key, &Member::key) = member;
    return;
  }
  erase(key);
  insert(member);
}

VgeoCell CellMap::describe(uint32_t cell) const {
  const std::vector<Member>& members = cells_[cell].members;
  VgeoCell described{};
  if (members.empty()) return described;
  Double3 lowest = members[0].centre;
  Double3 highest = lowest;
  for (const Member& member : members) {
    for (size_t axis = 0; axis < 3; ++axis) {
      lowest[axis] = std::min(lowest[axis], member.centre[axis] - member.radius);
      highest[axis] = std::max(highest[axis], member.centre[axis] + member.radius);
    }
    described.largestRadius = std::max({described.largestRadius, member.radius, member.wholeRadius});
    described.wholeReach = std::max(described.wholeReach, member.wholeReach);
    described.longestDrawDistance = std::max(described.longestDrawDistance, member.drawDistance);
    described.masks |= member.mask;
    described.instances[described.count++] = member.key.second;
  }
  const Double3 centre{(lowest[0] + highest[0]) / 2, (lowest[1] + highest[1]) / 2, (lowest[2] + highest[2]) / 2};
  for (const Member& member : members) {
    const Double3 d{member.centre[0] - centre[0], member.centre[1] - centre[1], member.centre[2] - centre[2]};
    const double reach = std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]) + member.radius;
    described.radius = std::max(described.radius, static_cast<float>(reach));
  }
  for (size_t axis = 0; axis < 3; ++axis) described.halfSize[axis] = static_cast<float>(highest[axis] - centre[axis]);
  const SplitPosition parts = split(centre);
  described.centreHigh = parts.high;
  described.centreLow = parts.low;
  return described;
}

std::vector<uint32_t> CellMap::takeEdited() {
  for (const uint32_t cell : edited_) cells_[cell].edited = false;
  return std::exchange(edited_, {});
}

}  // namespace vgeo
