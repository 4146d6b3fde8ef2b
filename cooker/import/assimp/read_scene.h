// Models through Assimp. No header outside this folder names an Assimp type.
#pragma once

#include "import/import_context.h"

namespace vgeo {

enum class ModelFormat : uint8_t { Gltf, Fbx, Obj, Ply, Stl };

/// Meshes may still be empty or unnamed, and textures count into the context's images.
struct ReadScene {
  SourceScene scene;
  double unitMetres = 1;  ///< The unit of the vertices. The placements already convert it.
};

/// For every format but glTF.
ReadScene readScene(ModelFormat format, ImportContext& context);

}  // namespace vgeo
