#include "geometry/box_tree.h"

#include <algorithm>

#include "geometry/bisect.h"

namespace vgeo {

BoxTree::BoxTree(std::span<const Box> boxes) : rows_(1) {
  std::vector<Item> items(boxes.size());
  for (uint32_t i = 0; i < items.size(); ++i) items[i] = {boxes[i].centre(), i};
  sortIntoTree(items, 1);
  for (const Item& item : items) {
    numbers_.push_back(item.id);
    rows_[0].push_back(boxes[item.id]);
  }
  while (rows_.back().size() > 1) {
    std::vector<Box> row((rows_.back().size() + 1) / 2);
    for (size_t i = 0; i < rows_.back().size(); ++i) row[i / 2].add(rows_.back()[i]);
    rows_.push_back(std::move(row));
  }
}

void BoxTree::search(size_t height, size_t node, const Box& box, std::vector<uint32_t>& found) const {
  if (node >= rows_[height].size() || !rows_[height][node].overlaps(box)) return;
  if (height == 0) {
    found.push_back(numbers_[node]);
    return;
  }
  search(height - 1, 2 * node, box, found);
  search(height - 1, 2 * node + 1, box, found);
}

std::vector<uint32_t> BoxTree::overlapping(const Box& box) const {
  std::vector<uint32_t> found;
  search(rows_.size() - 1, 0, box, found);
  std::ranges::sort(found);
  return found;
}

}  // namespace vgeo
