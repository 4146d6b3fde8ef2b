// Bakes a glTF mesh's morph weights and skin into its vertices.
#pragma once

#include <glm/mat4x4.hpp>

#include "import/gltf/compression.h"
#include "import/gltf/normalise.h"

namespace vgeo::gltf {

/// A mesh as a node shows it.
struct Pose {
  uint32_t mesh = 0;
  std::vector<double> morphWeights;  ///< Empty if all are 0.
  /// For each joint of its skin, from the mesh to its placement. Null if there is no skin, or all joints agree.
  std::shared_ptr<const std::vector<glm::dmat4>> joints;
};

/// Replaces the attributes that the pose changes. `entry` is the primitive in the file, and `draco` may be null.
void applyPose(Document& document, const Pose& pose, const Field& entry, const DracoMesh* draco,
               PlainPrimitive& primitive);

}  // namespace vgeo::gltf
