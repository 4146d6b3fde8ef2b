// Runs Assimp with no file system but the one that we give it. No header outside this folder names an Assimp type.
#pragma once

#include <assimp/scene.h>
#include <vgeo/byte_source.h>

#include <functional>

namespace vgeo {

/// Gives the file that Assimp asks for by name, or null. It and the file's `read` may throw CookError.
using OpenCompanion = std::function<std::shared_ptr<ByteSource>(const std::string& name)>;

/// `model` is what a normaliser has written. Throws CookError.
std::unique_ptr<aiScene> loadScene(const std::shared_ptr<ByteSource>& model, const std::string& extension,
                                   const OpenCompanion& openCompanion);

}  // namespace vgeo
