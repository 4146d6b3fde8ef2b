#include "renderer/materials.h"

#include <vgeo/files.h>
#include <vgeo/images.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "renderer/textures.h"

namespace vgeo {
namespace {

constexpr uint32_t kMaxMaterials = 1 << 16;
static_assert(kTextureSlots.size() == SLOT_COUNT && kTextureSlots[SLOT_OPACITY] == &Material::opacityTexture);

/// The lowest is taken first.
std::vector<uint32_t> freeNumbers(uint32_t count) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.rbegin(), numbers.rend(), 0U);
  return numbers;
}

uint32_t takeNumber(std::vector<uint32_t>& numbers) {
  const uint32_t number = numbers.back();
  numbers.pop_back();
  return number;
}

/// A stand-in's opacity is dithered by the runtime, and a cutoff of 0 lets all pass.
AlphaMode alphaModeOf(const Material& material) {
  const bool passesAll = material.alphaMode == AlphaMode::Mask && material.alphaCutoff <= 0;
  return material.standsFor != kNone || passesAll ? AlphaMode::Opaque : material.alphaMode;
}

ShaderMaterial describeFactors(const Material& material) {
  constexpr float kLeastAlpha = 1e-6F;
  return {.baseColour = material.baseColour,
          .emissive = material.emissive,
          .metallic = material.metallic,
          .roughness = material.roughness,
          .normalScale = material.normalScale,
          .occlusionStrength = material.occlusionStrength,
          .alphaCutoff = material.alphaCutoff / std::max(material.baseColour[3], kLeastAlpha),
          .alphaMode = static_cast<uint32_t>(alphaModeOf(material))};
}

TexelMeaning meaningOf(const ShaderMaterial& material, uint32_t slot) {
  const bool transparent = material.alphaMode != ALPHA_OPAQUE && (slot == SLOT_BASE_COLOUR || slot == SLOT_OPACITY);
  return {.srgb = slot == SLOT_BASE_COLOUR || slot == SLOT_EMISSIVE,
          .transparent = transparent,
          .cutoff = transparent && material.alphaMode == ALPHA_MASK ? material.alphaCutoff : 0};
}

/// An image that the asset only refers to is drawn as it now is, so that an artist sees an edit without a new cook.
Result<std::vector<uint8_t>> readPresentImage(const AssetReader& reader, uint32_t index,
                                              const std::filesystem::path& folder) {
  const Image& image = reader.asset().images[index];
  if (image.blob != kNone || !image.sharedFile.empty()) return readImage(reader, index, folder);
  return readFile(folder / std::u8string(image.path.begin(), image.path.end()));
}

}  // namespace

Materials::Materials(const Gpu& gpu, const Programs& programs)
    : gpu_(gpu),
      programs_(programs),
      buffer_(makeBuffer(gpu, kMaxMaterials * sizeof(ShaderMaterial), MemoryKind::Device)),
      freeMaterials_(freeNumbers(kMaxMaterials)),
      freeTextures_(freeNumbers(programs.maxTextures())) {}

VkSampler Materials::samplerFor(const Texture& texture) {
  GpuHandle<VkSampler>& sampler = samplers_[{texture.wrapU, texture.wrapV, texture.nearest}];
  if (sampler) return sampler.get();
  constexpr std::array kModes{VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                              VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = texture.nearest ? VK_FILTER_NEAREST : VK_FILTER_LINEAR,
                                 .minFilter = VK_FILTER_LINEAR,
                                 .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                 .addressModeU = kModes.at(static_cast<size_t>(texture.wrapU)),
                                 .addressModeV = kModes.at(static_cast<size_t>(texture.wrapV)),
                                 .maxLod = VK_LOD_CLAMP_NONE};
  sampler = VGEO_CREATE(gpu_, Sampler, info);
  return sampler.get();
}

