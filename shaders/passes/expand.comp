#version 460
// A workgroup a cluster: writes its indices. An index is slot * 128 + vertex number, so the vertex cache works.
#include "pass.glsl"

layout(local_size_x = 32) in;

void main() {
  for (uint item = gl_WorkGroupID.x; item < state.expandPass.count; item += gl_NumWorkGroups.x) {
    uint slot = vgeoClampIndex(item, state.expandPass.count);
    VgeoCluster cluster = vgeoLoadCluster(push.viewAddress, slot);
    uint firstIndex = Visibles(view.visible).at[slot].firstIndex;
    for (uint triangle = lane; triangle < cluster.triangleCount; triangle += gl_WorkGroupSize.x) {
      uvec3 indices = (slot << 7) | vgeoLoadTriangle(cluster, triangle);
      for (uint i = 0u; i < 3u; ++i) Words(view.indices).at[firstIndex + triangle * 3u + i] = indices[i];
    }
  }
}
