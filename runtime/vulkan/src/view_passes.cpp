#include "view_passes.h"

#include <algorithm>

namespace vgeo {
namespace {

constexpr uint64_t listOffset(uint32_t list) { return offsetof(VgeoState, lists) + list * sizeof(VgeoList); }

// The pixels that a workgroup covers in host_depth.comp and pyramid.comp.
constexpr uint32_t kHostDepthWidth = 16;
constexpr uint32_t kHostDepthHeight = 8;
constexpr uint32_t kPyramidTile = 1 << VGEO_PYRAMID_LEVELS_PER_PASS;

}  // namespace

void ViewPasses::bind(Pass pass, uint32_t argument) const {
  const VkDeviceAddress address = view_.lists().address;
  pipelines_.bind(cmd_, pass, {address, address + ViewState::kStateOffset, argument});
}

void ViewPasses::runOver(Pass pass, uint64_t list, uint32_t argument) const {
  bind(pass, argument);
  vk_.CmdDispatchIndirect(cmd_, view_.lists().handle, ViewState::kStateOffset + list);
  wait();
}

void ViewPasses::runOnce(Pass pass, uint32_t argument) const {
  bind(pass, argument);
  vk_.CmdDispatch(cmd_, 1, 1, 1);
  wait();
}

void ViewPasses::runRaster(uint32_t bucket, RasterStep step) const {
  const uint64_t job =
      ViewState::kStateOffset +
      (bucket == kNone ? offsetof(VgeoState, occluderJob) : offsetof(VgeoState, jobs) + bucket * sizeof(VgeoRasterJob));
  const Buffer& lists = view_.lists();
  pipelines_.bindRaster(cmd_, bucket, step, lists.address, lists.address + job);
  vk_.CmdDispatchIndirect(cmd_, lists.handle,
                          job + (step.tiles ? offsetof(VgeoRasterJob, tiles) : offsetof(VgeoRasterJob, clusters)));
}

void ViewPasses::start(bool hostDepth) {
  const VgeoView& view = view_.view();
  context_.barrier(cmd_, kEverything, kTransferAndCompute);
  view_.resetTimers(cmd_);
  view_.mark(cmd_, Moment::Start);
  vk_.CmdUpdateBuffer(cmd_, view_.lists().handle, 0, sizeof(view), &view);
  if (view_.isFirstFrame())
    vk_.CmdFillBuffer(cmd_, view_.lists().handle, ViewState::kStateOffset, sizeof(VgeoState), 0);
  if ((view.flags & VGEO_VIEW_OCCLUSION) != 0 && !hostDepth) {
    vk_.CmdFillBuffer(cmd_, view_.pixels().handle, view_.pixelBytes(), view.pyramidOffsets[1] * sizeof(uint32_t), 0);
  }
  context_.barrier(cmd_, kTransferAndCompute, kCompute);
  runOnce(Pass::Begin, view_.hasLastCut() ? 1 : 0);
}

void ViewPasses::seedPyramid(const HostDepth& hostDepth) {
  const VkDescriptorSet set = view_.bindHostDepth(hostDepth);
  vk_.CmdBindDescriptorSets(cmd_, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines_.layout(), 0, 1, &set, 0, nullptr);
  bind(Pass::HostDepth);
  vk_.CmdDispatch(cmd_, divideUp(view_.view().width, kHostDepthWidth), divideUp(view_.view().height, kHostDepthHeight),
                  1);
}

void ViewPasses::buildPyramid() {
  runOver(Pass::Occluders, offsetof(VgeoState, sortPass));
  for (const bool tiles : {false, true}) {
    runRaster(kNone, {.tiles = tiles, .depthOnly = true});
    wait();
  }
  for (uint32_t level = 0; level + 1 < VGEO_PYRAMID_LEVELS; level += VGEO_PYRAMID_LEVELS_PER_PASS) {
    const uint32_t tilePx = kPyramidTile << level;
    bind(Pass::Pyramid, level);
    vk_.CmdDispatch(cmd_, divideUp(view_.view().width, tilePx), divideUp(view_.view().height, tilePx), 1);
    wait();
  }
}

void ViewPasses::descend(uint32_t round, uint32_t treePasses) {
  const uint32_t first = round * VGEO_ROUND_LISTS;
  for (uint32_t pass = first; pass < first + treePasses; ++pass) {
    runOver(Pass::Tree, listOffset(VGEO_LIST_NODES + pass), pass);
  }
  runOver(Pass::Clusters, listOffset(VGEO_LIST_CANDIDATES + first), first);
}

void ViewPasses::tryCut(TreePasses treePasses) {
  runOver(Pass::Instances, listOffset(VGEO_LIST_CELLS));
  descend(0, treePasses.slots);
  if (treePasses.parts != 0) {
    runOver(Pass::Parts, listOffset(VGEO_LIST_RUNS), VGEO_ROUND_LISTS);
    descend(1, treePasses.parts);
  }
  runOnce(Pass::Check);
}

void ViewPasses::layOutDraws() {
  runOnce(Pass::Prefix);
  runOver(Pass::Sort, offsetof(VgeoState, sortPass));
  if (view_.options().path == Path::Draw) runOver(Pass::Expand, offsetof(VgeoState, expandPass));
}

void ViewPasses::select(const HostDepth& hostDepth, TreePasses treePasses) {
  const bool occlusion = (view_.view().flags & VGEO_VIEW_OCCLUSION) != 0;
  const bool seeded = occlusion && hostDepth.view != VK_NULL_HANDLE;
  start(seeded);
  if (seeded) seedPyramid(hostDepth);
  if (occlusion) buildPyramid();
  view_.mark(cmd_, Moment::Occluders);

  bind(Pass::Cells);
  vk_.CmdDispatch(cmd_, std::min(divideUp(view_.view().cellCount, VGEO_PASS_THREADS), VGEO_MAX_PASS_GROUPS), 1, 1);
  wait();
  // Once a try fits, the later ones dispatch no workgroup.
  for (uint32_t attempt = 0; attempt < VGEO_FULL_TRIES; ++attempt) tryCut(treePasses);
  runOver(Pass::Instances, listOffset(VGEO_LIST_CELLS));
  view_.mark(cmd_, Moment::Selection);

  layOutDraws();
  view_.mark(cmd_, Moment::Expand);
  context_.barrier(cmd_, kTransferAndCompute, kEverything);
}

void ViewPasses::rasterise() {
  context_.barrier(cmd_, kEverything, kTransferAndCompute);
  view_.mark(cmd_, Moment::RasterStart);
  vk_.CmdFillBuffer(cmd_, view_.pixels().handle, 0, view_.pixelBytes(), 0);
  context_.barrier(cmd_, kTransferAndCompute, kCompute);
  const bool depthOnly = view_.options().path == Path::ComputeDepth;
  for (const bool tiles : {false, true}) {
    for (uint32_t bucket = 0; bucket < context_.options.bucketCount; ++bucket) runRaster(bucket, {tiles, depthOnly});
    context_.barrier(cmd_, kCompute, tiles ? kEverything : kCompute);
  }
  view_.mark(cmd_, Moment::RasterEnd);
}

void ViewPasses::listPlacements() const {
  context_.barrier(cmd_, kEverything, kCompute);
  runOver(Pass::Placements, offsetof(VgeoState, sortPass));
}

void recordDraw(const Context& context, const ViewState& view, VkCommandBuffer cmd, uint32_t bucket, Variant variant) {
  const uint32_t draw = bucket * 2 + (variant == Variant::Dithered ? 1 : 0);
  context.vk.CmdBindIndexBuffer(cmd, view.indices().handle, 0, VK_INDEX_TYPE_UINT32);
  context.vk.CmdDrawIndexedIndirect(cmd, view.lists().handle,
                                    ViewState::kStateOffset + offsetof(VgeoState, draws) + draw * sizeof(VgeoDraw), 1,
                                    sizeof(VgeoDraw));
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