Materials::LoadedTexture Materials::loadTexture(const AssetReader& reader, uint32_t image, const TextureKey& key,
                                                const std::filesystem::path& folder) {
  const auto leaveOut = [&](const std::string& cause) {
    const std::string& path = reader.asset().images[image].path;
    warnings_.push_back(reader.source().name() + ": image " + path + " is left out: " + cause);
    return LoadedTexture{};
  };
  if (freeTextures_.empty()) return leaveOut("there is no room for more textures");
  const Result<std::vector<uint8_t>> file = readPresentImage(reader, image, folder);
  if (!file) return leaveOut(file.error().message);
  const Result<TextureData> texture = prepareTexture(*file, key.meaning, key.opacity, textureLimitsOf(gpu_));
  if (!texture) return leaveOut("it " + texture.error().message);
  // The upload leaves the queue idle, so the descriptor may change.
  LoadedTexture loaded{uploadTexture(gpu_, texture->image), takeNumber(freeTextures_), texture->traits};
  programs_.bindImage(BINDING_TEXTURES, loaded.index, loaded.image, key.sampler);
  return loaded;
}

void Materials::add(Scene& scene, AssetId id, const std::filesystem::path& folder) {
  const std::shared_ptr<const AssetReader> reader = scene.reader(id);
  const Asset& asset = reader->asset();
  if (asset.materials.size() > freeMaterials_.size()) {
    throw RenderError(reader->source().name() + ": the renderer holds at most " + std::to_string(kMaxMaterials) +
                      " materials");
  }
  Holdings& holdings = holdings_[id.index];
  for (uint32_t number = 0; number < asset.materials.size(); ++number) {
    const Material& material = asset.materials[number];
    ShaderMaterial described = describeFactors(material);
    const Material& source = material.standsFor != kNone ? asset.materials[material.standsFor] : material;
    described.porous = source.alphaMode != AlphaMode::Opaque ? 1 : 0;
    for (uint32_t slot = 0; slot < SLOT_COUNT; ++slot) {
      const Texture& texture = material.*kTextureSlots[slot];
      const auto& t = texture.uvTransform;
      described.textures[slot] = {{t[0], t[1], t[2]}, kNone, {t[3], t[4], t[5]}, texture.uvSet};
      if (texture.image == kNone) continue;
      const Image& image = asset.images[texture.image];
      const TextureKey key{image.hash, meaningOf(described, slot), slot == SLOT_OPACITY, samplerFor(texture)};
      if (!textures_.contains(key)) textures_.emplace(key, loadTexture(*reader, texture.image, key, folder));
      ++textures_[key].users;
      holdings.textures.push_back(key);
      described.textures[slot].index = textures_[key].index;
      described.traits |= textures_[key].traits << (slot * TRAIT_BITS);
    }
    const uint32_t materialId = holdings.materials.emplace_back(takeNumber(freeMaterials_));
    pending_[materialId] = described;
    const uint32_t bucket =
        (material.doubleSided ? kDoubleSidedBucket : 0) | (described.alphaMode != ALPHA_OPAQUE ? kMaskedBucket : 0);
    check(scene.bindMaterial(id, number, {.bucket = bucket, .id = materialId}));
  }
}

void Materials::remove(AssetId id) {
  const Holdings holdings = std::exchange(holdings_[id.index], {});
  freeMaterials_.insert(freeMaterials_.end(), holdings.materials.begin(), holdings.materials.end());
  for (const TextureKey& key : holdings.textures) {
    const auto texture = textures_.find(key);
    if (--texture->second.users != 0) continue;
    check(vkQueueWaitIdle(gpu_.queue()), "vkQueueWaitIdle");
    if (texture->second.index != kNone) freeTextures_.push_back(texture->second.index);
    textures_.erase(texture);
  }
}

void Materials::upload(VkCommandBuffer cmd) {
  for (const auto& [id, material] : std::exchange(pending_, {})) {
    vkCmdUpdateBuffer(cmd, buffer_.buffer.get(), id * sizeof(material), sizeof(material), &material);
  }
}

std::vector<std::string> Materials::takeWarnings() { return std::exchange(warnings_, {}); }

}  // namespace vgeo
