#version 460
// For Scene::copyPlacements. One thread a cluster of the cut: writes its instance and placement over the
// candidates, which are free once the cut is chosen.
#include "pass.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

void main() {
  uint stride = gl_NumWorkGroups.x * VGEO_PASS_THREADS;
  for (uint slot = gl_GlobalInvocationID.x; slot < state.visibleCount; slot += stride) {
    VgeoCluster cluster = vgeoLoadCluster(viewAddress, slot);
    Pairs(view.candidates).at[slot] = uvec2(cluster.instanceId, cluster.placement);
  }
}
