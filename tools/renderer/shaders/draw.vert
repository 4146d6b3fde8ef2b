#version 460
#include "shade.glsl"
#define DIRECTION out
#include "varyings.glsl"
#define OUTPUTS varyings
#include "vertex_outputs.glsl"

invariant gl_Position;

void main() { gl_Position = writeVaryings(vgeoClusterOf(view, gl_VertexIndex), vgeoNumberOf(gl_VertexIndex)); }
