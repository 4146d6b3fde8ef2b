#include "scene/overrides.h"

namespace vgeo {

void applyOverride(const MaterialOverride& change, uint32_t opacityImage, uint32_t material, SourceScene& scene) {
  Material& changed = scene.materials[material];
  if (!change.opacityImage.empty()) {
    // It lies on the surface as the image that it replaces does, or else as the colours do.
    if (changed.opacityTexture.image == kNone) changed.opacityTexture = changed.baseColourTexture;
    changed.opacityTexture.image = opacityImage;
    if (changed.alphaMode == AlphaMode::Opaque) changed.alphaMode = AlphaMode::Mask;
  }
  changed.alphaMode = change.alphaMode.value_or(changed.alphaMode);
  changed.alphaCutoff = change.alphaCutoff.value_or(changed.alphaCutoff);
  changed.doubleSided = change.doubleSided.value_or(changed.doubleSided);
  changed.vertexColours = change.vertexColours.value_or(changed.vertexColours);
  if (change.vertexColours) scene.statedVertexColours.insert(material);
}

}  // namespace vgeo
