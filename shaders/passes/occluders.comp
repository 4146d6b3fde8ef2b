#version 460
// One thread a cluster of last frame's cut: lists it as an occluder if it is solid, and this frame's tests would draw
// it too. So whatever has moved, gone or changed its level since can't hide anything.
#include "cull.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

shared uint keptCount;
shared uint keptStart;

// A narrower cluster is a whole distant instance. It hides next to nothing, and there may be a million of them.
const float kNarrowestPx = 8.0;
// But one this full is a part of a larger surface, which would have a hole without it.
const uint kDenseTriangles = 64u;

bool isWide(vec4 sphere) {
  return 2.0 * sphere.w * view.ownScale >= kNarrowestPx * vgeoApplyRow(view.rasterRows[3], sphere.xyz);
}

// What last frame named is still in memory: nothing is used again in the frame after it was freed.
bool occludes(inout VgeoVisible visible) {
  if ((visible.bits & VGEO_VISIBLE_OCCLUDES) == 0u || !passesMask(visible.instance)) return false;
  Placed placed = loadPlaced(visible.instance);
  if (!isInstanceInView(placed, placeSphere(placed, meshOf(placed).cullBounds))) return false;
  uvec2 header = visible.header;
  float ownErrorPx;
  float parentErrorPx;
  stepOf(placed, VGEO_LOAD(header, VGEO_CLUSTER_PRODUCER), ownErrorPx);
  uint endStep = stepOf(placed, VGEO_LOAD(header, VGEO_CLUSTER_GROUP), parentErrorPx);
  // By its true error: a cluster that only stands in for an absent group could hide that group from streaming.
  if (blendStep(ownErrorPx) >= endStep) return false;
  visible = makeVisible(placed, header, 0u, VGEO_BLEND_STEPS);
  vec4 sphere = placeSphere(placed, uintBitsToFloat(VGEO_LOAD4(header, VGEO_CLUSTER_CULL_SPHERE)));
  return (visible.bits & VGEO_VISIBLE_OCCLUDES) != 0u && isInView(sphere) &&
         (isWide(sphere) || ((visible.bits >> 16) & 0xffu) >= kDenseTriangles);
}

void main() {
  if (lane == 0u) keptCount = 0u;
  barrier();
  uint count = state.sortPass.count;
  uint stride = gl_NumWorkGroups.x * VGEO_PASS_THREADS;
  for (uint base = gl_WorkGroupID.x * VGEO_PASS_THREADS; base < count; base += stride) {
    VgeoVisible visible;
    uint place = VGEO_NONE;
    if (base + lane < count) {
      visible = Visibles(view.visible).at[base + lane];
      if (occludes(visible)) place = atomicAdd(keptCount, 1u);
    }
    barrier();
    if (lane == 0u && keptCount != 0u) {
      keptStart = atomicAdd(state.occluderJob.clusters.count, keptCount);
      atomicMax(state.occluderJob.clusters.groupsX, min(keptStart + keptCount, VGEO_MAX_RASTER_GROUPS));
      keptCount = 0u;
    }
    barrier();
    if (place != VGEO_NONE) Visibles(view.selected).at[keptStart + place] = visible;
  }
}
