#version 460
// The compute rasteriser with the alpha test.
#include "pixel_uv.glsl"

bool covers(VgeoPixel pixel) {
  currentPixel = pixel;
  float vertexAlpha = pixel.cluster.colourSets != 0u ? vgeoPixelTint(pixel).a : 1.0;
  float noise = vgeoNoise(pixel.cluster.view, pixel.dither, pixel.coordinates);
  return passesAlphaTest(pixel.cluster.materialId, vertexAlpha, noise);
}

#define VGEO_COVERS(pixel) covers(pixel)
#define VGEO_RASTER_PACKED
#include <vgeo/raster.glsl>

layout(local_size_x = VGEO_RASTER_THREADS) in;
layout(push_constant) uniform Push { uvec4 job; };

void main() { vgeoRasterise(job, gl_WorkGroupID.x, gl_LocalInvocationIndex); }
