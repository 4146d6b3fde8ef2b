#version 460
// A thread an instance: counts the extras that it would take at each of the thresholds that may be tried.
#include "records.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

// Far above any capacity, and far enough below 2^32 that a sum passes it before it wraps.
const uint kMostCounted = 1u << 30;

void main() {
  if (gl_GlobalInvocationID.x >= tracing.placedCount) return;
  Traced traced = loadTraced(loadInstance(gl_GlobalInvocationID.x));
  if (traced.levels.mesh.usableLevels == 0u) return;
  reportScale(traced);
  for (uint tryNumber = 0u; tryNumber < VGEO_TRACING_TRIES; ++tryNumber) {
    uint levelWord = vgeoChooseTracedLevel(traced.levels, traced.pxPerMetre, thresholdOfTry(tryNumber));
    uint extras = min(extrasOf(levelAt(traced, levelWord)), kMostCounted);
    // Coarser levels then have none either.
    if (extras == 0u) break;
    uint sum = atomicAdd(tracing.extrasByTry[tryNumber], extras) + extras;
    if (sum > kMostCounted) {
      atomicOr(tracing.overflowedTries, 1u << tryNumber);
    }
  }
}
