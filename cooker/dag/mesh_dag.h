// One mesh's finished DAG: what the pack stage takes. Lengths are in grid steps.
#pragma once

#include <vgeo/asset_writer.h>

#include <memory>

#include "geometry/snap.h"

namespace vgeo {

struct DagGroup;

struct DagCluster {
  EncodedCluster encoded;
  const DagGroup* producer = nullptr;
  uint32_t material = 0;
  uint8_t triangleCount = 0;
  uint8_t vertexCount = 0;
  std::vector<uint32_t> parts;  ///< The placements that a source cluster of an assembly stands for.
};

struct DagGroup {
  std::vector<DagCluster> members;
  Sphere lodBounds;
  float error = 0;
  uint32_t level = 0;  ///< One above the highest of its members' producers.
  Method method = Method::Collapse;
  Bound bound = Bound::Strict;
};

struct MeshDag {
  std::string name;
  Grid grid;
  VertexFormat format;
  bool borderLocked = false;
  glm::ivec3 low{0};  ///< The box of the source.
  glm::ivec3 high{0};
  std::vector<std::unique_ptr<DagGroup>> groups;  ///< The root comes last.
};

}  // namespace vgeo
