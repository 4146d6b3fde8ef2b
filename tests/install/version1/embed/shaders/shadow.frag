#version 460
#include "pass.glsl"

layout(location = 0) flat in uint dither;
layout(location = 1) in float opacity;

void main() {
  if (kDithered && !vgeoKeepsPixel(pass.view, dither, opacity, uvec2(gl_FragCoord.xy))) discard;
}
