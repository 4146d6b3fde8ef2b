#version 460
// Rasterises the occluders, and the buckets that have no shader of the host's.
#define VGEO_RASTER_PACKED
#include <vgeo/raster.glsl>

layout(local_size_x = VGEO_RASTER_THREADS) in;
layout(push_constant) uniform Push { uvec4 job; };

void main() { vgeoRasterise(job, gl_WorkGroupID.x, gl_LocalInvocationIndex); }
