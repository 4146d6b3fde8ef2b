#version 460
// Starts a view's frame. The argument is 1 if last frame's cut may serve as occluders.
#include "try.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

void main() {
  float budgetFloorPx = view.triangleBudget != 0u ? state.budgetFloorPx : 0.0;
  startTry(max(min(view.thresholdPx, kHighestPx), max(state.capacityFloorPx, budgetFloorPx)));
  if (lane != 0u) return;
  state.lists[VGEO_LIST_CELLS] = kEmptyList;
  state.retries = 0u;
  state.fits = 0u;
  state.droppedInstances = 0u;
  if (push.argument == 0u) state.sortPass = kEmptyList;
  // The selected list is free until the instance pass, and holds the occluders meanwhile.
  state.occluderJob =
      VgeoRasterJob(kEmptyList, kEmptyList, view.selected, view.tileQueue, view.pyramid, 0u, view.maxTiles);
}
