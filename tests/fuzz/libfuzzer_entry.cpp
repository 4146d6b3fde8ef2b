// libFuzzer's hooks. VGEO_FUZZ_TARGET names the target, and VGEO_FUZZ_SEEDS a folder to write its seeds into.
#include <cstdint>
#include <filesystem>
#include <fstream>

#include "fuzz/targets.h"

namespace {
vgeo::fuzz::Target chosen;
}

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const char* name = std::getenv("VGEO_FUZZ_TARGET");
  for (const vgeo::fuzz::Target& target : vgeo::fuzz::allTargets()) {
    if (name != nullptr && std::string_view(name) == target.name) chosen = target;
  }
  vgeo::fuzz::require(chosen.run != nullptr, "VGEO_FUZZ_TARGET names a target");
  if (const char* folder = std::getenv("VGEO_FUZZ_SEEDS")) {
    int number = 0;
    for (const std::string& seed : chosen.seeds()) {
      std::ofstream(std::filesystem::path(folder) / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
