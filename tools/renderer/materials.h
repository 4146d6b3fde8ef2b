// The materials and textures of the loaded assets.
#pragma once

#include <map>

#include "renderer/mip_chain.h"
#include "renderer/programs.h"
#include "renderer/shaders/layout.h"

namespace vgeo {

class Materials {
 public:
  Materials(const Gpu& gpu, const Programs& programs);

  /// Uploads the asset's textures and binds its materials. `folder` is as for readImage.
  void add(Scene& scene, AssetId asset, const std::filesystem::path& folder);
  void remove(AssetId asset);
  /// Once a frame. A barrier must come before and after.
  void upload(VkCommandBuffer cmd);

  [[nodiscard]] VkDeviceAddress address() const { return buffer_.address; }
  VkSampler samplerFor(const Texture& texture);
  std::vector<std::string> takeWarnings();

 private:
  /// One way to read one image file. Assets share those that are equal.
  struct TextureKey {
    uint64_t hash = 0;
    TexelMeaning meaning;
    bool opacity = false;
    VkSampler sampler = VK_NULL_HANDLE;
    auto operator<=>(const TextureKey&) const = default;
  };
  struct LoadedTexture {
    GpuImage image;
    uint32_t index = kNone;  ///< kNone if it could not be read.
    uint32_t traits = 0;
    uint32_t users = 0;
  };
  struct Holdings {
    std::vector<uint32_t> materials;
    std::vector<TextureKey> textures;
  };

  LoadedTexture loadTexture(const AssetReader& reader, uint32_t image, const TextureKey& key,
                            const std::filesystem::path& folder);

  const Gpu& gpu_;
  const Programs& programs_;
  GpuBuffer buffer_;
  std::vector<uint32_t> freeMaterials_;
  std::vector<uint32_t> freeTextures_;
  std::map<uint32_t, ShaderMaterial> pending_;
  std::map<TextureKey, LoadedTexture> textures_;
  std::map<std::tuple<Wrap, Wrap, bool>, GpuHandle<VkSampler>> samplers_;
  std::map<uint32_t, Holdings> holdings_;  ///< By AssetId::index.
  std::vector<std::string> warnings_;
};

}  // namespace vgeo
