#pragma once

#include <span>
#include <vector>

#include "geometry/box.h"

namespace vgeo {

/// Finds the boxes that overlap another. Read-only once built, so threads share one.
class BoxTree {
 public:
  explicit BoxTree(std::span<const Box> boxes);

  /// Their numbers, ascending.
  [[nodiscard]] std::vector<uint32_t> overlapping(const Box& box) const;

 private:
  void search(size_t height, size_t node, const Box& box, std::vector<uint32_t>& found) const;

  std::vector<uint32_t> numbers_;       ///< Of the boxes in the first row.
  std::vector<std::vector<Box>> rows_;  ///< Each box of a row holds two of the row before.
};

}  // namespace vgeo
