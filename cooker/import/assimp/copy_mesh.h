#pragma once

#include <assimp/mesh.h>

#include <span>

#include "import/import_log.h"
#include "import/polygon.h"
#include "scene/source_scene.h"

namespace vgeo {

/// Assimp splits a mesh by material.
struct MeshPart {
  const aiMesh* mesh = nullptr;
  uint32_t material = 0;
  QuadSplit split = QuadSplit::FirstCorner;
};

/// Fills `mesh`, which has its name, with the parts' polygons as triangles. An attribute that only some parts have gets
/// neutral values in the others.
void copyMesh(std::span<const MeshPart> parts, SourceMesh& mesh, ImportLog& log);

}  // namespace vgeo
