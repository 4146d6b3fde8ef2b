// What the samples that are built of many placed parts share.
#pragma once

#include "modelling.h"

namespace vgeo::samples {

/// Where a part's origin and axes go. The axes' lengths are its scales.
struct Frame {
  glm::vec3 origin{0};
  glm::vec3 x{1, 0, 0};
  glm::vec3 y{0, 1, 0};
  glm::vec3 z{0, 0, 1};

  [[nodiscard]] glm::vec3 at(glm::vec3 local) const { return origin + x * local.x + y * local.y + z * local.z; }
  [[nodiscard]] Frame moved(glm::vec3 local) const { return {at(local), x, y, z}; }
  [[nodiscard]] Frame scaled(glm::vec3 scale) const { return {origin, x * scale.x, y * scale.y, z * scale.z}; }
};

/// A frame whose Z is `along` and whose Y is as near to `up` as that allows.
Frame pointing(glm::vec3 origin, glm::vec3 along, glm::vec3 up);

/// Names the mesh, gives it smooth normals, and returns its index. It has no placement yet.
uint32_t addPart(SourceScene& scene, std::string name, SourceMesh mesh);
/// The placement is named after the mesh, with a number.
void placePart(SourceScene& scene, uint32_t mesh, const Frame& frame);

/// Moves a sample's meshes, materials and images into the scene, the last two with `name` before their own names.
/// Returns its placements, which name the scene's meshes and are not yet in it.
std::vector<Placement> adoptSample(SourceScene& scene, const std::string& name, SourceScene sample);

/// Twelve triangles with hard edges. The corners are in the order of their bits: X is 1, Y is 2 and Z is 4.
void addHexahedron(SourceMesh& mesh, const std::array<glm::vec3, 8>& corners, uint32_t material);
void addBox(SourceMesh& mesh, glm::vec3 low, glm::vec3 high, uint32_t material);

/// A closed box around the origin, with rounded edges and an uneven, mottled surface.
struct Block {
  glm::vec3 sizeMetres{1};
  float edgeRadiusMetres = 0;
  double triangles = 0;  ///< Roughly, and at least 108.
  uint32_t material = 0;
  uint32_t seed = 0;
};

SourceMesh makeBlock(const Block& block);

}  // namespace vgeo::samples
