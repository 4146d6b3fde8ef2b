// glTF's material at a pixel of the compute path, from a table of SurfaceMaterial (<vgeo/surface.h>) in which the
// cluster's materialId counts. First define how to reach your textures:
//
//   #define VGEO_SAMPLE_TEXTURE(index, uv) textureGrad(textures[nonuniformEXT(index)], uv.value, uv.dx, uv.dy)
//   #define VGEO_TEXTURE_SIZE(index) vec2(textureSize(textures[nonuniformEXT(index)], 0))
//
// Call vgeoPassesAlphaTest in a raster shader, and vgeoPixelSurface to shade.
#ifndef VGEO_SURFACE_GLSL
#define VGEO_SURFACE_GLSL

#include <vgeo/surface_layout.h>
#include <vgeo/pixel.glsl>

struct VgeoPixelSurface {
  VgeoFloat3 position;      // Relative to the eye.
  VgeoFloat3 normal;        // Of unit length, on the side that is seen, with the normal map.
  VgeoFloat3 smoothNormal;  // The same without the map.
  VgeoFloat3 baseColour;
  VgeoFloat3 emissive;
  float metallic;
  float roughness;
  float occlusion;  // 1 where nothing is in the way.
  bool isFoliage;   // For vgeoSunlight.
};

// The include's own.
struct VgeoSlot {
  uint index;
  uint flags;
  VgeoUv uv;  // With the texture's transform applied.
};

VgeoUint4 vgeoLoadMaterialWords(VgeoAddress materials, uint id, uint word) {
  return VGEO_LOAD4(materials, id * VGEO_SURFACE_WORDS + word);
}

// SurfaceMaterial::user.
VgeoFloat4 vgeoSurfaceUser(VgeoAddress materials, uint materialId) {
  return VGEO_AS_FLOAT(vgeoLoadMaterialWords(materials, materialId, VGEO_SURFACE_USER));
}

// False if the material has no such texture.
bool vgeoLoadSlot(VgeoAddress materials, VgeoPixel pixel, uint number, out VgeoSlot slot) {
  uint first = VGEO_SURFACE_TEXTURES + number * VGEO_SURFACE_TEXTURE_WORDS;
  VgeoUint4 wordsU = vgeoLoadMaterialWords(materials, pixel.cluster.materialId, first);
  slot.index = wordsU.w;
  if (slot.index == VGEO_NONE) return false;
  VgeoUint4 wordsV = vgeoLoadMaterialWords(materials, pixel.cluster.materialId, first + 4u);
  slot.flags = wordsV.w;
  VgeoFloat3 u = VGEO_AS_FLOAT(wordsU.xyz);
  VgeoFloat3 v = VGEO_AS_FLOAT(wordsV.xyz);
  VgeoUv uv = vgeoPixelUv(pixel, slot.flags & VGEO_TEXTURE_UV_SET);
  slot.uv.value = VgeoFloat2(dot(u.xy, uv.value) + u.z, dot(v.xy, uv.value) + v.z);
  slot.uv.dx = VgeoFloat2(dot(u.xy, uv.dx), dot(v.xy, uv.dx));
  slot.uv.dy = VgeoFloat2(dot(u.xy, uv.dy), dot(v.xy, uv.dy));
  return true;
}

VgeoFloat4 vgeoSampleSlot(VgeoAddress materials, VgeoPixel pixel, uint number) {
  VgeoSlot slot;
  if (!vgeoLoadSlot(materials, pixel, number, slot)) return VgeoFloat4(1.0, 1.0, 1.0, 1.0);
  return VGEO_SAMPLE_TEXTURE(slot.index, slot.uv);
}

// Multiplies alpha by the slot's, and raises `texelsPerPx` to the slot's.
void vgeoApplyAlpha(VgeoAddress materials, VgeoPixel pixel, uint number, inout float alpha, inout float texelsPerPx) {
  VgeoSlot slot;
  if (!vgeoLoadSlot(materials, pixel, number, slot)) return;
  bool hasAlpha = (slot.flags & VGEO_TEXTURE_HAS_ALPHA) != 0u;
  if (!hasAlpha && number != VGEO_SLOT_OPACITY) return;
  VgeoFloat2 size = VGEO_TEXTURE_SIZE(slot.index);
  float own = max(max(length(slot.uv.dx * size), length(slot.uv.dy * size)), 1e-6);
  // A smaller mip level would mix a leaf with its neighbours in the image, and give it their share of clear texels.
  const float kLeastTexels = 64.0;
  float sharpening = min(max(size.x, size.y) / (kLeastTexels * own), 1.0);
  slot.uv.dx *= sharpening;
  slot.uv.dy *= sharpening;
  VgeoFloat4 texel = VGEO_SAMPLE_TEXTURE(slot.index, slot.uv);
  alpha *= hasAlpha ? texel.w : texel.x;
  texelsPerPx = max(texelsPerPx, own);
}

