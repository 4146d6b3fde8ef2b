// What a surface looks like at a point: the materials with their base-colour and opacity images decoded.
#pragma once

#include <memory>

#include "measure/fragment.h"
#include "scene/source_scene.h"

namespace vgeo {

class Palette {
 public:
  /// An image that can't be decoded counts as white, and adds a warning.
  Palette(const std::vector<Material>& materials, const std::vector<SourceImage>& images);
  ~Palette();

  [[nodiscard]] const Material& material(uint32_t index) const;
  void setVertexColours(uint32_t material, VertexColours meaning);
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// Linear albedo and opacity where the triangle's second and third corners weigh `weights`.
  /// Opacity is 1 on an opaque material, 0 or 1 on a masked one, and the alpha on a blended one.
  [[nodiscard]] glm::vec4 shade(const SourceMesh& mesh, size_t triangle, glm::vec2 weights) const;

  /// The same from a triangle's values, for callers that shade many points of it.
  struct Corners {
    std::array<glm::vec2, 3> baseUvs{};  ///< With the textures' transforms applied.
    std::array<glm::vec2, 3> opacityUvs{};
    std::array<glm::vec4, 3> colours{};  ///< With the material's factor applied.
    uint32_t material = 0;
    bool evenlyColoured = false;
  };
  [[nodiscard]] Corners cornersOf(const SourceMesh& mesh, size_t triangle) const {
    return cornersOf(mesh, triangle, mesh.materials[triangle]);
  }
  /// For a mesh that numbers its materials in another way.
  [[nodiscard]] Corners cornersOf(const SourceMesh& mesh, size_t triangle, uint32_t material) const;
  [[nodiscard]] glm::vec4 shade(const Corners& corners, glm::vec2 weights) const;
  /// Leaves out those on a clear texel of the base-colour image, which is quicker than shading each.
  [[nodiscard]] std::span<Fragment> dropClear(const Corners& corners, std::span<Fragment> fragments) const;

  /// The factor times the mean of the base-colour image's opaque texels.
  [[nodiscard]] glm::vec3 meanColour(uint32_t material) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vgeo
