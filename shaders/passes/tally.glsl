// Counts the clusters and triangles of each bin. A workgroup adds up its threads first, because atomics on one word of
// global memory run one at a time. A barrier must come between any two of the three steps.
#include "pass.glsl"

shared uint binClusters[VGEO_MAX_BINS];
shared uint binTriangles[VGEO_MAX_BINS];

void startTally() {
  if (lane >= VGEO_MAX_BINS) return;
  binClusters[lane] = 0u;
  binTriangles[lane] = 0u;
}

void tally(VgeoVisible visible) {
  atomicAdd(binClusters[sortBinOf(visible)], 1u);
  atomicAdd(binTriangles[sortBinOf(visible)], trianglesOf(visible));
}

void finishTally() {
  if (lane >= VGEO_MAX_BINS || binClusters[lane] == 0u) return;
  atomicAdd(state.binClusters[lane], binClusters[lane]);
  atomicAdd(state.binTriangles[lane], binTriangles[lane]);
}
