#include "import/assimp/convert_material.h"

#include <assimp/commonMetaData.h>

#include <algorithm>
#include <cmath>

#include "import/material_maps.h"
#include "scene/text.h"

namespace vgeo {
namespace {

/// What glTF exporters give a material that has no word on it.
constexpr float kUnstatedRoughness = 0.5F;

template <class T>
T property(const aiMaterial& source, const char* key, unsigned type, unsigned index, const T& fallback) {
  T value = fallback;
  return source.Get(key, type, index, value) == aiReturn_SUCCESS ? value : fallback;
}

Wrap wrapOf(aiTextureMapMode mode) {
  return mode == aiTextureMapMode_Wrap ? Wrap::Repeat : mode == aiTextureMapMode_Mirror ? Wrap::Mirror : Wrap::Clamp;
}

/// FBX scales, turns and then moves UVs whose V runs up.
std::array<float, 6> uvTransformOf(const aiUVTransform& transform) {
  const double radians = transform.mRotation * (3.14159265358979323846 / 180);
  const auto cosine = static_cast<float>(std::cos(radians));
  const auto sine = static_cast<float>(std::sin(radians));
  const aiVector2D scale = transform.mScaling;
  return {cosine * scale.x,   sine * scale.y,   transform.mTranslation.x - sine * scale.y,
          0 - sine * scale.x, cosine * scale.y, 1 - transform.mTranslation.y - cosine * scale.y};
}

class TextureReader {
 public:
  TextureReader(const aiScene& scene, const aiMaterial& source, ImportContext& context)
      : scene_(scene), source_(source), context_(context) {}

  /// The texture of the first of `types` that the material has.
  [[nodiscard]] Texture read(std::initializer_list<aiTextureType> types) const {
    for (const aiTextureType type : types) {
      aiString path;
      unsigned uvSet = 0;
      std::array<aiTextureMapMode, 3> modes{};
      source_.GetTexture(type, 0, &path, nullptr, &uvSet, nullptr, nullptr, modes.data());
      if (path.length == 0) continue;
      return {.image = image(path.C_Str()),
              .uvSet = static_cast<uint8_t>(uvSet < kMaxUvSets ? uvSet : 0),
              .wrapU = wrapOf(modes[0]),
              .wrapV = wrapOf(modes[1]),
              .uvTransform = uvTransformOf(property(source_, AI_MATKEY_UVTRANSFORM(type, 0), aiUVTransform()))};
    }
    return {};
  }

 private:
  [[nodiscard]] uint32_t image(const std::string& path) const {
    const aiTexture* embedded = scene_.GetEmbeddedTexture(path.c_str());
    // A height of 0 means that the texture holds a whole file, of mWidth bytes.
    if (embedded == nullptr || embedded->mHeight != 0) return context_.images.addReference(path);
    const auto* bytes = reinterpret_cast<const uint8_t*>(embedded->pcData);
    const std::string name = embedded->mFilename.C_Str();
    return context_.images.addEmbedded({bytes, bytes + embedded->mWidth}, name,
                                       "the embedded texture " + inQuotes(name));
  }

