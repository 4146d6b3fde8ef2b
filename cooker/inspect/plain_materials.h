// Materials and images that core glTF can express.
#pragma once

#include "scene/source_scene.h"

namespace vgeo {

/// The scene's materials without opacity textures, and the images that they use, each a PNG or a JPEG.
struct PlainMaterials {
  std::vector<Material> materials;
  std::vector<SourceImage> images;
};

bool isPlainImage(const SourceImage& image);

/// An opacity texture is read through the base colour texture's UV set. Throws CookError for an image that must be
/// converted and can't be decoded.
PlainMaterials makePlainMaterials(const SourceScene& scene);

}  // namespace vgeo
