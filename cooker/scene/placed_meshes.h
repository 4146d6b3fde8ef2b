// Steps on a scene's meshes together with their placements.
#pragma once

#include <span>

#include "scene/source_scene.h"

namespace vgeo {

/// Removes the meshes without a triangle, and their placements.
void dropEmptyMeshes(SourceScene& scene);

/// Moves scale from placements into vertices, so that mesh space is in metres: exporters leave unit conversions and
/// dequantisation in nodes. That is the scale that a mesh's placements share or, where they differ, one near them all:
/// `unitMetres` if that is.
void bakeScale(SourceScene& scene, double unitMetres);

/// Replaces all meshes by one that holds every placed copy.
void mergePlacements(SourceScene& scene);

/// Joins the meshes of some placements, each of which is its mesh's only one. The first placement takes the joined
/// mesh, whose number is returned, and the others are left with empty ones.
uint32_t joinPlacements(SourceScene& scene, std::span<const uint32_t> placements);

}  // namespace vgeo
