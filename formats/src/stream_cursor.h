// Reads the streams of a decompressed page, whatever their bytes.
#pragma once

#include <cstring>
#include <utility>

#include "cluster_codec.h"

namespace vgeo {

/// This many bytes can be read wherever a Cursor stands, and at what it hands out, so that loops may run in whole
/// vectors.
inline constexpr uint32_t kReadableBytes = std::max(kMaxClusterTriangles, kMaxClusterVertices);

inline uint64_t loadEightBytes(const void* from) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

inline void storeEightBytes(void* to, uint64_t bytes) { std::memcpy(to, &bytes, sizeof bytes); }

/// One stream. Past its end it gives zeros and remembers, so that callers test once per page.
struct Cursor {
  const uint8_t* at = nullptr;
  const uint8_t* end = nullptr;
  bool overrun = false;

  /// `count` is at most kReadableBytes.
  const uint8_t* take(uint32_t count) {
    static constexpr std::array<uint8_t, kReadableBytes> kZeros{};
    if (count <= end - at) return std::exchange(at, at + count);
    overrun = true;
    return kZeros.data();
  }

  uint8_t byte() { return *take(1); }

  uint64_t varint() {
    // Without a branch on its length, which can't be predicted.
    uint64_t bytes = loadEightBytes(at);
    const uint64_t last = (~bytes & 0x80808080) | uint64_t{0x80} << 32;
    bytes &= last ^ (last - 1);
    take(std::countr_zero(last) / 8 + 1);
    return (bytes & 0x7f) | (bytes >> 1 & 0x7fU << 7) | (bytes >> 2 & 0x7fU << 14) | (bytes >> 3 & 0x7fU << 21) |
           (bytes >> 4 & uint64_t{0x7f} << 28);
  }
};
using Cursors = std::array<Cursor, kStreamCount>;

}  // namespace vgeo
