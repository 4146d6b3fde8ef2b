// Keeps instances sorted along a Morton curve, in cells of up to 128. An edit touches one cell, or two.
#pragma once

#include <vgeo/asset.h>
#include <vgeo/gpu_layout.h>

#include <map>

namespace vgeo {

class CellMap {
 public:
  /// An instance's place on the curve, and its record to tell it from others there.
  using Key = std::pair<uint64_t, uint32_t>;

  struct Member {
    Key key;
    Double3 centre{};
    float radius = 0;
    float drawDistance = 0;
    uint32_t mask = 0;
    /// If it is one of several records of an instance: the radius of them all, and how far they reach from `centre`.
    float wholeRadius = 0;
    float wholeReach = 0;
  };

  CellMap() : cells_(1), byFirstKey_{{Key{}, 0}} {}

  static Key keyOf(const Double3& centre, uint32_t record);
  void insert(const Member& member);
  void erase(const Key& key);
  /// As erase and insert, but an instance that stays in its cell changes no other.
  void replace(const Key& key, const Member& member);

  /// Unused cells among them have no members.
  [[nodiscard]] uint32_t cellCount() const { return static_cast<uint32_t>(cells_.size()); }
  [[nodiscard]] VgeoCell describe(uint32_t cell) const;
  /// The cells that have changed since the last call.
  std::vector<uint32_t> takeEdited();

 private:
  struct Cell {
    std::vector<Member> members;  ///< In no order.
    bool edited = false;
  };
  using Entry = std::map<Key, uint32_t>::iterator;

  Entry entryOf(const Key& key) { return std::prev(byFirstKey_.upper_bound(key)); }
  std::vector<Member>& edit(uint32_t cell);
  void splitCell(uint32_t cell);
  void mergeIfSmall(Entry entry);

  std::vector<Cell> cells_;
  std::map<Key, uint32_t> byFirstKey_;  ///< A cell holds the keys from its own up to the next cell's.
  std::vector<uint32_t> unused_;
  std::vector<uint32_t> edited_;
};

}  // namespace vgeo
