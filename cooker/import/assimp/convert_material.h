#pragma once

#include <assimp/scene.h>

#include "import/assimp/read_scene.h"

namespace vgeo {

/// An FBX, OBJ, PLY or STL material in glTF's terms.
Material convertMaterial(const aiScene& scene, const aiMaterial& source, ModelFormat format, ImportContext& context);

}  // namespace vgeo
