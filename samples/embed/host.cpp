#include "host.h"

#include <algorithm>
#include <string>

void check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("a Vulkan call failed with " + std::to_string(result));
}

void check(const vgeo::Status& status) {
  if (!status) throw std::runtime_error(status.error().message);
}

template <class Handle, class Info, class Destroy>
Handle Host::make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), Destroy destroy,
                  const Info& info) {
  Handle handle = VK_NULL_HANDLE;
  check(create(device, &info, nullptr, &handle));
  cleanup_.emplace_back([destroy, owner = device, handle] { destroy(owner, handle, nullptr); });
  return handle;
}

Host::Host() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  // Without this, the loader hides the drivers that are built on another API, such as MoltenVK.
  const char* portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &portability};
  check(vkCreateInstance(&info, nullptr, &instance));
  cleanup_.emplace_back([handle = instance] { vkDestroyInstance(handle, nullptr); });
  choosePhysicalDevice();
  createDevice();
  createFrames();
  createLayout();
}

void Host::choosePhysicalDevice() {
  uint32_t count = 0;
  check(vkEnumeratePhysicalDevices(instance, &count, nullptr));
  std::vector<VkPhysicalDevice> devices(count);
  check(vkEnumeratePhysicalDevices(instance, &count, devices.data()));
  for (VkPhysicalDevice candidate : devices) {
    vkGetPhysicalDeviceQueueFamilyProperties(candidate, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(candidate, &count, families.data());
    constexpr VkQueueFlags kNeeded = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    for (queueFamily = 0; queueFamily < count; ++queueFamily) {
      physicalDevice = candidate;
      if ((families[queueFamily].queueFlags & kNeeded) == kNeeded) return;
    }
  }
  throw std::runtime_error("no Vulkan device has a queue with graphics and compute");
}

void Host::createDevice() {
  VkPhysicalDeviceVulkan13Features vulkan13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceVulkan12Features vulkan12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            .pNext = &vulkan13};
  VkPhysicalDeviceFeatures core{};
  features = check(vgeo::enableFeatures(physicalDevice, {core, vulkan12, vulkan13}));

  // A device that has this extension must be made with it.
  const char* subset = "VK_KHR_portability_subset";
  uint32_t count = 0;
  check(vkEnumerateDeviceExtensionProperties(physicalDevice, nullptr, &count, nullptr));
  std::vector<VkExtensionProperties> extensions(count);
  check(vkEnumerateDeviceExtensionProperties(physicalDevice, nullptr, &count, extensions.data()));
  const bool isSubset =
      std::ranges::any_of(extensions, [&](const auto& e) { return std::string_view(e.extensionName) == subset; });

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queueFamily,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &vulkan12,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = isSubset ? 1U : 0U,
                                .ppEnabledExtensionNames = &subset,
                                .pEnabledFeatures = &core};
  check(vkCreateDevice(physicalDevice, &info, nullptr, &device));
  cleanup_.emplace_back([handle = device] { vkDestroyDevice(handle, nullptr); });
  vkGetDeviceQueue(device, queueFamily, 0, &queue_);
}

void Host::createFrames() {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = make(vkCreateCommandPool, vkDestroyCommandPool,
                                                             {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                                              .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                                              .queueFamilyIndex = queueFamily}),
                                         .commandBufferCount = kFramesInFlight};
  check(vkAllocateCommandBuffers(device, &info, commands_.data()));
  for (VkFence& fence : fences_) {
    fence = make(vkCreateFence, vkDestroyFence,
                 {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT});
  }
}

void Host::createLayout() {
  VkSampler sampler = make(vkCreateSampler, vkDestroySampler,
                           {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                            .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                            .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                            .compareEnable = VK_TRUE,
                            .compareOp = VK_COMPARE_OP_GREATER_OR_EQUAL});
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1,
                                             VK_SHADER_STAGE_FRAGMENT_BIT, &sampler};
  setLayout_ =
      make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
           {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding});
  const VkPushConstantRange constants{VK_SHADER_STAGE_ALL_GRAPHICS, 0, 128};
  layout = make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                 .setLayoutCount = 1,
                 .pSetLayouts = &setLayout_,
                 .pushConstantRangeCount = 1,
                 .pPushConstantRanges = &constants});
}

VkDeviceMemory Host::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(physicalDevice, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & properties) != properties)
      continue;
    return make(
        vkAllocateMemory, vkFreeMemory,
        {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type});
  }
  throw std::runtime_error("the device has no suitable memory");
}

Image Host::makeImage(VkExtent2D size, VkFormat format, VkImageUsageFlags usage) {
  Image image{.size = size};
  image.aspect = format == kDepthFormat ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  image.image = make(vkCreateImage, vkDestroyImage,
                     {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                      .imageType = VK_IMAGE_TYPE_2D,
                      .format = format,
                      .extent = {size.width, size.height, 1},
                      .mipLevels = 1,
                      .arrayLayers = 1,
                      .samples = VK_SAMPLE_COUNT_1_BIT,
                      .usage = usage});
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device, image.image, &needs);
  check(vkBindImageMemory(device, image.image, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  image.view = make(vkCreateImageView, vkDestroyImageView,
                    {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                     .image = image.image,
                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                     .format = format,
                     .subresourceRange = {image.aspect, 0, 1, 0, 1}});
  return image;
}

Buffer Host::makeReadbackBuffer(size_t bytes) {
  VkBuffer buffer =
      make(vkCreateBuffer, vkDestroyBuffer,
           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device, buffer, memory, 0));
  void* mapped = nullptr;
  check(vkMapMemory(device, memory, 0, bytes, 0, &mapped));
  return {buffer, {static_cast<uint8_t*>(mapped), bytes}};
}

