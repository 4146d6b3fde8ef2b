// Splits a model's polygons into triangles.
#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

namespace vgeo {

/// Where a quad is split if both of its diagonals run inside it. That decides the shape of a bent one.
enum class QuadSplit : uint8_t {
  FirstCorner,  ///< As Blender and most viewers show it.
  Shorter,      ///< Nearer to what Maya does.
};

/// Replaces `triangles` by those of a polygon with three or more finite corners, as three indices into `corners` each.
/// There are always two fewer than corners, they are wound as the polygon is, and each of its edges is in exactly one.
/// So a closed solid stays closed, even where a polygon is bent or crosses itself. Those of a flat polygon that doesn't
/// cross itself cover it exactly, whether it is concave or has holes that are bridged to its outline.
void triangulatePolygon(std::span<const glm::dvec3> corners, std::vector<uint32_t>& triangles,
                        QuadSplit split = QuadSplit::FirstCorner);

}  // namespace vgeo
