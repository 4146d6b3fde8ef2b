#pragma once

#include "import/gltf/pose.h"
#include "import/node_selection.h"

namespace vgeo::gltf {

struct Hierarchy {
  std::vector<ImportedNode> nodes;
  std::vector<Pose> poses;  ///< ImportedNode::mesh counts into them.
};

/// The nodes of the default scene, or else of the first, with GPU instances as copies.
Hierarchy readHierarchy(Document& document, ImportLog& log);

}  // namespace vgeo::gltf
