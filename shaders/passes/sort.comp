#version 460
// One thread a selected cluster: gives it a slot and a run of indices in its draw's part of the cut.
#include "pass.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;

// The workgroup's counts, then where its share starts.
shared uint slots[VGEO_MAX_DRAWS];
shared uint triangles[VGEO_MAX_DRAWS];

void main() {
  uint count = state.sortPass.count;
  uint stride = gl_NumWorkGroups.x * VGEO_PASS_THREADS;
  for (uint base = gl_WorkGroupID.x * VGEO_PASS_THREADS; base < count; base += stride) {
    if (lane < VGEO_MAX_DRAWS) {
      slots[lane] = 0u;
      triangles[lane] = 0u;
    }
    barrier();
    bool present = base + lane < count;
    VgeoVisible visible;
    uint slot = 0u;
    uint firstTriangle = 0u;
    if (present) {
      visible = Visibles(view.selected).at[base + lane];
      slot = atomicAdd(slots[visible.draw], 1u);
      firstTriangle = atomicAdd(triangles[visible.draw], (visible.bits >> 16) & 0xffu);
    }
    barrier();
    if (lane < VGEO_MAX_DRAWS && slots[lane] != 0u) {
      slots[lane] = atomicAdd(state.draws[lane].nextSlot, slots[lane]);
      triangles[lane] = atomicAdd(state.draws[lane].nextTriangle, triangles[lane]);
    }
    barrier();
    if (present) {
      visible.firstIndex = (triangles[visible.draw] + firstTriangle) * 3u;
      slot += slots[visible.draw];
      Visibles(view.visible).at[slot] = visible;
      if ((visible.bits & VGEO_VISIBLE_PART) != 0u)
        partsOf(view.visible).at[slot] = partsOf(view.selected).at[base + lane];
    }
    barrier();
  }
}
