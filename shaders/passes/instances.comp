#version 460
// A workgroup a cell, a thread an instance: culls it, finds the levels that it can use, and hands them on. A few
// clusters that are certain go straight into the cut, a few groups to the cluster pass, and more to the tree pass.
#include <vgeo/dither.glsl>

#include "append.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

// Testing this many groups in turn costs less than walking their trees.
const uint kShortRangeGroups = 16u;

shared uint instanceCount;

// The least and the most that a metre of error can project to, anywhere in the mesh.
struct Scales {
  float least;
  float most;
  float absentError;  // A cluster with an own error up to this may be drawn for want of its finer group.
};

struct Plan {
  uvec3 counts;  // Of nodes, candidates and certain clusters. At most one is not 0.
  uint firstLevel;
  uint lastLevel;
  uint openGroups;  // A bit for each group of a short range.
  Scales scales;
};

#define levelOf(placed, index) Levels(meshOf(placed).levels).at[index]

Scales scalesOf(Placed placed) {
  vec4 bounds = meshOf(placed).lodBounds;
  float distanceMetres = levelDistance(vgeoApply(placed.rows, bounds.xyz));
  float radius = bounds.w * placed.stretch * (1.0 + kMargin);
  Scales scales = Scales(pixelsPerMetre(distanceMetres + radius) * placed.stretch * (1.0 - kMargin),
                         pixelsPerMetre(distanceMetres - radius) * placed.stretch * (1.0 + kMargin), -1.0);
  float absentError = meshOf(placed).absentError;
  if (scaleError(absentError, scales.most) > state.thresholdPx) scales.absentError = absentError;
  return scales;
}

bool canUse(VgeoLevel level, Scales scales) {
  return scaleError(level.maxParentError, scales.most) > state.thresholdPx &&
         (level.minOwnError <= scales.absentError ||
          scaleError(level.minOwnError, scales.least) <= state.thresholdPx * state.blend);
}

bool isCertain(VgeoLevel level, Scales scales) {
  return scaleError(level.maxOwnError, scales.most) <= state.thresholdPx &&
         scaleError(level.minParentError, scales.least) > state.thresholdPx * state.blend;
}

void planShortRange(Placed placed, uint firstGroup, uint endGroup, inout Plan plan) {
  for (uint index = firstGroup; index < endGroup; ++index) {
    VgeoNode group = Nodes(meshOf(placed).groups).at[index];
    float errorPx;
    if (!opens(placed, group, errorPx)) continue;
    want(placed, index, group, errorPx);
    if ((group.bits & VGEO_GROUP_RESIDENT) == 0u) continue;
    plan.openGroups |= 1u << (index - firstGroup);
    plan.counts.y += group.bits & VGEO_NODE_COUNT_MASK;
  }
}

void planLevels(Placed placed, vec4 sphere, inout Plan plan) {
  plan.scales = scalesOf(placed);
  uint usable = 0u;
  uint certain = 0u;
  // From the root down, so that the many far instances stop early.
  for (uint index = meshOf(placed).levelCount; index-- > 0u;) {
    VgeoLevel level = levelOf(placed, index);
    if (!(scaleError(level.reachError, plan.scales.most) > state.thresholdPx)) break;
    if (!canUse(level, plan.scales)) continue;
    if (usable++ == 0u) plan.lastLevel = index;
    plan.firstLevel = index;
    if (isCertain(level, plan.scales)) ++certain;
  }
  if (usable == 0u) return;

  VgeoLevel first = levelOf(placed, plan.firstLevel);
  VgeoLevel last = levelOf(placed, plan.lastLevel);
  uint clusters = last.endCluster - first.firstCluster;
  if (certain == plan.lastLevel - plan.firstLevel + 1u && clusters <= VGEO_FAST_PATH_CLUSTERS &&
      plan.firstLevel >= meshOf(placed).wholeFromLevel && depthInView(sphere.xyz) >= sphere.w) {
    plan.counts.z = clusters;
    for (uint index = first.firstGroup; index < last.endGroup; ++index) {
      VgeoNode group = Nodes(meshOf(placed).groups).at[index];
      want(placed, index, group, scaleError(group.error, plan.scales.least));
    }
  } else if (last.endGroup - first.firstGroup <= kShortRangeGroups) {
    planShortRange(placed, first.firstGroup, last.endGroup, plan);
  } else {
    plan.counts.x = usable;
  }
}

