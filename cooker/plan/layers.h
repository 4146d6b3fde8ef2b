// Overlays: sheets that lie just above another surface, such as road marks, a label, or a road on terrain.
#pragma once

#include "plan/mesh_plan.h"

namespace vgeo {

/// A point of one of two layers. Lengths are metres in the space of its source mesh.
struct LayerPoint {
  uint32_t mesh = 0;
  uint32_t material = 0;  ///< The scene's number.
  glm::vec3 position{0};
  glm::vec3 normal{0};     ///< Of length 1.
  float gap = 0;           ///< To the other layer.
  float overlayWidth = 0;  ///< Errors above this hide the overlay anyway.
};

/// A point of an overlay, and the point beneath it.
struct Contact {
  LayerPoint top;
  LayerPoint base;
};

struct Overlays {
  /// Those whose two layers differ in their mesh or their material, so that a level's triangles can be told apart.
  std::vector<Contact> contacts;
  std::vector<double> narrowestGaps;  ///< For each mesh, in metres. Infinite if it has no part in an overlay.
  std::vector<bool>
      isAllOverlay;  ///< For each mesh: what passes for its foliage mostly lies on other surfaces, as decals do.
};

/// Looks behind every piece of every placed mesh for a parallel surface of another look.
Overlays findOverlays(const SourceScene& scene, std::span<const MeshPlan> meshes);

/// Gives each mesh the guards for its side of the contacts, on its grid.
void addGuards(std::span<const Contact> contacts, std::span<MeshPlan> meshes);

}  // namespace vgeo
