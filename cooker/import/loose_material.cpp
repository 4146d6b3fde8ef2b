#include "import/loose_material.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "image/bitmap.h"
#include "import/material_maps.h"
#include "import/udim.h"
#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo {
namespace {

Texture load(const LooseMap& map, ImportContext& context) {
  if (map.path.empty()) return {};
  Texture texture = map.texture;
  texture.image = map.content.empty() ? context.images.addReference(map.path)
                                      : context.images.addEmbedded({map.content.begin(), map.content.end()}, map.path,
                                                                   "the embedded texture " + inQuotes(map.path));
  return texture;
}

/// A height map is grey, and a normal map mostly the blue that points straight out. Nothing if it can't be read.
std::optional<bool> holdsNormals(const LooseMap& map, ModelFiles& files) try {
  constexpr double kLeastMeanBlue = 180;
  constexpr double kMostMeanLean = 24;
  std::vector<uint8_t> bytes(map.content.begin(), map.content.end());
  if (bytes.empty()) {
    const std::optional<std::string> path = files.search(map.path);
    if (!path) return std::nullopt;
    const std::shared_ptr<ByteSource> file = files.open(pathFromUtf8(*path));
    if (file->size() > kMaxImageFileBytes) return std::nullopt;
    bytes.resize(file->size());
    readBytes(*file, 0, bytes);
  }
  const Result<Bitmap> bitmap = decodeImage(bytes);
  if (!bitmap) return std::nullopt;
  glm::dvec3 sum(0);
  double covered = 0;
  for (size_t at = 0; at < bitmap->rgba.size(); at += 4) {
    const glm::dvec3 texel(bitmap->rgba[at], bitmap->rgba[at + 1], bitmap->rgba[at + 2]);
    if (texel == glm::dvec3(0)) continue;  // Bakers leave black what no face covers.
    sum += texel - glm::dvec3(128, 128, 0);
    ++covered;
  }
  return sum.z > kLeastMeanBlue * covered && glm::length(glm::dvec2(sum)) < kMostMeanLean * covered;
} catch (const CookError&) {
  return std::nullopt;
}

void resolveNormals(const LooseMaterial& loose, Material& material, ImportContext& context) {
  const bool hasBump = !loose.bumpMap.path.empty();
  bool takesBump = hasBump && loose.normalMap.path.empty();
  if (takesBump) {
    const auto [known, isNew] = context.bumpMapsWithNormals.try_emplace(loose.bumpMap.path);
    if (isNew) known->second = holdsNormals(loose.bumpMap, context.files);
    takesBump = known->second.value_or(loose.bumpMapIsForNormals);
  }
  material.normalTexture = load(takesBump ? loose.bumpMap : loose.normalMap, context);
  if (loose.hasOtherMaps || (hasBump && !takesBump)) {
    context.log.note("skipped the specular and height maps of {}", material.name);
  }
}

void resolveMetalRoughness(const LooseMaterial& loose, Material& material, ImportContext& context) {
  const Texture metalness = load(loose.metalnessMap, context);
  const Texture roughness = load(loose.roughnessMap, context);
  const bool isGloss = loose.roughnessMapIsGloss && roughness.image != kNone;
  material.metallicRoughnessTexture = packMetalRoughness(metalness, roughness, isGloss, context);
  const bool isPacked = material.metallicRoughnessTexture.image != kNone;
  material.metallic = isPacked && metalness.image != kNone ? 1 : loose.metalness;
  material.roughness = isPacked && roughness.image != kNone ? 1 : loose.roughness;
}

void resolveAlpha(const LooseMaterial& loose, Material& material, ImportContext& context) {
  if (loose.alphaMode != AlphaMode::Opaque) material.opacityTexture = load(loose.opacityMap, context);
  const uint32_t colour = material.baseColourTexture.image;
  const uint32_t opacity = material.opacityTexture.image;
  // Modelling tools link a colour map to the opacity for the sake of its alpha, whether it has one or not.
  if (colour != kNone && opacity != kNone && context.images.hash(colour) == context.images.hash(opacity) &&
      !context.images.hasAlpha(colour)) {
    material.opacityTexture = {};
    context.log.note(
        "kept {} opaque, as the opacity map is the colour map and has no alpha; to cut by its red, name it as the "
        "material's opacity-image in vgcook.toml",
        material.name);
  }
  if (loose.hasTransmissionMap) {
    context.log.warn("the transmission map of {} is left out; use an opacity or cut-out map for holes", material.name);
  }
  // An opacity of 0 comes from exporters that write transparency in its place.
  const bool isGlass = loose.opacity > 0 && loose.opacity < 1 && loose.opacityMap.path.empty();
  const AlphaMode implied = material.opacityTexture.image != kNone ? AlphaMode::Mask
                            : isGlass                              ? AlphaMode::Blend
                                                                   : AlphaMode::Opaque;
  material.alphaMode = loose.alphaMode.value_or(implied);
  if (isGlass && material.alphaMode == AlphaMode::Blend) material.baseColour[3] = loose.opacity;
  material.alphaCutoff = loose.alphaCutoff;
}

Material resolve(const LooseMaterial& loose, ImportContext& context) {
  Material material{validUtf8(loose.name)};
  material.extras = loose.extras;
  material.doubleSided = loose.doubleSided;
  material.baseColourTexture = load(loose.colourMap, context);
  if (material.baseColourTexture.image == kNone)
    material.baseColour = {loose.colour.r, loose.colour.g, loose.colour.b, 1};
  material.occlusionTexture = load(loose.occlusionMap, context);
  material.emissiveTexture = load(loose.emissionMap, context);
  const glm::vec3 emission =
      material.emissiveTexture.image == kNone ? loose.emission : glm::vec3(loose.emissionMapScale);
  material.emissive = {emission.r, emission.g, emission.b};
  resolveNormals(loose, material, context);
  resolveMetalRoughness(loose, material, context);
  resolveAlpha(loose, material, context);
  return material;
}

}  // namespace

