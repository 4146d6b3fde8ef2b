#version 460

layout(location = 0) in vec3 position;
layout(location = 0) out vec4 colour;

void main() { colour = vec4(normalize(cross(dFdy(position), dFdx(position))) * 0.5 + 0.5, 1.0); }
