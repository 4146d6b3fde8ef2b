// A model as plain data: what import gives and the plan stage takes. Metres, Y up, counter-clockwise, glTF's UVs.
#pragma once

#include <vgeo/asset.h>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <set>

namespace vgeo {

/// Triangles of any number of materials. Vertices need not be welded. Every number is finite and every index in range.
/// An attribute is empty, or has one value per position.
struct SourceMesh {
  std::string name;
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;   ///< Of any length. The cooker generates those that are absent or zero.
  std::vector<glm::vec4> tangents;  ///< With the bitangent's sign in w.
  std::vector<std::vector<glm::vec2>> uvSets;
  std::vector<std::vector<glm::vec4>> colourSets;  ///< Linear. See Material::vertexColours.
  std::vector<uint32_t> indices;                   ///< Three per triangle.
  std::vector<uint32_t> materials;                 ///< One per triangle, into SourceScene::materials.

  [[nodiscard]] size_t triangleCount() const { return indices.size() / 3; }
  [[nodiscard]] std::array<glm::vec3, 3> triangle(size_t t) const {
    return {positions[indices[3 * t]], positions[indices[3 * t + 1]], positions[indices[3 * t + 2]]};
  }
};

/// What a vertex's first colour multiplies the base colour by.
inline glm::vec4 tintOf(const glm::vec4& colour, VertexColours meaning) {
  if (meaning == VertexColours::Data) return glm::vec4(1);
  return meaning == VertexColours::Tint ? glm::vec4(glm::vec3(colour), 1) : colour;
}

struct SourceImage {
  std::string path;  ///< As Image::path.
  std::string mimeType;
  std::vector<uint8_t> bytes;  ///< The file as it came.
  bool insideModel = false;    ///< Its path is made up, and no file has it.
  /// The same picture in a format that the cooker decodes, where `bytes` are in a GPU's. It is not stored.
  std::vector<uint8_t> fallback;
};

struct SourceScene {
  std::vector<SourceMesh> meshes;  ///< Each has a triangle and a placement.
  std::vector<Placement> placements;
  std::vector<Material> materials;  ///< Texture::image counts into `images`.
  std::vector<SourceImage> images;
  std::set<uint32_t> statedVertexColours;  ///< The materials whose `vertexColours` a setting gave.
  std::vector<SceneNode> nodes;            ///< Placement::node counts into them.
};

}  // namespace vgeo