VkDescriptorSet Host::makeShadowSet(const Image& shadowMap) {
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1};
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                                                {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                                 .maxSets = 1,
                                                                 .poolSizeCount = 1,
                                                                 .pPoolSizes = &size}),
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &setLayout_};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device, &info, &set));
  const VkDescriptorImageInfo image{.imageView = shadowMap.view, .imageLayout = VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set,
                                   .descriptorCount = 1,
                                   .descriptorType = size.type,
                                   .pImageInfo = &image};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  return set;
}

VkPipeline Host::makePipeline(const PipelineOptions& options) {
  const VkSpecializationMapEntry entry{0, 0, sizeof(VkBool32)};
  const VkSpecializationInfo constants{1, &entry, sizeof(VkBool32), &options.firstConstant};
  const auto stage = [&](VkShaderStageFlagBits bit, std::span<const uint32_t> words) {
    VkShaderModule module = make(
        vkCreateShaderModule, vkDestroyShaderModule,
        {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = words.size_bytes(), .pCode = words.data()});
    return VkPipelineShaderStageCreateInfo{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, bit, module, "main", &constants};
  };
  const std::array stages{stage(VK_SHADER_STAGE_VERTEX_BIT, options.vertexShader),
                          stage(VK_SHADER_STAGE_FRAGMENT_BIT, options.fragmentShader)};
  const uint32_t colours = options.writesColour ? 1 : 0;
  const VkPipelineRenderingCreateInfo rendering{
      VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, colours, &kColourFormat, kDepthFormat};
  const VkPipelineVertexInputStateCreateInfo input{.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo depth{.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                    .depthTestEnable = VK_TRUE,
                                                    .depthWriteEnable = VK_TRUE,
                                                    .depthCompareOp = VK_COMPARE_OP_GREATER};
  const VkPipelineColorBlendAttachmentState opaque{.colorWriteMask = 0xf};
  const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                  .attachmentCount = colours,
                                                  .pAttachments = &opaque};
  const std::array states{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_CULL_MODE};
  const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                 states.size(), states.data()};
  const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          &rendering,
                                          0,
                                          stages.size(),
                                          stages.data(),
                                          &input,
                                          &assembly,
                                          nullptr,
                                          &viewport,
                                          &raster,
                                          &samples,
                                          &depth,
                                          &blend,
                                          &dynamic,
                                          layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  cleanup_.emplace_back([owner = device, pipeline] { vkDestroyPipeline(owner, pipeline, nullptr); });
  return pipeline;
}

VkCommandBuffer Host::beginFrame() {
  frame_ = (frame_ + 1) % kFramesInFlight;
  check(vkWaitForFences(device, 1, &fences_[frame_], VK_TRUE, UINT64_MAX));
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands_[frame_], &info));
  return commands_[frame_];
}

void Host::submit() {
  check(vkEndCommandBuffer(commands_[frame_]));
  check(vkResetFences(device, 1, &fences_[frame_]));
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_[frame_]};
  check(vkQueueSubmit(queue_, 1, &info, fences_[frame_]));
}

void Host::waitIdle() const { check(vkDeviceWaitIdle(device)); }

void changeLayout(VkCommandBuffer cmd, const Image& image, VkImageLayout from, VkImageLayout to) {
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                     .oldLayout = from,
                                     .newLayout = to,
                                     .image = image.image,
                                     .subresourceRange = {image.aspect, 0, 1, 0, 1}};
  vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0,
                       nullptr, 1, &barrier);
}

void beginPass(VkCommandBuffer cmd, const Image* colour, const Image& depth) {
  const auto attach = [cmd](const Image& image) {
    changeLayout(cmd, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL);
    return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                     .imageView = image.view,
                                     .imageLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                                     .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
  };
  const VkRenderingAttachmentInfo colourAttachment = colour != nullptr ? attach(*colour) : VkRenderingAttachmentInfo{};
  const VkRenderingAttachmentInfo depthAttachment = attach(depth);
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .renderArea = {{}, depth.size},
                             .layerCount = 1,
                             .colorAttachmentCount = colour != nullptr ? 1U : 0U,
                             .pColorAttachments = &colourAttachment,
                             .pDepthAttachment = &depthAttachment};
  vkCmdBeginRendering(cmd, &info);
  const VkViewport viewport{0, 0, static_cast<float>(depth.size.width), static_cast<float>(depth.size.height), 0, 1};
  vkCmdSetViewport(cmd, 0, 1, &viewport);
  vkCmdSetScissor(cmd, 0, 1, &info.renderArea);
}

void readBack(VkCommandBuffer cmd, const Image& image, const Buffer& buffer) {
  changeLayout(cmd, image, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  const VkBufferImageCopy copy{.imageSubresource = {image.aspect, 0, 0, 1},
                               .imageExtent = {image.size.width, image.size.height, 1}};
  vkCmdCopyImageToBuffer(cmd, image.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, buffer.buffer, 1, &copy);
  const VkMemoryBarrier toHost{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &toHost, 0, nullptr, 0,
                       nullptr);
}
