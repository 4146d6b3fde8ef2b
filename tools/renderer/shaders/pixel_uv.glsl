// slotUv for the compute path. The shader sets currentPixel first.
#include "material.glsl"

VgeoPixel currentPixel;

VgeoUv slotUv(uint material, uint slot) {
  ShaderTexture described = materialOf(material).textures[slot];
  return transformUv(described, vgeoPixelUv(currentPixel, described.uvSet));
}
