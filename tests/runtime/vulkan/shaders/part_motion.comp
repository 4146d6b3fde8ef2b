#version 460
// For each placement in the cut, writes how far its first vertex has moved since the last frame, and a dither seed.
#include <vgeo/vertex.glsl>

layout(local_size_x = 1) in;
layout(buffer_reference, std430) writeonly buffer Answers { vec4 at[]; };
layout(push_constant) uniform Push {
  uvec2 view;
  Answers answers;
};

void main() {
  VgeoCluster cluster = vgeoLoadCluster(view, gl_WorkGroupID.x);
  if (cluster.placement == VGEO_NONE) return;
  vec3 motion = vgeoPosition(cluster, 0u) - vgeoPreviousPosition(cluster, 0u);
  answers.at[cluster.placement] = vec4(motion, float(vgeoDither(cluster, 0u) >> 14));
}
