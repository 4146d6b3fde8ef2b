#version 460
// A workgroup reduces 32 by 32 texels of the level that the argument names, and writes the five levels above it. Each
// texel is the farthest of those beneath. Sizes round up, so texel x of level n always covers the pixels x << n onward.
#include "pass.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

const uint kSide = 16u;
// The first level that it writes. Each further one keeps a texel at the corner of the square that it stands for.
shared uint farthest[kSide][kSide];

uvec2 sizeOf(uint level) { return ((uvec2(view.width, view.height) - 1u) >> level) + 1u; }

void store(uint level, uvec2 texel, uint value) {
  uvec2 size = sizeOf(level);
  if (all(lessThan(texel, size))) {
    Words(view.pyramid).at[view.pyramidOffsets[level] + texel.y * size.x + texel.x] = value;
  }
}

// Between two phases of the compute rasteriser, the first level is made here, from the pixels that it has drawn.
bool takesPixels(uint level) { return level == 0u && hasFlag(VGEO_VIEW_TWO_PHASES) && hasFlag(VGEO_VIEW_COMPUTE); }

uint load(uint level, uvec2 texel) {
  uvec2 size = sizeOf(level);
  if (any(greaterThanEqual(texel, size))) return VGEO_NONE;
  uint index = texel.y * size.x + texel.x;
  if (!takesPixels(level)) return Words(view.pyramid).at[view.pyramidOffsets[level] + index];
  uint drawn = VGEO_LOAD(view.pixels, hasFlag(VGEO_VIEW_DEPTH_ONLY) ? index : 2u * index + 1u);
  return hasFlag(VGEO_VIEW_HOST_DEPTH) ? max(drawn, Words(view.pyramid).at[index]) : drawn;
}

uint reduceQuad(uint level, uvec2 corner) {
  uvec4 values;
  for (uint i = 0u; i < 4u; ++i) values[i] = load(level, corner + uvec2(i & 1u, i >> 1));
  for (uint i = 0u; i < 4u && takesPixels(level); ++i) store(level, corner + uvec2(i & 1u, i >> 1), values[i]);
  return min(min(values.x, values.y), min(values.z, values.w));
}

void main() {
  uint level = push.argument;
  uvec2 origin = gl_WorkGroupID.xy * kSide;
  if (!hasFlag(VGEO_VIEW_OCCLUSION) || any(greaterThanEqual(origin, sizeOf(level + 1u)))) return;
  for (uint y = gl_LocalInvocationID.y; y < kSide; y += gl_WorkGroupSize.y) {
    uvec2 texel = origin + uvec2(gl_LocalInvocationID.x, y);
    uint value = reduceQuad(level, 2u * texel);
    farthest[y][gl_LocalInvocationID.x] = value;
    store(level + 1u, texel, value);
  }
  for (uint up = 1u; up < VGEO_PYRAMID_LEVELS_PER_PASS; ++up) {
    barrier();
    uvec2 at = gl_LocalInvocationID.xy << up;
    uint apart = 1u << (up - 1u);
    if (max(at.x, at.y) < kSide) {
      uint value = min(min(farthest[at.y][at.x], farthest[at.y][at.x + apart]),
                       min(farthest[at.y + apart][at.x], farthest[at.y + apart][at.x + apart]));
      farthest[at.y][at.x] = value;
      store(level + 1u + up, (origin + at) >> up, value);
    }
  }
}
