#include "modelling.h"

#include <algorithm>
#include <cmath>

#include "image/bitmap.h"

namespace vgeo::samples {

glm::vec3 heading(float radians) {
  // In doubles, so that the last bits in which maths libraries differ are rounded away.
  return {std::cos(double{radians}), 0, -std::sin(double{radians})};
}

glm::vec3 anyAcross(glm::vec3 axis) {
  return glm::normalize(glm::cross(axis, std::abs(axis.z) < 0.9F ? glm::vec3(0, 0, 1) : kUp));
}

uint32_t atLeast(uint32_t least, double count) {
  return static_cast<uint32_t>(std::max(std::round(count), 1. * least));
}

glm::vec3 Curve::at(float t) const { return glm::mix(glm::mix(start, control, t), glm::mix(control, end, t), t); }

glm::vec3 Curve::direction(float t) const { return glm::normalize(glm::mix(control - start, end - control, t)); }

uint32_t addVertex(SourceMesh& mesh, glm::vec3 position, glm::vec3 colour) {
  mesh.colourSets.resize(1);
  mesh.colourSets[0].emplace_back(glm::clamp(colour, 0.F, 1.F), 1);
  mesh.positions.push_back(position);
  return static_cast<uint32_t>(mesh.positions.size() - 1);
}

void addTriangle(SourceMesh& mesh, std::array<uint32_t, 3> corners, uint32_t material) {
  for (const uint32_t corner : corners) mesh.indices.push_back(corner);
  mesh.materials.push_back(material);
}

void addGrid(SourceMesh& mesh, uint32_t first, uint32_t columns, uint32_t rows, uint32_t material) {
  for (uint32_t row = 0; row + 1 < rows; ++row) {
    for (uint32_t column = 0; column + 1 < columns; ++column) {
      const uint32_t corner = first + row * columns + column;
      addTriangle(mesh, {corner, corner + 1, corner + columns + 1}, material);
      addTriangle(mesh, {corner, corner + columns + 1, corner + columns}, material);
    }
  }
}

void addTube(SourceMesh& mesh, std::span<const Ring> rings, uint32_t sides, uint32_t material, float roughness) {
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  glm::vec3 across = anyAcross(rings.front().axis);
  for (const Ring& ring : rings) {
    across = glm::normalize(across - ring.axis * glm::dot(across, ring.axis));  // Carried along, so it never twists.
    for (uint32_t side = 0; side < sides; ++side) {
      const glm::vec3 turn = heading(kTurn * side / sides);
      const glm::vec3 outward = across * turn.x + glm::cross(across, ring.axis) * turn.z;
      const float furrow = roughness * noise(outward * 2.5F + ring.centre * 1.5F, {.octaves = 3});
      addVertex(mesh, ring.centre + outward * ring.radius * (1 + furrow), ring.colour * (1 + 3 * furrow));
    }
  }

  const uint32_t startCap = addVertex(mesh, rings.front().centre, rings.front().colour);
  const uint32_t endCap = addVertex(mesh, rings.back().centre, rings.back().colour);
  const auto last = static_cast<uint32_t>(rings.size() - 1);
  const auto at = [&](uint32_t ring, uint32_t side) { return first + ring * sides + side % sides; };
  for (uint32_t side = 0; side < sides; ++side) {
    addTriangle(mesh, {startCap, at(0, side + 1), at(0, side)}, material);
    for (uint32_t ring = 0; ring < last; ++ring) {
      addTriangle(mesh, {at(ring, side), at(ring, side + 1), at(ring + 1, side + 1)}, material);
      addTriangle(mesh, {at(ring, side), at(ring + 1, side + 1), at(ring + 1, side)}, material);
    }
    addTriangle(mesh, {endCap, at(last, side), at(last, side + 1)}, material);
  }
}

void addBlade(SourceMesh& mesh, const Blade& blade, uint32_t material) {
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  for (uint32_t segment = 0; segment < blade.segments; ++segment) {
    const float t = static_cast<float>(segment) / blade.segments;
    const glm::vec3 halfWidth = blade.halfWidth * (0.55F + 2.4F * t) * (1 - t);
    const glm::vec3 colour = glm::mix(blade.rootColour, blade.tipColour, t);
    addVertex(mesh, blade.spine.at(t) - halfWidth, colour);
    addVertex(mesh, blade.spine.at(t) + halfWidth, colour);
  }
  addGrid(mesh, first, 2, blade.segments, material);
  const uint32_t tip = addVertex(mesh, blade.spine.end, blade.tipColour);
  addTriangle(mesh, {tip - 2, tip - 1, tip}, material);
}

std::vector<glm::vec3> sumNormals(const SourceMesh& mesh) {
  std::vector<glm::vec3> normals(mesh.positions.size(), glm::vec3(0));
  for (size_t corner = 0; corner < mesh.indices.size(); corner += 3) {
    const auto position = [&](size_t i) { return mesh.positions[mesh.indices[corner + i]]; };
    const glm::vec3 normal = glm::cross(position(1) - position(0), position(2) - position(0));
    for (size_t i = 0; i < 3; ++i) normals[mesh.indices[corner + i]] += normal;
  }
  return normals;
}

SourceScene makeScene(std::string name, SourceMesh mesh, std::vector<Material> materials) {
  if (mesh.normals.empty()) mesh.normals = sumNormals(mesh);
  for (glm::vec3& normal : mesh.normals) normal = glm::dot(normal, normal) > 0 ? glm::normalize(normal) : kUp;
  mesh.name = name;
  SourceScene scene{.placements = {{.name = std::move(name)}}, .materials = std::move(materials)};
  scene.meshes.push_back(std::move(mesh));
  return scene;
}

Material makeMaterial(std::string name, glm::vec3 colour, float roughness) {
  return {
      .name = std::move(name), .baseColour = {colour.r, colour.g, colour.b, 1}, .metallic = 0, .roughness = roughness};
}

SourceImage paintImage(std::string path, uint32_t side, const std::function<glm::vec4(glm::vec2 uv)>& paint) {
  Bitmap bitmap{.width = side, .height = side};
  bitmap.rgba.reserve(size_t{side} * side * 4);
  for (uint32_t y = 0; y < side; ++y) {
    for (uint32_t x = 0; x < side; ++x) {
      const glm::vec4 texel = glm::clamp(paint((glm::vec2(x, y) + 0.5F) / static_cast<float>(side)), 0.F, 1.F);
      for (int i = 0; i < 4; ++i) bitmap.rgba.push_back(static_cast<uint8_t>(std::lround(texel[i] * 255)));
      bitmap.hasAlpha |= bitmap.rgba.back() != 255;
    }
  }
  return {.path = std::move(path), .mimeType = "image/png", .bytes = encodePng(bitmap)};
}

}  // namespace vgeo::samples
