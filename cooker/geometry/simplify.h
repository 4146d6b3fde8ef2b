// The two ways to take triangles out of a patch. Both only ever move one place onto another or move a whole place, so
// the border between locked vertices stays as it is, and a closed surface stays closed.
// Inputs and results are as a PatchBuilder makes them.
#pragma once

#include "geometry/seams.h"

namespace vgeo {

struct CollapseOptions {
  size_t targetTriangles = 0;
  bool crossSeams = false;  ///< Whether UV and material seams may collapse. Hard edges always may.
  bool moveVertices = true;
  bool hasBacks = false;  ///< The patch may have triangles that are the reverse of others. See two_sided.h.
};

/// Quadric edge collapses, with normals, textured UVs and colours counted.
Patch collapseEdges(const Patch& patch, std::span<const uint8_t> locked, std::span<const MaterialTraits> traits,
                    const CollapseOptions& options);

/// Merges the free vertices in each cell of the finest grid that meets the target. It ignores topology, so it goes on
/// where collapses stall, and it joins separate pieces.
Patch mergeVertices(const Patch& patch, std::span<const uint8_t> locked, size_t targetTriangles);

/// Four closed triangles between far-apart vertices, for a patch with nothing locked that nothing else can reduce.
Patch spanningTetrahedron(const Patch& patch, std::span<const MaterialTraits> traits);

}  // namespace vgeo
