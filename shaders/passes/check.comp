#version 460
// One workgroup, after each full try. If the cut fits, the passes of later tries get nothing to do. If not, it picks a
// threshold that should fit from the histogram of this try, and starts the next.
#include "try.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

// The highest threshold that the histogram can name. It bounds the way back.
const float kLastBinPx = 65536.0;
// How long the glide back keeps clear of a threshold that overflowed, so that it doesn't overflow again and again.
const uint kHoldFrames = 120u;

shared uint chosenBin;
// Of the clusters that this try would add to the cut, and of all that it selected.
shared uint addedClusters;
shared uint addedTriangles;
shared uint selectedTriangles;

// What a first phase has left of the cut: at least half.
uvec2 room() { return uvec2(view.maxClusters - state.firstClusters, view.maxTriangles - state.firstTriangles); }

// Demand over capacity. A list that overflowed hid work from those after it, whose demands are scaled up to match.
struct Usage {
  float queues;
  float clusters;
  float triangles;
};

uint capacityOf(uint queue) {
  if (queue == VGEO_LIST_RUNS) return view.maxRuns;
  return queue == VGEO_LIST_CANDIDATES || queue == VGEO_LIST_CANDIDATES + VGEO_ROUND_LISTS ? view.maxCandidates
                                                                                           : view.maxNodes;
}

Usage measureUsage(uvec2 capacity) {
  float hidden = 1.0;
  float queues = 0.0;
  for (uint list = VGEO_LIST_NODES; list < VGEO_LIST_COUNT; ++list) {
    float share = float(state.counts[list]) / float(capacityOf(list));
    queues = max(queues, share * hidden);
    hidden *= max(share, 1.0);
  }
  return Usage(queues, hidden * float(state.counts[VGEO_LIST_SELECTED]) / float(capacity.x),
               hidden * float(selectedTriangles) / float(capacity.y));
}

// The share of this cut's triangles that a higher threshold leaves. Past its parent's error a cluster is halved, and
// goes on shrinking with this power of the threshold: about 1 on smooth surfaces, and less on rough ones.
float shareLeftAt(float thresholdPx, float power) {
  float all = 0.0;
  float left = 0.0;
  for (uint bin = 0u; bin < VGEO_HISTOGRAM_BINS; ++bin) {
    float triangles = float(state.trianglesByError[bin]);
    float parentPx = binStartPx(bin + 1u);
    bool stays = parentPx > thresholdPx || bin == VGEO_HISTOGRAM_BINS - 1u;
    all += triangles;
    left += triangles * (stays ? 1.0 : 0.5 * min(pow(2.0 * parentPx / thresholdPx, power), 1.0));
  }
  return all > 0.0 ? left / all : pow(max(state.thresholdPx, binStartPx(0u)) / thresholdPx, power);
}

// The first retry aims just below the capacity. The second must not miss, and aims far lower.
bool shouldFit(float thresholdPx, Usage usage) {
  float share = state.retries == 0u ? shareLeftAt(thresholdPx, 0.8) / 0.85 : shareLeftAt(thresholdPx, 0.5) / 0.5;
  // No instance goes below one cluster.
  float least = min(float(state.instances) / float(room().x), usage.clusters);
  return thresholdPx > state.thresholdPx * 1.05 && max(usage.queues, usage.triangles) * share <= 1.0 &&
         least + (usage.clusters - least) * share <= 1.0;
}

// Whether the roots of all instances in this bin of size and above fit.
bool rootsFit(uint firstBin) {
  uint clusters = 0u;
  uint triangles = 0u;
  for (uint bin = firstBin; bin < VGEO_HISTOGRAM_BINS; ++bin) {
    clusters += min(state.rootClustersBySize[bin], view.maxClusters + 1u);
    triangles += min(state.rootTrianglesBySize[bin], view.maxTriangles + 1u);
    if (clusters > room().x || triangles > room().y) return false;
  }
  return true;
}

void addUp() {
  if (lane == 0u) {
    chosenBin = VGEO_HISTOGRAM_BINS;
    addedClusters = 0u;
    addedTriangles = 0u;
    selectedTriangles = 0u;
  }
  barrier();
  if (lane < VGEO_MAX_BINS && state.binClusters[lane] != 0u) {
    atomicAdd(addedClusters, state.binClusters[lane]);
    atomicAdd(addedTriangles, state.binTriangles[lane]);
  }
  if (state.trianglesByError[lane] != 0u) atomicAdd(selectedTriangles, state.trianglesByError[lane]);
  barrier();
}

void main() {
  if (state.fits != 0u) return;
  addUp();
  bool fits = state.overflowed == 0u && addedClusters <= room().x && addedTriangles <= room().y;
  Usage demand = measureUsage(uvec2(view.maxClusters, view.maxTriangles));
  uint retries = state.retries;
  float failedPx = state.thresholdPx;
  bool rootsNext = retries == VGEO_FULL_TRIES - 1u;
  // A coarser cut shares little with the first phase's, so all of it must fit in what that has left.
  if (!fits && (rootsNext ? rootsFit(lane) : shouldFit(binStartPx(lane), measureUsage(room()))))
    atomicMin(chosenBin, lane);
  // Every thread has read the state before any changes it.
  memoryBarrierBuffer();
  barrier();

  if (lane == 0u && retries == 0u) {
    // A small view's queues are larger than its clusters call for, and grow only once those catch up.
    float queues = demand.queues * float(max(view.maxClusters, 2u * view.maxRuns)) / float(view.maxClusters);
    state.clusterDemand = max(demand.queues > 0.5 ? queues : 0.0, demand.clusters);
    state.triangleDemand = demand.triangles;
  }
  if (fits) {
    if (lane != 0u) return;
    state.fits = 1u;
    state.usage = max(demand.queues, max(demand.clusters, demand.triangles));
    return;
  }
  float nextPx = rootsNext ? kHighestPx : max(binStartPx(chosenBin), failedPx);
  startTry(nextPx);
  if (lane != 0u) return;
  state.retries = retries + 1u;
  askForGroups(dispatchOf(VGEO_LIST_CELLS), state.counts[VGEO_LIST_CELLS]);
  state.smallestSizeBin = chosenBin;
  state.capacityFloorPx = min(nextPx, kLastBinPx);
  state.tooFinePx = failedPx;
  state.holdFrames = kHoldFrames;
  state.usage = 1.0;
}
