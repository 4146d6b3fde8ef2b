#include "dag/foliage_step.h"

#include <algorithm>
#include <optional>

#include "dag/partition.h"
#include "dag/reduce_group.h"
#include "dag/solid_step.h"
#include "foliage/cards.h"
#include "foliage/keep_light.h"
#include "foliage/keep_mean.h"
#include "foliage/shards.h"
#include "foliage/stand_in.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

// A stand-in replaces a whole frontier as one group, which loads and switches at once. This bounds that group.
constexpr size_t kMaxStandInTriangles = 24000;
// Small levels cost the file little, and a forest draws little else, so their steps are finer and
// several recipes are tried.
constexpr size_t kSmallLevelTriangles = 1100;
// Levels this small are drawn a few pixels wide, and keep the recipe that won last.
constexpr size_t kTinyLevelTriangles = 90;
// Better light on the leaves is no reason to keep a finer level that has more triangles than the plant has pixels.
constexpr float kPixelsPerTriangle = 2.2F;
// Cards whose coverage is further off than this are widened again.
constexpr float kCoverageTolerance = 0.04F;
// Leaves grow in tufts and crossed pairs, which overlap more than their survivors do.
constexpr float kFirstGain = 0.94F;
// A large stand-in that has lost seldom wins one level later, and trials are most of a plant's cook time.
constexpr uint32_t kRoundsBetweenTrials = 3;
// A large stand-in is tried again once the cards look at most this many times better than the last one did.
constexpr float kMostBehindCards = 1.8F;
// Before the first trial, in diagonals: the best look that a large stand-in for a tree or for grass has been seen to
// have.
constexpr float kBestLargeLook = 1.6F;
// From one trial to the next, the lateness of stand-ins seldom falls by more than this factor.
constexpr float kMostLatenessGained = 1.25F;
// A recipe whose look was this many times worse than the winner's sits out the next levels.
constexpr float kMostBehindRecipe = 1.25F;
// A stand-in is dithered and loses its textures, so it has to be clearly better.
constexpr float kStandInPenalty = 1.1F;

/// Lower is better, and the first field decides.
struct Score {
  float lateness;  ///< The error over the affordable one, or 1 if it is affordable.
  float look;      ///< The shaded error, scaled so that levels of different sizes compare.

  auto operator<=>(const Score&) const = default;
};

constexpr Score kWorstScore{.lateness = kLargestFloat, .look = kLargestFloat};

/// A whole level: what replaces each group of the frontier.
struct Candidate {
  std::vector<Range> groups;
  std::vector<Patch> patches;
  Method method = Method::Cards;
  StandInSource::Verdict verdict;
  size_t triangles = 0;

  /// The largest error at which the level before this one has fewer triangles than the plant has pixels.
  [[nodiscard]] float affordableError(float diagonal) const {
    return diagonal / std::sqrt(kPixelsPerTriangle * static_cast<float>(triangles));
  }

  /// Foliage needs about four times the triangles for half the error.
  [[nodiscard]] Score score(float diagonal) const {
    if (triangles == 0) return kWorstScore;
    const float look = verdict.shadedError * std::sqrt(static_cast<float>(triangles));
    return {.lateness = std::max(verdict.error / affordableError(diagonal), 1.F),
            .look = look * (method == Method::Voxels ? kStandInPenalty : 1)};
  }
};

StandInSource standInSourceOf(Patch source, const MaterialSampler& sampler, size_t triangles) {
  // Leaves are far smaller than the triangles of a small level. Raising it resolves them better, and takes longer.
  constexpr uint32_t kFewestSamplesAcross = 128;
  return StandInSource::of(std::move(source), [&](const Patch& patch) {
    return ReferencePictures(patch, sampler, std::max(samplesAcrossFor(triangles), kFewestSamplesAcross));
  });
}

class FoliageReducer {
 public:
  FoliageReducer(Branch& branch, Original original, const WholeContext& context)
      : branch_(branch),
        context_(context),
        source_(standInSourceOf(std::move(original.patch), context.sampler, branch.frontierTriangles())),
        sourceError_(original.error),
        error_(branch.frontierError()) {}

  [[nodiscard]] float error() const { return error_; }

