#include "renderer/programs.h"

#include <algorithm>
#include <utility>

#include "renderer/shaders/layout.h"

namespace vgeo {
namespace {

// clang-format off
constexpr uint32_t kDrawVertex[] =
#include "shaders/draw.vert.inc"
;
constexpr uint32_t kDrawMesh[] =
#include "shaders/draw.mesh.inc"
;
constexpr uint32_t kDiscardingFragment[] =
#include "shaders/draw.frag.inc"
;
constexpr uint32_t kPlainFragment[] =
#include "shaders/draw.frag.plain.inc"
;
constexpr uint32_t kShadowFragment[] =
#include "shaders/draw.frag.shadow.inc"
;
constexpr uint32_t kMaskedRaster[] =
#include "shaders/masked.comp.inc"
;
constexpr uint32_t kResolve[] =
#include "shaders/resolve.comp.inc"
;
// clang-format on

/// Each has an allocation of its own, and a device need allow no more than 4,096.
constexpr uint32_t kMostTextures = 2048;
constexpr uint32_t kRasterJobBytes = 16;

}  // namespace

Programs::Programs(const Gpu& gpu) : gpu_(gpu) {
  const VkPhysicalDeviceLimits& limits = gpu.properties().limits;
  constexpr uint32_t kOtherResources = 3 + MAX_CASCADES;
  maxTextures_ = std::min({kMostTextures, limits.maxPerStageDescriptorSamplers, limits.maxPerStageResources,
                           limits.maxPerStageDescriptorSampledImages}) -
                 kOtherResources;
  frame_ = makeBuffer(gpu, sizeof(ShaderFrame), MemoryKind::Device, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
  makeSet();
  if (gpu.features().meshPath) graphicsStages_ |= VK_SHADER_STAGE_MESH_BIT_EXT;
  graphicsLayout_ = makePipelineLayout(gpu, graphicsStages_, sizeof(VkDeviceAddress), setLayout_.get());
  computeLayout_ = makePipelineLayout(gpu, VK_SHADER_STAGE_COMPUTE_BIT, kRasterJobBytes, setLayout_.get());
}

void Programs::makeSet() {
  constexpr VkDescriptorType kTexture = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  const std::array<VkDescriptorSetLayoutBinding, 4> bindings{{
      {BINDING_FRAME, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_ALL},
      {BINDING_SHADOW, kTexture, MAX_CASCADES, VK_SHADER_STAGE_ALL},
      {BINDING_TARGET, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT},
      {BINDING_TEXTURES, kTexture, maxTextures_, VK_SHADER_STAGE_ALL},
  }};
  constexpr VkDescriptorBindingFlags kPartial = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
  constexpr std::array<VkDescriptorBindingFlags, 4> kFlags{0, kPartial, 0, kPartial};
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flags{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
      .bindingCount = kFlags.size(),
      .pBindingFlags = kFlags.data()};
  const VkDescriptorSetLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .pNext = &flags,
                                               .bindingCount = bindings.size(),
                                               .pBindings = bindings.data()};
  setLayout_ = VGEO_CREATE(gpu_, DescriptorSetLayout, layout);

  const std::array<VkDescriptorPoolSize, 3> sizes{{{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                                   {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1},
                                                   {kTexture, maxTextures_ + MAX_CASCADES}}};
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = 1,
                                        .poolSizeCount = sizes.size(),
                                        .pPoolSizes = sizes.data()};
  pool_ = VGEO_CREATE(gpu_, DescriptorPool, pool);
  const VkDescriptorSetLayout setLayout = setLayout_.get();
  const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_.get(), 1,
                                        &setLayout};
  check(vkAllocateDescriptorSets(gpu_.device(), &set, &set_), "vkAllocateDescriptorSets");

  const VkDescriptorBufferInfo frame{frame_.buffer.get(), 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set_,
                                   .dstBinding = BINDING_FRAME,
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                   .pBufferInfo = &frame};
  vkUpdateDescriptorSets(gpu_.device(), 1, &write, 0, nullptr);
}

