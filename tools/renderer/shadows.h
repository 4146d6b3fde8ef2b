// The sun's shadow views: what each cascade selects, and how shading finds it.
#pragma once

#include "renderer/renderer.h"
#include "renderer/shaders/layout.h"

namespace vgeo {

/// Returns a selection for each cascade, the nearest first, and fills in all of them in `frame` but their views.
std::vector<Selection> planShadows(const FrameSettings& settings, const Bounds& world, ShaderFrame& frame);

}  // namespace vgeo
