// How much a model may hold. docs/importing.md states these; the limit on an image's size is in image/bitmap.h.
#pragma once

#include <cstdint>
#include <string>

#include "scene/cook_error.h"

namespace vgeo {

/// Over all of a model's meshes, each counted once. It keeps the count of corners within 32 bits.
inline constexpr uint64_t kMaxSourceTriangles = 1'000'000'000;
inline constexpr uint64_t kMaxSourceNodes = 10'000'000;  ///< GPU instances included.
inline constexpr uint64_t kMaxNesting = 1000;            ///< Of nodes, and of the brackets or records of a file.
inline constexpr uint64_t kMaxImageFileBytes = uint64_t{2} << 30;
inline constexpr uint64_t kMaxDecodedBytes = uint64_t{64} << 30;
/// Geometry may decode to kFreeDecodedBytes, plus this many bytes for each byte stored. Real compressed meshes stay
/// below 100; the free part is for flat grids, which compress to almost nothing.
inline constexpr uint64_t kMaxExpansion = 1000;
inline constexpr uint64_t kFreeDecodedBytes = uint64_t{64} << 20;

/// Farther than this many of its diagonals from the origin, floats are coarser than the 1/16,384 of a diagonal that a
/// cooked mesh keeps.
inline constexpr double kDiagonalsThatFloatsHold = 1024;

/// Throws if `count` is above `limit`. `what` is a plural.
inline void checkLimit(const std::string& place, uint64_t count, uint64_t limit, const char* what) {
  if (count <= limit) return;
  throw CookError(place + " comes to " + std::to_string(count) + " " + what + ", above the limit of " +
                  std::to_string(limit));
}

inline uint64_t decodedBytesAllowed(uint64_t storedBytes) {
  const uint64_t allowed = kFreeDecodedBytes + storedBytes * kMaxExpansion;
  return allowed < kMaxDecodedBytes ? allowed : kMaxDecodedBytes;
}

}  // namespace vgeo
