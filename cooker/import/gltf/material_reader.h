#pragma once

#include "import/gltf/document.h"
#include "import/import_context.h"

namespace vgeo::gltf {

/// Reads materials as primitives ask for them, so that images which nothing shows are never opened.
class MaterialReader {
 public:
  MaterialReader(Document& document, ImportContext& context) : document_(document), context_(context) {}

  /// The place in `materials()` of the material whose index is `reference`, or of glTF's default if that is absent.
  uint32_t indexOf(const Field& reference);
  [[nodiscard]] const std::vector<Material>& materials() const { return materials_; }

 private:
  Material readMaterial(const Field& entry);
  Texture readTexture(const Field& info);
  uint32_t readImage(const Field& reference);

  Document& document_;
  ImportContext& context_;
  std::vector<Material> materials_;
  std::map<uint32_t, uint32_t> materialIndices_;
  std::map<uint32_t, uint32_t> imageIndices_;
};

}  // namespace vgeo::gltf
