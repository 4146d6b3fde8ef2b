// From draw.vert to draw.frag. DIRECTION is `out` or `in`.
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
varyings;

layout(push_constant) uniform Push { uvec2 view; };
