#version 460
#include "pass.glsl"

layout(location = 0) flat out uint dither;
layout(location = 1) out float opacity;
layout(location = 2) out vec3 position;
layout(location = 3) out vec3 normal;
layout(location = 4) out vec3 albedo;

// A depth pass and a colour pass then agree to the last bit.
invariant gl_Position;

void main() {
  VgeoCluster cluster = vgeoClusterOf(pass.view, gl_VertexIndex);
  uint number = vgeoNumberOf(gl_VertexIndex);
  VgeoVertex vertex = vgeoVertex(cluster, number);
  gl_Position = vgeoClipPosition(pass.view, vertex.position);

  dither = vgeoDither(cluster, number);
  opacity = vertex.opacity;
  position = vertex.position;
  normal = vertex.normal;
  albedo = vertex.colour.rgb * unpackUnorm4x8(cluster.materialId).rgb;
}
