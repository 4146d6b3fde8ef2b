// What the CPU rasteriser makes of a triangle.
#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <span>

namespace vgeo {

/// Where a triangle covers the centre of a subsample.
struct Fragment {
  uint32_t subsample = 0;  ///< Row by row, in a square of side * subsamples.
  float depth = 0;         ///< Lower is nearer the eye.
  glm::vec2 weights{0};    ///< Of the triangle's second and third corner.
};

/// Moves those that pass to the front. No branch waits for a test, so the cache misses of several tests overlap.
template <typename Test>
std::span<Fragment> keepFragments(std::span<Fragment> fragments, const Test& passes) {
  size_t kept = 0;
  for (const Fragment fragment : fragments) {
    fragments[kept] = fragment;
    kept += passes(fragment) ? 1 : 0;
  }
  return fragments.first(kept);
}

}  // namespace vgeo
