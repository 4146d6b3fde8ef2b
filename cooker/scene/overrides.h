#pragma once

#include <vgeo/cook.h>

#include "scene/source_scene.h"

namespace vgeo {

/// Changes one of the scene's materials as a setting says. `opacityImage` is the number of the setting's image, or
/// kNone.
void applyOverride(const MaterialOverride& change, uint32_t opacityImage, uint32_t material, SourceScene& scene);

}  // namespace vgeo
