// What the passes that write top-level instances share. An instance is a VgeoInstance, as in the other passes.
// Vulkan's own are top-level instances.
#include <vgeo/tracing.glsl>
// After that, since it defines `view`.
#include "../passes/cull.glsl"

// VkAccelerationStructureInstanceKHR.
struct TopInstance {
  VgeoRows rows;
  uint customIndexAndMask;
  uint hitGroupAndFlags;
  uvec2 structure;
};

WRITABLE(16) Tracing {
  VgeoView before;
  VgeoTracing t;
};
WRITABLE(16) TopInstances { TopInstance at[]; };
WRITABLE(16) Records { VgeoTracedRecord at[]; };
WRITABLE(16) Jobs { VgeoExtrasJob at[]; };
READ_ONLY(16) TracedLevel { VgeoTracedLevel l; };
READ_ONLY(8) Chunks { VgeoTracedChunk at[]; };

#define tracing Tracing(viewAddress).t

// A placed mesh with the structures that it can choose from. It has none if it is left out.
struct Traced {
  VgeoTracedTable levels;
  float pxPerMetre;  // Of its error.
};

Traced loadTraced(Placed placed) {
  Traced traced = Traced(VgeoTracedTable(uvec2(0u), VgeoTracedMesh(0u, 0u, 0u, 0u)), 0.0);
  // An instance that has been removed has no mask, and its mesh may be gone.
  if ((instanceOf(placed).mask & view.mask) == 0u) return traced;
  vec4 sphere = placeSphere(placed, meshOf(placed).cullBounds);
  if (levelDistance(sphere.xyz) - sphere.w > meshOf(placed).drawDistance) return traced;
  vec4 bounds = meshOf(placed).lodBounds;
  float scale = vgeoTracedScale(viewAddress, vgeoApply(placed.rows, bounds.xyz), bounds.w * placed.stretch);
  return Traced(vgeoLoadTracedTable(viewAddress, placed.mesh), min(scale * placed.stretch, kHighestPx));
}

VgeoTracedLevel levelAt(Traced traced, uint word) {
  return TracedLevel(offsetAddress(traced.levels.table, word * 4u)).l;
}

uint extraChunksOf(VgeoTracedLevel level) { return max(level.chunkCount, 1u) - 1u; }
uint extrasOf(VgeoTracedLevel level) { return extraChunksOf(level) + level.entryCount; }

float thresholdOfTry(uint number) {
  // No factor would raise a threshold of 0. Raising this lets the tries reach higher, and skips the finest of them.
  const float kLeastRaisedPx = 0.125;
  // Raising it reaches higher too, but may pass the lowest threshold that fits by more.
  const float kOctavesPerTry = 0.5;
  const uint kInfinityBits = 0x7f800000u;  // At which every mesh takes its root.
  if (number == 0u) return view.thresholdPx;
  if (number == VGEO_TRACING_TRIES - 1u) return uintBitsToFloat(kInfinityBits);
  return max(view.thresholdPx, kLeastRaisedPx) * exp2(kOctavesPerTry * float(number));
}

// Tells the CPU how fine a level the mesh needs.
void reportScale(Traced traced) {
  uint bits = floatBitsToUint(traced.pxPerMetre);
  uint number = traced.levels.mesh.scaleNumber;
  if (Words(tracing.scales).at[number] < bits) atomicMax(Words(tracing.scales).at[number], bits);
}

// There is no top-level instance if the level has no such chunk. glslc crashes where a struct is stored through an
// address that the same expression loads, so the lists are named first.
void writeRecord(uint number, Placed placed, VgeoTracedLevel level, uint chunkNumber) {
  uint bits = (placed.mirrored ? VGEO_VISIBLE_MIRRORED : 0u) | (isPart(placed) ? VGEO_VISIBLE_PART : 0u) |
              (isAssembly(placed) ? VGEO_VISIBLE_ASSEMBLY : 0u);
  VgeoTracedChunk chunk = VgeoTracedChunk(uvec2(0u), uvec2(0u), 0u, 0u);
  if (chunkNumber < level.chunkCount) {
    chunk = Chunks(level.chunks).at[chunkNumber];
    TopInstances instances = TopInstances(tracing.instances);
    uint index = atomicAdd(tracing.instanceCount, 1u);
    instances.at[index] = TopInstance(placed.rows, number | VGEO_TRACED_BIT | (instanceOf(placed).mask << 24),
                                      tracing.hitGroup | (chunk.instanceFlags << 24), chunk.structure);
  }
  Records records = Records(tracing.records);
  records.at[number] = VgeoTracedRecord(chunk.data, placed.part, placed.instance, bits, chunk.opaqueTriangles,
                                        level.error * placed.stretch);
}
