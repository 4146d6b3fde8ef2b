#pragma once

#include "scene/source_scene.h"

namespace vgeo {

/// Every placed copy in one mesh, with what shading reads of it, relative to `centre`. The meshes must have normals.
SourceMesh flatten(const SourceScene& scene, const glm::dvec3& centre);

}  // namespace vgeo
