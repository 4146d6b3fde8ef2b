#version 460
#extension GL_EXT_samplerless_texture_functions : require

layout(set = 0, binding = 0) uniform texture2D picture;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;

// Opaque, so that it looks the same however the window is composited.
void main() { colour = vec4(texelFetch(picture, ivec2(place * vec2(textureSize(picture, 0))), 0).rgb, 1.0); }
