// The last stage: DAGs, placements, materials and images to the bytes of a .vgeo.
#pragma once

#include "dag/mesh_dag.h"

namespace vgeo {

struct PackInput {
  std::vector<MeshDag> meshes;
  std::vector<Placement> placements;
  std::vector<Material> materials;  ///< As patches number them. Stand-ins that no cluster uses are left out.
  std::vector<SourceImage> images;
  bool embedImages = true;
};

/// Throws CookError.
std::vector<uint8_t> packAsset(PackInput input);

}  // namespace vgeo
