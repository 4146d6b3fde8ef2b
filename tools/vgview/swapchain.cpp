#include "swapchain.h"

#include <algorithm>
#include <bit>

namespace vgeo::viewer {
namespace {

constexpr VkImageSubresourceRange kWholeImage{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

VkSemaphore makeSemaphore(VkDevice device) {
  const VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
  VkSemaphore semaphore = VK_NULL_HANDLE;
  check(vkCreateSemaphore(device, &info, nullptr, &semaphore), "vkCreateSemaphore");
  return semaphore;
}

VkSurfaceFormatKHR chooseFormat(VkPhysicalDevice device, VkSurfaceKHR surface) {
  uint32_t count = 0;
  check(vkGetPhysicalDeviceSurfaceFormatsKHR(device, surface, &count, nullptr), "vkGetPhysicalDeviceSurfaceFormatsKHR");
  std::vector<VkSurfaceFormatKHR> formats(count);
  check(vkGetPhysicalDeviceSurfaceFormatsKHR(device, surface, &count, formats.data()),
        "vkGetPhysicalDeviceSurfaceFormatsKHR");
  for (const VkSurfaceFormatKHR& format : formats) {
    const bool unorm = format.format == VK_FORMAT_B8G8R8A8_UNORM || format.format == VK_FORMAT_R8G8B8A8_UNORM;
    if (unorm && format.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) return format;
  }
  throw RenderError("the window offers no 8-bit RGBA format");
}

void changeLayout(VkCommandBuffer cmd, VkImage image, VkImageLayout from, VkImageLayout to) {
  const VkImageMemoryBarrier2 barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                      .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                      .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                      .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                      .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
                                      .oldLayout = from,
                                      .newLayout = to,
                                      .image = image,
                                      .subresourceRange = kWholeImage};
  const VkDependencyInfo dependency{
      .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .imageMemoryBarrierCount = 1, .pImageMemoryBarriers = &barrier};
  vkCmdPipelineBarrier2(cmd, &dependency);
}

}  // namespace

Swapchain::Swapchain(const Gpu& gpu, VkSurfaceKHR surface)
    : gpu_(gpu),
      surface_(surface),
      format_(chooseFormat(gpu.physicalDevice(), surface)),
      picturePass_(gpu, format_.format) {}

Swapchain::~Swapchain() {
  destroyChain();
  vkDestroySurfaceKHR(gpu_.instance(), surface_, nullptr);
}

bool Swapchain::present(Renderer& renderer, const FrameSettings& frame,
                        const std::function<void(VkCommandBuffer)>& overlay) {
  const Camera& camera = frame.selection.camera;
  if (camera.widthPx != pictureSize_.width || camera.heightPx != pictureSize_.height) {
    rebuild({camera.widthPx, camera.heightPx});
  }
  const auto stillFits = [this](VkResult result, const char* call) {
    if (result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR) {
      pictureSize_ = {};
    } else {
      check(result, call);
    }
    return result != VK_ERROR_OUT_OF_DATE_KHR;
  };

  VkSemaphore acquired = acquired_[frames_ % acquired_.size()];
  uint32_t index = 0;
  const VkResult result =
      vkAcquireNextImageKHR(gpu_.device(), swapchain_, UINT64_MAX, acquired, VK_NULL_HANDLE, &index);
  if (!stillFits(result, "vkAcquireNextImageKHR")) return false;
  ++frames_;
  const Target& target = targets_[index];
  renderer.render(
      frame, {.record = [&](VkCommandBuffer cmd, const GpuImage& picture) { compose(cmd, picture, target, overlay); },
              .wait = acquired,
              .signal = target.drawn});
  const VkPresentInfoKHR info{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                              .waitSemaphoreCount = 1,
                              .pWaitSemaphores = &target.drawn,
                              .swapchainCount = 1,
                              .pSwapchains = &swapchain_,
                              .pImageIndices = &index};
  return stillFits(vkQueuePresentKHR(gpu_.queue(), &info), "vkQueuePresentKHR");
}

void Swapchain::compose(VkCommandBuffer cmd, const GpuImage& picture, const Target& target,
                        const std::function<void(VkCommandBuffer)>& overlay) {
  changeLayout(cmd, picture, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  changeLayout(cmd, target.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
  const VkRenderingAttachmentInfo colour{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                         .imageView = target.view,
                                         .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                         .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                         .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
  const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea = {{}, extent_},
                                  .layerCount = 1,
                                  .colorAttachmentCount = 1,
                                  .pColorAttachments = &colour};
  vkCmdBeginRendering(cmd, &rendering);
  picturePass_.draw(cmd, picture, extent_);
  // Between a resize and its event, the overlay would reach outside the image.
  if (picture.extent.width == extent_.width && picture.extent.height == extent_.height) overlay(cmd);
  vkCmdEndRendering(cmd);
  changeLayout(cmd, picture, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  changeLayout(cmd, target.image, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

void Swapchain::rebuild(VkExtent2D wanted) {
  destroyChain();
  VkSurfaceCapabilitiesKHR surface{};
  check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu_.physicalDevice(), surface_, &surface),
        "vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
  pictureSize_ = wanted;
  extent_ = {std::clamp(wanted.width, surface.minImageExtent.width, surface.maxImageExtent.width),
             std::clamp(wanted.height, surface.minImageExtent.height, surface.maxImageExtent.height)};
  // The first mode that it has, which is opaque if it has that.
  const uint32_t compositeAlpha = 1U << std::countr_zero(surface.supportedCompositeAlpha);
  const VkSwapchainCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .surface = surface_,
      .minImageCount = surface.minImageCount + (surface.minImageCount == surface.maxImageCount ? 0 : 1),
      .imageFormat = format_.format,
      .imageColorSpace = format_.colorSpace,
      .imageExtent = extent_,
      .imageArrayLayers = 1,
      .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
      .preTransform = surface.currentTransform,
      .compositeAlpha = static_cast<VkCompositeAlphaFlagBitsKHR>(compositeAlpha),
      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
      .clipped = VK_TRUE};
  check(vkCreateSwapchainKHR(gpu_.device(), &info, nullptr, &swapchain_), "vkCreateSwapchainKHR");

  uint32_t count = 0;
  check(vkGetSwapchainImagesKHR(gpu_.device(), swapchain_, &count, nullptr), "vkGetSwapchainImagesKHR");
  std::vector<VkImage> images(count);
  check(vkGetSwapchainImagesKHR(gpu_.device(), swapchain_, &count, images.data()), "vkGetSwapchainImagesKHR");
  for (VkImage image : images) addTarget(image);
  for (VkSemaphore& semaphore : acquired_) semaphore = makeSemaphore(gpu_.device());
}

void Swapchain::addTarget(VkImage image) {
  Target& target = targets_.emplace_back(Target{.image = image, .drawn = makeSemaphore(gpu_.device())});
  const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = image,
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                   .format = format_.format,
                                   .subresourceRange = kWholeImage};
  check(vkCreateImageView(gpu_.device(), &info, nullptr, &target.view), "vkCreateImageView");
}

void Swapchain::destroyChain() {
  // This fails only on a lost device, whose objects may be destroyed at once.
  static_cast<void>(vkDeviceWaitIdle(gpu_.device()));
  for (const Target& target : std::exchange(targets_, {})) {
    vkDestroyImageView(gpu_.device(), target.view, nullptr);
    vkDestroySemaphore(gpu_.device(), target.drawn, nullptr);
  }
  for (VkSemaphore semaphore : std::exchange(acquired_, {})) vkDestroySemaphore(gpu_.device(), semaphore, nullptr);
  vkDestroySwapchainKHR(gpu_.device(), std::exchange(swapchain_, VK_NULL_HANDLE), nullptr);
}

}  // namespace vgeo::viewer
