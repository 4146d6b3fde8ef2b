#pragma once

#include "scene/source_scene.h"

namespace vgeo {

/// Stored UVs have a fixed step, which a texture transform magnifies. Where UVs fill a small part of 0 to 1 and a
/// transform scales them up, as gltfpack writes them, a power of two moves from the transforms into the UVs.
void spreadPackedUvs(SourceScene& scene);

}  // namespace vgeo
