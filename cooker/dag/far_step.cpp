#include "dag/far_step.h"

#include <algorithm>

#include "dag/far_candidates.h"
#include "dag/reduce_group.h"

namespace vgeo {
namespace {

// A frontier this small is cheap at any distance, so no level after it is worth a change of its picture.
constexpr size_t kFreeTriangles = 32;
// A frontier of up to this size is drawn to check its coverage, and may be collapsed as one group.
constexpr size_t kWatchedTriangles = 64000;
// Levels whose error is under this share of the diagonal are left to the ordinary rounds: no stand-in is that fine.
constexpr float kFinestFarError = 1.F / 90;
// Of the frontier's triangles, at the first try. Raising it gives more levels, in shorter steps.
constexpr float kKeptShare = 0.58F;
// Of the most triangles that a level may have. The rest is left for remnants.
constexpr float kShareWithoutRemnants = 0.85F;
// A shorter step of collapses often serves where the usual one has failed: if that came at most this many times too
// late, or in a frontier so small that one collapse can wreck it.
constexpr float kCloseLateness = 1.25F;
constexpr size_t kMostFragileTriangles = 64;
// A stand-in loses the textures, so among levels that all come too late it has to be clearly better.
constexpr float kStandInPenalty = 1.1F;

// Drawing and indexing a larger source would double the cook's memory, so a level of this size stands for it. That
// still has two triangles for each sample of the finest picture.
constexpr size_t kMostDrawnSourceTriangles = 2'000'000;
constexpr size_t kFineLevelTriangles = 500'000;

size_t shareOf(size_t triangles, float share) { return static_cast<size_t>(share * static_cast<float>(triangles)); }

/// The largest error up to which a level of `triangles` has no more of them than its square has pixels.
float affordableError(float diagonal, size_t triangles) {
  constexpr float kMargin = 1.01F;  // Keeps a level that comes just in time clear of the limit.
  const size_t counted = std::min(triangles, kMostFarTriangles + kMostFarTriangles / 32);
  return diagonal / (triangles <= kFreeTriangles ? 2 : kMargin * std::sqrt(static_cast<float>(counted)));
}

/// Every level is measured against the original and replaces the whole frontier, so they form a plain list.
class FarReducer {
 public:
  FarReducer(const Branch& branch, Original original, const DrawPictures& draw, const WholeContext& context)
      : branch_(branch),
        context_(context),
        sourceError_(original.error),
        bound_(original.bound),
        drawn_(std::move(original.drawn)),
        candidates_(std::move(original.patch), draw, context, branch.frontierTriangles()) {}

  std::vector<Reduction> levelsDownTo(size_t triangles) && {
    while (hasParts() || frontierTriangles() > triangles) {
      if (!step()) break;
    }
    return std::move(levels_);
  }

 private:
  // The frontier is the last level, or the branch's before the first.
  [[nodiscard]] bool hasParts() const { return levels_.empty() && branch_.hasParts(); }
  [[nodiscard]] size_t frontierTriangles() const {
    return levels_.empty() ? branch_.frontierTriangles() : levels_.back().patch.triangleCount();
  }
  [[nodiscard]] float frontierError() const { return levels_.empty() ? branch_.frontierError() : levels_.back().error; }

  bool step() {
    constexpr size_t kFewestTriangles = 8;  // Half of this is a tetrahedron, the smallest closed surface.
    before_ = frontierTriangles();
    affordable_ = std::max(affordableError(candidates_.diagonal(), before_), frontierError());
    best_.reset();
    // A level that replaces parts must halve them, or they would be cheaper to keep.
    most_ = std::min(shareOf(before_, hasParts() ? 0.5F : kMaxKeptShare), kMostFarTriangles);
    const size_t gentler = shareOf(most_, kShareWithoutRemnants);
    size_t target = std::min(shareOf(before_, kKeptShare), gentler);
    tryUntilInTime(target, gentler);
    // A level that changes the mean would stay until the model is a pixel wide, so a smaller one may come sooner.
    while (before_ > kFreeTriangles && !bestKeepsMean() && target > kFewestTriangles) {
      affordable_ = std::max(affordable_, affordableError(candidates_.diagonal(), target));
      target /= 2;
      if (!tryCollapse(target)) tryStandIns(target);
    }
    if (!best_) return false;
    if (!bestKeepsMean() && isFrontierFree()) return false;
    keep(std::move(*best_));
    return true;
  }