// A minified mask is tested against noise, which keeps its share of the pixels at every distance. A fixed cutoff would
// thin leaves out. Blended materials are dithered likewise.
bool vgeoPassesAlphaTest(VgeoAddress materials, VgeoPixel pixel) {
  uint id = pixel.cluster.materialId;
  uint flags = vgeoLoadMaterialWords(materials, id, VGEO_SURFACE_EMISSIVE_AND_FLAGS).w;
  if ((flags & (VGEO_SURFACE_MASKED | VGEO_SURFACE_BLENDED)) == 0u) return true;
  float alpha = pixel.cluster.colourSets != 0u ? vgeoPixelTint(pixel).w : 1.0;
  float texelsPerPx = 1.0;
  vgeoApplyAlpha(materials, pixel, VGEO_SLOT_BASE_COLOUR, alpha, texelsPerPx);
  vgeoApplyAlpha(materials, pixel, VGEO_SLOT_OPACITY, alpha, texelsPerPx);
  float factor = VGEO_AS_FLOAT(vgeoLoadMaterialWords(materials, id, VGEO_SURFACE_BASE_COLOUR).w);
  float noise = vgeoNoise(pixel.cluster.view, pixel.dither, pixel.coordinates);
  if ((flags & VGEO_SURFACE_BLENDED) != 0u) return alpha * factor > noise;
  float cutoff = VGEO_AS_FLOAT(vgeoLoadMaterialWords(materials, id, VGEO_SURFACE_CUTOFF).x) / max(factor, 1e-6);
  return alpha >= max(cutoff + (noise - cutoff) * min(log2(texelsPerPx), 1.0), 1e-6);
}

VgeoFloat3 vgeoMappedNormal(VgeoAddress materials, VgeoPixel pixel, VgeoVertex vertex, float scale) {
  VgeoFloat3 normal = vgeoNormalise(vertex.normal);
  VgeoSlot slot;
  if (!vgeoLoadSlot(materials, pixel, VGEO_SLOT_NORMAL, slot)) return normal;
  VgeoFloat3 tangent = vertex.tangent.xyz;
  VgeoFloat3 bitangent = cross(normal, tangent) * (vertex.tangent.w < 0.0 ? -1.0 : 1.0);
  if (!pixel.cluster.hasTangents) {
    // The directions in which U grows and V falls, from how both change across the screen.
    VgeoFloat3 dx;
    VgeoFloat3 dy;
    vgeoPixelSlopes(pixel, dx, dy);
    float uvArea = slot.uv.dx.x * slot.uv.dy.y - slot.uv.dx.y * slot.uv.dy.x;
    if (uvArea == 0.0) return normal;
    tangent = (dx * slot.uv.dy.y - dy * slot.uv.dx.y) * (uvArea < 0.0 ? -1.0 : 1.0);
    bitangent = (dx * slot.uv.dy.x - dy * slot.uv.dx.x) * (uvArea < 0.0 ? -1.0 : 1.0);
  }
  VgeoFloat3 mapped = VGEO_SAMPLE_TEXTURE(slot.index, slot.uv).xyz;
  if ((slot.flags & VGEO_TEXTURE_SIGNED) == 0u) mapped = mapped * 2.0 - 1.0;
  if ((slot.flags & VGEO_TEXTURE_LACKS_BLUE) != 0u) mapped.z = sqrt(max(1.0 - dot(mapped.xy, mapped.xy), 0.0));
  return vgeoNormalise(vgeoNormalise(tangent - normal * dot(normal, tangent)) * (mapped.x * scale) +
                       vgeoNormalise(bitangent - normal * dot(normal, bitangent)) * (mapped.y * scale) +
                       normal * mapped.z);
}

VgeoPixelSurface vgeoPixelSurface(VgeoAddress materials, VgeoPixel pixel) {
  uint id = pixel.cluster.materialId;
  VgeoVertex vertex = vgeoPixelVertex(pixel);
  VgeoUint4 emissiveAndFlags = vgeoLoadMaterialWords(materials, id, VGEO_SURFACE_EMISSIVE_AND_FLAGS);
  VgeoFloat4 factors = VGEO_AS_FLOAT(vgeoLoadMaterialWords(materials, id, VGEO_SURFACE_FACTORS));
  VgeoFloat4 finish = vgeoSampleSlot(materials, pixel, VGEO_SLOT_METALLIC_ROUGHNESS);
  float side = pixel.frontFacing ? 1.0 : -1.0;

  VgeoPixelSurface surface;
  surface.position = vertex.position;
  surface.normal = vgeoMappedNormal(materials, pixel, vertex, factors.z) * side;
  surface.smoothNormal = vgeoNormalise(vertex.normal) * side;
  surface.baseColour = VGEO_AS_FLOAT(vgeoLoadMaterialWords(materials, id, VGEO_SURFACE_BASE_COLOUR).xyz) *
                       vertex.colour.xyz * vgeoSampleSlot(materials, pixel, VGEO_SLOT_BASE_COLOUR).xyz;
  surface.emissive = VGEO_AS_FLOAT(emissiveAndFlags.xyz) * vgeoSampleSlot(materials, pixel, VGEO_SLOT_EMISSIVE).xyz;
  surface.metallic = factors.x * finish.z;
  surface.roughness = factors.y * finish.y;
  surface.occlusion = 1.0 + (vgeoSampleSlot(materials, pixel, VGEO_SLOT_OCCLUSION).x - 1.0) * factors.w;
  surface.isFoliage = (emissiveAndFlags.w & VGEO_SURFACE_POROUS) != 0u || pixel.cluster.isLoose;
  return surface;
}

#endif
