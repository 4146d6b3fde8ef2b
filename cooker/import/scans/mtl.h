// An OBJ's material library.
#pragma once

#include "import/loose_material.h"

namespace vgeo {

/// A material that states nothing.
LooseMaterial blankMtlMaterial(const std::string& name);

/// `path` names the file in messages. Blender gives some statements another meaning, and a library of its own says so
/// even if `fromBlender` doesn't. Throws CookError.
std::vector<LooseMaterial> readMtl(const ByteSource& file, const std::string& path, bool fromBlender);

/// The comment that Blender starts its files with.
inline constexpr std::string_view kBlenderComment = "# Blender";

}  // namespace vgeo
