#version 460
// A workgroup a job, a thread an extra: a further chunk of an instance's level, or a chunk of one of its parts.
#include "records.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

void writeExtra(VgeoExtrasJob job) {
  Placed placed = loadInstance(job.instance);
  VgeoTracedLevel level = levelAt(Traced(vgeoLoadTracedTable(viewAddress, placed.mesh), 0.0), job.levelWord);
  uint extra = job.firstExtra + lane;
  if (extra >= extrasOf(level)) return;
  uint chunk = extra + 1u;  // The first is in the instance's own record.
  if (extra >= extraChunksOf(level)) {
    // The number of a part, and that of one of its chunks.
    uvec2 entry = Pairs(level.entries).at[extra - extraChunksOf(level)];
    enterPart(placed, offsetAddress(meshOf(placed).parts, entry.x * VGEO_PART_WORDS * 4u));
    Traced part = loadTraced(placed);
    if (part.levels.mesh.usableLevels == 0u) return;
    reportScale(part);
    level = levelAt(part, vgeoChooseTracedLevel(part.levels, part.pxPerMetre, tracing.thresholdPx));
    chunk = entry.y;
  }
  writeRecord(job.firstRecord + lane, placed, level, chunk);
}

void main() {
  uint count = tracing.jobCount;
  if (gl_WorkGroupID.x >= count) return;
  for (uint item = gl_WorkGroupID.x; item < count; item += gl_NumWorkGroups.x) {
    writeExtra(Jobs(tracing.jobs).at[vgeoClampIndex(item, count)]);
  }
}
