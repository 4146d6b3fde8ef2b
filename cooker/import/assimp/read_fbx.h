#pragma once

#include "import/import_context.h"

namespace vgeo {

/// Meshes may still be empty or unnamed, and textures count into the context's images.
struct ReadScene {
  SourceScene scene;
  double unitMetres = 1;  ///< The unit of the vertices. The placements already convert it.
};

/// Assimp decodes the geometry that the normaliser has picked out. Throws CookError.
ReadScene readFbx(const ByteSource& file, ImportContext& context);

}  // namespace vgeo
