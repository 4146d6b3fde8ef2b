#pragma once

#include "import/gltf/normalise.h"

namespace vgeo {

/// Below this, Assimp's cost is lost in the cook's.
inline constexpr uint64_t kLargeMeshTriangles = 50'000;

/// Reads straight into `plain.scene` the large meshes that are triangle lists already, and removes their primitives.
/// Assimp would only copy them, with an allocation for each face and five times the memory.
void takeLargeMeshes(PlainGltf& plain);

}  // namespace vgeo
