#version 460
#include "wind.glsl"
// After the wind, which it calls.
#include <vgeo/vertex.glsl>

layout(push_constant) uniform Push { uvec2 view; };

void main() {
  VgeoCluster cluster = vgeoClusterOf(view, gl_VertexIndex);
  gl_Position = vgeoClipPosition(view, vgeoVertex(cluster, vgeoNumberOf(gl_VertexIndex)).position);
}
