// What the runtime needs from the host's Vulkan device, and what the host may lend it.
#pragma once

#include <vgeo/result.h>
#include <vulkan/vulkan_core.h>

namespace vgeo {

/// Features that the runtime uses if the host has enabled them.
struct OptionalFeatures {
  /// shaderInt64 and shaderBufferInt64Atomics. Without them there is no Path::Compute.
  bool computePath = false;
  /// fullDrawIndexUint32. Without it, a view on Path::Draw holds at most 131,072 clusters.
  bool fullDrawIndices = false;
  /// meshShader of VK_EXT_mesh_shader. Without it there is no Path::Mesh.
  bool meshPath = false;
};

/// The feature structures of a VkDeviceCreateInfo. They stay the host's, which chains them.
struct DeviceFeatures {
  VkPhysicalDeviceFeatures& core;
  VkPhysicalDeviceVulkan12Features& vulkan12;
  VkPhysicalDeviceVulkan13Features& vulkan13;
  /// Give it to ask for Path::Mesh. If OptionalFeatures::meshPath comes back set, chain it too, and enable
  /// VK_EXT_mesh_shader.
  VkPhysicalDeviceMeshShaderFeaturesEXT* mesh = nullptr;
};

/// Before vkCreateDevice: switches on what the runtime needs (bufferDeviceAddress, synchronization2,
/// dynamicRendering, maintenance4 and shaderDemoteToHelperInvocation, which every Vulkan 1.3 device has) and the
/// optional features that this device has. It switches nothing off. Pass the result in SceneOptions::features.
/// It fails on a device older than Vulkan 1.3.
/// `instance` is needed only with `getInstanceProcAddr`, the host's function loader.
Result<OptionalFeatures> enableFeatures(VkPhysicalDevice physicalDevice, const DeviceFeatures& features,
                                        VkInstance instance = VK_NULL_HANDLE,
                                        PFN_vkGetInstanceProcAddr getInstanceProcAddr = nullptr);

enum class MemoryKind {
  Device,    ///< For the GPU alone.
  Upload,    ///< Mapped and host-coherent. The CPU writes it and never reads it.
  Readback,  ///< Mapped and host-coherent, and cached where the device allows.
};

struct AllocatedBuffer {
  VkBuffer buffer = VK_NULL_HANDLE;  ///< Bound to memory that has a device address, aligned to at least 16 bytes.
  void* mapped = nullptr;            ///< For all kinds but MemoryKind::Device.
  uint64_t allocation = 0;           ///< The allocator's own handle.
};

/// Implement this to take the runtime's buffers from the engine's allocator. The runtime makes no images.
/// It is called only from inside calls to Scene.
class BufferAllocator {
 public:
  virtual ~BufferAllocator() = default;
  virtual Result<AllocatedBuffer> allocate(const VkBufferCreateInfo& info, MemoryKind kind) = 0;
  /// The GPU has finished with the buffer.
  virtual void free(const AllocatedBuffer& buffer) = 0;
};

}  // namespace vgeo
