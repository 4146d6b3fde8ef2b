// What one view owns: its buffers, its timers and its figures.
#pragma once

#include "context.h"
#include "occlusion_tuner.h"

namespace vgeo {

/// The moments of a view's frame that are timed.
enum class Moment : uint32_t { Start, Occluders, Selection, Expand, RasterStart, RasterEnd, FrameEnd, Count };

class ViewState {
 public:
  /// Where the VgeoState lies in the list buffer, which starts with the VgeoView.
  static constexpr uint64_t kStateOffset = sizeof(VgeoView);

  ViewState(Context& context, uint32_t turn) : context_(context), tuner_(turn) {}
  Status open(const ViewOptions& options, VkDescriptorSetLayout hostDepthLayout);

  /// Starts the view's frame: decides about occlusion, makes room for the camera's size, and completes `view`.
  Status prepare(const Selection& selection, VgeoView& view);
  /// Points this frame's descriptor set at the image.
  [[nodiscard]] VkDescriptorSet bindHostDepth(const HostDepth& depth) const;
  void resetTimers(VkCommandBuffer cmd) const;
  void mark(VkCommandBuffer cmd, Moment moment);
  /// Takes the figures of a frame that has ended, if the view was selected in it.
  void collect(uint64_t frame);

  [[nodiscard]] bool isSelected() const { return selectedFrame_ != 0 && selectedFrame_ == context_.frame(); }
  [[nodiscard]] bool isMarked(Moment moment) const;
  /// Whether the cut that it holds is of the frame before this one.
  [[nodiscard]] bool hasLastCut() const { return hasLastCut_; }
  [[nodiscard]] bool isFirstFrame() const { return frameCount_ == 1; }
  [[nodiscard]] const ViewOptions& options() const { return options_; }
  [[nodiscard]] const ViewStats& stats() const { return stats_; }
  /// As of the last prepare.
  [[nodiscard]] const VgeoView& view() const { return view_; }

  [[nodiscard]] const Buffer& lists() const { return lists_; }
  [[nodiscard]] const Buffer& indices() const { return indices_; }
  [[nodiscard]] const Buffer& pixels() const { return pixels_; }
  [[nodiscard]] uint64_t pixelBytes() const;

 private:
  struct Frame {
    uint64_t sceneFrame = 0;  ///< 0 once it is collected.
    uint64_t viewFrame = 0;
    uint32_t marks = 0;
    bool occlusion = false;
    bool tuned = false;
  };

  Status makeLists();
  Status makeDescriptors(VkDescriptorSetLayout layout);
  Status fitPixels(VgeoView& view, bool occlusion);
  [[nodiscard]] uint32_t queryOf(uint32_t slot, Moment moment) const;
  [[nodiscard]] double msBetween(uint32_t slot, Moment from, Moment to) const;

  Context& context_;
  ViewOptions options_;
  VgeoView view_{};
  VgeoView listFields_{};  ///< The capacities and addresses of the lists.
  Buffer lists_;
  Buffer indices_;
  Buffer pixels_;  ///< All that follows the camera's size: the pixels, the depth pyramid and the tile queue.
  Buffer figures_;
  Owned<VkQueryPool> queries_;
  Owned<VkDescriptorPool> descriptors_;
  std::vector<VkDescriptorSet> hostDepthSets_;
  std::vector<Frame> frames_;
  uint64_t selectedFrame_ = 0;
  uint64_t frameCount_ = 0;
  uint64_t tunedFrames_ = 0;
  bool hasLastCut_ = false;
  OcclusionTuner tuner_;
  ViewStats stats_;
};

}  // namespace vgeo
