#pragma once

#include <cstdint>
#include <span>

namespace vgeo {

/// The checksum of the format: 64-bit XXH3 with seed 0.
uint64_t checksum(std::span<const uint8_t> bytes);

}  // namespace vgeo
