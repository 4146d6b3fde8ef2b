// The source that stand-ins are built from, and the loose error: the pixel size at which a candidate's picture
// matches the source's.
#pragma once

#include <optional>

#include "foliage/reference_pictures.h"
#include "measure/visibility.h"

namespace vgeo {

/// Pictures match when their coverage differs, pixel by pixel, by this share of the covered area.
inline constexpr float kMatchingMismatch = 0.3F;

using DrawPictures = std::function<ReferencePictures(const Patch& source)>;

/// Some source geometry, with all that stand-ins for it are built from and measured against.
class StandInSource : public ReferencePictures {
 public:
  /// Raising it finds smaller stray pieces, and slows the judging of every candidate.
  static constexpr size_t kSampleTries = 16000;

  /// `draw` is called while the index is made.
  static StandInSource of(Patch source, const DrawPictures& draw, size_t sampleTries = kSampleTries);

  [[nodiscard]] const Patch& patch() const { return patch_; }
  [[nodiscard]] const TriangleIndex& index() const { return index_; }
  [[nodiscard]] float area() const { return area_; }  ///< Clear texels included.
  /// Points on the opaque area.
  [[nodiscard]] std::span<const SurfacePoint> samples() const { return samples_; }

  [[nodiscard]] size_t sampleTries() const { return sampleTries_; }  ///< Over all of the area.
  [[nodiscard]] std::vector<SurfacePoint> sample(size_t tries) const {
    return sampleSurface(surface(), areaShares_, tries);
  }

  /// These two are found when first asked for.
  const OutsideViews& outside();
  std::span<const float> exposures();  ///< Of the samples.

  struct Verdict {
    float error = 0;        ///< Keeps the loose bound, if the mean is kept.
    float shadedError = 0;  ///< No less, and the light on the leaves matches too.
    float coverage = 1;     ///< The candidate's over the source's.
    bool keepsMean = false;
  };

  /// `expectedError` is as for `compare`. `sourceError` is how far the source itself is from full detail.
  [[nodiscard]] Verdict judge(const Patch& candidate, float expectedError, float sourceError) const;

 private:
  StandInSource(Patch source, ReferencePictures pictures, TriangleIndex index, size_t sampleTries);

  Patch patch_;
  TriangleIndex index_;
  float area_;
  std::vector<double> areaShares_;
  size_t sampleTries_;
  std::vector<SurfacePoint> samples_;
  std::vector<glm::vec3> points_;
  std::optional<OutsideViews> outside_;
  std::vector<float> exposures_;
};

}  // namespace vgeo
