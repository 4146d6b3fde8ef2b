// What draw.vert and draw.mesh give a vertex. The shader defines OUTPUTS as its Varyings, and may name `number` in it.

// Returns the position in clip space.
vec4 writeVaryings(VgeoCluster cluster, uint number) {
  VgeoVertex vertex = vgeoVertex(cluster, number);
  OUTPUTS.position = vertex.position;
  OUTPUTS.opacity = vertex.opacity;
  OUTPUTS.normal = vertex.normal;
  OUTPUTS.tangent = vertex.tangent;
  OUTPUTS.colour = vertex.colour;
  OUTPUTS.material = cluster.materialId;
  OUTPUTS.loose = cluster.isLoose ? 1u : 0u;
  OUTPUTS.dither = vgeoDither(cluster, number);
  OUTPUTS.debugColour = debugColour(cluster);
  for (uint i = 0u; i < SLOT_COUNT; ++i) {
    ShaderTexture slot = materialOf(cluster.materialId).textures[i];
    vec2 uv = slot.uvSet == 0u ? vertex.uv : vgeoUv(cluster, number, slot.uvSet);
    OUTPUTS.uvs[i] = transformUv(slot, VgeoUv(uv, vec2(0.0), vec2(0.0))).value;
  }
  return vgeoClipPosition(view, vertex.position);
}
