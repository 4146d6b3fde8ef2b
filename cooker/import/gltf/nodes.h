#pragma once

#include "import/gltf/document.h"
#include "import/node_selection.h"

namespace vgeo::gltf {

/// The nodes of the default scene, or else of the first, with GPU instances as copies.
std::vector<ImportedNode> readNodes(Document& document, ImportLog& log);

}  // namespace vgeo::gltf
