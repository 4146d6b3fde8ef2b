#include "dag/reduce_group.h"

#include <algorithm>

#include "geometry/simplify.h"

namespace vgeo {
namespace {

// Snapping moves a vertex by up to 0.87 steps, and nearly always by less than this.
constexpr float kSnapError = 0.7F;
// A result whose error is below this share of its typical triangle's size is as good as halving gets.
constexpr float kGoodErrorPerSize = 0.25F;
// So is one that has grown by no more than this, which is what halving does to a smooth surface.
constexpr float kGoodGrowth = 1.7F;
// Hard surfaces often lose a quarter of their triangles for nothing, and their shape with the next quarter.
constexpr float kGentleShare = 0.72F;
constexpr float kPoorErrorPerSize = 1.5F;
// Merged vertices shade worse than their error says.
constexpr float kMergePenalty = 1.25F;
constexpr size_t kTrianglesPerPin = 12;
constexpr int kPinRounds = 3;
// A root that has stalled above this size is replaced by a tetrahedron.
constexpr size_t kMaxRootTriangles = 32;

/// Samples miss the very peaks between them. Sparse ones miss more, and on a level of few triangles, which has the
/// densest, one missed peak is more than a thousandth of the area.
float samplingMargin(float samplesPerTriangle) {
  return 1.04F + 0.04F / std::sqrt(samplesPerTriangle) + std::min(0.004F * samplesPerTriangle, 0.08F);
}

class Contest {
 public:
  Contest(const GroupInput& input, const Reference& reference, float samplesPerTriangle)
      : input_(input),
        reference_(reference),
        samplesPerTriangle_(samplesPerTriangle),
        inherited_(std::max((input.error - kSnapError) / samplingMargin(samplesPerTriangle), kSnapError)) {}

  [[nodiscard]] size_t target() const { return input_.patch.triangleCount() / 2; }
  [[nodiscard]] const Patch* best() const { return best_ ? &best_->patch : nullptr; }

  /// The error that no candidate needs to beat.
  [[nodiscard]] float goodEnough() const {
    return std::max(kGoodGrowth * inherited_, kGoodErrorPerSize * best_->patch.typicalSize());
  }
  [[nodiscard]] bool isSettled() const { return settled_; }

  /// Whether the best so far has lost its shape, or kept too many triangles.
  [[nodiscard]] bool isPoor() const {
    return !best_ || score_ > std::max(inherited_, kPoorErrorPerSize * best_->patch.typicalSize());
  }

  [[nodiscard]] std::vector<Outlier> outliers() const {
    if (!best_ || settled_) return {};
    // Where attributes set the error, nearer samples would gain nothing.
    const float tolerated = std::max(goodEnough(), std::min(best_->error / 2, best_->patch.typicalSize()));
    return findOutliers(samples_, fits_, best_->patch, tolerated, target() / kTrianglesPerPin + 1);
  }

  /// Returns whether the candidate is the best so far.
  bool enter(Patch patch, Method method) {
    const auto kept = static_cast<float>(patch.triangleCount());
    if (kept == 0 || kept > kMaxKeptShare * static_cast<float>(input_.patch.triangleCount())) return false;
    // On a smooth surface the error falls in step with the triangles. The square leans toward halving, which keeps
    // the file small.
    const float excess = std::max(kept / static_cast<float>(target() + 1), 1.F);
    const float weight = excess * excess * (method == Method::Merge ? kMergePenalty : 1);
    const float toBeat = score_ / weight;
    if (toBeat <= inherited_) return false;
    GroupError measured = measureGroup(
        reference_, input_.samples, input_.error > 0 && samplesPerTriangle_ >= kSparseSamples ? &input_.patch : nullptr,
        patch, {inherited_, toBeat, samplesPerTriangle_});
    if (measured.error >= toBeat) return false;
    best_ = {std::move(patch), measured.error, method};
    samples_ = std::move(measured.samples);
    fits_ = std::move(measured.fits);
    score_ = measured.error * weight;
    settled_ = score_ <= goodEnough();
    return true;
  }

