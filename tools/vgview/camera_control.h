#pragma once

#include <vgeo/camera.h>

namespace vgeo::viewer {

inline constexpr const char* kControlsHelp =
    "Left drag: orbit   Middle drag: pan   Wheel: zoom\n"
    "Right drag: look   W A S D Q E: fly (Shift: fast)\n"
    "F: frame all   Esc: quit";

/// Moves the eye and the target by this frame's mouse and keys, unless Dear ImGui is using them.
void steerCamera(LookAt& look);

}  // namespace vgeo::viewer
