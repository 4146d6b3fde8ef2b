#version 460
// Scatters small writes from staging memory into the tables. No two of a frame overlap.
#include "tables.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;
layout(push_constant) uniform Push {
  uvec2 patches;
  uvec2 words;
  layout(offset = 8u * VGEO_BATCH_VIEWS) uint count;
};

READ_ONLY(16) Patches { VgeoPatch at[]; };

void main() {
  uint stride = gl_NumWorkGroups.x * (VGEO_PASS_THREADS / VGEO_PATCH_LANES);
  for (uint index = gl_GlobalInvocationID.x / VGEO_PATCH_LANES; index < count; index += stride) {
    VgeoPatch item = Patches(patches).at[index];
    for (uint word = gl_GlobalInvocationID.x % VGEO_PATCH_LANES; word < item.wordCount; word += VGEO_PATCH_LANES) {
      Words(item.target).at[word] = VGEO_LOAD(words, item.firstWord + word);
    }
  }
}
