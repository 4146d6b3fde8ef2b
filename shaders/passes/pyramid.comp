#version 460
// A workgroup reduces 32 by 32 texels of the level that the argument names, and writes the five levels above it. Each
// texel is the farthest of those beneath. Sizes round up, so texel x of level n always covers the pixels x << n onward.
#include "pass.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

shared uint farthest[8][8];

uvec2 sizeOf(uint level) { return ((uvec2(view.width, view.height) - 1u) >> level) + 1u; }

uint load(uint level, uvec2 texel) {
  uvec2 size = sizeOf(level);
  texel = min(texel, size - 1u);
  return Words(view.pyramid).at[view.pyramidOffsets[level] + texel.y * size.x + texel.x];
}

void store(uint level, uvec2 texel, uint value) {
  uvec2 size = sizeOf(level);
  if (all(lessThan(texel, size)))
    Words(view.pyramid).at[view.pyramidOffsets[level] + texel.y * size.x + texel.x] = value;
}

void main() {
  uint level = push.argument;
  uvec2 texel = gl_GlobalInvocationID.xy;
  uint quads[4];
  for (uint i = 0u; i < 4u; ++i) {
    uvec2 corner = texel * 4u + uvec2(i & 1u, i >> 1) * 2u;
    quads[i] = min(min(load(level, corner), load(level, corner + uvec2(1u, 0u))),
                   min(load(level, corner + uvec2(0u, 1u)), load(level, corner + 1u)));
  }
  for (uint i = 0u; i < 4u; ++i) store(level + 1u, texel * 2u + uvec2(i & 1u, i >> 1), quads[i]);
  uint value = min(min(quads[0], quads[1]), min(quads[2], quads[3]));
  store(level + 2u, texel, value);

  uvec2 local = gl_LocalInvocationID.xy;
  farthest[local.y][local.x] = value;
  for (uint up = 1u; up <= 3u; ++up) {
    barrier();
    uint apart = 1u << (up - 1u);
    if (((local.x | local.y) & (2u * apart - 1u)) != 0u) continue;
    value = min(min(value, farthest[local.y][local.x + apart]),
                min(farthest[local.y + apart][local.x], farthest[local.y + apart][local.x + apart]));
    farthest[local.y][local.x] = value;
    store(level + 2u + up, texel >> up, value);
  }
}
