#pragma once

#include "import/import_context.h"

namespace vgeo {

/// Whether the model's format says which materials use their alpha.
enum class AlphaModes : uint8_t { Stated, Implied };

/// Takes the materials as a reader left them. Drops the unused, names and sorts the rest, applies the settings'
/// overrides, warns of what will look wrong, and moves the images that they use into the scene.
void finishMaterials(SourceScene& scene, AlphaModes alphaModes, ImportContext& context);

}  // namespace vgeo
