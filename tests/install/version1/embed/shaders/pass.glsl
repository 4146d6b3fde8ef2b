// What all of this host's shaders share. Positions are relative to the eye of the view that is being drawn.
#include <vgeo/vertex.glsl>

// As PassConstants in main.cpp.
layout(push_constant) uniform Pass {
  VgeoAddress view;
  VgeoAddress shadowView;
  vec4 eyeFromSun;  // The camera's eye minus the shadow view's.
  vec4 towardSun;
  vec4 floorSquare;  // Its centre, and half its side.
}
pass;

// On in the pipelines of Variant::Dithered. The others have no discard, and so keep the early depth test.
layout(constant_id = 0) const bool kDithered = false;
