#pragma once

#include "geometry/patch.h"

namespace vgeo {

/// Compact sets of triangles, each of one material and within a cluster's limits.
struct Clustering {
  std::vector<uint32_t> triangles;  ///< Every triangle of the patch, cluster by cluster.
  std::vector<Range> clusters;      ///< Into `triangles`.

  [[nodiscard]] std::span<const uint32_t> trianglesOf(size_t cluster) const {
    return std::span(triangles).subspan(clusters[cluster].first, clusters[cluster].count);
  }
};

/// `patch` comes from a PatchBuilder.
Clustering clusterise(const Patch& patch);

}  // namespace vgeo
