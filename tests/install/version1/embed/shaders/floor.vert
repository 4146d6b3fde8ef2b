#version 460
// An ordinary mesh of two triangles. It borrows the view's matrix, where an engine would have its own.
#include "pass.glsl"

layout(location = 0) flat out uint dither;
layout(location = 1) out float opacity;
layout(location = 2) out vec3 position;
layout(location = 3) out vec3 normal;
layout(location = 4) out vec3 albedo;

const vec2 kCorners[6] = {{-1, -1}, {-1, 1}, {1, 1}, {-1, -1}, {1, 1}, {1, -1}};

void main() {
  vec2 corner = kCorners[gl_VertexIndex] * pass.floorSquare.w;
  position = pass.floorSquare.xyz + vec3(corner.x, 0, corner.y);
  gl_Position = vgeoClipPosition(pass.view, position);

  dither = 0;
  opacity = 1;
  normal = vec3(0, 1, 0);
  albedo = vec3(0.2, 0.3, 0.6);
}
