#pragma once

#include <vgeo/cook.h>

#include "scene/source_scene.h"

namespace vgeo {

/// What a cook throws when its progress callback asks it to stop.
struct CookCancelled : std::exception {};

/// The stages after import: builds every mesh's DAG and packs the file. Throws CookError or CookCancelled.
CookedAsset cookScene(SourceScene scene, const CookSettings& settings = {}, const CookControl& control = {});

}  // namespace vgeo
