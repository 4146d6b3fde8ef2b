// Parts in a tree of regions. A region holds whole parts, so a stand-in for it has no border to lock.
#pragma once

#include "assemble/parts.h"

namespace vgeo {

/// Parts are numbers into Parts::all().
struct Region {
  Box box;
  std::vector<Region> children;
  std::vector<uint32_t> ownParts;  ///< Those that no child has.
  std::vector<Original> levels;    ///< Finest first. Each stands for the whole region.

  /// The children's too, ascending.
  [[nodiscard]] std::vector<uint32_t> allParts() const;
};

Region splitIntoRegions(const Parts& parts, std::span<const uint32_t> members);

/// A cut of a region through the levels that have been built beneath it, and of some parts beside it. It is as fine as
/// `error`, or else the finest that has about `mostTriangles`.
Original cutOfRegion(const Parts& parts, const Region& region, std::span<const uint32_t> beside, float error,
                     size_t mostTriangles);

}  // namespace vgeo