  const aiScene& scene_;
  const aiMaterial& source_;
  ImportContext& context_;
};

float roughnessOf(const aiMaterial& source, bool fromBlender) {
  const float exponent = property(source, AI_MATKEY_SHININESS, 0.F);
  // The roughness whose highlight is as wide as that of this Phong exponent.
  const float fromExponent = exponent > 0 ? std::sqrt(std::sqrt(2 / (exponent + 2))) : kUnstatedRoughness;
  const float stated = property(source, AI_MATKEY_ROUGHNESS_FACTOR, fromExponent);
  // Where an FBX states none, Assimp undoes Blender's formula, which makes a mirror of every exponent from 100 on.
  const bool isAssimps = exponent > 0 && std::abs(stated - (1 - std::sqrt(exponent) / 10)) < 1e-5F;
  return isAssimps && !fromBlender ? fromExponent : stated;
}

/// Whether Blender wrote the file. It puts roughness where others put gloss.
bool isFromBlender(const aiScene& scene, ImportContext& context) {
  constexpr std::string_view kObjMark = "# Blender";
  if (readStart(*context.files.model(), kObjMark.size()) == kObjMark) return true;
  aiString generator;
  return scene.mMetaData != nullptr && scene.mMetaData->Get(AI_METADATA_SOURCE_GENERATOR, generator) &&
         std::string_view(generator.C_Str()).starts_with("Blender");
}

/// A map stands in place of its factor.
void readMetalRoughness(const aiScene& scene, const aiMaterial& source, ImportContext& context, Material& material) {
  const TextureReader textures(scene, source, context);
  const bool fromBlender = isFromBlender(scene, context);
  const Texture metalness = textures.read({aiTextureType_METALNESS});
  Texture roughness = textures.read({aiTextureType_DIFFUSE_ROUGHNESS});
  const bool isShininess = roughness.image == kNone;
  if (isShininess) roughness = textures.read({aiTextureType_SHININESS});
  material.metallicRoughnessTexture = packMetalRoughness(metalness, roughness, isShininess && !fromBlender, context);
  const bool isPacked = material.metallicRoughnessTexture.image != kNone;
  material.metallic = isPacked && metalness.image != kNone ? 1 : property(source, AI_MATKEY_METALLIC_FACTOR, 0.F);
  material.roughness = isPacked && roughness.image != kNone ? 1 : roughnessOf(source, fromBlender);
}

}  // namespace

Material convertMaterial(const aiScene& scene, const aiMaterial& source, ModelFormat format, ImportContext& context) {
  Material material{validUtf8(source.GetName().C_Str())};
  const TextureReader textures(scene, source, context);
  material.baseColourTexture = textures.read({aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE});
  material.normalTexture = textures.read({aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA});
  material.occlusionTexture = textures.read({aiTextureType_AMBIENT_OCCLUSION});
  material.emissiveTexture = textures.read({aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE});
  material.opacityTexture = textures.read({aiTextureType_OPACITY});
  for (const aiTextureType type : {aiTextureType_SPECULAR, aiTextureType_HEIGHT, aiTextureType_DISPLACEMENT}) {
    if (source.GetTextureCount(type) == 0) continue;
    context.log.note("skipped the specular and height maps of {}", material.name);
  }

  // In these formats a texture stands in place of its colour, where glTF's multiplies it.
  const bool unstated = material.name == AI_DEFAULT_MATERIAL_NAME || format == ModelFormat::Ply;
  if (material.name == AI_DEFAULT_MATERIAL_NAME || (unstated && material.name.empty())) material.name = "default";
  if (!unstated && material.baseColourTexture.image == kNone) {
    const aiColor3D diffuse = property(source, AI_MATKEY_COLOR_DIFFUSE, aiColor3D(1));
    const aiColor3D colour = property(source, AI_MATKEY_BASE_COLOR, diffuse);
    material.baseColour = {colour.r, colour.g, colour.b, 1};
  }
  const aiColor3D emissive = property(source, AI_MATKEY_COLOR_EMISSIVE, aiColor3D(0));
  material.emissive = {emissive.r, emissive.g, emissive.b};
  if (material.emissiveTexture.image != kNone) material.emissive = {1, 1, 1};
  readMetalRoughness(scene, source, context, material);
  material.doubleSided = property(source, AI_MATKEY_TWOSIDED, 0) != 0;

  // An opacity of 0 comes from exporters that write transparency in its place.
  const float opacity = property(source, AI_MATKEY_OPACITY, 1.F);
  if (material.opacityTexture.image != kNone) {
    material.alphaMode = AlphaMode::Mask;
  } else if (opacity > 0 && opacity < 1 && source.GetTextureCount(aiTextureType_OPACITY) == 0) {
    material.alphaMode = AlphaMode::Blend;
    material.baseColour[3] = opacity;
  }
  return material;
}

}  // namespace vgeo