void resolveMaterials(std::span<const LooseMaterial> materials, SourceScene& scene, ImportContext& context) {
  std::vector<const LooseMap*> tiledMaps;
  tiledMaps.reserve(materials.size());
  for (const LooseMaterial& material : materials) tiledMaps.push_back(findTiledMap(material));
  using Use = std::pair<uint32_t, uint32_t>;  // A material, and a tile or kNone.
  std::map<Use, uint32_t> indices;
  auto last = indices.end();
  for (SourceMesh& mesh : scene.meshes) {
    for (size_t t = 0; t < mesh.triangleCount(); ++t) {
      const uint32_t source = mesh.materials[t];
      const Use use{source, tiledMaps[source] != nullptr ? tileOf(mesh, t, *tiledMaps[source]) : kNone};
      if (last == indices.end() || last->first != use) last = indices.try_emplace(use, indices.size()).first;
      if (last->second == scene.materials.size()) {
        const LooseMaterial& loose = materials[source];
        scene.materials.push_back(resolve(use.second == kNone ? loose : onTile(loose, use.second, context), context));
      }
      mesh.materials[t] = last->second;
    }
  }
}

float roughnessOfPhong(float exponent) {
  return exponent > 0 ? std::sqrt(std::sqrt(2 / (exponent + 2))) : LooseMaterial().roughness;
}

std::array<float, 6> uvTransformOf(const glm::dvec2& scale, double degrees, const glm::dvec2& offset) {
  const glm::vec2 size(scale);
  const glm::vec2 shift(offset);
  const auto cosine = static_cast<float>(std::cos(glm::radians(degrees)));
  const auto sine = static_cast<float>(std::sin(glm::radians(degrees)));
  return {cosine * size.x,   sine * size.y,   shift.x - sine * size.y,
          0 - sine * size.x, cosine * size.y, 1 - shift.y - cosine * size.y};
}

}  // namespace vgeo
