#pragma once

#include "import/fbx/document.h"
#include "import/node_selection.h"

namespace vgeo::fbx {

/// In FBX a node owns the materials, so one geometry makes a mesh for each list of them.
struct Shape {
  std::vector<const Object*> geometries;  ///< Each has polygons.
  std::vector<const Object*> materials;
  auto operator<=>(const Shape&) const = default;
};

struct Hierarchy {
  std::vector<ImportedNode> nodes;  ///< In metres, with Y up.
  std::vector<Shape> shapes;        ///< ImportedNode::mesh counts into them.
  double unitMetres = 1;
};

/// A node with several parents is listed once for each. Throws CookError.
Hierarchy readHierarchy(const Document& document, ImportLog& log);

}  // namespace vgeo::fbx
