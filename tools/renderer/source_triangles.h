// How many triangles an asset has at full detail. An assembly adds none: it stands for its parts.
#pragma once

#include <vgeo/asset.h>

namespace vgeo {

struct SourceTriangles {
  uint64_t unique = 0;  ///< Counting each placed mesh once.
  uint64_t placed = 0;  ///< Counting it once for each of its placements.
};

inline SourceTriangles countSourceTriangles(const Asset& asset) {
  std::vector<uint64_t> copies(asset.meshes.size());
  for (const Placement& placement : asset.placements) ++copies[placement.mesh];
  SourceTriangles triangles;
  for (size_t mesh = 0; mesh < asset.meshes.size(); ++mesh) {
    if (copies[mesh] == 0) continue;
    const Range clusters = asset.meshes[mesh].clusters;
    for (uint32_t c = clusters.first; c < clusters.end(); ++c) {
      if (asset.clusters[c].producer != kNone) continue;
      triangles.unique += asset.clusters[c].triangleCount;
      triangles.placed += copies[mesh] * asset.clusters[c].triangleCount;
    }
  }
  return triangles;
}

}  // namespace vgeo
