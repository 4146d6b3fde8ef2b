// The second stage: all that is decided about a scene before any DAG is built. The cook follows the plan, and
// verification reads the same one.
#pragma once

#include <vgeo/cook.h>

#include "plan/layers.h"
#include "plan/materials.h"
#include "plan/mesh_plan.h"

namespace vgeo {

struct CookPlan {
  std::unique_ptr<CookMaterials> materials;
  std::vector<MeshPlan> meshes;  ///< One for each of the scene's. Each has a triangle.
  std::vector<Contact> contacts;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

/// Leaves the scene with the meshes, placements and materials that the asset will have: plants are joined, meshes
/// that have no area on their grid are dropped, and materials say what their vertex colours are. Throws CookError.
CookPlan planCook(SourceScene& scene, const CookSettings& settings);

}  // namespace vgeo
