#pragma once

#include "import/fbx/textures.h"

namespace vgeo::fbx {

/// Reads Lambert and Phong, and the materials of Maya and 3ds Max, whose own properties win over the Phong ones that
/// exporters write beside them. `uvNames` are those of the mesh's UV sets.
LooseMaterial readMaterial(const Object& material, std::span<const std::string_view> uvNames, bool fromBlender,
                           Textures& textures);

}  // namespace vgeo::fbx
