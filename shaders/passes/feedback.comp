#version 460
// Ends the frame: copies the groups that its views wanted to where the CPU reads them, and clears their priorities.
#include "tables.glsl"

layout(local_size_x = VGEO_PASS_THREADS) in;
layout(push_constant) uniform Push {
  uvec2 wanted;
  uvec2 readback;
  uint capacity;
};

void main() {
  uint count = min(Wants(wanted).list.count, capacity);
  if (gl_GlobalInvocationID.x == 0u) Wants(readback).list.count = count;
  for (uint index = gl_GlobalInvocationID.x; index < count; index += gl_NumWorkGroups.x * VGEO_PASS_THREADS) {
    VgeoWant want = Wants(wanted).at[index];
    Mesh mesh = Mesh(uvec2(want.assetIndex, want.assetGeneration));
    Nodes groups = Nodes(mesh.m.groups);
    float priority = uintBitsToFloat(atomicExchange(groups.at[want.group].priority, 0u));
    if ((groups.at[want.group].bits & VGEO_GROUP_RESIDENT) != 0u) priority = -priority;
    Wants(readback).at[index] = VgeoWant(mesh.m.assetIndex, mesh.m.assetGeneration, want.group, priority);
  }
}
