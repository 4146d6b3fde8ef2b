// Pictures of some source geometry, which coarse levels are fitted to and compared with.
#pragma once

#include "geometry/patch.h"
#include "measure/deviation.h"

namespace vgeo {

/// One view of the source at every power-of-two size, finest first.
struct ReferenceView {
  OrthoView view;  ///< Of the finest.
  std::vector<std::vector<Pixel>> sizes;
  std::vector<PictureSums> sums;  ///< For each size, against an empty picture.
};

/// How a candidate's pictures differ from the source's.
struct Comparison {
  float finestPixel = 0;
  std::vector<PictureDifference> sizes;  ///< With pixels of finestPixel, twice that, and so on.

  /// Its coverage and its colour are the same at every size.
  [[nodiscard]] const PictureDifference& whole() const { return sizes.back(); }
  /// A level that is too thin, too dense or off in colour shows at any distance, since a far crowd shows the mean.
  [[nodiscard]] bool keepsMean() const;
  /// The size of a pixel from which a per-pixel difference is at most `tolerated`.
  [[nodiscard]] float pixelFor(float PictureDifference::* difference, float tolerated) const;
};

/// Lengths are in grid steps.
class ReferencePictures {
 public:
  /// `samplesAcross` is a power of two: the finest pictures have half as many pixels. A sparse source gets more.
  ReferencePictures(const Patch& source, const MaterialSampler& sampler, uint32_t samplesAcross);

  [[nodiscard]] Surface surface() const { return {mesh_, sampler_}; }
  [[nodiscard]] const OrthoView& finestView() const { return finest_; }
  [[nodiscard]] float diagonal() const { return 2 * finest_.radius; }
  /// Renders the further views that stand-ins are fitted to: a few fine ones, or many coarse ones for a small stand-in.
  void prepareToFit(bool small);
  [[nodiscard]] uint32_t finestSideToFit() const { return fitted_.front().view.side; }
  /// Those that have a picture of `side` pixels, which is a power of two and at most finestSideToFit().
  [[nodiscard]] std::span<const ReferenceView> viewsToFit(uint32_t side) const;

  /// `expectedError` sets how finely the candidate is drawn.
  [[nodiscard]] Comparison compare(const SourceMesh& candidate, float expectedError) const;
  /// Tells only the coverage and the colour, for which fewer samples do.
  [[nodiscard]] Comparison compareMeans(const Patch& candidate) const;

 private:
  /// The first `fine` of the views get the finest size.
  void renderViews(std::vector<ReferenceView>& views, size_t count, size_t fine, uint32_t firstDirection) const;

  SourceMesh mesh_;
  const MaterialSampler& sampler_;
  OrthoView finest_;
  uint32_t leastSide_ = 0;  ///< Pictures with fewer pixels can't tell the coverage.
  uint32_t samplesAcrossForMeans_ = 0;
  /// Never fitted to: a stand-in with many vertices can match a few pictures, and be wrong from every other side.
  std::vector<ReferenceView> judged_;
  std::vector<ReferenceView> fitted_;
};

/// The samples across that suit levels of so many triangles.
uint32_t samplesAcrossFor(size_t triangles);

}  // namespace vgeo
