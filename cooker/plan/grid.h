// Choosing a mesh's position grid.
#pragma once

#include "geometry/box.h"
#include "geometry/snap.h"

namespace vgeo {

/// Of the vertices that triangles use.
Box boxOf(const SourceMesh& mesh);

/// The largest step that keeps the mesh's shape, by its size and the lengths of its edges.
double stepForShape(const SourceMesh& mesh, const Box& box);

/// The grid whose step is the largest power of two up to `stepMetres`, or the finest that spans the mesh if that is
/// coarser. Throws CookError if the format has no such step.
Grid gridWithStep(const std::string& meshName, const Box& box, double stepMetres);

/// Says where the vertex lies that is farthest from the bulk of the mesh.
std::string describeFarthestVertex(const SourceMesh& mesh);

}  // namespace vgeo