  std::optional<Reduction> finish() && {
    if (!best_) return {};
    best_->error = best_->error * samplingMargin(samplesPerTriangle_) + kSnapError;
    const float spacing = sampleSpacing(best_->patch, best_->error, samplesPerTriangle_);
    for (const uint32_t i : thinSamples(samples_, fits_, best_->patch.triangleCount(), spacing)) {
      best_->samples.push_back(samples_[i]);
      best_->sampleTriangles.push_back(fits_[i].triangle);
    }
    return std::move(best_);
  }

 private:
  const GroupInput& input_;
  const Reference& reference_;
  float samplesPerTriangle_;
  float inherited_;  ///< The members' error without the margins that finish() adds again.
  std::optional<Reduction> best_;
  Samples samples_;
  std::vector<Fit> fits_;
  float score_ = kRootError;
  bool settled_ = false;
};

bool hasSeams(const Patch& patch, std::span<const MaterialTraits> traits) {
  const std::vector<uint32_t> places = patch.places();
  return seamSides(patch, places, uvSetsOf(patch, traits)) != places;
}

/// Locks the input where the last result strayed most. A locked vertex holds a tip in place, but only a locked
/// triangle keeps a piece from vanishing.
void pin(const Patch& patch, std::span<const Outlier> outliers, std::vector<uint8_t>& locked) {
  const TriangleIndex index(patch.positions(), patch.indices);
  const std::vector<uint32_t> places = patch.places();
  uint32_t hint = 0;
  const float size = patch.typicalSize();
  for (const Outlier& outlier : outliers) {
    const auto corners =
        std::span(patch.indices).subspan(size_t{3} * index.nearest({.point = outlier.point}, hint).triangle, 3);
    const uint32_t nearest =
        std::ranges::min(corners, {}, [&](uint32_t v) { return glm::distance(patch.position(v), outlier.point); });
    const bool wholeTriangle = locked[places[nearest]] != 0 || outlier.distance > size;
    for (const uint32_t v : corners) locked[places[v]] |= wholeTriangle || v == nearest ? 1 : 0;
  }
  for (size_t v = 0; v < locked.size(); ++v) locked[v] = locked[places[v]];
}

}  // namespace

std::optional<Reduction> reduceGroup(const GroupInput& input, const Reference& reference,
                                     const ReduceOptions& options) {
  Contest contest(input, reference, options.samplesPerTriangle);
  std::vector<uint8_t> locked = input.locked;
  const auto collapse = [&](const CollapseOptions& how) {
    return !contest.isSettled() &&
           contest.enter(collapseEdges(input.patch, locked, reference.traits, how), Method::Collapse);
  };
  CollapseOptions how{.targetTriangles = contest.target()};
  collapse(how);
  if (!contest.isSettled() && hasSeams(input.patch, reference.traits)) {
    how.crossSeams = collapse({.targetTriangles = contest.target(), .crossSeams = true});
  }
  for (int round = 0, failures = 0; round < kPinRounds && failures < 2; ++round) {
    const std::vector<Outlier> outliers = contest.outliers();
    if (outliers.empty()) break;
    pin(input.patch, outliers, locked);
    failures += collapse(how) ? 0 : 1;
  }
  collapse(
      {static_cast<size_t>(kGentleShare * static_cast<float>(input.patch.triangleCount())), how.crossSeams, false});
  if (contest.isPoor()) contest.enter(mergeVertices(input.patch, input.locked, contest.target()), Method::Merge);
  if (contest.best() == nullptr && options.mustReduce && input.patch.triangleCount() > kMaxRootTriangles) {
    contest.enter(spanningTetrahedron(input.patch, reference.traits), Method::Merge);
  }
  return std::move(contest).finish();
}

}  // namespace vgeo
