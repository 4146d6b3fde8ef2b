#version 460
// The baseline: every instance at full detail, from plain floats.
#extension GL_EXT_buffer_reference : require

layout(buffer_reference, std430) readonly buffer Floats { float at[]; };
layout(buffer_reference, std430) readonly buffer Transforms { mat3x4 at[]; };
layout(push_constant) uniform Push {
  mat4 clipFromRelative;
  vec4 eye;
  Floats positions;
  Transforms transforms;
};

layout(location = 0) out vec3 position;

void main() {
  uint first = gl_VertexIndex * 3;
  vec4 local = vec4(positions.at[first], positions.at[first + 1], positions.at[first + 2], 1.0);
  position = local * transforms.at[gl_InstanceIndex] - eye.xyz;
  gl_Position = clipFromRelative * vec4(position, 1.0);
}
