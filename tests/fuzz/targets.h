// The entry points that libFuzzer and the seeded pass both drive. They abort on a broken promise.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace vgeo::fuzz {

struct Target {
  const char* name;
  bool (*run)(std::string_view input);  ///< True if the input was accepted.
  std::vector<std::string> (*seeds)();  ///< Inputs that are all accepted.
};

extern const Target kReader;  ///< A .vgeo's tables and pages, past zstd and the checksums, and then its cuts.
extern const Target kPage;    ///< One page's streams, and then its clusters.
extern const Target kGltf;    ///< The glTF normaliser, and Assimp on what that lets through.
extern const Target kTga;     ///< Our TGA decoder.
extern const Target kFbx;     ///< The FBX normaliser.
extern const Target kObj;     ///< This reader and the next three, each with the making of its meshes and materials.
extern const Target kMtl;
extern const Target kPly;
extern const Target kStl;

inline std::vector<Target> allTargets() { return {kReader, kPage, kGltf, kTga, kFbx, kObj, kMtl, kPly, kStl}; }

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

}  // namespace vgeo::fuzz
