#version 460
// A thread an instance: writes its own record at the lowest threshold whose extras fit, and lists those as jobs.
#include "records.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

shared uint tracedInstances;

bool hasTooManyExtras(uint tryNumber) {
  return tracing.extrasByTry[tryNumber] > tracing.extraCapacity || ((tracing.overflowedTries >> tryNumber) & 1u) != 0u;
}

float thresholdThatFits() {
  uint number = 0u;
  while (number < VGEO_TRACING_TRIES - 1u && hasTooManyExtras(number)) ++number;
  return thresholdOfTry(number);
}

void writeInstance(uint instance, float thresholdPx) {
  Placed placed = loadInstance(instance);
  Traced traced = loadTraced(placed);
  if (traced.levels.mesh.usableLevels == 0u) {
    Records(tracing.records).at[instance].errorMetres = 0.0;
    return;
  }
  atomicAdd(tracedInstances, 1u);
  uint levelWord = vgeoChooseTracedLevel(traced.levels, traced.pxPerMetre, thresholdPx);
  uint extras = extrasOf(levelAt(traced, levelWord));
  uint first = extras != 0u ? atomicAdd(tracing.extraCount, extras) : 0u;
  // Only if this pass has rounded another way than the count did. A root has no extras.
  if (extras > tracing.extraCapacity - min(first, tracing.extraCapacity)) {
    levelWord = traced.levels.mesh.firstLevelWord;
    extras = 0u;
  }
  writeRecord(instance, placed, levelAt(traced, levelWord), 0u);
  if (extras == 0u) return;
  uint job = atomicAdd(tracing.jobCount, divideUp(extras, VGEO_PASS_THREADS));
  Jobs jobs = Jobs(tracing.jobs);
  for (uint extra = 0u; extra < extras; extra += VGEO_PASS_THREADS) {
    jobs.at[job] = VgeoExtrasJob(instance, levelWord, extra, tracing.placedCount + first + extra);
    ++job;
  }
}

void main() {
  if (lane == 0u) tracedInstances = 0u;
  barrier();
  float thresholdPx = thresholdThatFits();
  if (gl_GlobalInvocationID.x == 0u) tracing.thresholdPx = thresholdPx;
  if (gl_GlobalInvocationID.x < tracing.placedCount) writeInstance(gl_GlobalInvocationID.x, thresholdPx);
  barrier();
  if (lane == 0u) atomicAdd(tracing.tracedInstances, tracedInstances);
}
