#pragma once

#include "renderer/renderer.h"

namespace vgeo::viewer {

/// Why a frame shows less than was asked for, and what to do about it. Empty if it doesn't.
std::vector<std::string> explainShortfalls(const FrameSettings& frame, const FrameStats& stats);

}  // namespace vgeo::viewer
