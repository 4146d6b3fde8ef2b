#version 460
// One thread a bin: lays the bins out in the cut and in the index buffer, and writes their indirect commands. The
// argument is 1 in a second phase. In the frame's last phase, the first thread also moves the threshold for the next
// frame, and reports this one.
#include "pass.glsl"

layout(local_size_x = VGEO_MAX_BINS) in;

WRITABLE(16) Figures { VgeoFigures f; };

const float kGlide = 1.03;
// With much room to spare, as after a camera cut, the way back is quicker.
const float kFastestGlide = 1.15;
// Between this share of a limit and all of it the threshold rests.
const float kRestingShare = 0.9;
// A floor below this is no floor, and none starts lower.
const float kLowestFloorPx = 1.0 / 65536.0;
const float kLowestBudgetPx = 0.01;

shared uvec2 counts[VGEO_MAX_BINS];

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
  Figures(view.figures).f =
      VgeoFigures(total.y, total.x, state.instances, state.droppedInstances, state.thresholdPx, state.blend,
                  state.retries, moving ? 1u : 0u, state.wantsAbsent, state.clusterDemand * float(view.maxClusters),
                  state.triangleDemand * float(view.maxTriangles), 0u);
}

// `start` and `count` are of clusters and triangles.
VgeoDraw makeDraw(uint number, uvec2 start, uvec2 count) {
  if (!hasFlag(VGEO_VIEW_MESH)) return VgeoDraw(count.y * 3u, 1u, start.y * 3u, 0u, 0u, start.x, start.y, start.x);
  uint width = VGEO_MESH_ROW + number;
  return VgeoDraw(width, divideUp(count.x, width), 1u, 0u, 0u, start.x, start.y, start.x);
}

// `sizes` counts the large, medium and small clusters.
VgeoRasterJob makeJob(uint firstSlot, uvec3 sizes, uint firstTile, uint tiles) {
  uint groups = sizes.x + divideUp(sizes.y * VGEO_MEDIUM_TEAM, VGEO_FEWEST_RASTER_THREADS) +
                divideUp(sizes.z * VGEO_SMALL_TEAM, VGEO_FEWEST_RASTER_THREADS);
  VgeoList clusters = VgeoList(min(groups, VGEO_MAX_RASTER_GROUPS), 1u, 1u, sizes.x + sizes.y + sizes.z);
  return VgeoRasterJob(clusters, kEmptyList, view.visible, offsetAddress(view.tileQueue, firstTile * 8u), view.pixels,
                       firstSlot, tiles, sizes.x, sizes.y, uint[2](0u, 0u));
}

void main() {
  bool isSecond = push.argument != 0u;
  counts[lane] = uvec2(state.binClusters[lane], state.binTriangles[lane]);
  barrier();
  uvec2 before = isSecond ? uvec2(state.firstClusters, state.firstTriangles) : uvec2(0u);
  uvec2 start = before;
  uvec2 total = before;
  // The buckets that have clusters share the tile queue.
  uint sharers = 0u;
  uint sharersBefore = 0u;
  uint bins = binsPerBucket();
  for (uint bucket = 0u; bucket < view.bucketCount; ++bucket) {
    uint clustersBefore = total.x;
    if (bucket * bins == lane) sharersBefore = sharers;
    for (uint bin = bucket * bins; bin < (bucket + 1u) * bins; ++bin) {
      if (bin == lane) start = total;
      total += counts[bin];
    }
    if (total.x != clustersBefore) ++sharers;
  }
  // Only counts of roots that wrapped around can fail this. Nothing is added then, rather than a part.
  uint whole = state.overflowed == 0u && total.x <= view.maxClusters && total.y <= view.maxTriangles ? 1u : 0u;
  if (whole == 0u) {
    start = before;
    total = before;
  }

  if (lane >= view.bucketCount * bins) return;
  state.draws[drawOfBin(lane)] = makeDraw(drawOfBin(lane), start, counts[lane] * whole);
  if (hasFlag(VGEO_VIEW_COMPUTE) && lane % VGEO_SIZES == 0u) {
    uint tiles = view.maxTiles / max(sharers, 1u);
    uvec3 sizes = uvec3(counts[lane].x, counts[lane + 1u].x, counts[lane + 2u].x) * whole;
    state.jobs[lane / VGEO_SIZES] = makeJob(start.x, sizes, sharersBefore * tiles, tiles);
  }
  if (lane != 0u) return;
  if (hasFlag(VGEO_VIEW_TWO_PHASES) && !isSecond) {
    state.firstClusters = total.x;
    state.firstTriangles = total.y;
    if (total.x == 0u) state.selectedCount = 0u;
  } else {
    state.selectedCount = state.counts[VGEO_LIST_SELECTED] * whole;
    report(total);
  }
  state.visibleCount = total.x;
  askForGroups(VGEO_DISPATCH_SORT, divideUp(state.selectedCount, VGEO_PASS_THREADS));
  askForGroups(VGEO_DISPATCH_EXPAND, divideUp(total.x - before.x, VGEO_PASS_THREADS / VGEO_SMALL_TEAM));
}
