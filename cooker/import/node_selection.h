// From a model's hierarchy to the placements that are cooked.
#pragma once

#include <vgeo/cook.h>

#include "import/import_log.h"
#include "scene/transform.h"

namespace vgeo {

struct ImportedNode {
  std::string name;
  uint32_t parent = kNone;  ///< A lower index than the node's own.
  uint32_t mesh = kNone;
  std::vector<glm::dmat4> copies;  ///< From the mesh to the world, for each copy of it that the node places.
  bool cameraOrLight = false;
  bool animated = false;
  glm::dmat4 world{1};  ///< As SceneNode::transform.
  std::string extras;
  bool hidden = false;    ///< Itself, or through a node above it.
  bool lodGroup = false;  ///< Its children are levels of detail, finest first.
  bool helper = false;    ///< An exporter made it to hold its parent's mesh, so the parent stands for it.
};

struct NodeSelection {
  std::vector<Placement> placements;  ///< Their meshes count into `meshes`.
  std::vector<uint32_t> meshes;       ///< The values of ImportedNode::mesh that are placed, in order of first use.
  std::vector<SceneNode> nodes;       ///< Placement::node counts into them.
};

/// Leaves out what the settings' patterns exclude. Hidden nodes, collision hulls and all but the finest of sibling LOD
/// nodes stay as nodes, without a placement.
/// A placement is separate if its node, or one above it, is animated or named by the settings.
NodeSelection selectNodes(const std::vector<ImportedNode>& nodes, const CookSettings& settings, ImportLog& log);

}  // namespace vgeo
