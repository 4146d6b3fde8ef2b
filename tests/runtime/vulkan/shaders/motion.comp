#version 460
// Writes how far the cut's first vertex has moved since the last frame, and its instance's user word.
#include <vgeo/vertex.glsl>

layout(local_size_x = 1) in;
layout(buffer_reference, std430) writeonly buffer Answer { vec4 value; };
layout(push_constant) uniform Push {
  uvec2 view;
  Answer answer;
};

void main() {
  VgeoCluster cluster = vgeoLoadCluster(view, 0u);
  answer.value = vec4(vgeoPosition(cluster, 0u) - vgeoPreviousPosition(cluster, 0u), float(cluster.user));
}
