#include "measure/curve.h"

#include <map>

namespace vgeo {

TriangleCurve triangleCurve(const Asset& asset, uint32_t mesh) {
  std::map<float, int64_t> changes{{0.F, 0}};
  const Range clusters = asset.meshes[mesh].clusters;
  for (uint32_t index = clusters.first; index < clusters.end(); ++index) {
    const Cluster& cluster = asset.clusters[index];
    const float parentError = asset.groups[cluster.group].error;
    changes[ownError(asset, cluster)] += cluster.triangleCount;
    if (parentError != kRootError) changes[parentError] -= cluster.triangleCount;
  }
  TriangleCurve curve;
  int64_t triangles = 0;
  for (const auto& [error, change] : changes) {
    triangles += change;
    curve.push_back({error, static_cast<uint64_t>(triangles)});
  }
  return curve;
}

}  // namespace vgeo
