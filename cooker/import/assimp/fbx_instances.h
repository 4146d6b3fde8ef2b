#pragma once

#include <optional>

#include "import/assimp/fbx_outline.h"

namespace vgeo {

/// In FBX a node owns the materials, but Assimp gives every instance of a geometry those of the first. Where they
/// differ, this returns the file with a copy of the geometry for each further list of materials.
std::optional<std::string> separateInstances(std::string_view file, const FbxOutline& outline);

}  // namespace vgeo
