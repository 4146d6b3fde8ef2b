// Trees of boxes with eight children to a node, and a ray's walk through one.
#pragma once

#include <vgeo/asset.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <span>

#include "lanes.h"

namespace vgeo::rays {

inline constexpr float kFarthest = std::numeric_limits<float>::max();

/// With room for sums.
inline float toFloat(double value) {
  return static_cast<float>(std::clamp<double>(value, -kFarthest / 4, kFarthest / 4));
}

/// At first it is empty.
struct Box {
  Float3 low{kFarthest, kFarthest, kFarthest};
  Float3 high{-kFarthest, -kFarthest, -kFarthest};

  void add(const Box& other) {
    for (size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }
};

/// A child is the number of a node, or this bit with a number whose meaning is the tree owner's.
inline constexpr uint32_t kLeafBit = 0x80000000;

struct alignas(32) BoxNode {
  BoxNode();
  void setChild(size_t lane, uint32_t child, const Box& box);

  std::array<float, size_t{6} * kTreeWidth>
      planes;  ///< Low X of each child, low Y, low Z, then high. An unused child's box is empty.
  std::array<uint32_t, kTreeWidth> children{};
};

struct BoxItem {
  Box box;
  uint32_t number = 0;
};

struct Subtree {
  uint32_t root = kNone;  ///< A child. kNone if there were no items.
  Box box;
};

/// Gives the child for a few items.
using LeafMaker = std::function<uint32_t(std::span<const BoxItem>)>;

/// Appends a tree to `nodes`, and reorders `items`.
Subtree buildBoxTree(std::span<BoxItem> items, size_t itemsPerLeaf, const LeafMaker& makeLeaf,
                     std::vector<BoxNode>& nodes);
/// With each item's number as a leaf.
Subtree buildBoxTree(std::span<BoxItem> items, std::vector<BoxNode>& nodes);

/// A ray as boxes need it. It is thickened by more than any rounding here or in the test of a triangle, so that it
/// never misses the box of a triangle that it hits.
struct BoxRay {
  std::array<Lanes, 3> entryOrigin;
  std::array<Lanes, 3> exitOrigin;
  std::array<Lanes, 3> inverseDirection;
  std::array<size_t, 3> entryPlanes;  ///< Into BoxNode::planes.
  std::array<size_t, 3> exitPlanes;
  float start;
  float end;  ///< It shrinks as hits are found.
};

/// Gives a bit for each child whose box the ray enters, and says where.
inline uint32_t enterChildren(const BoxNode& node, const BoxRay& ray, std::array<float, kTreeWidth>& entries) {
  const auto enterFour = [&](size_t first) {
    const float* planes = &node.planes[first];
    const auto entry = [&](size_t axis) {
      return (Lanes::load(planes + ray.entryPlanes[axis]) - ray.entryOrigin[axis]) * ray.inverseDirection[axis];
    };
    const auto exit = [&](size_t axis) {
      return (Lanes::load(planes + ray.exitPlanes[axis]) - ray.exitOrigin[axis]) * ray.inverseDirection[axis];
    };
    const Lanes enters = larger(larger(entry(0), entry(1)), larger(entry(2), Lanes::all(ray.start)));
    const Lanes leaves = smaller(smaller(exit(0), exit(1)), smaller(exit(2), Lanes::all(ray.end)));
    enters.store(&entries[first]);
    return (enters <= leaves).bits() << first;
  };
  return enterFour(0) | enterFour(4);
}

/// Calls `visit` with the number of each leaf that the ray reaches, the nearer children of a node first. It stops and
/// returns true as soon as `visit` does.
template <class Visit>
bool walk(const std::vector<BoxNode>& nodes, uint32_t root, const BoxRay& ray, const Visit& visit) {
  constexpr size_t kMostWaiting = size_t{kTreeWidth} * kMaxTreeDepth;
  std::array<float, kMostWaiting> waitingEntries;
  std::array<uint32_t, kMostWaiting> waiting;
  size_t count = 0;
  for (uint32_t next = root;; next = waiting[--count]) {
    while ((next & kLeafBit) == 0) {
      const BoxNode& node = nodes[next];
      alignas(16) std::array<float, kTreeWidth> entries;
      uint32_t entered = enterChildren(node, ray, entries);
      if (entered == 0) break;
      // The nearest is next, and the others wait with the nearest on top.
      int nearest = std::countr_zero(entered);
      for (const size_t bottom = count; (entered &= entered - 1) != 0;) {
        int farther = std::countr_zero(entered);
        if (entries[farther] < entries[nearest]) std::swap(farther, nearest);
        size_t place = count++;
        for (; place > bottom && waitingEntries[place - 1] < entries[farther]; --place) {
          waitingEntries[place] = waitingEntries[place - 1];
          waiting[place] = waiting[place - 1];
        }
        waitingEntries[place] = entries[farther];
        waiting[place] = node.children[farther];
      }
      next = node.children[nearest];
    }
    if ((next & kLeafBit) != 0 && visit(next & ~kLeafBit)) return true;
    while (count > 0 && waitingEntries[count - 1] > ray.end) --count;
    if (count == 0) return false;
  }
}

}  // namespace vgeo::rays
