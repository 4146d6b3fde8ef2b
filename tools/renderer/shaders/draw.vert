#version 460
#include "shade.glsl"
#define DIRECTION out
#include "varyings.glsl"

invariant gl_Position;

void main() {
  VgeoCluster cluster = vgeoClusterOf(view, gl_VertexIndex);
  uint number = vgeoNumberOf(gl_VertexIndex);
  VgeoVertex vertex = vgeoVertex(cluster, number);
  gl_Position = vgeoClipPosition(view, vertex.position);
  varyings.position = vertex.position;
  varyings.opacity = vertex.opacity;
  varyings.normal = vertex.normal;
  varyings.tangent = vertex.tangent;
  varyings.colour = vertex.colour;
  varyings.material = cluster.materialId;
  varyings.loose = cluster.isLoose ? 1u : 0u;
  varyings.dither = vgeoDither(cluster, number);
  varyings.debugColour = debugColour(cluster);
  for (uint i = 0u; i < SLOT_COUNT; ++i) {
    ShaderTexture slot = materialOf(cluster.materialId).textures[i];
    vec2 uv = slot.uvSet == 0u ? vertex.uv : vgeoUv(cluster, number, slot.uvSet);
    varyings.uvs[i] = transformUv(slot, VgeoUv(uv, vec2(0.0), vec2(0.0))).value;
  }
}
