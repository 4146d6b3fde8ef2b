#version 460
// For each cluster of the cut, writes what it knows of its object. See Object in objects_test.cpp.
#include <vgeo/vertex.glsl>

struct Object {
  vec4 pivot;
  vec4 axes[3];
  vec4 instancePosition;
  vec4 local;
  vec4 position;
  vec4 motionPx;
  uvec4 userData;
  uvec4 numbers;
};

layout(local_size_x = 1) in;
layout(buffer_reference, std430) writeonly buffer Answers { Object at[]; };
layout(push_constant) uniform Push {
  uvec2 view;
  Answers answers;
};

vec4 inWorld(vec3 position) { return vec4(vgeoWorldPosition(view, position), 0.0); }

void main() {
  VgeoCluster cluster = vgeoLoadCluster(view, gl_WorkGroupID.x);
  VgeoPivot pivot = vgeoPivot(cluster);
  vec3 position = vgeoPosition(cluster, 0u);
  answers.at[gl_WorkGroupID.x] =
      Object(inWorld(pivot.position), vec4[](vec4(pivot.xAxis, 0.0), vec4(pivot.yAxis, 0.0), vec4(pivot.zAxis, 0.0)),
             inWorld(vgeoInstancePosition(cluster)), vec4(vgeoLocalPosition(cluster, 0u), 0.0), inWorld(position),
             vec4(vgeoMotionPx(view, position, vgeoPreviousPosition(cluster, 0u)), 0.0, 0.0), cluster.userData,
             uvec4(cluster.mesh, cluster.placement, cluster.instanceId, 0u));
}
