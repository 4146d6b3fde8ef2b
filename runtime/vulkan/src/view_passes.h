// Records the compute passes of views. Several views go through each pass together, and share its barrier.
#pragma once

#include "asset_tables.h"
#include "pipelines.h"
#include "view_draws.h"

namespace vgeo {

/// The views must have begun this frame.
class ViewPasses {
 public:
  using Views = std::span<ViewState* const>;

  ViewPasses(const Context& context, const Pipelines& pipelines, Timeline& timeline, TreePasses treePasses,
             VkCommandBuffer cmd)
      : context_(context),
        vk_(context.vk),
        pipelines_(pipelines),
        timeline_(timeline),
        treePasses_(treePasses),
        cmd_(cmd) {}

  /// The whole cut, or the first of two phases.
  void select(Views views);
  /// The second phase of views that the host draws, with a depth for each.
  void selectRest(Views views, std::span<const HostDepth> depths);
  /// With their second phase, if they have one.
  void rasterise(Views views);
  /// Writes a ClusterPlacement for each cluster of the cut to the start of the candidates.
  void listPlacements(ViewState& view);

 private:
  void forEachBatch(Views views, void (ViewPasses::*record)());

  void upload(ViewState& view);
  void seedPyramid(const ViewState& view, const HostDepth& depth);
  void drawBuckets(Views views);

  // These are of the batch.
  void selectInOnePhase();
  void selectFirstPhase();
  void selectSecondPhase();
  void redrawOccluders();
  void buildPyramid();
  void descend(uint32_t attempt, uint32_t round, uint32_t treePasses);
  void chooseCut();
  void layOutDraws(Phase phase);
  void bind(Pass pass, uint32_t argument = 0) const;
  /// With one of VgeoState::dispatches.
  void runOver(Pass pass, uint32_t dispatch, uint32_t argument = 0) const;
  /// With so many workgroups for each view. It adds no barrier.
  void start(Pass pass, uint32_t argument = 0, uint32_t groupsX = 1, uint32_t groupsY = 1) const;
  [[nodiscard]] uint32_t largest(uint32_t VgeoView::* field) const;

  /// kNone as the bucket gives the occluders.
  void startRaster(const ViewState& view, uint32_t bucket, RasterStep step) const;
  void wait() const { context_.barrier(cmd_, kCompute, kCompute); }
  /// Counts the time since the last stamp to a pass of these views.
  void countTime(Views views, double PassTimes::* pass);

  const Context& context_;
  const Functions& vk_;
  const Pipelines& pipelines_;
  Timeline& timeline_;
  TreePasses treePasses_;
  VkCommandBuffer cmd_;
  Views batch_;
  uint32_t lastStamp_ = kNone;
};

}  // namespace vgeo
