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
  /// The cooker reads the texels of base colours alone, so only they need the fallback of a KTX2 or DDS image.
  Texture readTexture(const Field& info, bool needsTexels = false);
  uint32_t chooseImage(const Field& texture, bool needsTexels);
  /// An `optional` image is one that the texture can do without, so a missing file is no cause for a warning.
  uint32_t readImage(const Field& reference, bool optional = false);

  Document& document_;
  ImportContext& context_;
  std::vector<Material> materials_;
  std::map<uint32_t, uint32_t> materialIndices_;
  std::map<uint32_t, uint32_t> imageIndices_;
};

}  // namespace vgeo::gltf