  /// Returns whether the frontier shrank.
  bool step(uint32_t round) {
    const size_t before = branch_.frontierTriangles();
    const auto worthwhile = [&](const Candidate& c) {
      return c.triangles > 0 && static_cast<float>(c.triangles) <= kMaxKeptShare * static_cast<float>(before);
    };
    std::optional<Candidate> best;
    if (branch_.hasSourceMaterials()) best = cards(round);
    if (best && !worthwhile(*best)) best.reset();
    const auto enter = [&](Candidate voxels) {
      if (!worthwhile(voxels)) return;
      if (!best || voxels.score(source_.diagonal()) < best->score(source_.diagonal())) best = std::move(voxels);
    };
    const auto comesLate = [&] {
      return !best || best->verdict.error > source_.diagonal() / std::sqrt(static_cast<float>(before));
    };
    const bool isSmall = before < kSmallLevelTriangles;
    const size_t target = std::min(isSmall && !branch_.hasParts() ? before * 2 / 3 : before / 2, kMaxStandInTriangles);
    if (!best || isWorthATrial(*best, round, isSmall)) {
      nextTrial_ = round + kRoundsBetweenTrials;
      lastTrial_ = kWorstScore;
      for (Candidate& voxels : standIns(before, target)) {
        lastTrial_ = std::min(lastTrial_, voxels.score(source_.diagonal()));
        enter(std::move(voxels));
      }
    }
    if (comesLate() && before <= kMaxStandInTriangles) {
      source_.prepareToFit(isSmall);
      enter(standIn(target, before < kTinyLevelTriangles ? kScatteredRecipe : kDeepRecipe));
    }
    if (comesLate() && target <= kMostShardTriangles) enter(shards(target));
    // A plant can lose its shape all at once, when its branches merge. A shorter step finds a level before that.
    const bool isUnaffordable = best && best->verdict.error > best->affordableError(source_.diagonal());
    const bool needsShorterStep = before < kTinyLevelTriangles ? comesLate() : isUnaffordable && mayComeSooner(*best);
    if (needsShorterStep && !branch_.hasParts()) {
      for (Candidate& voxels : standIns(before, std::min(before * 4 / 5, kMaxStandInTriangles)))
        enter(std::move(voxels));
    }
    if (best) commit(std::move(*best));
    return best.has_value();
  }

 private:
  [[nodiscard]] float expectedError(size_t triangles) const {
    return std::max(error_, source_.diagonal() / (2 * std::sqrt(static_cast<float>(triangles))));
  }

  /// A level that changes the mean is drawn only where the whole plant is a pixel, so any other level beats it.
  [[nodiscard]] StandInSource::Verdict judge(const Patch& candidate, float expectedError) const {
    StandInSource::Verdict verdict = source_.judge(candidate, expectedError, sourceError_);
    if (!verdict.keepsMean) {
      verdict.shadedError = std::max(verdict.shadedError, source_.diagonal());
      verdict.error = verdict.shadedError;
    }
    return verdict;
  }

  /// Whether a stand-in has a chance to come less late than `level`, going by the last trial.
  [[nodiscard]] bool mayComeSooner(const Candidate& level) const {
    return lastTrial_.lateness <= kMostLatenessGained * level.score(source_.diagonal()).lateness;
  }

  [[nodiscard]] bool isWorthATrial(const Candidate& cards, uint32_t round, bool isSmall) const {
    // No stand-in has been seen to match at more than about this many pixels across for each root of a triangle.
    constexpr float kBestPixelsPerRootTriangle = 1.7F;
    const bool isDue = round >= nextTrial_ || cards.triangles < kSmallLevelTriangles;
    if (cards.verdict.error > cards.affordableError(source_.diagonal())) return isDue || mayComeSooner(cards);
    if (!isSmall && lastTrial_.look > kMostBehindCards * cards.score(source_.diagonal()).look) return false;
    const float standInError =
        source_.diagonal() / (kBestPixelsPerRootTriangle * std::sqrt(static_cast<float>(cards.triangles)));
    const bool mayLookBetter = cards.verdict.shadedError > standInError;
    return cards.triangles <= kMaxStandInTriangles / 2 && mayLookBetter && isDue;
  }

  Candidate cardsWithGain(std::span<const Range> groups, float gain) const {
    Candidate cards{{groups.begin(), groups.end()}, std::vector<Patch>(groups.size())};
    const VertexFormat& format = source_.patch().format;
    parallelTasks(groups.size(), [&](size_t g) {
      const GroupInput input =
          gatherGroup(std::span(branch_.frontier).subspan(groups[g].first, groups[g].count), format);
      cards.patches[g] = thinCards(input.patch, input.locked, context_.sampler, context_.traits,
                                   {.gain = gain, .hasBacks = context_.hasBacks});
    });
    const Patch all = joinPatches(cards.patches);
    cards.triangles = all.triangleCount();
    cards.verdict = judge(all, expectedError(cards.triangles));
    return cards;
  }

