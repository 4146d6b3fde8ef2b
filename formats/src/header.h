// The first bytes of a file.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace vgeo {

static_assert(std::endian::native == std::endian::little, "numbers are copied to and from files as they lie in memory");

/// Like PNG's, it changes under every transfer that treats the file as text.
inline constexpr std::array<uint8_t, 8> kMagic{0x89, 'V', 'G', 'E', 'O', '\r', '\n', 0x1a};

struct Header {
  std::array<uint8_t, 8> magic = kMagic;
  uint32_t version = 0;
  uint32_t reserved = 0;
  uint64_t fileBytes = 0;
  uint64_t storedTableBytes = 0;
  uint64_t tableBytes = 0;
  uint64_t tableChecksum = 0;
  uint64_t headerChecksum = 0;  ///< Of all before it.
};
static_assert(sizeof(Header) == 56);

/// A small file may not claim large tables: they are at most the allowance plus the ratio times their stored size.
inline constexpr uint64_t kTableAllowanceBytes = 4 << 20;
inline constexpr uint64_t kMaxTableRatio = 256;

}  // namespace vgeo
