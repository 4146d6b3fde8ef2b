#version 460
// One thread a cell: lists those that may hold something to draw.
#include "cull.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

bool isCellInView(uint index) {
  Cells cells = Cells(view.cells);
  if ((cells.at[index].masks & view.mask) == 0u) return false;
  precise vec3 centre = (cells.at[index].centreHigh - view.eyeHigh) + (cells.at[index].centreLow - view.eyeLow);
  float radius = cells.at[index].radius * (1.0 + kMargin);
  float gap = levelDistance(centre) * (1.0 - kMargin) - radius;
  float nearest = gap - cells.at[index].wholeReach * (1.0 + kMargin);
  return isInView(vec4(centre, radius)) && gap <= cells.at[index].longestDrawDistance &&
         2.0 * cells.at[index].largestRadius * (1.0 + kMargin) * pixelsPerMetre(nearest) >= view.minInstancePx &&
         !isBoxHidden(centre, cells.at[index].halfSize + radius * kMargin);
}

void main() {
  for (uint cell = gl_GlobalInvocationID.x; cell < view.cellCount; cell += gl_NumWorkGroups.x * VGEO_PASS_THREADS) {
    if (!isCellInView(cell)) continue;
    uint place = atomicAdd(state.counts[VGEO_LIST_CELLS], 1u);
    Words(view.visibleCells).at[place] = cell;
    if (place < VGEO_MAX_PASS_GROUPS) askForGroups(VGEO_LIST_CELLS, place + 1u);
  }
}
