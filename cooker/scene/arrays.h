// Between the public SceneData, which may hold anything, and the SourceScene that the stages trust.
#pragma once

#include <vgeo/cook.h>

#include "scene/source_scene.h"

namespace vgeo {

/// Checks every rule of SceneData, fills in its defaults, and applies the settings' node patterns, material overrides
/// and `merge`. Throws CookError.
SourceScene adoptScene(SceneData data, const CookSettings& settings);

SceneData toSceneData(SourceScene scene);

}  // namespace vgeo