// Sizes are spread over an octave, so that instances that look alike aren't all dropped together.
uint sizeBinOf(Placed placed, vec4 sphere) {
  return binOf(widthPx(sphere) * (1.0 + float(vgeoHash(placed.slot) >> 16) / 65536.0));
}

// False if the instance is left out.
bool planInstance(Placed placed, inout Plan plan) {
  vec4 sphere = placeSphere(placed, meshOf(placed).cullBounds);
  if (!isInstanceInView(placed, sphere)) return false;
  if (state.retries >= VGEO_FULL_TRIES - 1u) {
    uint rootLevel = meshOf(placed).levelCount - 1u;
    VgeoLevel root = levelOf(placed, rootLevel);
    uint bin = sizeBinOf(placed, sphere);
    if (state.retries == VGEO_FULL_TRIES) {
      if (bin < state.smallestSizeBin) {
        atomicAdd(state.droppedInstances, 1u);
        return false;
      }
      plan.firstLevel = rootLevel;
      plan.lastLevel = rootLevel;
      plan.counts.z = root.endCluster - root.firstCluster;
      return true;
    }
    // The last full try also counts what roots alone would cost.
    atomicAdd(state.rootClustersBySize[bin], root.endCluster - root.firstCluster);
    atomicAdd(state.rootTrianglesBySize[bin], root.triangles);
  }
  if (isOccluded(sphere)) return false;
  planLevels(placed, sphere, plan);
  return true;
}

void carryOut(Placed placed, Plan plan, uvec3 places) {
  VgeoLevel first = levelOf(placed, plan.firstLevel);
  for (uint i = 0u; i < plan.counts.z; ++i) {
    VgeoVisible visible = makeVisible(placed, headerOf(placed, first.firstCluster + i), 0u, VGEO_BLEND_STEPS);
    putSelected(places.z + i, visible, scaleError(first.minParentError, plan.scales.least));
  }
  for (uint open = plan.openGroups; open != 0u; open &= open - 1u) {
    VgeoNode group = Nodes(meshOf(placed).groups).at[first.firstGroup + findLSB(open)];
    uint count = group.bits & VGEO_NODE_COUNT_MASK;
    putCandidates(places.y, placed.slot, group.firstChild, count);
    places.y += count;
  }
  if (plan.counts.x == 0u) return;
  // Exactly as many as were reserved, even if this arithmetic should round another way than the plan's did.
  for (uint index = plan.firstLevel, left = plan.counts.x; left > 0u; ++index) {
    VgeoLevel level = levelOf(placed, index);
    if (!canUse(level, plan.scales) && plan.lastLevel - index >= left) continue;
    putNode(0u, places.x++, placed.slot, level.treeRoot);
    --left;
  }
}

void main() {
  if (lane == 0u) instanceCount = 0u;
  startAppending();
  uint kept = 0u;
  uint count = state.lists[VGEO_LIST_CELLS].count;
  for (uint item = gl_WorkGroupID.x; item < count; item += gl_NumWorkGroups.x) {
    uint cell = Words(view.visibleCells).at[vgeoClampIndex(item, count)];
    Plan plan = Plan(uvec3(0u), 0u, 0u, 0u, Scales(0.0, 0.0, 0.0));
    Placed placed;
    if (lane < Cells(view.cells).at[cell].count) {
      placed = loadPlaced(Cells(view.cells).at[cell].instances[lane]);
      if (passesMask(placed.slot) && planInstance(placed, plan)) ++kept;
    }
    uvec3 places = reserve(plan.counts, 0u);
    if (plan.counts != uvec3(0u)) carryOut(placed, plan, places);
  }
  if (kept != 0u) atomicAdd(instanceCount, kept);
  finishAppending();
  if (lane == 0u && instanceCount != 0u) atomicAdd(state.instances, instanceCount);
}
