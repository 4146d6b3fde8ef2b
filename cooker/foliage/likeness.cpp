#include "foliage/likeness.h"

#include <algorithm>
#include <bit>

#include "geometry/parallel.h"
#include "geometry/snap.h"

namespace vgeo {
namespace {

// Fine pictures are costly, so there are few. Small stand-ins are fitted to many coarse ones.
// The first views judge, and are never fitted to: a stand-in with many vertices can match a few pictures exactly, and
// be wrong from every other side.
constexpr uint32_t kJudgedViews = 6;
constexpr uint32_t kFineViews = kJudgedViews + 8;
constexpr uint32_t kViews = kJudgedViews + 24;
// A large candidate has so many pixels that fewer views tell as much.
constexpr uint32_t kJudgedViewsIfLarge = 3;
constexpr size_t kLargeTriangles = 12000;
constexpr uint32_t kCoarseSide = 64;
constexpr uint32_t kCoarsestSide = 2;
constexpr size_t kCandidateSamples = 3500;

// Pictures match when their coverage differs, pixel by pixel, by this share of the covered area.
constexpr float kMatchingMismatch = 0.3F;
// Inside a dense crown, coverage can't tell many small leaves from a few large ones, but the light on them can.
constexpr float kMatchingShading = 0.5F;
// A crown that is this much too thin, too dense or off in colour pops at every size at which it can be made out.
constexpr float kMaxCoverageChange = 0.07F;
constexpr float kMaxColourChange = 0.07F;
constexpr float kSmallestPlantPx = 8;
// The bound allows 2.5 errors. The rest is room for the samples' noise.
constexpr float kErrorsPerReach = 2.4F;

float areaOf(const Patch& patch) {
  double area = 0;
  for (size_t t = 0; t < patch.triangleCount(); ++t) area += glm::length(areaVector(patch.triangle(t))) / 2;
  return static_cast<float>(area);
}

std::vector<Pixel> halve(std::span<const Pixel> picture, size_t side) {
  std::vector<Pixel> half(side * side / 4);
  for (size_t y = 0; y < side; ++y) {
    for (size_t x = 0; x < side; ++x) {
      Pixel& sum = half[y / 2 * (side / 2) + x / 2];
      const Pixel& pixel = picture[y * side + x];
      sum = {sum.albedo + pixel.albedo / 4.F, sum.coverage + pixel.coverage / 4, sum.normal + pixel.normal / 4.F};
    }
  }
  return half;
}

Portrait paint(const Surface& surface, const OrthoView& view) {
  Portrait portrait{view};
  portrait.sizes.push_back(rasterise(surface.mesh, surface.palette, view));
  for (size_t side = view.side; side > kCoarsestSide; side /= 2)
    portrait.sizes.push_back(halve(portrait.sizes.back(), side));
  return portrait;
}

/// `mismatches` belong to pixels of `pixel`, twice that, and so on. Mismatch falls about as 1 / pixel size.
float matchingPixel(std::span<const float> mismatches, float pixel) {
  if (mismatches[0] <= kMatchingMismatch) return pixel * mismatches[0] / kMatchingMismatch;
  for (size_t i = 1; i < mismatches.size(); ++i, pixel *= 2) {
    if (mismatches[i] > kMatchingMismatch) continue;
    const float along =
        (1 / kMatchingMismatch - 1 / mismatches[i - 1]) / (1 / std::max(mismatches[i], 1e-3F) - 1 / mismatches[i - 1]);
    return pixel * (1 + along);
  }
  return pixel;
}

}  // namespace

Likeness::Likeness(Patch source, const Palette& palette, uint32_t samplesAcross)
    : patch_(std::move(source)),
      mesh_(toSourceMesh(patch_)),
      palette_(palette),
      index_(mesh_.positions, mesh_.indices),
      area_(areaOf(patch_)),
      samples_(sampleSurface(surface(), kSampleTries)),
      points_(positionsOf(samples_)),
      finest_(frame(mesh_)),
      portraits_(kViews) {
  finest_.subsamples = 2;
  finest_.side = samplesAcross / finest_.subsamples;
  paintPortraits(0, kJudgedViews);
}

void Likeness::paintPortraits(size_t begin, size_t end) {
  parallelTasks(end - begin, [&](size_t task) {
    const size_t i = begin + task;
    if (!portraits_[i].sizes.empty()) return;
    OrthoView view = finest_;
    view.toEye = viewDirection(i);
    if (i >= kFineViews) view.side = std::min(view.side, kCoarseSide);
    portraits_[i] = paint(surface(), view);
  });
}

void Likeness::prepareToFit(bool small) { paintPortraits(kJudgedViews, small ? kViews : kFineViews); }

std::span<const Portrait> Likeness::portraitsToFit(uint32_t side) const {
  const bool hasCoarse = side <= kCoarseSide && !portraits_.back().sizes.empty();
  return std::span(portraits_).first(hasCoarse ? kViews : kFineViews).subspan(kJudgedViews);
}

Likeness::Verdict Likeness::judge(const Patch& candidate, float expectedError) const {
  constexpr float kSamplesPerError = 5;
  constexpr uint32_t kMinSide = 64;
  const SourceMesh mesh = toSourceMesh(candidate);
  const Surface cut{mesh, palette_};
  const uint32_t finest = finest_.side;
  const float wantedSide = std::min(kSamplesPerError / 2 * diagonal() / expectedError, static_cast<float>(finest));
  const uint32_t side = std::min(std::max(std::bit_ceil(static_cast<uint32_t>(wantedSide)), kMinSide), finest);
  const size_t skipped = std::countr_zero(finest / side);

  const size_t views = candidate.triangleCount() > kLargeTriangles ? kJudgedViewsIfLarge : kJudgedViews;
  std::vector<Portrait> portraits(views);
  std::array<float, 2> reach{};
  parallelTasks(views + 2, [&](size_t i) {
    if (i == views) reach[0] = deviationOf(points_, {mesh.positions, mesh.indices}).p994;
    if (i == views + 1) reach[1] = deviationOf(positionsOf(sampleSurface(cut, kCandidateSamples)), index_).p994;
    if (i >= views) return;
    OrthoView view = portraits_[i].view;
    view.side = side;
    portraits[i] = paint(cut, view);
  });

  std::vector<float> mismatches;
  std::vector<float> shadings;
  PictureDifference difference;
  for (size_t size = 0; size < portraits[0].sizes.size(); ++size) {
    PictureSums sums;
    for (size_t i = 0; i < views; ++i) sums.add(portraits_[i].sizes[size + skipped], portraits[i].sizes[size]);
    difference = sums.difference();
    mismatches.push_back(difference.mismatch);
    shadings.push_back(difference.shading * (kMatchingMismatch / kMatchingShading));
  }
  float error = std::max({matchingPixel(mismatches, diagonal() / static_cast<float>(side)), reach[0] / kErrorsPerReach,
                          reach[1] / kErrorsPerReach});
  if (std::abs(difference.coverage - 1) > kMaxCoverageChange || difference.colour > kMaxColourChange) {
    error = std::max(error, diagonal() / kSmallestPlantPx);
  }
  return {error, std::max(error, matchingPixel(shadings, diagonal() / static_cast<float>(side))), difference.coverage};
}

}  // namespace vgeo
