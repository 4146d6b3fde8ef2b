// Checks that a cooked asset keeps the rules of the format, beyond what opening it has shown of its tables.
#pragma once

#include <vgeo/inspect.h>

#include "scene/source_scene.h"

namespace vgeo {

/// The most triangles in the root of a mesh whose border isn't locked.
inline constexpr uint64_t kMostRootTriangles = 32;

/// One message for each fault, with the file's name first. None for a good file.
std::vector<std::string> verifyAsset(const AssetReader& reader);

/// Measures each mesh at full detail and at several errors. `source` must be imported with the cook's settings, and
/// the asset must have passed verifyAsset. Throws CookError.
Verification verifyAgainstSource(const AssetReader& reader, SourceScene source, CookSettings settings = {});

}  // namespace vgeo
