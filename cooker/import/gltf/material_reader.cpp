#include "import/gltf/material_reader.h"

#include <algorithm>
#include <cmath>

#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo::gltf {
namespace {

constexpr std::string_view kEmissiveStrength = "KHR_materials_emissive_strength";
constexpr std::string_view kSpecularGlossiness = "KHR_materials_pbrSpecularGlossiness";
// Sampler values, which glTF takes from OpenGL.
constexpr uint64_t kNearest = 9728;
constexpr uint64_t kRepeat = 10497;
constexpr uint64_t kClampToEdge = 33071;
constexpr uint64_t kMirroredRepeat = 33648;

template <size_t N>
std::array<float, N> narrow(const std::array<double, N>& values) {
  std::array<float, N> result{};
  std::ranges::transform(values, result.begin(), [](double value) { return static_cast<float>(value); });
  return result;
}

float factor(const Field& field, float fallback) { return static_cast<float>(field.number(fallback)); }

Wrap wrapOf(const Field& field) {
  const uint64_t code = field.whole(kRepeat);
  if (code == kClampToEdge) return Wrap::Clamp;
  if (code == kMirroredRepeat) return Wrap::Mirror;
  if (code != kRepeat) field.fail("is " + std::to_string(code) + ", which glTF doesn't define");
  return Wrap::Repeat;
}

AlphaMode alphaModeOf(const Field& field) {
  const std::string_view mode = field.text("OPAQUE");
  if (mode == "MASK") return AlphaMode::Mask;
  if (mode == "BLEND") return AlphaMode::Blend;
  if (mode != "OPAQUE") field.fail("is " + inQuotes(mode) + ", not OPAQUE, MASK or BLEND");
  return AlphaMode::Opaque;
}

std::array<float, 6> uvTransformOf(const Field& transform) {
  const auto [offsetU, offsetV] = transform["offset"].numbers<2>({0, 0});
  const auto [scaleU, scaleV] = transform["scale"].numbers<2>({1, 1});
  const double cosine = std::cos(transform["rotation"].number(0));
  const double sine = std::sin(transform["rotation"].number(0));
  return narrow<6>({cosine * scaleU, sine * scaleV, offsetU, 0 - sine * scaleU, cosine * scaleV, offsetV});
}

/// Where an extension offers another kind of image, the plain source is its PNG or JPEG.
Field readableSource(const Field& texture) {
  return texture["source"] ? texture["source"] : texture.extension("EXT_texture_webp")["source"];
}

/// DDS wins, since it needs no transcoder.
Field gpuSource(const Field& texture) {
  const Field dds = texture.extension("MSFT_texture_dds")["source"];
  return dds ? dds : texture.extension("KHR_texture_basisu")["source"];
}

}  // namespace

uint32_t MaterialReader::indexOf(const Field& reference) {
  const Field table = document_["materials"];
  const uint32_t index = reference ? reference.indexInto(table) : kNone;
  const auto [entry, isNew] = materialIndices_.try_emplace(index, materials_.size());
  if (isNew) materials_.push_back(reference ? readMaterial(table.element(index)) : Material{"default"});
  return entry->second;
}

Material MaterialReader::readMaterial(const Field& entry) {
  Material material{entry.name()};
  const Field pbr = entry["pbrMetallicRoughness"];
  if (const Field old = entry.extension(kSpecularGlossiness); old && !pbr["baseColorTexture"]) {
    material.baseColour = narrow(old["diffuseFactor"].numbers<4>({1, 1, 1, 1}));
    material.baseColourTexture = readTexture(old["diffuseTexture"], true);
    material.metallic = 0;
    material.roughness = 1 - factor(old["glossinessFactor"], 1);
    context_.log.note("specular-glossiness materials keep only their diffuse colour and gloss: {}", material.name);
  } else {
    material.baseColour = narrow(pbr["baseColorFactor"].numbers<4>({1, 1, 1, 1}));
    material.baseColourTexture = readTexture(pbr["baseColorTexture"], true);
    material.metallic = factor(pbr["metallicFactor"], 1);
    material.roughness = factor(pbr["roughnessFactor"], 1);
    material.metallicRoughnessTexture = readTexture(pbr["metallicRoughnessTexture"]);
  }
  material.emissive = narrow(entry["emissiveFactor"].numbers<3>({0, 0, 0}));
  for (float& value : material.emissive) value *= factor(entry.extension(kEmissiveStrength)["emissiveStrength"], 1);
  material.emissiveTexture = readTexture(entry["emissiveTexture"]);
  material.normalTexture = readTexture(entry["normalTexture"]);
  material.normalScale = factor(entry["normalTexture"]["scale"], 1);
  material.occlusionTexture = readTexture(entry["occlusionTexture"]);
  material.occlusionStrength = factor(entry["occlusionTexture"]["strength"], 1);
  material.alphaMode = alphaModeOf(entry["alphaMode"]);
  material.alphaCutoff = factor(entry["alphaCutoff"], material.alphaCutoff);
  material.doubleSided = entry["doubleSided"].flag(false);
  material.extras = entry.extras();
  for (const std::string& name : entry["extensions"].keys()) {
    if (name != kEmissiveStrength && name != kSpecularGlossiness) {
      context_.log.note("skipped material extensions: {}", name);
    }
  }
  return material;
}

