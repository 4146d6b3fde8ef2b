#include "box_tree.h"

namespace vgeo::rays {
namespace {

size_t divideUp(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }

float middleOf(const BoxItem& item, size_t axis) { return item.box.low[axis] / 2 + item.box.high[axis] / 2; }

Box boxOf(std::span<const BoxItem> items) {
  Box box;
  for (const BoxItem& item : items) box.add(item.box);
  return box;
}

float halfArea(const Box& box) {
  const auto side = [&](size_t axis) { return box.high[axis] - box.low[axis]; };
  return side(0) * side(1) + side(1) * side(2) + side(2) * side(0);
}

void partitionAlong(std::span<BoxItem> items, size_t count, size_t axis) {
  std::nth_element(items.begin(), items.begin() + static_cast<ptrdiff_t>(count), items.end(),
                   [axis](const BoxItem& a, const BoxItem& b) { return middleOf(a, axis) < middleOf(b, axis); });
}

/// Puts `count` items first, along the axis that leaves the two boxes least likely to be hit.
void partition(std::span<BoxItem> items, size_t count) {
  Float3 areas{};
  for (size_t axis = 0; axis < 3; ++axis) {
    partitionAlong(items, count, axis);
    areas[axis] = halfArea(boxOf(items.first(count))) + halfArea(boxOf(items.subspan(count)));
  }
  const auto best = static_cast<size_t>(std::ranges::min_element(areas) - areas.begin());
  if (best != 2) partitionAlong(items, count, best);
}

class Builder {
 public:
  Builder(size_t itemsPerLeaf, const LeafMaker& makeLeaf, std::vector<BoxNode>& nodes)
      : itemsPerLeaf_(itemsPerLeaf), makeLeaf_(makeLeaf), nodes_(nodes) {}

  /// With as few levels and nodes as will do.
  Subtree build(std::span<BoxItem> items) {
    if (items.size() <= itemsPerLeaf_) return {makeLeaf_(items), boxOf(items)};
    size_t itemsPerChild = itemsPerLeaf_;
    while (itemsPerChild * kTreeWidth < items.size()) itemsPerChild *= kTreeWidth;
    const auto node = static_cast<uint32_t>(nodes_.size());
    nodes_.emplace_back();
    return {node, fill(node, {0, static_cast<uint32_t>(divideUp(items.size(), itemsPerChild))}, items)};
  }

 private:
  Box fill(uint32_t node, Range lanes, std::span<BoxItem> items) {
    if (lanes.count == 1) {
      const Subtree child = build(items);
      nodes_[node].setChild(lanes.first, child.root, child.box);
      return child.box;
    }
    const uint32_t half = lanes.count / 2;
    const size_t count = divideUp(items.size(), itemsPerLeaf_) * half / lanes.count * itemsPerLeaf_;
    partition(items, count);
    Box box = fill(node, {lanes.first, half}, items.first(count));
    box.add(fill(node, {lanes.first + half, lanes.count - half}, items.subspan(count)));
    return box;
  }

  size_t itemsPerLeaf_;
  const LeafMaker& makeLeaf_;
  std::vector<BoxNode>& nodes_;
};

}  // namespace

BoxNode::BoxNode() {
  for (size_t lane = 0; lane < kTreeWidth; ++lane) setChild(lane, 0, {});
}

void BoxNode::setChild(size_t lane, uint32_t child, const Box& box) {
  children[lane] = child;
  for (size_t axis = 0; axis < 3; ++axis) {
    planes[axis * kTreeWidth + lane] = box.low[axis];
    planes[(3 + axis) * kTreeWidth + lane] = box.high[axis];
  }
}

Subtree buildBoxTree(std::span<BoxItem> items, size_t itemsPerLeaf, const LeafMaker& makeLeaf,
                     std::vector<BoxNode>& nodes) {
  return items.empty() ? Subtree{} : Builder(itemsPerLeaf, makeLeaf, nodes).build(items);
}

Subtree buildBoxTree(std::span<BoxItem> items, std::vector<BoxNode>& nodes) {
  return buildBoxTree(items, 1, [](std::span<const BoxItem> leaf) { return leaf[0].number | kLeafBit; }, nodes);
}

}  // namespace vgeo::rays