  /// Collapses come first, since they keep the textures and are quick.
  void tryUntilInTime(size_t target, size_t gentler) {
    if (tryCollapse(target)) return;
    const bool hasGentler = gentler > target && before_ > kFreeTriangles;
    const bool wasClose = bestKeepsMean() && best_->error <= kCloseLateness * affordable_;
    const bool collapsesFirst = wasClose || before_ <= kMostFragileTriangles;
    if (hasGentler && collapsesFirst && tryCollapse(gentler)) return;
    if (tryStandIns(target) || !hasGentler) return;
    if (collapsesFirst || !tryCollapse(gentler)) tryStandIns(gentler);
  }

  [[nodiscard]] bool bestKeepsMean() const { return best_ && best_->keepsMean; }
  [[nodiscard]] bool isFrontierFree() const { return before_ <= kFreeTriangles && !hasParts(); }

  /// A stand-in is better made anew.
  [[nodiscard]] bool canCollapse() const {
    if (before_ > kWatchedTriangles) return false;
    if (!levels_.empty()) return !std::ranges::all_of(levels_.back().patch.materials, isStandIn);
    return hasParts() ? !std::ranges::all_of(drawn_.materials, isStandIn)
                      : !std::ranges::all_of(branch_.frontier, &OpenCluster::baked);
  }

  [[nodiscard]] GroupInput frontier() const {
    if (!levels_.empty()) return {.patch = tidy(levels_.back().patch), .error = frontierError()};
    return hasParts() ? GroupInput{drawn_} : gatherGroup(branch_.frontier, candidates_.format());
  }

  [[nodiscard]] FarTarget targetOf(size_t triangles) const {
    return {.triangles = std::max<size_t>(triangles, 4),
            .spareTriangles = most_ - triangles,
            .error = std::max(affordable_ - sourceError_, affordable_ / 2)};
  }

  // These two return whether they found a level that comes in time.

  bool tryCollapse(size_t triangles) {
    if (!canCollapse()) return false;
    FarTarget target = targetOf(triangles);
    if (!hasParts() && before_ > 2 * kMostFarTriangles) target.triangles = before_ / 2;
    return candidates_.offerCollapses(frontier(), target, std::bind_front(&FarReducer::consider, this));
  }

  bool tryStandIns(size_t triangles) {
    if (isFrontierFree() && canCollapse()) return false;
    return candidates_.offerStandIns(targetOf(triangles), std::bind_front(&FarReducer::consider, this));
  }

  bool consider(FarLevel level) {
    const auto rank = [](const FarLevel& l) {
      const float late = l.error * std::sqrt(std::sqrt(static_cast<float>(l.patch.triangleCount())));
      return std::pair(!l.keepsMean, late * (l.method == Method::Voxels ? kStandInPenalty : 1));
    };
    if (level.patch.indices.empty() || level.patch.triangleCount() > shareOf(before_, kMaxKeptShare)) return false;
    level.error += sourceError_;
    const bool isInTime = level.keepsMean && level.error <= affordable_;
    if (isInTime || !best_ || rank(level) < rank(*best_)) best_ = std::move(level);
    return isInTime;
  }

  void keep(FarLevel level) {
    // Better colours and light are worth keeping a level for only while it has this many pixels for each triangle.
    constexpr float kPixelsPerTriangle = 1.7F;
    const float lookLimit = candidates_.diagonal() / std::sqrt(kPixelsPerTriangle * static_cast<float>(before_));
    // Guards lapse at an error, so in a mesh with overlays no level may have less than the one that it was made from.
    const float inherited = context_.guards.empty() ? branch_.frontierError() : frontierError();
    const float error = std::max(
        {level.error, inherited, std::min(level.lookError, lookLimit), level.keepsMean ? 1 : candidates_.diagonal()});
    // A larger level whose error is no lower would never be drawn, and would hold this one back.
    while (!levels_.empty() && levels_.back().error >= error) levels_.pop_back();
    context_.progress(level.patch.triangleCount());
    levels_.push_back({.patch = std::move(level.patch), .error = error, .method = level.method, .bound = bound_});
  }

  const Branch& branch_;
  const WholeContext& context_;
  float sourceError_;
  Bound bound_;
  Patch drawn_;
  FarCandidates candidates_;
  std::vector<Reduction> levels_;

