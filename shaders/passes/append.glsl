// Appends to the lists of selection. A workgroup adds up its threads first, because atomics on one word of global
// memory run one at a time. All its threads must call startAppending, reserve and finishAppending together.
// The argument of a pass that appends is its round * VGEO_ROUND_LISTS, plus the number of a tree pass.
#include "cull.glsl"
#include "drawn.glsl"
#include "tally.glsl"

shared uint reservedCounts[4];
shared uint reservedStarts[4];
shared uint trianglesByError[VGEO_HISTOGRAM_BINS];

const uint kNodesPerGroup = VGEO_PASS_THREADS / 64u;

// This round's list of nodes or candidates.
uint roundList(uint list) { return list + push.argument / VGEO_ROUND_LISTS * VGEO_ROUND_LISTS; }

void startAppending() {
  if (lane < 4u) reservedCounts[lane] = 0u;
  startTally();
  trianglesByError[lane] = 0u;
  barrier();
}

// Makes room for (nodes, candidates, selected clusters, runs), and returns where each starts. That may be past the end.
uvec4 reserve(uvec4 counts, uint treePass) {
  uvec4 starts = uvec4(0u);
  for (uint i = 0u; i < 4u; ++i) {
    if (counts[i] != 0u) starts[i] = atomicAdd(reservedCounts[i], counts[i]);
  }
  barrier();
  if (lane < 4u && reservedCounts[lane] != 0u) {
    uint list = uvec4(roundList(VGEO_LIST_NODES + treePass), roundList(VGEO_LIST_CANDIDATES), VGEO_LIST_SELECTED,
                      VGEO_LIST_RUNS)[lane];
    uint capacity = uvec4(view.maxNodes, view.maxCandidates, view.maxClusters, view.maxRuns)[lane];
    uint start = atomicAdd(state.counts[list], reservedCounts[lane]);
    uint end = start + reservedCounts[lane];
    if (start > capacity || end > capacity) atomicOr(state.overflowed, 1u);
    uint groups = divideUp(min(end, capacity), uvec4(kNodesPerGroup, VGEO_PASS_THREADS, VGEO_PASS_THREADS, 1u)[lane]);
    if (list != VGEO_LIST_SELECTED) askForGroups(dispatchOf(list), groups);
    reservedStarts[lane] = min(start, capacity);
    reservedCounts[lane] = 0u;
  }
  barrier();
  return starts + uvec4(reservedStarts[0], reservedStarts[1], reservedStarts[2], reservedStarts[3]);
}

uint nodeListStart(uint treePass) { return (treePass & 1u) * view.maxNodes; }

void putNode(uint treePass, uint place, uint key, uint node) {
  if (place < view.maxNodes) Pairs(view.nodes).at[nodeListStart(treePass) + place] = uvec2(key, node);
}

void putCandidates(uint place, uint key, uint firstCluster, uint count) {
  for (uint i = 0u; i < count && place + i < view.maxCandidates; ++i) {
    Pairs(view.candidates).at[place + i] = uvec2(key, firstCluster + i);
  }
}

// A cluster that the first phase has drawn is listed too, for the next frame, but is in no draw.
void putSelected(uint place, VgeoVisible visible, uvec2 part, float parentErrorPx) {
  if (isDrawn(visible, part)) {
    visible.draw = VGEO_NONE;
  } else {
    tally(visible);
  }
  if (place < view.maxClusters) putListed(view.selected, place, visible, part);
  atomicAdd(trianglesByError[binOf(parentErrorPx)], trianglesOf(visible));
}

void finishAppending() {
  barrier();
  finishTally();
  if (trianglesByError[lane] != 0u) atomicAdd(state.trianglesByError[lane], trianglesByError[lane]);
}
