// Puts the renderer's frames on a surface, with an overlay.
#pragma once

#include "picture_pass.h"
#include "renderer/renderer.h"

namespace vgeo::viewer {

class Swapchain {
 public:
  /// It takes over `surface`.
  Swapchain(const Gpu& gpu, VkSurfaceKHR surface);
  Swapchain(const Swapchain&) = delete;
  Swapchain& operator=(const Swapchain&) = delete;
  ~Swapchain();

  /// Never an sRGB format, since the renderer's image is already encoded.
  [[nodiscard]] VkFormat format() const { return format_.format; }

  /// Renders a frame at the camera's size and presents it. `overlay` records inside a render pass over the picture.
  /// False if the surface has changed, and the frame was left out.
  bool present(Renderer& renderer, const FrameSettings& frame, const std::function<void(VkCommandBuffer)>& overlay);

 private:
  struct Target {
    VkImage image = VK_NULL_HANDLE;
    VkImageView view = VK_NULL_HANDLE;
    VkSemaphore drawn = VK_NULL_HANDLE;
  };

  void rebuild(VkExtent2D wanted);
  void addTarget(VkImage image);
  void destroyChain();
  void compose(VkCommandBuffer cmd, const GpuImage& picture, const Target& target,
               const std::function<void(VkCommandBuffer)>& overlay);

  const Gpu& gpu_;
  VkSurfaceKHR surface_;
  VkSurfaceFormatKHR format_{};
  PicturePass picturePass_;
  VkSwapchainKHR swapchain_ = VK_NULL_HANDLE;
  VkExtent2D pictureSize_{};  ///< Zero while the chain is out of date.
  VkExtent2D extent_{};
  std::vector<Target> targets_;
  /// One more than the frames in flight, because an image is acquired before the renderer waits.
  std::array<VkSemaphore, Renderer::kFramesInFlight + 1> acquired_{};
  uint64_t frames_ = 0;
};

}  // namespace vgeo::viewer
