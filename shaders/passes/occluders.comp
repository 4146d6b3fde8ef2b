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

// Turns a slot into one of its parts. False if that is out of view.
bool enterDrawnPart(inout Placed placed, uvec2 part) {
  placed.endStep = stepOf(placed, Part(part).p.group, placed.parentErrorPx);
  enterPart(placed, part);
  return isPartInView(placed, placeSphere(placed, meshOf(placed).cullBounds));
}

// What last frame named is still in memory: nothing is used again in the frame after it was freed.
bool occludes(inout VgeoVisible visible, uvec2 part) {
  if ((visible.bits & VGEO_VISIBLE_OCCLUDES) == 0u || !passesMask(visible.instance)) return false;
  Placed placed = loadSlot(visible.instance);
  if (!isInstanceInView(placed, placeSphere(placed, meshOf(placed).cullBounds))) return false;
  if (part != uvec2(0u) && !enterDrawnPart(placed, part)) return false;
  uvec2 header = visible.header;
  float ownErrorPx;
  float parentErrorPx;
  stepOf(placed, VGEO_LOAD(header, VGEO_CLUSTER_PRODUCER), ownErrorPx);
  uint endStep = min(stepOf(placed, VGEO_LOAD(header, VGEO_CLUSTER_GROUP), parentErrorPx), placed.endStep);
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
    uvec2 part = uvec2(0u);
    uint place = VGEO_NONE;
    if (base + lane < count) {
      visible = Visibles(view.visible).at[base + lane];
      if ((visible.bits & VGEO_VISIBLE_PART) != 0u) part = partsOf(view.visible).at[base + lane];
      if (occludes(visible, part)) place = atomicAdd(keptCount, 1u);
    }
    barrier();
    if (lane == 0u && keptCount != 0u) {
      keptStart = atomicAdd(state.occluderJob.clusters.count, keptCount);
      atomicMax(state.occluderJob.clusters.groupsX, min(keptStart + keptCount, VGEO_MAX_RASTER_GROUPS));
      keptCount = 0u;
    }
    barrier();
    if (place != VGEO_NONE) {
      Visibles(view.selected).at[keptStart + place] = visible;
      if (part != uvec2(0u)) partsOf(view.selected).at[keptStart + place] = part;
    }
  }
}