void Programs::bindImage(uint32_t binding, uint32_t element, const GpuImage& image, VkSampler sampler) const {
  const bool storage = binding == BINDING_TARGET;
  const VkDescriptorImageInfo info{sampler, image.view.get(),
                                   storage ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
  const VkWriteDescriptorSet write{
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstSet = set_,
      .dstBinding = binding,
      .dstArrayElement = element,
      .descriptorCount = 1,
      .descriptorType = storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
      .pImageInfo = &info};
  vkUpdateDescriptorSets(gpu_.device(), 1, &write, 0, nullptr);
}

void Programs::bindSet(VkCommandBuffer cmd, VkPipelineBindPoint point) const {
  const auto& layout = point == VK_PIPELINE_BIND_POINT_COMPUTE ? computeLayout_ : graphicsLayout_;
  vkCmdBindDescriptorSets(cmd, point, layout.get(), 0, 1, &set_, 0, nullptr);
}

VkPipeline Programs::drawPipeline(const Draws& draws, bool discards) {
  using Words = std::span<const uint32_t>;
  constexpr std::array kFragments{Words(), Words(kShadowFragment), Words(kPlainFragment), Words(kDiscardingFragment)};
  const size_t fragment = (draws.colour ? 2 : 0) + (discards ? 1 : 0);
  GraphicsProgram program{kDrawVertex, kFragments[fragment], graphicsLayout_.get(), draws.colour};
  if (draws.path == Path::Mesh) {
    program.vertex = kDrawMesh;
    program.firstStage = VK_SHADER_STAGE_MESH_BIT_EXT;
  }
  GpuHandle<VkPipeline>& pipeline = draws_[fragment + (draws.path == Path::Mesh ? kFragments.size() : 0)];
  if (!pipeline) pipeline = makeGraphicsPipeline(gpu_, program);
  return pipeline.get();
}

void Programs::draw(VkCommandBuffer cmd, const Scene& scene, ViewId view, const Draws& draws) {
  const VkDeviceAddress address = scene.address(view);
  bindSet(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS);
  vkCmdPushConstants(cmd, graphicsLayout_.get(), graphicsStages_, 0, sizeof(address), &address);
  for (uint32_t bucket = 0; bucket < kBucketCount; ++bucket) {
    vkCmdSetCullMode(cmd, (bucket & kDoubleSidedBucket) != 0 ? VK_CULL_MODE_NONE : VK_CULL_MODE_BACK_BIT);
    for (const Variant variant : {Variant::Plain, Variant::Dithered}) {
      const bool discards = variant == Variant::Dithered || (bucket & kMaskedBucket) != 0;
      vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, drawPipeline(draws, discards));
      if (draws.rest) {
        scene.drawRest(cmd, view, bucket, variant);
      } else {
        scene.draw(cmd, view, bucket, variant);
      }
    }
  }
}

void Programs::rasterise(VkCommandBuffer cmd, Scene& scene, std::span<const ViewId> views) {
  if (!std::exchange(hasRasterShaders_, true)) {
    for (const uint32_t bucket : {kMaskedBucket, kMaskedBucket | kDoubleSidedBucket}) {
      check(scene.setRasterShader(bucket, {kMaskedRaster, computeLayout_.get()}));
    }
  }
  bindSet(cmd, VK_PIPELINE_BIND_POINT_COMPUTE);
  check(scene.rasteriseViews(cmd, views));
}

void Programs::resolve(VkCommandBuffer cmd, VkDeviceAddress view, VkExtent2D extent) {
  if (!resolve_) resolve_ = makeComputePipeline(gpu_, kResolve, computeLayout_.get());
  bindSet(cmd, VK_PIPELINE_BIND_POINT_COMPUTE);
  vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, resolve_.get());
  vkCmdPushConstants(cmd, computeLayout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(view), &view);
  vkCmdDispatch(cmd, (extent.width - 1) / RESOLVE_WIDTH + 1, (extent.height - 1) / RESOLVE_HEIGHT + 1, 1);
}

}  // namespace vgeo
