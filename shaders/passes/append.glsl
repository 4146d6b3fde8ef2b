// Appends to the lists of selection. A workgroup adds up its threads first, because atomics on one word of global
// memory run one at a time. All its threads must call startAppending, reserve and finishAppending together.
#include "cull.glsl"

shared uint reservedCounts[3];
shared uint reservedStarts[3];
shared uint drawClusters[VGEO_MAX_DRAWS];
shared uint drawTriangles[VGEO_MAX_DRAWS];
shared uint trianglesByError[VGEO_HISTOGRAM_BINS];

const uint kNodesPerGroup = VGEO_PASS_THREADS / 64u;

void startAppending() {
  if (lane < 3u) reservedCounts[lane] = 0u;
  if (lane < VGEO_MAX_DRAWS) {
    drawClusters[lane] = 0u;
    drawTriangles[lane] = 0u;
  }
  trianglesByError[lane] = 0u;
  barrier();
}

// Makes room for (nodes, candidates, selected clusters), and returns where each starts. That may be past the end.
uvec3 reserve(uvec3 counts, uint treePass) {
  uvec3 starts = uvec3(0u);
  for (uint i = 0u; i < 3u; ++i) {
    if (counts[i] != 0u) starts[i] = atomicAdd(reservedCounts[i], counts[i]);
  }
  barrier();
  if (lane < 3u && reservedCounts[lane] != 0u) {
    uint list = lane == 0u ? VGEO_LIST_NODES + treePass : lane;
    uint capacity = uvec3(view.maxNodes, view.maxCandidates, view.maxClusters)[lane];
    uint start = atomicAdd(state.lists[list].count, reservedCounts[lane]);
    uint end = start + reservedCounts[lane];
    if (start > capacity || end > capacity) atomicOr(state.overflowed, 1u);
    uint groups = divideUp(min(end, capacity), lane == 0u ? kNodesPerGroup : VGEO_PASS_THREADS);
    atomicMax(state.lists[list].groupsX, min(groups, VGEO_MAX_PASS_GROUPS));
    reservedStarts[lane] = min(start, capacity);
    reservedCounts[lane] = 0u;
  }
  barrier();
  return starts + uvec3(reservedStarts[0], reservedStarts[1], reservedStarts[2]);
}

uint nodeListStart(uint treePass) { return (treePass & 1u) * view.maxNodes; }

void putNode(uint treePass, uint place, uint slot, uint node) {
  if (place < view.maxNodes) Pairs(view.nodes).at[nodeListStart(treePass) + place] = uvec2(slot, node);
}

void putCandidates(uint place, uint slot, uint firstCluster, uint count) {
  for (uint i = 0u; i < count && place + i < view.maxCandidates; ++i) {
    Pairs(view.candidates).at[place + i] = uvec2(slot, firstCluster + i);
  }
}

void putSelected(uint place, VgeoVisible visible, float parentErrorPx) {
  if (place < view.maxClusters) Visibles(view.selected).at[place] = visible;
  uint triangles = (visible.bits >> 16) & 0xffu;
  atomicAdd(drawClusters[visible.draw], 1u);
  atomicAdd(drawTriangles[visible.draw], triangles);
  atomicAdd(trianglesByError[binOf(parentErrorPx)], triangles);
}

void finishAppending() {
  barrier();
  if (lane < VGEO_MAX_DRAWS && drawClusters[lane] != 0u) {
    atomicAdd(state.drawClusters[lane], drawClusters[lane]);
    atomicAdd(state.drawTriangles[lane], drawTriangles[lane]);
  }
  if (trianglesByError[lane] != 0u) atomicAdd(state.trianglesByError[lane], trianglesByError[lane]);
}
