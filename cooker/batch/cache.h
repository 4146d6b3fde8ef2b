// Cooked files that checkouts and machines share through a folder. It takes no locks: entries appear by atomic
// rename, and a reader trusts none until its hashes agree.
#pragma once

#include <vgeo/result.h>

#include "batch/record.h"

namespace vgeo {

/// A cooked file in memory.
struct Product {
  Record record;
  std::vector<uint8_t> bytes;
};

/// The entry that was cooked by `recipe` from files with the contents that the model's have now.
std::optional<Product> findInCache(const std::filesystem::path& cache, const std::string& recipe,
                                   const std::filesystem::path& model, Fingerprinter& files);

Status storeInCache(const std::filesystem::path& cache, const Product& product);

struct CacheTrim {
  uint64_t keptEntries = 0;
  uint64_t keptBytes = 0;
  uint64_t removedEntries = 0;
  uint64_t removedBytes = 0;
};

/// Removes the entries that were used longest ago, until the rest fit. It touches no file but the cache's own.
CacheTrim trimCache(const std::filesystem::path& cache, uint64_t mostBytes);

}  // namespace vgeo
