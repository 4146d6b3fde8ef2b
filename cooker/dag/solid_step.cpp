#include "dag/solid_step.h"

#include <algorithm>
#include <optional>

#include "dag/partition.h"
#include "geometry/parallel.h"
#include "geometry/simplify.h"

namespace vgeo {
namespace {

// A level that keeps more than this share of a group is not worth storing.
constexpr float kMaxKeptShare = 0.85F;
// Snapping moves a vertex by up to 0.87 steps, and nearly always by less than this.
constexpr float kSnapError = 0.75F;
// Samples miss the very peaks between them.
constexpr float kSamplingMargin = 1.02F;
// A result whose error is below this share of its mean edge is as good as halving gets.
constexpr float kGoodErrorPerEdge = 0.35F;
// A root that has stalled above this size is replaced by a tetrahedron.
constexpr size_t kMaxRootTriangles = 32;

/// The candidates for one group compete on measured error, weighed by the triangles that they keep.
class Contest {
 public:
  Contest(const GroupInput& input, const MeshContext& context, float samplesPerTriangle)
      : input_(input), context_(context), samplesPerTriangle_(samplesPerTriangle) {}

  [[nodiscard]] size_t target() const { return input_.patch.triangleCount() / 2; }
  [[nodiscard]] bool hasResult() const { return best_.has_value(); }

  /// Whether trying further candidates would be a waste of time.
  [[nodiscard]] bool isSettled() const {
    return best_ && cost(best_->patch) * best_->error <= kGoodErrorPerEdge * best_->patch.meanEdgeLength();
  }

  void enter(Patch patch, Method method) {
    const auto kept = static_cast<float>(patch.triangleCount());
    if (kept == 0 || kept > kMaxKeptShare * static_cast<float>(input_.patch.triangleCount())) return;
    const float toBeat = best_ ? best_->error * cost(best_->patch) / cost(patch) : kRootError;
    // The stored error adds the margins again.
    const float inherited = std::max((input_.error - kSnapError) / kSamplingMargin, kSnapError / 2);
    GroupError measured =
        measureGroup(context_.reference, input_.samples, patch, {inherited, toBeat, samplesPerTriangle_});
    if (measured.error >= toBeat) return;
    best_ = {std::move(patch), measured.error, method};
    fits_ = std::move(measured.fits);
  }

  std::optional<Reduction> finish() && {
    if (!best_) return {};
    best_->error = best_->error * kSamplingMargin + kSnapError;
    const float spacing = best_->patch.meanEdgeLength() * 1.5F / std::sqrt(samplesPerTriangle_);
    for (const uint32_t i : thinSamples(input_.samples, fits_, best_->patch.triangleCount(), spacing)) {
      best_->samples.push_back(input_.samples[i]);
      best_->sampleTriangles.push_back(fits_[i].triangle);
    }
    return std::move(best_);
  }

 private:
  /// On a smooth surface the error falls in step with the triangles. The square leans toward halving, which keeps
  /// the file small.
  [[nodiscard]] float cost(const Patch& patch) const {
    const float share = std::max(static_cast<float>(patch.triangleCount()) / static_cast<float>(target() + 1), 1.F);
    return share * share;
  }

  const GroupInput& input_;
  const MeshContext& context_;
  float samplesPerTriangle_;
  std::optional<Reduction> best_;
  std::vector<Fit> fits_;
};

bool hasSeams(const Patch& patch, std::span<const MaterialTraits> traits) {
  const std::vector<uint32_t> places = patch.places();
  return seamSides(patch, places, texturedUvSets(patch, traits)) != places;
}

struct Round {
  float samplesPerTriangle;
  bool isWhole;  ///< One group holds the whole frontier.
};

std::optional<Reduction> reduceGroup(std::span<const OpenCluster> members, const MeshContext& context,
                                     const Round& round) {
  GroupInput input = gatherGroup(members, context.reference.source.format);
  if (context.lockBorder)
    std::ranges::transform(input.locked, openVertices(input.patch), input.locked.begin(), std::bit_or());
  const Patch& patch = input.patch;
  const auto traits = context.reference.traits;

  Contest contest(input, context, round.samplesPerTriangle);
  const auto collapse = [&](CollapseOptions options) {
    contest.enter(collapseEdges(patch, input.locked, traits, options), Method::Collapse);
  };
  const size_t half = contest.target();
  collapse({.targetTriangles = half});
  if (!contest.isSettled()) collapse({.targetTriangles = half, .moveVertices = false});
  if (!contest.isSettled() && hasSeams(patch, traits)) {
    collapse({.targetTriangles = half, .crossSeams = true});
    if (!contest.isSettled()) collapse({.targetTriangles = half, .crossSeams = true, .moveVertices = false});
  }
  if (!contest.isSettled()) contest.enter(mergeVertices(patch, input.locked, half), Method::Merge);
  if (!contest.hasResult() && round.isWhole && !context.lockBorder && patch.triangleCount() > kMaxRootTriangles) {
    contest.enter(spanningTetrahedron(patch, traits), Method::Merge);
  }
  return std::move(contest).finish();
}

}  // namespace

void reduceSolid(Branch& branch, const MeshContext& context, size_t triangles, float maxError) {
  size_t groupTriangles = kGroupTriangles;
  for (uint32_t number = 0; branch.frontierTriangles() > triangles; ++number) {
    const size_t before = branch.frontierTriangles();
    const std::vector<Range> groups = partitionClusters(branch.frontier, groupTriangles, number);
    const Round round{samplesPerTriangle(before / 2), groups.size() == 1};
    std::vector<Branch> results(groups.size());
    parallelTasks(groups.size(), [&](size_t g) {
      const auto members = std::span(branch.frontier).subspan(groups[g].first, groups[g].count);
      const std::optional<Reduction> reduction = reduceGroup(members, context, round);
      if (reduction && reduction->error <= maxError) {
        results[g] = closeGroup(members, *reduction);
        context.progress(reduction->patch.triangleCount());
      } else {
        std::ranges::move(members, std::back_inserter(results[g].frontier));
      }
    });
    branch.frontier.clear();
    for (Branch& result : results) branch.append(std::move(result));

    // Stalled groups meet new neighbours in the next round. When most stall, larger groups have less border to lock.
    const size_t after = branch.frontierTriangles();
    if (static_cast<float>(after) <= kMaxKeptShare * static_cast<float>(before)) continue;
    if (round.isWhole || maxError < kRootError || groupTriangles > before) break;
    groupTriangles *= 2;
  }
}

}  // namespace vgeo
