#include "foliage/reference_pictures.h"

#include <algorithm>
#include <bit>

#include "geometry/parallel.h"
#include "geometry/snap.h"

namespace vgeo {
namespace {

// Fine pictures are costly, so there are few. Small levels differ more from side to side, and get many coarse ones.
constexpr uint32_t kJudgedViews = 12;
constexpr uint32_t kFineJudgedViews = 5;
constexpr uint32_t kFittedViews = 24;
constexpr uint32_t kFineFittedViews = 8;
constexpr uint32_t kCoarseSide = 64;
constexpr uint32_t kCoarsestSide = 2;
// A candidate is never drawn with fewer pixels across.
constexpr uint32_t kMinSide = 32;
// Bounds the time and the memory of a picture, which grow with its square.
constexpr uint32_t kMostSamplesAcross = 512;
// A large candidate has so many pixels that fewer views tell as much.
constexpr uint32_t kJudgedViewsIfLarge = 3;
constexpr size_t kLargeTriangles = 12000;
// With this many covered pixels in a view, chance moves the coverage of all views by under a hundredth.
constexpr float kLeastCoveredPixels = 150;

// Both leave room for what other directions see.
constexpr float kMaxCoverageChange = 0.05F;
constexpr float kMaxColourChange = 0.06F;

/// Calls `visit` with a picture at each of its sizes, finest first.
void forEachSize(SparsePicture picture, const auto& visit) {
  visit(picture);
  while (picture.side > kCoarsestSide) {
    picture = picture.halved();
    visit(picture);
  }
}

ReferenceView renderView(const Surface& surface, const OrthoView& view) {
  ReferenceView reference{view};
  forEachSize(rasteriseSparsely(surface.mesh, surface.sampler, view), [&](const SparsePicture& picture) {
    reference.sizes.push_back(picture.dense());
    reference.sums.emplace_back(picture);
  });
  return reference;
}

PictureSums sumsAgainst(const ReferenceView& source, const SparsePicture& candidate) {
  const size_t size = std::countr_zero(source.view.side / candidate.side);
  return source.sums[size].against(source.sizes[size], candidate);
}

float coveredShare(std::span<const ReferenceView> views) {
  float sum = 0;
  for (const ReferenceView& reference : views) {
    for (const Pixel& pixel : reference.sizes.back()) sum += pixel.coverage;
  }
  return sum / static_cast<float>(views.size() * kCoarsestSide * kCoarsestSide);
}

}  // namespace

bool Comparison::keepsMean() const {
  return std::abs(whole().coverage - 1) <= kMaxCoverageChange && whole().colour <= kMaxColourChange;
}

// A difference falls about as 1 / pixel size.
float Comparison::pixelFor(float PictureDifference::* difference, float tolerated) const {
  float pixel = finestPixel;
  if (sizes[0].*difference <= tolerated) return pixel * sizes[0].*difference / tolerated;
  for (size_t i = 1; i < sizes.size(); ++i, pixel *= 2) {
    if (sizes[i].*difference > tolerated) continue;
    const float before = 1 / sizes[i - 1].*difference;
    return pixel * (1 + (1 / tolerated - before) / (1 / std::max(sizes[i].*difference, 1e-3F) - before));
  }
  return pixel;
}

ReferencePictures::ReferencePictures(const Patch& source, const MaterialSampler& sampler, uint32_t samplesAcross)
    : mesh_(toSourceMesh(source)), sampler_(sampler), finest_(frame(mesh_)) {
  finest_.subsamples = 2;
  finest_.side = samplesAcross / finest_.subsamples;
  finest_.up = kLeaningUp;
  renderViews(judged_, kFineJudgedViews, kFineJudgedViews, 0);
  constexpr float kMostSide = kMostSamplesAcross / 2.F;
  const float needed = std::sqrt(kLeastCoveredPixels / std::max(coveredShare(judged_), 1e-9F));
  leastSide_ = std::bit_ceil(static_cast<uint32_t>(std::min(needed, kMostSide)));
  samplesAcrossForMeans_ =
      finest_.subsamples * std::max(static_cast<uint32_t>(std::min(needed, kMostSide)) + 1, kMinSide);
  if (leastSide_ > finest_.side) {
    finest_.side = leastSide_;
    judged_.clear();
  }
  renderViews(judged_, kJudgedViews, kFineJudgedViews, 0);
}

void ReferencePictures::renderViews(std::vector<ReferenceView>& views, size_t count, size_t fine,
                                    uint32_t firstDirection) const {
  const size_t rendered = views.size();
  views.resize(std::max(count, rendered));
  parallelTasks(views.size() - rendered, [&](size_t task) {
    const size_t i = rendered + task;
    OrthoView view = finest_;
    view.toEye = viewDirection(firstDirection + i);
    // Ground has no underside, and no level should be refused for having one.
    if (firstDirection == 0) view.toEye.y = std::abs(view.toEye.y);
    if (i >= fine) view.side = std::min(view.side, std::max(kCoarseSide, leastSide_));
    views[i] = renderView(surface(), view);
  });
}

void ReferencePictures::prepareToFit(bool small) {
  renderViews(fitted_, small ? kFittedViews : kFineFittedViews, small ? 0 : kFineFittedViews, kJudgedViews);
}

std::span<const ReferenceView> ReferencePictures::viewsToFit(uint32_t side) const {
  const auto isFineEnough = [&](const ReferenceView& reference) { return reference.view.side >= side; };
  return {fitted_.begin(), std::ranges::partition_point(fitted_, isFineEnough)};
}

Comparison ReferencePictures::compare(const SourceMesh& candidate, float expectedError) const {
  // So that the finest size is finer than the one at which the pictures come to match. Raising it costs time.
  constexpr float kPixelsPerError = 2.5F;
  const float wanted = std::min(kPixelsPerError * diagonal() / expectedError, static_cast<float>(finest_.side));
  const uint32_t side =
      std::min(std::max({std::bit_ceil(static_cast<uint32_t>(wanted)), kMinSide, leastSide_}), finest_.side);

  size_t views = side <= judged_.back().view.side ? kJudgedViews : kFineJudgedViews;
  if (candidate.triangleCount() > kLargeTriangles) views = kJudgedViewsIfLarge;
  std::vector<std::vector<PictureSums>> sums(views);
  parallelTasks(views, [&](size_t i) {
    OrthoView view = judged_[i].view;
    view.side = side;
    forEachSize(rasteriseSparsely(candidate, sampler_, view),
                [&](const SparsePicture& picture) { sums[i].push_back(sumsAgainst(judged_[i], picture)); });
  });

  Comparison comparison{diagonal() / static_cast<float>(side)};
  for (size_t size = 0; size < sums[0].size(); ++size) {
    PictureSums all;
    for (const std::vector<PictureSums>& ofView : sums) all.add(ofView[size]);
    comparison.sizes.push_back(all.difference());
  }
  return comparison;
}

Comparison ReferencePictures::compareMeans(const Patch& candidate) const {
  const SourceMesh mesh = toSourceMesh(candidate);
  std::vector<PictureSums> sums(candidate.triangleCount() > kLargeTriangles ? kJudgedViewsIfLarge : kJudgedViews);
  parallelTasks(sums.size(), [&](size_t i) {
    OrthoView view = judged_[i].view;
    view.side = kCoarsestSide;
    view.subsamples = samplesAcrossForMeans_ / kCoarsestSide;
    sums[i] = sumsAgainst(judged_[i], rasteriseSparsely(mesh, sampler_, view, Normals::LeftZero));
  });
  PictureSums all;
  for (const PictureSums& ofView : sums) all.add(ofView);
  return {diagonal() / kCoarsestSide, {all.difference()}};
}

uint32_t samplesAcrossFor(size_t triangles) {
  // That is 16 samples of the picture for each triangle. Raising it tells finer differences, and takes longer.
  constexpr float kSamplesPerRootTriangle = 4;
  constexpr uint32_t kFewest = 64;
  const auto wanted = static_cast<uint32_t>(kSamplesPerRootTriangle * std::sqrt(static_cast<float>(triangles)));
  return std::clamp(std::bit_ceil(wanted), kFewest, kMostSamplesAcross);
}

}  // namespace vgeo
