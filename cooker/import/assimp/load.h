// Runs Assimp with no file system but the one that we give it.
#pragma once

#include <assimp/scene.h>
#include <vgeo/byte_source.h>

#include <functional>

namespace vgeo {

/// Gives the file that Assimp asks for by name, or null. It and the file's `read` may throw CookError.
using OpenCompanion = std::function<std::shared_ptr<ByteSource>(const std::string& name)>;

/// The scene, with checked indices and positions, and polygons split into triangles. Assimp is told a fixed name with
/// `extension`, so nothing that it makes up depends on the model's. Throws CookError.
std::unique_ptr<aiScene> loadScene(const std::shared_ptr<ByteSource>& model, const std::string& extension,
                                   const OpenCompanion& openCompanion);

/// The stem of that fixed name. Assimp gives it to nodes that have none.
inline constexpr std::string_view kModelStem = "$model";

}  // namespace vgeo
