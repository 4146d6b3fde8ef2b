// What Linux's control groups let this process use, in version 1 or 2.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>

namespace vgeo {

struct GroupLimits {
  uint64_t memoryBytes = std::numeric_limits<uint64_t>::max();
  double cores = std::numeric_limits<double>::infinity();  ///< The CPU quota.
};

/// The least of those of the process's own groups and of all above them. `root` holds `proc` and `sys`.
GroupLimits readGroupLimits(const std::filesystem::path& root = "/");

}  // namespace vgeo
