#include "geometry/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <format>

#include "geometry/parallel.h"

namespace vgeo {

std::string hashText(uint64_t high, uint64_t low) { return std::format("{:016x}{:016x}", high, low); }

void Digest::addBytes(std::span<const std::byte> bytes) {
  constexpr size_t kLongestKept = 64;
  constexpr size_t kRunBytes = 1 << 20;
  if (bytes.size() <= kLongestKept) {
    gathered_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return;
  }
  std::vector<XXH128_hash_t> hashes((bytes.size() + kRunBytes - 1) / kRunBytes);
  parallelRuns(bytes.size(), kRunBytes,
               [&](size_t begin, size_t end) { hashes[begin / kRunBytes] = XXH3_128bits(&bytes[begin], end - begin); });
  gathered_.append(reinterpret_cast<const char*>(hashes.data()), hashes.size() * sizeof(XXH128_hash_t));
}

std::string Digest::text() const {
  const XXH128_hash_t hash = XXH3_128bits(gathered_.data(), gathered_.size());
  return hashText(hash.high64, hash.low64);
}

}  // namespace vgeo
