#version 460
#include "pass.glsl"

layout(set = 0, binding = 0) uniform sampler2DShadow shadowMap;

layout(location = 0) flat in uint dither;
layout(location = 1) in float opacity;
layout(location = 2) in vec3 position;
layout(location = 3) in vec3 normal;
layout(location = 4) in vec3 albedo;
layout(location = 0) out vec4 colour;

const float kAmbient = 0.25;
const float kShadowBias = 0.004;  // Of the shadow view's depth range. It covers that view's coarser cut too.

void main() {
  if (kDithered && !vgeoKeepsPixel(pass.view, dither, opacity, uvec2(gl_FragCoord.xy))) discard;

  vec3 fromSun = vgeoClipPosition(pass.shadowView, position + pass.eyeFromSun.xyz).xyz;
  float lit = textureLod(shadowMap, vec3(fromSun.xy * 0.5 + 0.5, fromSun.z + kShadowBias), 0);
  float facing = dot(normalize(gl_FrontFacing ? normal : -normal), pass.towardSun.xyz);
  colour = vec4(albedo * (kAmbient + lit * max(facing, 0)), 1);
}