  // Of the step at hand.
  size_t before_ = 0;     ///< The frontier's triangles.
  size_t most_ = 0;       ///< The most that its level may have.
  float affordable_ = 0;  ///< A level comes in time if its error is at most this.
  std::optional<FarLevel> best_;
};

ReferencePictures picturesOf(const Patch& patch, const MaterialSampler& sampler, size_t triangles) {
  return {patch, sampler, samplesAcrossFor(std::min(triangles, kMostFarTriangles))};
}

/// The frontier if it is as good as the source, since a large source is slow to draw. Else `finer`, or the source.
Original originalOf(const Branch& branch, std::optional<Original> finer, const MeshContext& context, float diagonal) {
  // Shares of the diagonal and of the source's area. Every far level adds that error to its own, and a frontier
  // that has lost area has lost pieces.
  constexpr float kMostError = 1.F / 256;
  constexpr float kLeastArea = 0.9F;
  const Patch& source = context.reference.source;
  if (branch.frontierError() <= kMostError * diagonal) {
    GroupInput frontier = gatherGroup(branch.frontier, source.format);
    if (frontier.patch.area() >= kLeastArea * source.area()) return {std::move(frontier.patch), frontier.error};
  }
  return finer ? *std::move(finer) : Original{tidy(source)};
}

}  // namespace

std::vector<Reduction> findFarLevels(const Branch& branch, Original original, const WholeContext& context,
                                     size_t triangles) {
  const auto draw = [&](const Patch& source) {
    return picturesOf(source, context.sampler, branch.frontierTriangles());
  };
  return FarReducer(branch, std::move(original), draw, context).levelsDownTo(triangles);
}

void reduceWholeSolid(Branch& branch, const MeshContext& context, float diagonal) {
  if (branch.frontierTriangles() <= kRootTriangles) return;
  SolidRounds rounds(branch, context);
  const auto stepTo = [&](size_t triangles, const SolidRounds::Review& review) {
    while (branch.frontierTriangles() > triangles) {
      const float maxError =
          std::max(affordableError(diagonal, branch.frontierTriangles()), kFinestFarError * diagonal);
      if (!rounds.step(maxError, review)) return false;
    }
    return true;
  };
  bool isOnCourse = true;
  std::optional<Original> fineLevel;
  if (context.reference.source.triangleCount() > kMostDrawnSourceTriangles) {
    isOnCourse = stepTo(kFineLevelTriangles, {});
    fineLevel = {gatherGroup(branch.frontier, context.reference.source.format).patch, branch.frontierError()};
  }
  isOnCourse = isOnCourse && stepTo(kWatchedTriangles, {});
  Original original = originalOf(branch, std::move(fineLevel), context, diagonal);
  // The smallest pictures tell the mean, and on a smooth shape the far levels start so late that they need no larger.
  ReferencePictures pictures = picturesOf(original.patch, context.sampler, 0);
  const float area = original.patch.area();
  const auto keepsMean = [&](const Patch& level, float error) {
    // A level within these shares of the diagonal and of the area is passed without being drawn.
    constexpr float kSurelyFine = 1.F / 256;
    constexpr float kSurelyWhole = 0.98F;
    if (error <= kSurelyFine * diagonal && level.area() >= kSurelyWhole * area) return true;
    return pictures.compareMeans(level).keepsMean();
  };
  if (isOnCourse) stepTo(kRootTriangles, keepsMean);
  const size_t rootTriangles = context.plan.isSeparatePart ? kSeparateRootTriangles : kFarRootTriangles;
  if (branch.frontierTriangles() <= rootTriangles) return;
  const auto draw = [&](const Patch& source) {
    const size_t triangles = branch.frontierTriangles();
    if (samplesAcrossFor(triangles) == samplesAcrossFor(0)) return std::move(pictures);
    return picturesOf(source, context.sampler, triangles);
  };
  const WholeContext whole = context.whole();
  const std::vector<Reduction> levels =
      FarReducer(branch, std::move(original), draw, whole).levelsDownTo(rootTriangles);
  for (const Reduction& level : levels) {
    Branch next = closeGroup(branch.frontier, level);
    branch.frontier.clear();
    branch.append(std::move(next));
  }
}

}  // namespace vgeo
