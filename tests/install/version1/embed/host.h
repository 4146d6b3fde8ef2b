// What any Vulkan engine already has: a device, images, pipelines and frames in flight.
// Its only use of vgeo is enableFeatures, in createDevice.
#pragma once

#include <vgeo/device.h>

#include <array>
#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

inline constexpr uint32_t kFramesInFlight = 2;
inline constexpr VkFormat kColourFormat = VK_FORMAT_R8G8B8A8_SRGB;
inline constexpr VkFormat kDepthFormat = VK_FORMAT_D32_SFLOAT;

// This host turns failures into exceptions.
void check(VkResult result);
void check(const vgeo::Status& status);
template <class T>
T check(vgeo::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

struct Image {
  VkImage image = VK_NULL_HANDLE;
  VkImageView view = VK_NULL_HANDLE;
  VkExtent2D size{};
  VkImageAspectFlags aspect = 0;
};

struct Buffer {
  VkBuffer buffer = VK_NULL_HANDLE;
  std::span<uint8_t> bytes;
};

struct PipelineOptions {
  std::span<const uint32_t> vertexShader;
  std::span<const uint32_t> fragmentShader;
  bool writesColour = true;
  VkBool32 firstConstant = VK_FALSE;  ///< The fragment shader's specialisation constant 0.
};

/// It owns all that it makes.
class Host {
 public:
  Host();
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physicalDevice = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  uint32_t queueFamily = 0;
  vgeo::OptionalFeatures features;
  /// The one layout: 128 bytes of push constants, and a shadow map in set 0.
  VkPipelineLayout layout = VK_NULL_HANDLE;

  Image makeImage(VkExtent2D size, VkFormat format, VkImageUsageFlags usage);
  Buffer makeReadbackBuffer(size_t bytes);
  VkDescriptorSet makeShadowSet(const Image& shadowMap);
  /// With reversed depth, no vertex input, and a dynamic viewport, scissor and cull mode.
  VkPipeline makePipeline(const PipelineOptions& options);

  /// Waits for the frame before last, and begins its command buffer again.
  VkCommandBuffer beginFrame();
  void submit();
  void waitIdle() const;

 private:
  /// Runs its steps last to first.
  struct Cleanup : std::vector<std::function<void()>> {
    ~Cleanup() {
      for (; !empty(); pop_back()) back()();
    }
  };

  template <class Handle, class Info, class Destroy>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), Destroy destroy,
              const Info& info);
  void choosePhysicalDevice();
  void createDevice();
  void createFrames();
  void createLayout();
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);

  Cleanup cleanup_;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkDescriptorSetLayout setLayout_ = VK_NULL_HANDLE;
  std::array<VkCommandBuffer, kFramesInFlight> commands_{};
  std::array<VkFence, kFramesInFlight> fences_{};
  uint32_t frame_ = 0;
};

/// With a barrier between all commands before and all after.
void changeLayout(VkCommandBuffer cmd, const Image& image, VkImageLayout from, VkImageLayout to);
/// Clears the images and begins a render pass on them. `colour` may be null.
void beginPass(VkCommandBuffer cmd, const Image* colour, const Image& depth);
/// Copies a colour attachment to where the CPU can read it.
void readBack(VkCommandBuffer cmd, const Image& image, const Buffer& buffer);
