// The host's device as the runtime uses it: its functions, owned handles and buffers, and the count of frames.
#pragma once

#include <vgeo/gpu_layout.h>
#include <vgeo/scene.h>

#include <deque>
#include <string_view>

namespace vgeo {

/// Returns a failed Status or Result from the calling function.
#define VGEO_TRY(expression)                                            \
  do {                                                                  \
    if (const auto& tried = (expression); !tried) return tried.error(); \
  } while (false)

// clang-format off
#define VGEO_INSTANCE_FUNCTIONS(X) \
  X(EnumerateDeviceExtensionProperties) X(GetDeviceProcAddr) \
  X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceMemoryProperties) \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties)

#define VGEO_DEVICE_FUNCTIONS(X) \
  X(AllocateDescriptorSets) X(AllocateMemory) X(BindBufferMemory) X(CmdBeginRendering) X(CmdBindDescriptorSets) \
  X(CmdBindIndexBuffer) X(CmdBindPipeline) X(CmdCopyBuffer) X(CmdDispatch) X(CmdDispatchIndirect) X(CmdDraw) \
  X(CmdDrawIndexedIndirect) X(CmdEndRendering) X(CmdFillBuffer) X(CmdPipelineBarrier2) X(CmdPushConstants) \
  X(CmdResetQueryPool) X(CmdSetScissor) X(CmdSetViewport) X(CmdUpdateBuffer) X(CmdWriteTimestamp2) X(CreateBuffer) \
  X(CreateComputePipelines) X(CreateDescriptorPool) X(CreateDescriptorSetLayout) X(CreateGraphicsPipelines) \
  X(CreatePipelineLayout) X(CreateQueryPool) X(CreateShaderModule) X(DestroyBuffer) X(DestroyDescriptorPool) \
  X(DestroyDescriptorSetLayout) X(DestroyPipeline) X(DestroyPipelineLayout) X(DestroyQueryPool) \
  X(DestroyShaderModule) X(FreeMemory) X(GetBufferDeviceAddress) X(GetBufferMemoryRequirements) \
  X(GetQueryPoolResults) X(MapMemory) X(UpdateDescriptorSets)
// clang-format on

struct Functions {
#define VGEO_DECLARE(name) PFN_vk##name name = nullptr;
  VGEO_INSTANCE_FUNCTIONS(VGEO_DECLARE)
  VGEO_DEVICE_FUNCTIONS(VGEO_DECLARE)
#undef VGEO_DECLARE
  PFN_vkCmdDrawMeshTasksIndirectEXT CmdDrawMeshTasksIndirectEXT = nullptr;  ///< With OptionalFeatures::meshPath.
};

/// Fills in those of VGEO_INSTANCE_FUNCTIONS. `load` is the host's, or null.
Result<Functions> loadInstanceFunctions(VkInstance instance, PFN_vkGetInstanceProcAddr load);
bool hasExtension(const Functions& vk, VkPhysicalDevice physicalDevice, std::string_view name);

Status checked(VkResult result, const char* call);

/// Moves a result to its place.
template <class T>
Status keep(Result<T> made, T& place) {
  VGEO_TRY(made);
  place = *std::move(made);
  return {};
}

inline Error invalid(std::string message) { return {ErrorCode::InvalidArgument, std::move(message)}; }

constexpr uint64_t alignUp(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }
constexpr uint32_t divideUp(uint64_t value, uint32_t divisor) {
  return static_cast<uint32_t>((value + divisor - 1) / divisor);
}

/// A Vulkan handle, destroyed with the last copy of this.
template <class Handle>
struct Owned {
  Handle handle = VK_NULL_HANDLE;
  std::shared_ptr<void> owner;
};

/// Every kind of buffer has a device address, and may be copied to and from.
struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  VkDeviceAddress address = 0;
  uint64_t bytes = 0;
  void* mapped = nullptr;
  std::shared_ptr<void> owner;
};

/// Stages and accesses on one side of a barrier.
struct Scope {
  VkPipelineStageFlags2 stages = 0;
  VkAccessFlags2 accesses = 0;
};
inline constexpr Scope kEverything{VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                   VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT};
inline constexpr Scope kCompute{
    VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT,
    VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT | VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT};
inline constexpr Scope kTransferAndCompute{
    kCompute.stages | VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT,
    kCompute.accesses | VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT};
inline constexpr Scope kHostRead{VK_PIPELINE_STAGE_2_HOST_BIT, VK_ACCESS_2_HOST_READ_BIT};

/// It must outlive, and stay in place for, all that it makes.
class Context {
 public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Status open(const SceneOptions& sceneOptions);

  /// Calls a vkCreate function that takes one create info.
  template <class Handle, class Info>
  Result<Owned<Handle>> create(const char* call, const Info& info,
                               VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                               void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) const {
    Handle handle = VK_NULL_HANDLE;
    VGEO_TRY(checked(make(options.device, &info, nullptr, &handle), call));
    return own(handle, destroy);
  }

  template <class Handle>
  Owned<Handle> own(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) const {
    return {handle, {nullptr, [=, device = options.device](void*) { destroy(device, handle, nullptr); }}};
  }

  Result<Buffer> makeBuffer(uint64_t bytes, MemoryKind kind, VkBufferUsageFlags moreUsage = 0);

  /// Keeps something alive until every frame begun so far has ended.
  void retire(std::shared_ptr<void> owner) { retired_.emplace_back(frame_, std::move(owner)); }
  void beginFrame();
  /// Counted from 1.
  [[nodiscard]] uint64_t frame() const { return frame_; }
  /// Which of the per-frame resources this frame uses.
  [[nodiscard]] uint32_t frameInFlight() const { return static_cast<uint32_t>(frame_ % options.framesInFlight); }
  [[nodiscard]] bool hasEnded(uint64_t frame) const { return frame + options.framesInFlight <= frame_; }
  [[nodiscard]] uint64_t allocatedBytes() const { return allocatedBytes_; }

  void barrier(VkCommandBuffer cmd, const Scope& before, const Scope& after) const;

  SceneOptions options;
  Functions vk;
  uint64_t maxBufferBytes = 0;
  uint32_t maxDrawIndex = 0;
  uint32_t subgroupSize = 0;
  double msPerTick = 0;  ///< 0 if the queue has no timestamps.
  uint64_t tickMask = 0;

 private:
  Status loadFunctions();
  Status readLimits();

  std::unique_ptr<BufferAllocator> ownAllocator_;
  uint64_t allocatedBytes_ = 0;
  uint64_t frame_ = 0;
  std::deque<std::pair<uint64_t, std::shared_ptr<void>>> retired_;
};

}  // namespace vgeo
