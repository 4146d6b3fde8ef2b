// FBX user properties as JSON. Assimp mixes those of nodes with the format's own, and drops those of materials.
#pragma once

#include "import/assimp/fbx_outline.h"
#include "import/import_log.h"

namespace vgeo {

struct FbxExtras {
  std::vector<std::string> nodes;                ///< Depth first, as Assimp lists them. Empty if no node has any.
  std::map<std::string, std::string> materials;  ///< By name.
};

/// The outline's hierarchy must have no cycle.
FbxExtras findExtras(const FbxOutline& outline, ImportLog& log);

}  // namespace vgeo
