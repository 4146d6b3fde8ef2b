#version 460
// Copies the compute rasteriser's depth to a depth attachment.
#include <vgeo/pixel.glsl>

layout(push_constant) uniform Push { uvec2 view; };

void main() { gl_FragDepth = vgeoDepth(view, uvec2(gl_FragCoord.xy)); }
