#version 460
#include "wind.glsl"
// After the wind, which it calls.
#include <vgeo/raster.glsl>

layout(local_size_x = VGEO_RASTER_THREADS) in;
layout(push_constant) uniform Push { uvec4 job; };

void main() { vgeoRasterise(job, gl_WorkGroupID.x, gl_LocalInvocationIndex); }
