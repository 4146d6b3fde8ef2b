#include "picture_pass.h"

namespace vgeo::viewer {
namespace {

// clang-format off
constexpr uint32_t kVertex[] =
#include "shaders/picture.vert.inc"
;
constexpr uint32_t kFragment[] =
#include "shaders/picture.frag.inc"
;
// clang-format on

constexpr VkDescriptorType kType = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;

}  // namespace

PicturePass::PicturePass(const Gpu& gpu, VkFormat target) : gpu_(gpu) {
  const VkDescriptorSetLayoutBinding binding{0, kType, 1, VK_SHADER_STAGE_FRAGMENT_BIT};
  const VkDescriptorSetLayoutCreateInfo bindings{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding};
  setLayout_ = VGEO_CREATE(gpu, DescriptorSetLayout, bindings);
  const VkDescriptorPoolSize size{kType, 1};
  const VkDescriptorPoolCreateInfo pool{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size};
  pool_ = VGEO_CREATE(gpu, DescriptorPool, pool);
  const VkDescriptorSetLayout setLayout = setLayout_.get();
  const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_.get(), 1,
                                        &setLayout};
  check(vkAllocateDescriptorSets(gpu.device(), &set, &set_), "vkAllocateDescriptorSets");
  layout_ = makePipelineLayout(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, sizeof(uint32_t), setLayout);
  pipeline_ = makeGraphicsPipeline(gpu, {.vertex = kVertex,
                                         .fragment = kFragment,
                                         .layout = layout_.get(),
                                         .colourFormat = target,
                                         .depthFormat = VK_FORMAT_UNDEFINED});
}

void PicturePass::draw(VkCommandBuffer cmd, const GpuImage& picture, VkExtent2D target) {
  if (bound_.lock() != picture.view) {
    const VkDescriptorImageInfo image{VK_NULL_HANDLE, picture.view.get(), VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set_,
                                     .descriptorCount = 1,
                                     .descriptorType = kType,
                                     .pImageInfo = &image};
    vkUpdateDescriptorSets(gpu_.device(), 1, &write, 0, nullptr);
    bound_ = picture.view;
  }
  setDynamicState(cmd, target, {});
  vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_.get());
  vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_.get(), 0, 1, &set_, 0, nullptr);
  vkCmdDraw(cmd, 3, 1, 0, 0);
}

}  // namespace vgeo::viewer
