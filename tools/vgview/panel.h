#pragma once

#include "renderer/renderer.h"

namespace vgeo::viewer {

/// The window's controls and live figures. It edits `frame`.
void showPanel(FrameSettings& frame, const FrameStats& stats, const Gpu& gpu, const std::string& message);

}  // namespace vgeo::viewer
