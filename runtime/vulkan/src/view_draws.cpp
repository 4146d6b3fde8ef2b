#include "view_draws.h"

namespace vgeo {

void recordDraw(const Context& context, const ViewState& view, VkCommandBuffer cmd, Phase phase, uint32_t bucket,
                Variant variant) {
  const uint32_t draw =
      static_cast<uint32_t>(phase) * VGEO_MAX_DRAWS + bucket * 2 + (variant == Variant::Dithered ? 1 : 0);
  const VkBuffer commands = view.buffers().header().handle;
  const uint64_t offset = ViewBuffers::kStateOffset + offsetof(VgeoState, draws) + draw * sizeof(VgeoDraw);
  if (view.path() == Path::Mesh) {
    context.vk.CmdDrawMeshTasksIndirectEXT(cmd, commands, offset, 1, sizeof(VgeoDraw));
    return;
  }
  context.vk.CmdBindIndexBuffer(cmd, view.buffers().indices().handle, 0, VK_INDEX_TYPE_UINT32);
  context.vk.CmdDrawIndexedIndirect(cmd, commands, offset, 1, sizeof(VgeoDraw));
}

void recordDepthExport(const Context& context, const ViewState& view, VkCommandBuffer cmd, VkImageView depth) {
  const VkRect2D area{.extent = {view.view().width, view.view().height}};
  const VkViewport viewport{0, 0, static_cast<float>(area.extent.width), static_cast<float>(area.extent.height), 0, 1};
  const VkRenderingAttachmentInfo attachment{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             .imageView = depth,
                                             .imageLayout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                             .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
  const VkRenderingInfo rendering{
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = area, .layerCount = 1, .pDepthAttachment = &attachment};
  context.barrier(cmd, kEverything, kEverything);
  context.vk.CmdBeginRendering(cmd, &rendering);
  context.vk.CmdSetViewport(cmd, 0, 1, &viewport);
  context.vk.CmdSetScissor(cmd, 0, 1, &area);
  context.vk.CmdDraw(cmd, 3, 1, 0, 0);
  context.vk.CmdEndRendering(cmd);
  context.barrier(cmd, kEverything, kEverything);
}

}  // namespace vgeo