Texture MaterialReader::readTexture(const Field& info, bool needsTexels) {
  if (!info) return {};
  const Field entry = info["index"].targetIn(document_["textures"]);
  if (!readableSource(entry) && !gpuSource(entry)) {
    context_.log.warn("there is no PNG, JPEG, WebP, KTX2 or DDS image for {}, so it is left out; export with one",
                      entry.place());
    return {};
  }
  const Field transform = info.extension("KHR_texture_transform");
  const uint64_t uvSet = transform["texCoord"].whole(info["texCoord"].whole(0));
  if (uvSet >= kMaxUvSets) info.fail("uses UV set " + std::to_string(uvSet) + "; move its UVs into one of the first 8");
  const Field sampler = entry["sampler"] ? entry["sampler"].targetIn(document_["samplers"]) : Field();
  return {.image = chooseImage(entry, needsTexels),
          .uvSet = static_cast<uint8_t>(uvSet),
          .wrapU = wrapOf(sampler["wrapS"]),
          .wrapV = wrapOf(sampler["wrapT"]),
          .nearest = sampler["magFilter"].whole(0) == kNearest,
          .uvTransform = uvTransformOf(transform)};
}

uint32_t MaterialReader::chooseImage(const Field& texture, bool needsTexels) {
  const Field readable = readableSource(texture);
  const Field gpu = gpuSource(texture);
  const uint32_t image = gpu ? readImage(gpu, static_cast<bool>(readable)) : kNone;
  if (!readable) return image;
  if (image == kNone) return readImage(readable);
  context_.log.note("stored these GPU images, and not the plain ones that their textures also name: {}",
                    context_.images.image(image).path);
  if (needsTexels) context_.images.setFallback(image, readImage(readable, true));
  return image;
}

uint32_t MaterialReader::readImage(const Field& reference, bool optional) {
  const uint32_t index = reference.indexInto(document_["images"]);
  if (const auto known = imageIndices_.find(index); known != imageIndices_.end()) return known->second;
  const Field entry = document_["images"].element(index);
  const Field uri = entry["uri"];
  if (uri && !isDataUri(uri.text())) {
    // Some exporters don't escape, so a name may really hold "%20".
    const std::string decoded = percentDecoded(uri.text());
    const bool literal = decoded != uri.text() && !context_.files.find(decoded) && context_.files.find(uri.text());
    const std::string path = literal ? std::string(uri.text()) : decoded;
    if (optional && !context_.files.search(path)) {
      context_.log.note("these images were not found, so their textures use the other image that they name: {}", path);
      return kNone;
    }
    return imageIndices_[index] = context_.images.addReference(path);
  }
  std::vector<uint8_t> bytes;
  if (uri) {
    bytes = decodeDataUri(uri);
  } else {
    const ByteRange view = document_.view(entry["bufferView"]);
    checkLimit(entry.place(), view.size, kMaxImageFileBytes, "bytes");
    document_.chargeDecoded(entry, view.size);
    bytes = view.readAll();
  }
  return imageIndices_[index] = context_.images.addEmbedded(std::move(bytes), entry.name(), entry.place());
}

}  // namespace vgeo::gltf
