#version 460
// Writes what shading would see at each pixel that was drawn: its UV, and its X now and a frame ago.
#include "wind.glsl"
// After the wind, which it calls.
#include <vgeo/pixel.glsl>

layout(local_size_x = 1) in;
layout(buffer_reference, std430) writeonly buffer Answers { vec4 at[]; };
layout(push_constant) uniform Push {
  uvec2 view;
  Answers answers;
};

void main() {
  uvec2 coordinates = gl_GlobalInvocationID.xy;
  VgeoPixel pixel;
  vec4 answer = vec4(0.0);
  if (vgeoLoadPixel(view, coordinates, pixel)) {
    answer = vec4(pixel.uv.value, vgeoPixelVertex(pixel).position.x, vgeoPixelPreviousPosition(pixel).x);
  }
  answers.at[coordinates.y * vgeoViewSize(view).x + coordinates.x] = answer;
}
