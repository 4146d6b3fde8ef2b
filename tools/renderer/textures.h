// From an image file to a texture that shaders can sample.
#pragma once

#include <vgeo/gpu_image.h>

#include "renderer/mip_chain.h"
#include "renderer/resources.h"

namespace vgeo {

/// What a device can sample.
struct TextureLimits {
  uint32_t maxSide = 0;
  std::function<bool(VkFormat)> filters;
};

/// `gpu` must outlive it.
TextureLimits textureLimitsOf(const Gpu& gpu);

struct TextureData {
  GpuImageData image;   ///< With the format and the swizzle for its view.
  uint32_t traits = 0;  ///< What is left to the shader: the TRAIT bits of shaders/layout.h.
};

/// A KTX2 or DDS file keeps its blocks and its mip levels. Any other is decoded, and gets levels as `meaning` says.
/// With `opacity`, an image without alpha has its red there. Messages continue a sentence about the image.
Result<TextureData> prepareTexture(std::span<const uint8_t> file, const TexelMeaning& meaning, bool opacity,
                                   const TextureLimits& limits);

/// Leaves it in SHADER_READ_ONLY_OPTIMAL, and the queue idle.
GpuImage uploadTexture(const Gpu& gpu, const GpuImageData& data);

}  // namespace vgeo
