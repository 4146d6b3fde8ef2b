// The second stage: a source mesh to its DAG.
#pragma once

#include <vgeo/cook.h>

#include "dag/mesh_dag.h"
#include "geometry/seams.h"
#include "measure/palette.h"

namespace vgeo {

/// The scene's materials, numbered as patches number them: each followed by its stand-in.
struct CookMaterials {
  explicit CookMaterials(const SourceScene& scene);

  std::vector<Material> materials;
  Palette palette;
  std::vector<MaterialTraits> traits;
};

/// `progress` is told, from any thread, how many triangles each group made: about the mesh's own number in all.
/// Throws CookError.
MeshDag buildDag(SourceMesh mesh, const CookMaterials& materials, const CookSettings& settings,
                 const std::function<void(size_t)>& progress);

}  // namespace vgeo
