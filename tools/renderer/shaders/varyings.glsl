// From draw.vert or draw.mesh to draw.frag. DIRECTION is `out` or `in`.
#ifndef PER_VERTEX
#define PER_VERTEX
#endif

layout(location = 0) DIRECTION Varyings {
  vec3 position;
  float opacity;
  vec3 normal;
  vec4 tangent;
  vec4 colour;
  vec2 uvs[SLOT_COUNT];
  flat uint material;
  flat uint loose;
  flat uint dither;
  flat uint debugColour;
}
varyings PER_VERTEX;

layout(push_constant) uniform Push { uvec2 view; };
