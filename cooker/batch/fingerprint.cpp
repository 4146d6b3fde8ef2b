#include "batch/fingerprint.h"

#include <vgeo/byte_source.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "geometry/digest.h"
#include "scene/text.h"

namespace vgeo {
namespace {

constexpr int64_t kSecondNs = 1'000'000'000;

std::string hexadecimal(const XXH128_hash_t& hash) { return hashText(hash.high64, hash.low64); }

std::string hashFile(const std::filesystem::path& path) {
  constexpr uint64_t kBlockBytes = 256 << 10;  // Stays in the processor's cache between the read and the hash.
  const auto file = openFileSource(path);
  if (!file) return {};
  const uint64_t size = (*file)->size();
  std::vector<uint8_t> buffer(std::min(size, kBlockBytes));
  XXH3_state_t state;
  XXH3_128bits_reset(&state);
  for (uint64_t offset = 0; offset < size; offset += kBlockBytes) {
    const std::span block(buffer.data(), std::min(size - offset, kBlockBytes));
    if (!(*file)->read(offset, block)) return {};
    XXH3_128bits_update(&state, block.data(), block.size());
  }
  return hexadecimal(XXH3_128bits_digest(&state));
}

/// Whether a write from now on must change the stamp. Some file systems keep time in steps of two seconds.
bool isSettled(const Stamp& stamp) {
  const int64_t tickNs = stamp.changedNs % kSecondNs == 0 ? 2 * kSecondNs : kSecondNs / 50;
  return stamp.changedNs + tickNs < fileClockNs();
}

}  // namespace

std::string hashOf(std::span<const uint8_t> bytes) { return hexadecimal(XXH3_128bits(bytes.data(), bytes.size())); }
std::string hashOf(std::string_view text) { return hexadecimal(XXH3_128bits(text.data(), text.size())); }

std::filesystem::path Fingerprinter::findInAnySpelling(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::exists(path, error) || !path.has_relative_path()) return path;
  const std::filesystem::path folder = path.has_parent_path() ? findInAnySpelling(path.parent_path()) : ".";
  if (folder.empty()) return {};
  const std::optional<std::string> name = spellings_.find(folder, utf8FromPath(path.filename()));
  return name ? folder / pathFromUtf8(*name) : std::filesystem::path();
}

Fingerprint Fingerprinter::of(const std::filesystem::path& path, const Fingerprint& known) {
  const Stamp stamp = stampOf(path);
  if (stamp == Stamp{}) {
    const std::scoped_lock lock(mutex_);
    const std::filesystem::path other = findInAnySpelling(path);
    return {other.empty() ? "" : hashOf(utf8FromPath(other.filename()))};
  }
  if (stamp == known.stamp) return known;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto seen = seen_.find(utf8FromPath(path)); seen != seen_.end() && seen->second.stamp == stamp)
      return seen->second;
  }
  const bool settled = isSettled(stamp);
  Fingerprint fingerprint{.hash = hashFile(path)};
  if (settled && !fingerprint.hash.empty()) fingerprint.stamp = stamp;
  const std::scoped_lock lock(mutex_);
  return seen_[utf8FromPath(path)] = fingerprint;
}

}  // namespace vgeo
