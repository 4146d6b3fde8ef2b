// The bindings, and the alpha test. The shader defines slotUv.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL

#extension GL_EXT_nonuniform_qualifier : require
#include <vgeo/pixel.glsl>

#include "layout.h"

layout(set = 0, binding = BINDING_FRAME) uniform Frame { ShaderFrame frame; };
layout(set = 0, binding = BINDING_TEXTURES) uniform sampler2D textures[];
layout(buffer_reference, std430) restrict readonly buffer Materials { ShaderMaterial at[]; };

#define materialOf(id) Materials(frame.materials).at[id]

// With the texture's transform applied.
VgeoUv slotUv(uint material, uint slot);

VgeoUv transformUv(ShaderTexture slot, VgeoUv uv) {
  mat2 linear = mat2(slot.rowU.xy, slot.rowV.xy);
  return VgeoUv(uv.value * linear + vec2(slot.rowU.z, slot.rowV.z), uv.dx * linear, uv.dy * linear);
}

// Multiplies alpha by the slot's, and raises `lod` to the mip level that it used.
void applyAlpha(uint material, uint slot, inout float alpha, inout float lod) {
  uint index = materialOf(material).textures[slot].index;
  if (index == VGEO_NONE) return;
  VgeoUv uv = slotUv(material, slot);
  vec2 size = vec2(textureSize(textures[nonuniformEXT(index)], 0));
  float level = log2(max(max(length(uv.dx * size), length(uv.dy * size)), 1e-6));
  // A smaller mip level would mix a leaf with its neighbours in the image, and give it their share of clear texels.
  const float kLeastTexels = 64.0;
  float coarsest = log2(max(size.x, size.y) / kLeastTexels);
  alpha *= textureLod(textures[nonuniformEXT(index)], uv.value, min(level, coarsest)).a;
  lod = max(lod, min(level, float(textureQueryLevels(textures[nonuniformEXT(index)]) - 1)));
}

// The mip levels of a mask hold the share of texels that pass. Testing that against noise keeps the share at every
// distance, where a fixed cutoff would thin the leaves out. The averaged alpha in the levels of a KTX2 or DDS file is
// close to that share. Blended materials are dithered likewise.
bool passesAlphaTest(uint material, float vertexAlpha, float noise) {
  uint mode = materialOf(material).alphaMode;
  if (mode == ALPHA_OPAQUE) return true;
  float alpha = vertexAlpha;
  float lod = 0.0;
  applyAlpha(material, SLOT_BASE_COLOUR, alpha, lod);
  applyAlpha(material, SLOT_OPACITY, alpha, lod);
  if (mode == ALPHA_BLEND) return alpha * materialOf(material).baseColour.a > noise;
  return alpha >= max(mix(materialOf(material).alphaCutoff, noise, min(lod, 1.0)), 1e-6);
}

#endif
