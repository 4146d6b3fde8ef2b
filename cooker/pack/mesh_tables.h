#pragma once

#include "dag/mesh_dag.h"

namespace vgeo {

/// Adds a mesh with its levels, groups, clusters and trees to `asset`, and each cluster's geometry to `geometry`.
/// A level's groups are ordered by place. Clusters keep the DAG's material numbers, and have no pages yet.
void appendMesh(const MeshDag& dag, Asset& asset, std::vector<const EncodedCluster*>& geometry);

}  // namespace vgeo
