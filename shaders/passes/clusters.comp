#version 460
// One thread a candidate: the level test, the frustum and occlusion. All close calls about levels are made here.
#include "append.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

bool isSelected(uvec2 candidate, out VgeoVisible visible, out float parentErrorPx) {
  Placed placed = loadPlaced(candidate.x);
  uvec2 header = headerOf(placed, candidate.y);
  float ownErrorPx;
  uint firstStep = stepOf(placed, VGEO_LOAD(header, VGEO_CLUSTER_PRODUCER), ownErrorPx);
  uint endStep = stepOf(placed, VGEO_LOAD(header, VGEO_CLUSTER_GROUP), parentErrorPx);
  if (firstStep >= endStep) return false;
  vec4 sphere = placeSphere(placed, uintBitsToFloat(VGEO_LOAD4(header, VGEO_CLUSTER_CULL_SPHERE)));
  if (!isInView(sphere) || isOccluded(sphere)) return false;
  visible = makeVisible(placed, header, firstStep, endStep);
  return true;
}

void main() {
  startAppending();
  uint count = min(state.lists[VGEO_LIST_CANDIDATES].count, view.maxCandidates);
  uint stride = gl_NumWorkGroups.x * VGEO_PASS_THREADS;
  for (uint base = gl_WorkGroupID.x * VGEO_PASS_THREADS; base < count; base += stride) {
    VgeoVisible visible;
    float parentErrorPx;
    bool selected = base + lane < count && isSelected(Pairs(view.candidates).at[base + lane], visible, parentErrorPx);
    uint place = reserve(uvec3(0u, 0u, selected ? 1u : 0u), 0u).z;
    if (selected) putSelected(place, visible, parentErrorPx);
  }
  finishAppending();
}
