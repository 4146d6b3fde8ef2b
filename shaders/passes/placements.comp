#version 460
// For Scene::copyPlacements. One thread a cluster of the cut: writes its instance and placement over the selected list,
// which is free once the cut is sorted.
#include "pass.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

void main() {
  uint stride = gl_NumWorkGroups.x * VGEO_PASS_THREADS;
  for (uint slot = gl_GlobalInvocationID.x; slot < state.sortPass.count; slot += stride) {
    VgeoCluster cluster = vgeoLoadCluster(push.viewAddress, slot);
    Pairs(view.selected).at[slot] = uvec2(cluster.instanceId, cluster.placement);
  }
}
