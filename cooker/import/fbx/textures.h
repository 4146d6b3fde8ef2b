#pragma once

#include "import/fbx/document.h"
#include "import/loose_material.h"

namespace vgeo::fbx {

/// Finds the image behind a texture, which may be a stack of layers or a node of a shader graph.
class Textures {
 public:
  Textures(const Document& document, ImportLog& log);

  /// A map with no path, and a warning, if there is no image. Its content lives as long as this does.
  /// `uvNames` are those of the mesh's UV sets.
  LooseMap mapOf(const Object& texture, const std::string& material, std::span<const std::string_view> uvNames);

 private:
  std::span<const uint8_t> contentOf(const Object& texture, const std::string& path);

  ImportLog& log_;
  std::map<std::string, const Object*> embedded_;  ///< The videos that hold their file, by its name.
  std::map<const Object*, std::vector<uint8_t>> decoded_;
};

}  // namespace vgeo::fbx
