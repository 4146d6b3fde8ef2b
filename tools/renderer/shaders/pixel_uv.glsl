// slotUv for the compute path. The shader sets both of these first.
#include "material.glsl"

VgeoPixel currentPixel;
VgeoUv firstUv;

VgeoUv slotUv(uint material, uint slot) {
  ShaderTexture described = materialOf(material).textures[slot];
  return transformUv(described, described.uvSet == 0u ? firstUv : vgeoPixelUv(currentPixel, described.uvSet));
}
