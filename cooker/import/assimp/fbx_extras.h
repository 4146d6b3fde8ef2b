// What Assimp doesn't tell of an FBX's nodes and materials: user properties as JSON, hidden nodes and LOD groups.
#pragma once

#include "import/assimp/fbx_outline.h"
#include "import/import_log.h"

namespace vgeo {

struct FbxNode {
  std::string extras;
  bool hidden = false;  ///< Itself, or through a node above it.
  bool lodGroup = false;
  bool operator==(const FbxNode&) const = default;
};

struct FbxExtras {
  std::vector<FbxNode> nodes;                    ///< Depth first, as Assimp lists them. Empty if all are plain.
  std::map<std::string, std::string> materials;  ///< By name.
};

/// The outline's hierarchy must have no cycle.
FbxExtras findExtras(const FbxOutline& outline, ImportLog& log);

}  // namespace vgeo
