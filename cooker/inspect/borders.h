// Shows that no cut of a mesh can crack, without trying any cut.
//
// Every cut is the source with some groups' members exchanged for their output. So if each exchange keeps the edges
// that the group shares with the rest of the mesh, all cuts are whole.
#pragma once

#include <vgeo/asset.h>
#include <vgeo/page_view.h>

namespace vgeo {

using GridPoint = std::array<int32_t, 3>;

struct BorderEdge {
  std::array<GridPoint, 2> ends{};  ///< The lesser first.
  int32_t count = 0;                ///< Triangles that run along it forward, less those that run backward.
};

/// The edges of some triangles whose two directions don't cancel, sorted by their ends.
using Border = std::vector<BorderEdge>;

Border borderOf(const ClusterView& cluster);

/// One message for each group that can open a crack. `clusterBorders` has a border for each of Mesh::clusters.
std::vector<std::string> findCracks(const Asset& asset, const Mesh& mesh, std::span<const Border> clusterBorders);

}  // namespace vgeo
