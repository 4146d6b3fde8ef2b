// A model as plain arrays: what an editor or a procedural tool gives the cooker, and what extraction gives back.
// Units are metres, Y is up, front faces are counter-clockwise, and UVs and materials follow glTF.
#pragma once

#include <vgeo/asset.h>

namespace vgeo {

/// Triangles of any number of materials. Vertices need not be welded. Every number is finite, and an attribute is empty
/// or has one value for each position.
struct MeshData {
  std::string name;
  std::vector<Float3> positions;
  std::vector<Float3> normals;                  ///< Of any length. The cooker generates those that are absent or zero.
  std::vector<Float4> tangents;                 ///< With the bitangent's sign last.
  std::vector<std::vector<Float2>> uvSets;      ///< Up to kMaxUvSets, with every set that the mesh's textures name.
  std::vector<std::vector<Float4>> colourSets;  ///< Up to kMaxColourSets, linear. See Material::vertexColours.
  std::vector<uint32_t> indices;                ///< Three for each triangle.
  std::vector<uint32_t> materials;  ///< One for each triangle, into SceneData::materials. Empty gives all the first.
  bool operator==(const MeshData&) const = default;
};

struct ImageData {
  std::string path;            ///< As Image::path.
  std::string mimeType;        ///< Such as image/png.
  std::vector<uint8_t> bytes;  ///< A whole image file. The cooker reads the texels of PNG, JPEG, WebP and TGA.
  /// For a KTX2 or DDS file: the same picture in one of those formats, for leaf alpha and far colours. It is not
  /// stored.
  std::vector<uint8_t> fallback;
  bool operator==(const ImageData&) const = default;
};

struct SceneData {
  std::string name = "scene";  ///< What messages call it.
  std::vector<MeshData> meshes;
  /// Empty places each mesh once, as it is. A mesh without a placement or a triangle is left out of the asset.
  std::vector<Placement> placements;
  /// Empty gives one plain white material. Texture::image counts into `images`, and none may be a stand-in.
  std::vector<Material> materials;
  std::vector<ImageData> images;
  std::vector<SceneNode> nodes;  ///< Stored as they are. Placement::node counts into them.
  bool operator==(const SceneData&) const = default;
};

}  // namespace vgeo
