#include "renderer/textures.h"

#include <algorithm>
#include <cstring>

#include "renderer/shaders/layout.h"

namespace vgeo {
namespace {

Result<TextureData> decodeTexture(std::span<const uint8_t> file, const TexelMeaning& meaning, bool opacity) {
  Result<Bitmap> bitmap = decodeImage(file);
  if (!bitmap) return bitmap.error();
  if (opacity && !bitmap->hasAlpha) {
    for (size_t i = 0; i < bitmap->rgba.size(); i += 4) bitmap->rgba[i + 3] = bitmap->rgba[i];
  }
  GpuImageData image{.header = {.vkFormat = withSrgb(VK_FORMAT_R8G8B8A8_UNORM, meaning.srgb)}};
  image.bytes.reserve(bitmap->rgba.size() / 2 * 3);
  for (const Bitmap& level : makeMipChain(*std::move(bitmap), meaning)) {
    image.levels.push_back({level.width, level.height, image.bytes.size(), level.rgba.size()});
    image.bytes.insert(image.bytes.end(), level.rgba.begin(), level.rgba.end());
  }
  return TextureData{std::move(image)};
}

/// Few devices sample texels of three bytes.
void widenToFourBytes(GpuImageData& image) {
  std::vector<uint8_t> wide;
  for (GpuImageLevel& level : image.levels) {
    const size_t start = wide.size();
    for (uint64_t at = level.offset; at < level.offset + level.bytes; at += 3) {
      wide.insert(wide.end(), {image.bytes[at], image.bytes[at + 1], image.bytes[at + 2], 255});
    }
    level.offset = start;
    level.bytes = wide.size() - start;
  }
  image.bytes = std::move(wide);
  uint32_t& format = image.header.vkFormat;
  format = format == VK_FORMAT_R8G8B8_UNORM ? VK_FORMAT_R8G8B8A8_UNORM : VK_FORMAT_B8G8R8A8_UNORM;
}

bool holdsFloats(uint32_t format) {
  return format == VK_FORMAT_R16G16B16A16_SFLOAT || format == VK_FORMAT_R32G32B32A32_SFLOAT ||
         format == VK_FORMAT_BC6H_UFLOAT_BLOCK || format == VK_FORMAT_BC6H_SFLOAT_BLOCK;
}

/// The sampler decodes sRGB where the format has a twin for it, and else the shader does. Floats are linear already.
void readAsSrgb(TextureData& texture) {
  uint32_t& format = texture.image.header.vkFormat;
  // Their twins are optional, and that of RG8 would also decode an alpha that is kept in green.
  const bool isNarrow = format == VK_FORMAT_R8_UNORM || format == VK_FORMAT_R8G8_UNORM;
  if (!isNarrow && withSrgb(format, true) != format) {
    format = withSrgb(format, true);
  } else if (!holdsFloats(format)) {
    texture.traits |= TRAIT_ENCODED;
  }
}

Result<TextureData> adoptTexture(std::span<const uint8_t> file, bool srgb, bool opacity, const TextureLimits& limits) {
  Result<GpuImageData> image = readGpuImage(file);
  if (!image) return image.error();
  TextureData texture{*std::move(image)};
  GpuImageHeader& header = texture.image.header;
  uint32_t& format = header.vkFormat;
  const std::string name(header.formatName);
  // ETC2, EAC and ASTC follow BC7 among the formats.
  if (format > VK_FORMAT_BC7_SRGB_BLOCK) {
    return Error{ErrorCode::Unsupported, "is " + name + ", which this renderer doesn't draw; save it as BC1 to BC7"};
  }

  // Most DDS files don't say whether they are sRGB, so the material decides.
  format = withSrgb(format, false);
  if (format == VK_FORMAT_R8G8B8_UNORM || format == VK_FORMAT_B8G8R8_UNORM) widenToFourBytes(texture.image);
  if (srgb) readAsSrgb(texture);
  if (!limits.filters(static_cast<VkFormat>(format))) {
    return Error{ErrorCode::Unsupported, "is " + name + ", which this device can't sample; choose another device"};
  }

  if (header.isSigned) texture.traits |= TRAIT_SIGNED;
  if (header.channels == 2) texture.traits |= TRAIT_TWO_CHANNELS;
  if (opacity && header.channels < 4) {
    const uint32_t red = header.swizzle[0];
    header.swizzle[3] = red == VK_COMPONENT_SWIZZLE_IDENTITY ? uint32_t{VK_COMPONENT_SWIZZLE_R} : red;
  }
  return texture;
}

}  // namespace

TextureLimits textureLimitsOf(const Gpu& gpu) {
  const auto filters = [&gpu](VkFormat format) {
    constexpr VkFormatFeatureFlags kNeeded = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT |
                                             VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(gpu.physicalDevice(), format, &properties);
    return (properties.optimalTilingFeatures & kNeeded) == kNeeded;
  };
  return {gpu.properties().limits.maxImageDimension2D, filters};
}

Result<TextureData> prepareTexture(std::span<const uint8_t> file, const TexelMeaning& meaning, bool opacity,
                                   const TextureLimits& limits) {
  Result<TextureData> texture =
      isGpuImage(file) ? adoptTexture(file, meaning.srgb, opacity, limits) : decodeTexture(file, meaning, opacity);
  if (!texture) return texture;
  std::erase_if(texture->image.levels,
                [&](const GpuImageLevel& level) { return std::max(level.width, level.height) > limits.maxSide; });
  if (texture->image.levels.empty()) {
    return Error{ErrorCode::Unsupported, "has no mip level within this device's " + std::to_string(limits.maxSide) +
                                             " texels a side; save it with mip levels"};
  }
  return texture;
}

GpuImage uploadTexture(const Gpu& gpu, const GpuImageData& data) {
  const GpuImageLevel& top = data.levels[0];
  const std::span bytes = std::span(data.bytes).subspan(top.offset);
  const GpuBuffer staging = makeBuffer(gpu, bytes.size(), MemoryKind::Upload);
  std::memcpy(staging.mapped, bytes.data(), bytes.size());
  std::vector<VkBufferImageCopy> regions;
  regions.reserve(data.levels.size());
  for (const GpuImageLevel& level : data.levels) {
    regions.push_back({.bufferOffset = level.offset - top.offset,
                       .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, static_cast<uint32_t>(regions.size()), 0, 1},
                       .imageExtent = {level.width, level.height, 1}});
  }

  const auto levels = static_cast<uint32_t>(regions.size());
  const auto format = static_cast<VkFormat>(data.header.vkFormat);
  GpuImage image = makeImage(gpu, {top.width, top.height}, format,
                             VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT, levels);
  const auto source = [&](size_t channel) { return static_cast<VkComponentSwizzle>(data.header.swizzle[channel]); };
  const VkImageViewCreateInfo swizzled{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                       .image = image.image.get(),
                                       .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                       .format = format,
                                       .components = {source(0), source(1), source(2), source(3)},
                                       .subresourceRange = {image.aspect, 0, levels, 0, 1}};
  image.view = VGEO_CREATE(gpu, ImageView, swizzled);

  gpu.run([&](VkCommandBuffer cmd) {
    constexpr VkImageLayout kWritable = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    changeLayout(cmd, image, VK_IMAGE_LAYOUT_UNDEFINED, kWritable);
    vkCmdCopyBufferToImage(cmd, staging.buffer.get(), image.image.get(), kWritable, levels, regions.data());
    changeLayout(cmd, image, kWritable, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  });
  return image;
}

}  // namespace vgeo
