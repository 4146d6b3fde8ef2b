// The loose error: the pixel size at which a candidate's picture matches the source's.
#pragma once

#include "geometry/patch.h"
#include "measure/deviation.h"

namespace vgeo {

/// One view of the source at every power-of-two size, finest first.
struct Portrait {
  OrthoView view;  ///< Of the finest.
  std::vector<std::vector<Pixel>> sizes;
};

/// Some source foliage, with what candidates for it are fitted to and measured against. Lengths are in grid steps.
class Likeness {
 public:
  /// `samplesAcross` is a power of two: the finest pictures have half as many pixels.
  Likeness(Patch source, const Palette& palette, uint32_t samplesAcross);

  [[nodiscard]] const Patch& patch() const { return patch_; }
  [[nodiscard]] Surface surface() const { return {mesh_, palette_}; }
  [[nodiscard]] const TriangleIndex& index() const { return index_; }
  [[nodiscard]] const OrthoView& finestView() const { return finest_; }
  /// Paints the further views that stand-ins are fitted to. Cards need none.
  void prepareToFit(bool small);
  /// Each has a picture of `side` pixels, which is a power of two and at most the finest view's.
  [[nodiscard]] std::span<const Portrait> portraitsToFit(uint32_t side) const;
  [[nodiscard]] float diagonal() const { return 2 * finest_.radius; }
  [[nodiscard]] float area() const { return area_; }  ///< Clear texels included.

  /// Points on the opaque part, from kSampleTries tries.
  static constexpr size_t kSampleTries = 16000;
  [[nodiscard]] std::span<const SurfacePoint> samples() const { return samples_; }

  struct Verdict {
    float error = 0;        ///< Keeps the loose bound.
    float shadedError = 0;  ///< No less, and the light on the leaves matches too.
    float coverage = 1;     ///< The candidate's over the source's.
  };

  /// `expectedError` sets how finely the candidate is drawn.
  [[nodiscard]] Verdict judge(const Patch& candidate, float expectedError) const;

 private:
  void paintPortraits(size_t begin, size_t end);

  Patch patch_;
  SourceMesh mesh_;
  const Palette& palette_;
  TriangleIndex index_;
  float area_;
  std::vector<SurfacePoint> samples_;
  std::vector<glm::vec3> points_;
  OrthoView finest_;
  std::vector<Portrait> portraits_;
};

}  // namespace vgeo
