#pragma once

#include "import/image_set.h"

namespace vgeo {

/// Whether an opaque material's faces show texels that the alpha of its colour image would cut away. Transparent
/// corners of an atlas that no face uses don't count. `meshes` are those that use the material.
bool showsClearTexels(const SourceScene& scene, std::span<const uint32_t> meshes, uint32_t material,
                      const ImageSet& images);

}  // namespace vgeo
