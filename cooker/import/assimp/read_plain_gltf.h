#pragma once

#include "import/gltf/normalise.h"

namespace vgeo {

/// Fills the meshes of `plain.scene`. Assimp gets the primitives as a glTF document that is written anew, and from it
/// makes triangles of strips and fans and picks out the vertices that each primitive uses.
SourceScene readPlainGltf(PlainGltf plain, ImportLog& log);

}  // namespace vgeo
