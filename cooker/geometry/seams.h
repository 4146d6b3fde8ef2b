// Seams: where the material or a guiding UV set jumps. Patches here are as a PatchBuilder makes them.
#pragma once

#include "geometry/patch.h"

namespace vgeo {

/// What simplification needs to know of a material.
struct MaterialTraits {
  glm::vec3 meanColour{1};
  uint32_t texturedUvSets = 0;  ///< One bit a set. Other sets keep their values untouched.
  /// The sets whose seams and stretch count: the textured ones, or the first if the engine is to bring the textures.
  uint32_t guidingUvSets = 0;
};

/// The UV sets of one kind, over all the patch's materials.
uint32_t uvSetsOf(const Patch& patch, std::span<const MaterialTraits> traits,
                  uint32_t MaterialTraits::* kind = &MaterialTraits::guidingUvSets);

/// For each vertex, the first vertex with the same place, material and UVs in `uvSets`.
std::vector<uint32_t> seamSides(const Patch& patch, std::span<const uint32_t> places, uint32_t uvSets);

/// The material of the triangles that use each vertex of a patch from a PatchBuilder.
std::vector<uint32_t> vertexMaterials(const Patch& patch);

/// `moved` has the vertices of `input`, some in new places, and triangles that join any of them without crossing a
/// seam.
Patch withMaterials(const Patch& input, Patch moved);

/// The same where triangles may cross seams. Each takes the material and the UV chart of the input beneath its middle,
/// and corners from elsewhere take the attributes of that chart's nearest vertex, so that no texture smears.
Patch repairSeams(const Patch& input, const Patch& moved, uint32_t uvSets);

}  // namespace vgeo
