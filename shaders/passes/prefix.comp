#version 460
// One thread a draw: lays the draws out in the cut and in the index buffer, and writes their indirect commands. The
// first also moves the threshold for the next frame, and reports this one.
#include "pass.glsl"

layout(local_size_x = VGEO_MAX_DRAWS) in;

WRITABLE(16) Figures { VgeoFigures f; };

const float kGlide = 1.03;
// With much room to spare, as after a camera cut, the way back is quicker.
const float kFastestGlide = 1.15;
// Between this share of a limit and all of it the threshold rests.
const float kRestingShare = 0.9;
// A floor below this is no floor, and none starts lower.
const float kLowestFloorPx = 1.0 / 65536.0;
const float kLowestBudgetPx = 0.01;

shared uvec2 counts[VGEO_MAX_DRAWS];

float unlessBelowRequest(float floorPx) { return floorPx > max(view.thresholdPx, kLowestFloorPx) ? floorPx : 0.0; }

float nextCapacityFloor() {
  float floorPx = state.capacityFloorPx;
  if (state.holdFrames != 0u) state.holdFrames -= 1u;
  if (state.retries != 0u || state.usage >= kRestingShare) return floorPx;
  float lowered = floorPx / clamp(0.5 / max(state.usage, 1e-3), kGlide, kFastestGlide);
  // A view that has emptied since the overflow need not fear it.
  if (state.holdFrames != 0u && state.usage > 0.25 && lowered < state.tooFinePx * kGlide) return floorPx;
  return unlessBelowRequest(lowered);
}

float nextBudgetFloor(uint triangles) {
  if (view.triangleBudget == 0u) return 0.0;
  if (triangles > view.triangleBudget) {
    return clamp(state.thresholdPx * kGlide, kLowestBudgetPx, binStartPx(VGEO_HISTOGRAM_BINS));
  }
  if (float(triangles) >= kRestingShare * float(view.triangleBudget)) return state.budgetFloorPx;
  return unlessBelowRequest(state.budgetFloorPx / kGlide);
}

void report(uvec2 total) {
  state.capacityFloorPx = nextCapacityFloor();
  state.budgetFloorPx = nextBudgetFloor(total.y);
  float nextPx = max(min(view.thresholdPx, kHighestPx), max(state.capacityFloorPx, state.budgetFloorPx));
  bool moving = nextPx != state.thresholdPx && state.retries != VGEO_FULL_TRIES;
  Figures(view.figures).f = VgeoFigures(total.y, total.x, state.instances, state.droppedInstances, state.thresholdPx,
                                        state.blend, state.retries, moving ? 1u : 0u);
}

VgeoList listOf(uint count, uint perGroup, uint mostGroups) {
  return VgeoList(min(divideUp(count, perGroup), mostGroups), 1u, 1u, count);
}

void main() {
  counts[lane] = uvec2(state.drawClusters[lane], state.drawTriangles[lane]);
  barrier();
  uvec2 start = uvec2(0u);
  uvec2 total = uvec2(0u);
  // The buckets that have clusters share the tile queue.
  uint sharers = 0u;
  uint sharersBefore = 0u;
  for (uint draw = 0u; draw < view.bucketCount * 2u; ++draw) {
    if (draw == lane) {
      start = total;
      sharersBefore = sharers;
    }
    total += counts[draw];
    if (draw % 2u == 1u && counts[draw - 1u].x + counts[draw].x != 0u) ++sharers;
  }
  // Only counts of roots that wrapped around can get here. Nothing is drawn then, rather than a part.
  uint whole = state.overflowed == 0u && total.y <= view.maxTriangles ? 1u : 0u;
  start *= whole;
  total *= whole;

  state.draws[lane] = VgeoDraw(counts[lane].y * 3u * whole, 1u, start.y * 3u, 0u, 0u, start.x, start.y, 0u);
  if (lane % 2u == 0u && lane / 2u < view.bucketCount) {
    uint tiles = view.maxTiles / max(sharers, 1u);
    VgeoList clusters = listOf((counts[lane].x + counts[lane + 1u].x) * whole, 1u, VGEO_MAX_RASTER_GROUPS);
    uvec2 queue = offsetAddress(view.tileQueue, sharersBefore * tiles * 8u);
    state.jobs[lane / 2u] = VgeoRasterJob(clusters, kEmptyList, view.visible, queue, view.pixels, start.x, tiles);
  }
  if (lane != 0u) return;
  state.sortPass = listOf(total.x, VGEO_PASS_THREADS, VGEO_MAX_PASS_GROUPS);
  state.expandPass = listOf(total.x, 1u, VGEO_MAX_RASTER_GROUPS);
  report(total);
}
