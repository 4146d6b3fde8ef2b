// Where a .vgeo's bytes come from.
#pragma once

#include <vgeo/result.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

namespace vgeo {

/// Implement this to read assets from a pak file or any other store.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// What error messages call it.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual uint64_t size() const = 0;
  /// Fills `out` from `offset`, or fails. Several threads may call it at once.
  virtual Status read(uint64_t offset, std::span<uint8_t> out) const = 0;
};

/// Any number may exist at once. Up to 256 keep their files open, and so go on reading the same bytes when a new cook
/// replaces them. The others open theirs for each read, which fails once it has been replaced.
Result<std::shared_ptr<ByteSource>> openFileSource(const std::filesystem::path& path);

std::shared_ptr<ByteSource> makeMemorySource(std::string name, std::vector<uint8_t> bytes);

}  // namespace vgeo
