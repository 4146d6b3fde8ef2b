// One view from frame to frame: what it decides before each, how far each has come, and its figures.
#pragma once

#include <utility>

#include "occlusion_tuner.h"
#include "timeline.h"
#include "view_buffers.h"

namespace vgeo {

/// What a view's frame needs to know of the scene.
struct SceneFacts {
  CutSize roots;             ///< Of all instances.
  uint64_t detailBytes = 0;  ///< Of the resident pages that are no roots.
  bool isLoading = false;    ///< An asset is on its way.
};

/// Some of a frame's GPU time, between two stamps of the Timeline.
struct TimeSpan {
  double PassTimes::* pass;
  uint32_t from;
  uint32_t to;
};

/// A VgeoPick that has come back.
struct PickAnswer {
  uint64_t frame = 0;
  Double3 eye{};
  VgeoPick found{};
};

class ViewState {
 public:
  ViewState(Context& context, const ViewOptions& options, uint32_t turn);
  Status open(VkDescriptorSetLayout hostDepthLayout);

  /// Decides about occlusion, makes room, and completes `view`. It can be repeated, or left without `begin`.
  Status prepare(const Selection& selection, const SceneFacts& scene, VgeoView view);
  /// Starts the frame that was prepared.
  void begin(const Selection& selection, const SceneFacts& scene);
  /// Points this frame's descriptor set at the image.
  [[nodiscard]] VkDescriptorSet bindHostDepth(const HostDepth& depth) const;
  void addTime(const TimeSpan& span) { current().spans.push_back(span); }
  /// The passes that choose the cut's last clusters, and report the figures, have been recorded.
  void markWhole() {
    current().isWhole = true;
    wholeFrame_ = selectedFrame_;
  }
  void markPicked() { current().pickedFrom = selection_.camera.eye; }
  std::optional<PickAnswer> takePick() { return std::exchange(pick_, std::nullopt); }
  void markRasterised() { current().isRasterised = true; }
  /// Takes the figures of a frame that has ended, if the view was selected in it. `lastBusyFrame` is the last one in
  /// which streaming changed or waited for anything.
  void collect(uint64_t sceneFrame, const Timeline& timeline, uint32_t endStamp, uint64_t lastBusyFrame);

  [[nodiscard]] bool isSelected() const { return selectedFrame_ != 0 && selectedFrame_ == context_.frame(); }
  /// These are of this frame, in which it must have been selected.
  [[nodiscard]] bool isWhole() const { return frames_[context_.frameInFlight()].isWhole; }
  [[nodiscard]] bool wasRasterised() const { return frames_[context_.frameInFlight()].isRasterised; }
  [[nodiscard]] bool wasPicked() const { return frames_[context_.frameInFlight()].pickedFrom.has_value(); }
  [[nodiscard]] bool has(uint32_t flag) const { return (view_.flags & flag) != 0; }
  [[nodiscard]] bool hasFirstPhase() const { return has(VGEO_VIEW_TWO_PHASES) && has(VGEO_VIEW_OCCLUSION); }
  [[nodiscard]] bool isFirstFrame() const { return frameCount_ == 1; }
  [[nodiscard]] const HostDepth& hostDepth() const { return selection_.hostDepth; }
  [[nodiscard]] const VgeoView& view() const { return view_; }

  [[nodiscard]] Path path() const { return options_.path; }
  [[nodiscard]] const ViewBuffers& buffers() const { return buffers_; }
  ViewBuffers& buffers() { return buffers_; }
  [[nodiscard]] const ViewStats& stats() const { return stats_; }
  /// Whether its figures say so of the present selection, and of `frame` or a later one.
  [[nodiscard]] bool hasSettledSince(uint64_t frame) const;

 private:
  struct Frame {
    uint64_t sceneFrame = 0;  ///< 0 once it is collected.
    uint64_t viewFrame = 0;
    CutSize capacity;
    uint64_t deviceBytes = 0;
    bool occlusion = false;
    bool tuned = false;
    bool wasLoading = false;
    bool isWhole = false;
    bool isRasterised = false;
    std::vector<TimeSpan> spans;
    std::optional<Double3> pickedFrom;  ///< The eye, if it had a pick.
  };

  Frame& current() { return frames_[context_.frameInFlight()]; }
  Status makeDescriptors(VkDescriptorSetLayout layout);
  void fitLists(const SceneFacts& scene, bool occlusion);
  [[nodiscard]] bool usesOcclusion(const Selection& selection) const;
  [[nodiscard]] bool isTuned(const Selection& selection) const;
  [[nodiscard]] uint32_t flagsFor(const Selection& selection) const;
  /// Whether its lists were too small for the frame, and are about to grow.
  [[nodiscard]] bool wasOutgrown(const Frame& frame, const VgeoFigures& figures) const;

  Context& context_;
  ViewOptions options_;
  ViewCapacity capacity_;
  ViewBuffers buffers_;
  VgeoView view_{};
  Selection selection_;
  Buffer figures_;
  Owned<VkDescriptorPool> descriptors_;
  std::vector<VkDescriptorSet> hostDepthSets_;
  std::vector<Frame> frames_;
  uint64_t selectedFrame_ = 0;
  uint64_t wholeFrame_ = 0;             ///< After half a frame, the lists still name what the frame before that had.
  uint64_t changedFrame_ = 0;           ///< The last in which the selection asked for other clusters than before.
  uint64_t contentFrame_ = 0;           ///< The last that lacked no page, or that followed a gap.
  uint64_t unoccludedDetailBytes_ = 0;  ///< As of its last frame without occlusion.
  uint64_t frameCount_ = 0;
  uint64_t tunedFrames_ = 0;
  bool isResized_ = false;  ///< Since its last frame.
  bool isStarved_ = false;  ///< Its figures have settled only because the pool is too small.
  bool isShortOfMemory_ = false;
  OcclusionTuner tuner_;
  ViewStats stats_;
  std::optional<PickAnswer> pick_;
};

}  // namespace vgeo
