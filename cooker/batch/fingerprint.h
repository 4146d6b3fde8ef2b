// What a file holds, told by a hash, and a quick way to know that it still does.
#pragma once

#include <map>
#include <mutex>

#include "batch/system.h"
#include "import/spellings.h"

namespace vgeo {

/// 128-bit XXH3, in hexadecimal.
std::string hashOf(std::span<const uint8_t> bytes);
std::string hashOf(std::string_view text);

struct Fingerprint {
  /// Empty if there is no readable file. The importer also finds a file whose name is spelt otherwise, so where
  /// there is only such a one, this is the hash of its name.
  std::string hash;
  Stamp stamp;  ///< Empty if the file was so fresh that another write might have left its stamp the same.
  bool operator==(const Fingerprint&) const = default;
};

/// Reads a file that many assets share once. Any number of threads may use one.
class Fingerprinter {
 public:
  /// Reads the file, a block at a time, unless it has the stamp of `known` or of an earlier answer.
  Fingerprint of(const std::filesystem::path& path, const Fingerprint& known = {});

 private:
  std::filesystem::path findInAnySpelling(const std::filesystem::path& path);

  std::mutex mutex_;
  Spellings spellings_;
  std::map<std::string, Fingerprint> seen_;
};

}  // namespace vgeo
