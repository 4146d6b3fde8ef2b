// What every pass of a view starts with. A dispatch serves a batch of views, and is as large as the largest of them
// needs, so a pass first returns from the workgroups that have nothing to do.
#ifndef PASS_GLSL
#define PASS_GLSL

#include "tables.glsl"

layout(push_constant) uniform Push {
  uvec2 views[VGEO_BATCH_VIEWS];
  uint argument;
}
push;

#define viewAddress push.views[gl_WorkGroupID.z]
#define view View(viewAddress).v
#define state State(viewAddress).s
#define lane gl_LocalInvocationIndex

const float kRootError = 3.402823466e38;
// No other error projects to more, and no threshold is higher, so a root is above them all.
const float kHighestPx = 1e30;
// Early passes distrust their arithmetic by this share, and leave close calls to the cluster pass.
const float kMargin = 1e-3;

const VgeoList kEmptyList = VgeoList(0u, 1u, 1u, 0u);

bool hasFlag(uint flag) { return (view.flags & flag) != 0u; }

// Makes one of the batch's dispatches at least this large.
void askForGroups(uint dispatch, uint groups) {
  atomicMax(State(push.views[0]).s.dispatches[dispatch].groupsX, min(groups, VGEO_MAX_PASS_GROUPS));
}

// The dispatch that walks a list in this try.
uint dispatchOf(uint list) { return state.retries * VGEO_LIST_COUNT + list; }

// Whether this workgroup takes part in a pass of a try, over `count` items of which each takes `perGroup` at a time.
bool hasWork(uint count, uint perGroup) { return state.fits == 0u && gl_WorkGroupID.x * perGroup < count; }

uint binsPerBucket() { return hasFlag(VGEO_VIEW_COMPUTE) ? VGEO_SIZES : 2u; }

// Until it is sorted, a cluster has its size in `firstIndex`: 0 for large, 1 for medium and 2 for small.
uint sortBinOf(VgeoVisible visible) {
  return hasFlag(VGEO_VIEW_COMPUTE) ? visible.draw / 2u * VGEO_SIZES + visible.firstIndex : visible.draw;
}

// Which of VgeoState::draws a bin has, in the phase that the argument names.
uint drawOfBin(uint bin) { return hasFlag(VGEO_VIEW_COMPUTE) ? bin : push.argument * VGEO_MAX_DRAWS + bin; }

uint trianglesOf(VgeoVisible visible) { return (visible.bits >> 16) & 0xffu; }

// For each of a list's clusters that has VGEO_VISIBLE_PART, the address of its part.
#define partsOf(list) Pairs(offsetAddress(list, view.partsWord * 4u))

// 0 for a cluster of no part.
uvec2 partOf(uvec2 list, uint place, VgeoVisible visible) {
  return (visible.bits & VGEO_VISIBLE_PART) != 0u ? partsOf(list).at[place] : uvec2(0u);
}

void putListed(uvec2 list, uint place, VgeoVisible visible, uvec2 part) {
  Visibles(list).at[place] = visible;
  if (part != uvec2(0u)) partsOf(list).at[place] = part;
}

// Histograms have four bins an octave, from 2^-16 to 2^16 pixels.
uint binOf(float px) { return uint(clamp(log2(max(px, 1e-30)) * 4.0 + 64.0, 0.0, float(VGEO_HISTOGRAM_BINS - 1u))); }
float binStartPx(uint bin) { return exp2((float(bin) - 64.0) / 4.0); }

#endif