  /// Equal area is not quite equal coverage, since leaves overlap less or more than by chance.
  Candidate cards(uint32_t round) {
    const std::vector<Range> groups = partitionClusters(branch_.frontier, kGroupTriangles, round);
    Candidate first = cardsWithGain(groups, gain_);
    const float coverage = first.verdict.coverage;
    // Coverage grows about as the root of the area. The next level starts from the same gain.
    constexpr float kMaxGain = 1.5F;  // Raising it lets leaves grow or shrink more in one level to keep the coverage.
    gain_ = std::clamp(gain_ / (coverage * coverage), 1 / kMaxGain, kMaxGain);
    if (std::abs(coverage - 1) <= kCoverageTolerance) return first;
    Candidate second = cardsWithGain(groups, gain_);
    return std::abs(second.verdict.coverage - 1) < std::abs(coverage - 1) ? std::move(second) : std::move(first);
  }

  std::vector<Candidate> standIns(size_t before, size_t target) {
    const bool isSmall = before < kSmallLevelTriangles;
    source_.prepareToFit(isSmall);
    if (!isSmall || before < kTinyLevelTriangles) return {standIn(target, recipe_)};
    std::vector<Candidate> all(kStandInRecipes);
    parallelTasks(all.size(), [&](size_t recipe) {
      if (!sitsOut_[recipe]) all[recipe] = standIn(target, recipe);
    });
    const auto scoreOf = [&](const Candidate& c) { return c.score(source_.diagonal()); };
    recipe_ = std::ranges::min_element(all, {}, scoreOf) - all.begin();
    const Score winner = scoreOf(all[recipe_]);
    // If even the winner comes too late, all get another chance.
    for (size_t recipe = 0; recipe < all.size(); ++recipe) {
      sitsOut_[recipe] = winner.lateness <= 1 && scoreOf(all[recipe]).look > kMostBehindRecipe * winner.look;
    }
    return all;
  }

  Candidate standIn(size_t triangles, size_t recipe) {
    StandIn built = buildStandIn(source_, triangles, recipe, shells_[recipe]);
    if (built.patch.indices.empty()) return {};
    return candidateOf(std::move(built.patch), built.pixelSize);
  }

  Candidate shards(size_t triangles) {
    const float pixelSize = source_.diagonal() / std::sqrt(2 * static_cast<float>(triangles));
    Patch patch = buildShards(source_, triangles, pixelSize);
    return patch.indices.empty() ? Candidate{} : candidateOf(std::move(patch), pixelSize);
  }

  [[nodiscard]] Candidate candidateOf(Patch standIn, float pixelSize) const {
    Patch patch = keepMean(source_, std::move(standIn), pixelSize);
    Candidate voxels{.groups = {{0, static_cast<uint32_t>(branch_.frontier.size())}},
                     .method = Method::Voxels,
                     .verdict = judge(patch, pixelSize),
                     .triangles = patch.triangleCount()};
    voxels.patches.push_back(std::move(patch));
    return voxels;
  }

  /// The pictures are of the whole level, so all its groups get one error and switch together.
  void commit(Candidate level) {
    const float affordable = level.affordableError(source_.diagonal());
    error_ = std::max({error_, level.verdict.error, std::min(level.verdict.shadedError, affordable), 1.F});
    if (level.method == Method::Voxels) {
      if (!sunlight_) sunlight_ = measureSunlight(source_.surface(), source_.index());
      level.patches[0] = keepLight(std::move(level.patches[0]), context_.sampler, *sunlight_);
    }
    std::vector<Branch> results(level.groups.size());
    parallelTasks(results.size(), [&](size_t g) {
      const auto members = std::span(branch_.frontier).subspan(level.groups[g].first, level.groups[g].count);
      results[g] = closeGroup(
          members,
          {.patch = std::move(level.patches[g]), .error = error_, .method = level.method, .bound = Bound::Loose});
    });
    branch_.frontier.clear();
    for (Branch& result : results) branch_.append(std::move(result));
    context_.progress(level.triangles);
  }

  Branch& branch_;
  const WholeContext& context_;
  StandInSource source_;
  float sourceError_;
  float error_;
  std::optional<float> sunlight_;  ///< Of the source, once a stand-in needs it.
  size_t recipe_ = 0;
  std::array<bool, kStandInRecipes> sitsOut_{};
  Score lastTrial_{.lateness = 1, .look = kBestLargeLook * source_.diagonal()};  ///< Of its best stand-in.
  float gain_ = kFirstGain;
  uint32_t nextTrial_ = 0;  ///< The round in which a stand-in is next tried against affordable cards.
  std::array<VoxelShells, kScatteredRecipe + 1> shells_;
};

}  // namespace

void reduceFoliage(Branch& branch, Original original, const WholeContext& context, const Goal& goal) {
  FoliageReducer reducer(branch, std::move(original), context);
  for (uint32_t round = 0; !goal(branch.frontierTriangles(), reducer.error()); ++round) {
    if (!reducer.step(round)) break;
  }
}

}  // namespace vgeo
