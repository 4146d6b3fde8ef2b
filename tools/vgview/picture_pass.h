// Draws the renderer's picture into a window. A copy would be shorter, but a surface need only allow drawing.
#pragma once

#include "renderer/resources.h"

namespace vgeo::viewer {

class PicturePass {
 public:
  PicturePass(const Gpu& gpu, VkFormat target);

  /// Inside rendering. The picture is in SHADER_READ_ONLY_OPTIMAL. While a frame is in flight it must stay the same
  /// one.
  void draw(VkCommandBuffer cmd, const GpuImage& picture, VkExtent2D target);

 private:
  const Gpu& gpu_;
  GpuHandle<VkDescriptorSetLayout> setLayout_;
  GpuHandle<VkDescriptorPool> pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  GpuHandle<VkPipelineLayout> layout_;
  GpuHandle<VkPipeline> pipeline_;
  std::weak_ptr<VkImageView_T> bound_;
};

}  // namespace vgeo::viewer
