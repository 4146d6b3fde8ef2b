// Maps that other formats keep apart, in the one texture that glTF has for them.
#pragma once

#include "import/import_context.h"

namespace vgeo {

/// A texture with the roughness in green and the metalness in blue, as large as the larger map. Either map may have no
/// image: its channel is then 1, so that the material's factor holds. If a map can't be decoded there is a warning and
/// the result has no image, so set a factor to 1 only if both its map and the result have one.
Texture packMetalRoughness(const Texture& metalness, const Texture& roughness, bool roughnessIsGloss,
                           ImportContext& context);

}  // namespace vgeo
