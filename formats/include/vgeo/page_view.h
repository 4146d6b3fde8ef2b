// Reads clusters out of a decoded page on the CPU.
#pragma once

#include <vgeo/asset.h>

#include <span>

namespace vgeo {

struct Vertex {
  Float3 position{};  ///< In mesh space.
  Float3 normal{};
  Float4 tangent{};  ///< With the bitangent's sign last. Zero if the mesh has none.
  std::array<Float2, kMaxUvSets> uvs{};
  std::array<Float4, kMaxColourSets> colours{};
  Float4 baked{1, 1, 1, 1};  ///< A stand-in's linear colour and opacity.
};

/// One cluster of a page that AssetReader::decodePage has filled. The words must outlive the view.
class ClusterView {
 public:
  /// `slot` is the cluster's place in AssetReader::clustersOf(page).
  ClusterView(std::span<const uint32_t> pageWords, uint32_t slot);

  [[nodiscard]] uint32_t triangleCount() const;
  [[nodiscard]] uint32_t vertexCount() const;
  [[nodiscard]] Sphere cullBounds() const;
  /// Counter-clockwise vertex numbers, each below vertexCount().
  [[nodiscard]] std::array<uint32_t, 3> triangle(uint32_t number) const;
  /// The integer that a vertex stores in a channel. Channels 0 to 2 are its place on the mesh's grid.
  [[nodiscard]] int32_t code(uint32_t vertex, uint32_t channel) const;
  /// In mesh space.
  [[nodiscard]] Float3 position(uint32_t vertex) const;
  [[nodiscard]] Vertex vertex(uint32_t vertex) const;

 private:
  const uint32_t* header_;
  const uint32_t* body_;
};

}  // namespace vgeo
