#include "batch/cgroups.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace vgeo {
namespace {

namespace fs = std::filesystem;

/// "No limit" is the word max in version 2, and -1 or a huge number in version 1.
void applyLimits(const fs::path& group, GroupLimits& limits) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    uint64_t bytes = 0;
    if (std::ifstream(group / name) >> bytes) limits.memoryBytes = std::min(limits.memoryBytes, bytes);
  }
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) limits.cores = std::min(limits.cores, quota / period);
}

}  // namespace

GroupLimits readGroupLimits(const fs::path& root) {
  GroupLimits limits;
  std::ifstream memberships(root / "proc/self/cgroup");
  // A line is "number:controllers:path". Version 2 names no controller, and version 1 has a folder for each list.
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    // A container may see its own group as the top, whatever the path says.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    applyLimits(group, limits);
    for (const fs::path& name : fs::path(path).relative_path()) {
      group /= name;
      applyLimits(group, limits);
    }
  }
  return limits;
}

}  // namespace vgeo
