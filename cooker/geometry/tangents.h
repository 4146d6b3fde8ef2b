#pragma once

#include "geometry/snap.h"

namespace vgeo {

/// Whether a triangle of the mesh has a normal map.
bool hasNormalMap(const SourceMesh& mesh, std::span<const Material> materials);

/// Gives MikkTSpace's tangents to the vertices whose own are zero, from the UV set of each triangle's normal map, or
/// else the first. Vertices where the mapping is mirrored get copies. `snapped` must have its normals already, and
/// `sourceCorners` are its indices from before that step, which name the vertices of `mesh`.
void addMissingTangents(const SourceMesh& mesh, std::span<const Material> materials,
                        std::span<const uint32_t> sourceCorners, SnappedMesh& snapped);

}  // namespace vgeo
