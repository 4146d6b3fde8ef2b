#pragma once

#include "dag/branch.h"

namespace vgeo {

/// Reorders a frontier into groups of about `targetTriangles` that share many vertices inside and few between, and
/// marks the vertices that they do share. `round` varies the result, so that no border stays locked level after level.
std::vector<Range> partitionClusters(std::vector<OpenCluster>& frontier, size_t targetTriangles, uint32_t round);

}  // namespace vgeo
