#pragma once

#include <vgeo/cook.h>

#include "scene/source_scene.h"

namespace vgeo {

/// The stages after import: builds every mesh's DAG and packs the file. Throws CookError.
CookedAsset cookScene(SourceScene scene, const CookSettings& settings = {}, const CookControl& control = {});

}  // namespace vgeo
