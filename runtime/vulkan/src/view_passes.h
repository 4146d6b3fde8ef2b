// Records a view's passes.
#pragma once

#include "asset_tables.h"
#include "pipelines.h"
#include "view_state.h"

namespace vgeo {

/// The view must have been prepared for this frame.
class ViewPasses {
 public:
  ViewPasses(const Context& context, const Pipelines& pipelines, ViewState& view, VkCommandBuffer cmd)
      : context_(context), vk_(context.vk), pipelines_(pipelines), view_(view), cmd_(cmd) {}

  void select(const HostDepth& hostDepth, TreePasses treePasses);
  void rasterise();
  /// Writes a ClusterPlacement for each cluster of the cut to the start of the selected list.
  void listPlacements() const;

 private:
  void start(bool hostDepth);
  void seedPyramid(const HostDepth& hostDepth);
  void buildPyramid();
  void descend(uint32_t round, uint32_t treePasses);
  void tryCut(TreePasses treePasses);
  void layOutDraws();

  void bind(Pass pass, uint32_t argument = 0) const;
  /// Runs a pass over a VgeoList, given by its offset in VgeoState.
  void runOver(Pass pass, uint64_t list, uint32_t argument = 0) const;
  void runOnce(Pass pass, uint32_t argument = 0) const;
  void runRaster(uint32_t bucket, RasterStep step) const;
  void wait() const { context_.barrier(cmd_, kCompute, kCompute); }

  const Context& context_;
  const Functions& vk_;
  const Pipelines& pipelines_;
  ViewState& view_;
  VkCommandBuffer cmd_;
};

void recordDraw(const Context& context, const ViewState& view, VkCommandBuffer cmd, uint32_t bucket, Variant variant);

/// The export pipeline must be bound.
void recordDepthExport(const Context& context, const ViewState& view, VkCommandBuffer cmd, VkImageView depth);

}  // namespace vgeo
