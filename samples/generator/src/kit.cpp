#include "kit.h"

#include <cmath>
#include <map>

namespace vgeo::samples {
namespace {

/// Calls `visit(axis, side, u, v)` for each face of a box. Seen from outside, axis u runs right and axis v runs up.
void forEachFace(const std::function<void(int, int, int, int)>& visit) {
  for (int axis = 0; axis < 3; ++axis) {
    visit(axis, 0, (axis + 2) % 3, (axis + 1) % 3);
    visit(axis, 1, (axis + 1) % 3, (axis + 2) % 3);
  }
}

/// The first and the last of a block's cells along each axis are its rounded edges.
glm::vec3 pointOfBlock(const Block& block, glm::ivec3 node, glm::ivec3 cells) {
  const glm::ivec3 inner = glm::clamp(node, glm::ivec3(1), cells - 1);
  const glm::vec3 core =
      (glm::vec3(inner - 1) / glm::vec3(cells - 2) - 0.5F) * (block.sizeMetres - 2 * block.edgeRadiusMetres);
  const float wear = noise(core * 14.F, {.seed = block.seed, .octaves = 4});
  return core + glm::normalize(glm::vec3(node - inner)) * block.edgeRadiusMetres * (1 + 0.3F * wear);
}

}  // namespace

Frame pointing(glm::vec3 origin, glm::vec3 along, glm::vec3 up) {
  const glm::vec3 z = glm::normalize(along);
  const glm::vec3 across = glm::cross(up, z);
  const glm::vec3 x = glm::length(across) > 1e-3F ? glm::normalize(across) : anyAcross(z);
  return {origin, x, glm::cross(z, x), z};
}

uint32_t addPart(SourceScene& scene, std::string name, SourceMesh mesh) {
  scene.meshes.push_back(std::move(makeScene(std::move(name), std::move(mesh), {}).meshes[0]));
  return static_cast<uint32_t>(scene.meshes.size() - 1);
}

void placePart(SourceScene& scene, uint32_t mesh, const Frame& frame) {
  Transform transform;
  for (int r = 0; r < 3; ++r) transform.rows[r] = {frame.x[r], frame.y[r], frame.z[r], frame.origin[r]};
  scene.placements.push_back(
      {scene.meshes[mesh].name + "_" + std::to_string(scene.placements.size()), mesh, transform});
}

std::vector<Placement> adoptSample(SourceScene& scene, const std::string& name, SourceScene sample) {
  for (Placement& placement : sample.placements) placement.mesh += scene.meshes.size();
  for (SourceMesh& mesh : sample.meshes) {
    for (uint32_t& material : mesh.materials) material += scene.materials.size();
    scene.meshes.push_back(std::move(mesh));
  }
  for (Material& material : sample.materials) {
    material.name = name + "_" + material.name;
    for (const auto slot : kTextureSlots) {
      if ((material.*slot).image != kNone) (material.*slot).image += scene.images.size();
    }
    scene.materials.push_back(std::move(material));
  }
  for (SourceImage& image : sample.images) {
    image.path = name + "_" + image.path;
    scene.images.push_back(std::move(image));
  }
  return std::move(sample.placements);
}

void addHexahedron(SourceMesh& mesh, const std::array<glm::vec3, 8>& corners, uint32_t material) {
  forEachFace([&](int axis, int side, int u, int v) {
    const auto first = static_cast<uint32_t>(mesh.positions.size());
    for (int i = 0; i < 4; ++i) addVertex(mesh, corners[side << axis | (i % 2) << u | (i / 2) << v], glm::vec3(1));
    addGrid(mesh, first, 2, 2, material);
  });
}

void addBox(SourceMesh& mesh, glm::vec3 low, glm::vec3 high, uint32_t material) {
  std::array<glm::vec3, 8> corners{};
  for (int i = 0; i < 8; ++i) corners[i] = glm::mix(low, high, glm::bvec3(i & 1, i & 2, i & 4));
  addHexahedron(mesh, corners, material);
}

SourceMesh makeBlock(const Block& block) {
  // With n cells along Y and Z and m along X, it has 4 * (n * n + 2 * n * m) triangles.
  const double n = atLeast(3, std::sqrt(block.triangles / 20));
  const glm::ivec3 cells(atLeast(3, (block.triangles / 4 - n * n) / (2 * n)), n, n);
  SourceMesh mesh;
  std::map<std::array<int, 3>, uint32_t> vertices;
  forEachFace([&](int axis, int side, int u, int v) {
    const auto vertexAt = [&](int column, int row) {
      glm::ivec3 node(side * cells[axis]);
      node[u] = column;
      node[v] = row;
      const auto [entry, isNew] = vertices.try_emplace({node.x, node.y, node.z}, mesh.positions.size());
      if (isNew) {
        const glm::vec3 point = pointOfBlock(block, node, cells);
        addVertex(mesh, point, glm::vec3(0.88F + 0.12F * noise(point * 9.F, {.seed = block.seed + 1, .octaves = 3})));
      }
      return entry->second;
    };
    for (int row = 0; row < cells[v]; ++row) {
      for (int column = 0; column < cells[u]; ++column) {
        const std::array quad{vertexAt(column, row), vertexAt(column + 1, row), vertexAt(column + 1, row + 1),
                              vertexAt(column, row + 1)};
        addTriangle(mesh, {quad[0], quad[1], quad[2]}, block.material);
        addTriangle(mesh, {quad[0], quad[2], quad[3]}, block.material);
      }
    }
  });
  return mesh;
}

}  // namespace vgeo::samples
