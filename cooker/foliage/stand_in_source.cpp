#include "foliage/stand_in_source.h"

#include <algorithm>

#include "geometry/parallel.h"
#include "geometry/snap.h"

namespace vgeo {
namespace {

// Points on a candidate, for its distance to the source. Raising it makes that figure steadier, and slower to find.
constexpr size_t kCandidateSamples = 3500;
// Inside a dense crown, coverage can't tell many small leaves from a few large ones, but the light on them can.
constexpr float kMatchingShading = 0.5F;
// The bound allows 2.5 errors. The rest is room for the samples' noise.
constexpr float kErrorsPerReach = 2.4F;

}  // namespace

StandInSource StandInSource::of(Patch source, const DrawPictures& draw, size_t sampleTries) {
  std::optional<TriangleIndex> index;
  SideTask indexing;
  indexing.start([&] { index.emplace(source.positions(), source.indices); });
  ReferencePictures pictures = draw(source);
  indexing.wait();
  return {std::move(source), std::move(pictures), std::move(index).value(), sampleTries};
}

StandInSource::StandInSource(Patch source, ReferencePictures pictures, TriangleIndex index, size_t sampleTries)
    : ReferencePictures(std::move(pictures)),
      patch_(std::move(source)),
      index_(std::move(index)),
      area_(patch_.area()),
      areaShares_(areaShares(surface().mesh)),
      sampleTries_(sampleTries),
      samples_(sample(sampleTries)),
      points_(positionsOf(samples_)) {}

const OutsideViews& StandInSource::outside() { return outside_ ? *outside_ : outside_.emplace(surface()); }

std::span<const float> StandInSource::exposures() {
  if (exposures_.empty()) exposures_ = outside().exposures(surface(), samples_);
  return exposures_;
}

StandInSource::Verdict StandInSource::judge(const Patch& candidate, float expectedError, float sourceError) const {
  const SourceMesh mesh = toSourceMesh(candidate);
  std::optional<TriangleIndex> index;
  std::vector<glm::vec3> points;
  SideTask preparing;
  preparing.start([&] {
    index.emplace(mesh.positions, mesh.indices);
    points = positionsOf(sampleSurface({mesh, surface().sampler}, kCandidateSamples));
  });
  const Comparison comparison = compare(mesh, expectedError);
  preparing.wait();

  const float matching = comparison.pixelFor(&PictureDifference::mismatch, kMatchingMismatch);
  const float harmless = kErrorsPerReach * matching;
  std::array<float, 2> reach{};
  parallelTasks(reach.size(), [&](size_t way) {
    reach[way] =
        (way == 0 ? deviationOf(points_, index.value(), harmless) : deviationOf(points, index_, harmless)).p994;
  });
  // The candidate's differences from the source and the source's own are independent, so their squares add up.
  const float own = std::max({matching, reach[0] / kErrorsPerReach, reach[1] / kErrorsPerReach});
  const float error = glm::length(glm::vec2(own, sourceError));
  return {.error = error,
          .shadedError = std::max(error, comparison.pixelFor(&PictureDifference::shading, kMatchingShading)),
          .coverage = comparison.whole().coverage,
          .keepsMean = comparison.keepsMean()};
}

}  // namespace vgeo
