// A material as FBX, OBJ and PLY state it, and the way from there to glTF's.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "import/import_context.h"

namespace vgeo {

struct LooseMap {
  std::string path;                  ///< As the model spells it. Empty if there is no such map.
  std::span<const uint8_t> content;  ///< The image's file, if the model holds it.
  Texture texture;                   ///< All but its image.
};

/// In these formats a map stands in place of its colour or factor, where glTF's multiplies it.
struct LooseMaterial {
  std::string name = "default";
  std::string extras;
  glm::vec3 colour{1};
  glm::vec3 emission{0};
  float emissionMapScale = 1;
  float metalness = 0;
  float roughness = 0.5F;  ///< What glTF exporters give a material that has no word on it.
  float opacity = 1;
  std::optional<AlphaMode> alphaMode;  ///< Few state it. Else it follows from the opacity and its map.
  float alphaCutoff = 0.5F;
  bool doubleSided = false;
  LooseMap colourMap;
  LooseMap opacityMap;
  LooseMap normalMap;
  LooseMap bumpMap;                  ///< Heights, or a normal map: exporters put both here.
  bool bumpMapIsForNormals = false;  ///< What to take it for if its image doesn't tell.
  LooseMap occlusionMap;
  LooseMap emissionMap;
  LooseMap metalnessMap;
  LooseMap roughnessMap;
  bool roughnessMapIsGloss = false;
  bool hasTransmissionMap = false;
  bool hasOtherMaps = false;  ///< Specular or displacement.
};

/// The meshes' triangles count into `materials` before, and into `scene.materials` after. Only the images of those in
/// use are read. A material with UDIM tiles becomes one for each tile.
void resolveMaterials(std::span<const LooseMaterial> materials, SourceScene& scene, ImportContext& context);

/// The roughness whose highlight is as wide as that of a Phong exponent.
float roughnessOfPhong(float exponent);

/// As Texture::uvTransform, of a map that scales, turns and then moves UVs whose V runs up.
std::array<float, 6> uvTransformOf(const glm::dvec2& scale, double degrees, const glm::dvec2& offset);

}  // namespace vgeo
