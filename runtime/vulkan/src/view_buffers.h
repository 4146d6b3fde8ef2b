// A view's memory on the GPU.
#pragma once

#include "context.h"
#include "view_capacity.h"

namespace vgeo {

class ViewBuffers {
 public:
  /// Where the VgeoState lies in the header, which starts with the VgeoView.
  static constexpr uint64_t kStateOffset = sizeof(VgeoView);

  ViewBuffers(Context& context, Path path) : context_(context), path_(path) {}
  Status open(const CutSize& capacity);

  /// Makes the lists anew. If that fails, the old ones stay.
  Status resize(const CutSize& capacity);
  /// Records the move of last frame's cut from the lists that it was chosen in, if they have been replaced by larger
  /// ones.
  void moveLastCut(VkCommandBuffer cmd);
  /// Makes room for the size and the cells that `view` has, and writes all capacities and addresses to it.
  Status describe(VgeoView& view, bool occlusion);

  [[nodiscard]] const CutSize& capacity() const { return capacity_; }
  [[nodiscard]] uint64_t bytes() const;
  /// It never moves, and holds the indirect commands too.
  [[nodiscard]] const Buffer& header() const { return header_; }
  [[nodiscard]] const Buffer& lists() const { return lists_; }
  [[nodiscard]] const Buffer& indices() const { return indices_; }
  /// All that follows the camera's size: the pixels, the depth pyramid and the tile queue.
  [[nodiscard]] const Buffer& pixels() const { return pixels_; }

 private:
  /// Writes the capacities and addresses of lists that begin at `start`, and returns their bytes.
  static uint64_t layOutLists(uint32_t clusters, VkDeviceAddress start, VgeoView& view);
  Status fitPixels(VgeoView& view, bool occlusion);

  Context& context_;
  Path path_;
  CutSize capacity_;
  Buffer header_;
  Buffer lists_;
  Buffer lastLists_;  ///< Those that its last frame used.
  uint32_t lastClusters_ = 0;
  Buffer indices_;
  Buffer pixels_;
  Buffer visibleCells_;
};

/// What the options' limits come to on this device.
CutSize limitOf(const ViewOptions& options, const Context& context);

inline bool isRasterised(Path path) { return path == Path::Compute || path == Path::ComputeDepth; }
inline bool isDrawn(Path path) { return path == Path::Draw || path == Path::Mesh; }

}  // namespace vgeo
