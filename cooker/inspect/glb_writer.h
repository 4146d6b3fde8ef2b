// A scene as plain binary glTF, for `vgcook extract` and the sample generator.
#pragma once

#include "scene/source_scene.h"

namespace vgeo {

enum class GlbNodes : uint8_t {
  Flat,  ///< The placements alone, each at the root.
  Tree,  ///< Also the scene's nodes, which must not shear or flatten, with their placements beneath them, and extras.
};

/// Float attributes, one primitive per material, one node per placement, and the images embedded as they came.
/// Core glTF lacks two things. A texture transform is baked into a UV set, a further one where a material's textures
/// disagree. An opacity texture is multiplied into the base colour texture's alpha, in a new PNG.
/// Throws CookError if that needs an image that can't be decoded, or if the file would pass GLB's 4 GiB.
std::vector<uint8_t> writeGlb(const SourceScene& scene, GlbNodes nodes = GlbNodes::Flat);

}  // namespace vgeo
