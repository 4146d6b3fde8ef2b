// Faults that simplification leaves and no distance shows.
#pragma once

#include "geometry/patch.h"

namespace vgeo {

/// Turns the longest edge of each triangle that has folded over or stood up, where that lays it flat again.
/// `moved` has the vertices of `input`, some in new places.
void unfoldTriangles(const Patch& input, Patch& moved);

/// On an open surface, the last triangle on an edge between locked vertices can vanish. The neighbouring group would
/// then take that edge for open, and move it away from the finer triangle. This puts such triangles back, or
/// failing that gives the input.
Patch keepLockedEdges(const Patch& input, std::span<const uint8_t> locked, Patch output);

/// A quick test that keepLockedEdges has nothing to do, for triangles that use the vertices of `input`.
bool hasSameLockedEdges(const Patch& input, std::span<const uint8_t> locked, std::span<const uint32_t> indices);

/// False if every open edge of `input` lies between locked vertices, and `output` has other open edges.
bool staysClosed(const Patch& input, std::span<const uint8_t> locked, const Patch& output);

}  // namespace vgeo
