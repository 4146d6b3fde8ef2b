// Splitting points by place. It orders triangles for clustering and for the distance index, and clusters for grouping.
#pragma once

#include <vgeo/asset.h>

#include <glm/vec3.hpp>
#include <span>

namespace vgeo {

struct Item {
  glm::vec3 point;
  uint32_t id;
};

/// Moves the `leftCount` lowest items, along the axis where they spread most, to the front.
void bisect(std::span<Item> items, size_t leftCount);

/// Reorders the items into compact runs of at most `maxItems`, as even in length as can be. Parallel on long lists.
std::vector<Range> splitIntoRuns(std::span<Item> items, size_t maxItems);

/// Reorders the items so that every aligned run whose length is a power of two, from `minItems` up, is compact.
void sortIntoTree(std::span<Item> items, size_t minItems);

}  // namespace vgeo
