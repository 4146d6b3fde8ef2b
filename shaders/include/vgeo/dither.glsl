// For the fragment shader of Variant::Dithered: which pixels a cluster owns in a blend band, and a stand-in's opacity.
#ifndef VGEO_DITHER_GLSL
#define VGEO_DITHER_GLSL

#include <vgeo/gpu_layout.h>

// An integer mix in which every bit of the input reaches every bit of the output.
uint vgeoHash(uint x) {
  x = (x ^ (x >> 16)) * 0x85ebca6bu;
  x = (x ^ (x >> 13)) * 0xc2b2ae35u;
  return x ^ (x >> 16);
}

// The step of the blend band whose cut a pixel shows. The factors are those of the R2 sequence and the golden ratio,
// which spread the steps evenly over any few pixels and frames.
uint vgeoBlendStep(VgeoAddress view, VgeoUint2 pixel) {
  uint frame = VGEO_LOAD(view, VGEO_VIEW_DITHER_FRAME);
  return ((pixel.x * 0xc13fa9a9u + pixel.y * 0x91e10da5u + frame * 0x9e3779b9u) >> 16) * VGEO_BLEND_STEPS >> 16;
}

// From 0 up to 1. It is independent of the blend step and between the layers at a pixel, so that opacities combine as
// under blending. `dither` is from vgeoDither or VgeoPixel.
float vgeoNoise(VgeoAddress view, uint dither, VgeoUint2 pixel) {
  uint layer = (dither >> 14) + VGEO_LOAD(view, VGEO_VIEW_DITHER_FRAME) * 0x9e3779b9u;
  return float(vgeoHash(vgeoHash(pixel.x | (pixel.y << 16)) + layer) >> 8) / 16777216.0;
}

// `opacity` is VgeoVertex::opacity, interpolated.
bool vgeoKeepsPixel(VgeoAddress view, uint dither, float opacity, VgeoUint2 pixel) {
  uint blendStep = vgeoBlendStep(view, pixel);
  if (blendStep < (dither & 127u) || blendStep >= ((dither >> 7) & 127u)) return false;
  // Interpolation may leave a solid surface just short of 1.
  return vgeoNoise(view, dither, pixel) < opacity * 1.0001;
}

#endif
