#include "dag/far_candidates.h"

#include <algorithm>
#include <glm/common.hpp>

#include "dag/reduce_group.h"
#include "foliage/bake.h"
#include "foliage/hull.h"
#include "foliage/keep_mean.h"
#include "foliage/remnants.h"
#include "foliage/shards.h"
#include "foliage/shell_patch.h"
#include "geometry/simplify.h"
#include "geometry/weld.h"
#include "measure/largest_distances.h"

namespace vgeo {
namespace {

struct FarTuning {
  /// Points on the original for each triangle of the first frontier, within bounds. With the fewest, the farthest
  /// point lies in the worst thousandth of the area 19 times in 20, and the margin covers the rest.
  size_t samplesPerTriangle = 24;
  size_t fewestSamples = 3000;
  size_t mostSamples = 24000;
  size_t samplesPerOutlier = 4000;  ///< The bound lets one in 1000 lie beyond the error.
  float margin = 1.07F;
  float peakPerError = 1.3F;  ///< The bound allows 1.5, and the highest peak lies between the points.
  /// These four are shares of the error that a level is made for.
  float remnantTolerance = 0.9F;  ///< With the margin, that is just within it.
  float vertexReach = 0.55F;      ///< From the source, before a level is swollen.
  float swellReach = 0.6F;
  float tipSpacing = 0.125F;  ///< What a vertex between two tips adds is within the room that peakPerError leaves.
  float fewestBakedPixelsAcross = 40;  ///< So that every face of a small hull is seen.
  /// Normals and colours match when their pictures differ by these. Lowering one keeps the finer level for longer.
  float matchingShading = 0.22F;
  float matchingAlbedo = 0.16F;
  /// Finer voxels than these give no better level, and coarser ones lose the shape of a small one.
  float voxelsPerError = 2.2F;
  float fewestVoxelsAcross = 44;
  float leastVoxelSteps = 8;  ///< Snapping would wreck the surface of smaller voxels.
  /// A hull that covers up to this much more than the original can be drawn in instead of dithered.
  float mostOpaqueCoverage = 1.22F;
  float leastSheerCoverage = 1.1F;  ///< Below this, opacity mends nothing that drawing in has not.
};
constexpr FarTuning kTuning;

struct Recipe {
  float closingPerError;  ///< Raising it fills wider gaps.
  bool tight;             ///< As in HullOptions.
};
constexpr std::array<Recipe, 3> kRecipes{{
    {.closingPerError = 0.7F, .tight = true},   // For walls and machines.
    {.closingPerError = 0.7F, .tight = false},  // For lone bars.
    {.closingPerError = 1.3F, .tight = false},  // For lattices with wide gaps.
}};
static_assert(Standings::kShards == 2 * kRecipes.size());

/// One point in each cell of the given size.
std::vector<glm::vec3> spaced(std::span<const glm::vec3> points, float cell) {
  std::vector<glm::ivec3> cells;
  cells.reserve(points.size());
  for (const glm::vec3& point : points) cells.emplace_back(glm::floor(point / std::max(cell, 1.F)));
  const std::vector<uint32_t> first = firstEqualPoints(cells);
  std::vector<glm::vec3> kept;
  for (size_t i = 0; i < first.size(); ++i) {
    if (first[i] == i) kept.push_back(points[i]);
  }
  return kept;
}

/// Pulls back the vertices that lie farther than `reach` from the source. Collapses leave spikes on thin pieces.
Patch pulledToSource(Patch patch, const StandInSource& source, float reach) {
  for (size_t v = 0; v < patch.vertexCount(); ++v) {
    // Every vertex at a place must get the same answer.
    uint32_t hint = 0;
    const glm::vec3 position = patch.position(v);
    const Nearest nearest = source.index().nearest({.point = position, .closeEnough = reach}, hint);
    if (nearest.distance <= reach) continue;
    patch.setPosition(v, glm::mix(source.index().nearestPoint(nearest, position), position, reach / nearest.distance));
  }
  return tidy(patch);
}

/// The strict error in one direction, or `floor` if that is more.
float strictError(const TriangleIndex& to, std::span<const glm::vec3> byArea, std::span<const glm::vec3> tips,
                  float floor) {
  const size_t outliers = byArea.size() / kTuning.samplesPerOutlier;
  const std::vector<float> largest = largestDistances(byArea, to, outliers + 1, floor / kTuning.margin);
  const float error = std::max({floor, kTuning.margin * largest.back(), largest.front() / kTuning.peakPerError});
  return std::max(error, largestDistances(tips, to, 1, kTuning.peakPerError * error)[0] / kTuning.peakPerError);
}

size_t samplesFor(size_t triangles) {
  return std::clamp(kTuning.samplesPerTriangle * triangles, kTuning.fewestSamples, kTuning.mostSamples);
}

}  // namespace

void Standings::note(size_t kind, const FarLevel& level, const FarTarget& target) {
  constexpr float kWorst = 3;  // Also the lateness of a failure. Raising it keeps such a kind out for more rounds.
  lateness_[kind] =
      level.keepsMean && !level.patch.indices.empty() ? std::min(level.error / target.error, kWorst) : kWorst;
}

bool Standings::isWorthATry(size_t kind) const {
  // From one level to the next, the lateness of a kind seldom changes by more than these.
  constexpr float kNearlyInTime = 1.5F;
  constexpr float kMostBehindLeader = 1.4F;
  const auto isFarAhead = [&](float other) {
    return other > 0 && other <= kNearlyInTime && kMostBehindLeader * other < lateness_[kind];
  };
  return lateness_[kind] <= kNearlyInTime || std::ranges::none_of(lateness_, isFarAhead);
}

void Standings::forgetALittle() {
  constexpr float kKept = 0.88F;  // Of the lateness of a kind that sits out. Raising it keeps the kind out for longer.
  const Standings before = *this;
  for (size_t kind = 0; kind < lateness_.size(); ++kind) {
    if (!before.isWorthATry(kind)) lateness_[kind] *= kKept;
  }
}

FarCandidates::FarCandidates(Patch original, const DrawPictures& draw, const WholeContext& context, size_t triangles)
    : context_(context), source_(StandInSource::of(std::move(original), draw, samplesFor(triangles))) {
  const float cell = diagonal() / std::sqrt(static_cast<float>(samplesFor(triangles)));
  all_ = {positionsOf(source_.samples()), spaced(source_.surface().mesh.positions, cell)};
}

const FarCandidates::Points& FarCandidates::visiblePoints() {
  if (visible_) return *visible_;
  return visible_.emplace(source_.outside().keepVisible(all_.byArea), source_.outside().keepVisible(all_.tips));
}

FarLevel FarCandidates::measure(Patch patch, Method method, const FarTarget& target) {
  Patch kept = pulledToSource(std::move(patch), source_, kTuning.vertexReach * target.error);
  if (!kept.indices.empty()) kept = keepMean(source_, std::move(kept), kTuning.swellReach * target.error);
  if (kept.indices.empty()) return {};
  const Points& all = std::ranges::any_of(kept.materials, isStandIn) ? visiblePoints() : all_;
  Points points{.tips = spaced(all.tips, kTuning.tipSpacing * target.error)};
  const size_t stride = std::max<size_t>(all.byArea.size() / samplesFor(target.triangles), 1);
  for (size_t i = 0; i < all.byArea.size(); i += stride) points.byArea.push_back(all.byArea[i]);
  std::vector<glm::vec3> both = points.byArea;
  both.insert(both.end(), points.tips.begin(), points.tips.end());
  addRemnants(source_, both, kTuning.remnantTolerance * target.error, target.spareTriangles, kept);

  const SourceMesh mesh = toSourceMesh(kept);
  const Comparison comparison = source_.compare(mesh, target.error);
  FarLevel level{.patch = std::move(kept), .method = method, .keepsMean = comparison.keepsMean()};
  const std::vector<glm::vec3> own =
      positionsOf(sampleSurface({mesh, context_.sampler}, samplesFor(level.patch.triangleCount())));
  level.error = comparison.pixelFor(&PictureDifference::mismatch, kMatchingMismatch);
  level.error = strictError({mesh.positions, mesh.indices}, points.byArea, points.tips, level.error);
  level.error = strictError(source_.index(), own, mesh.positions, level.error);
  level.lookError = std::max(comparison.pixelFor(&PictureDifference::shading, kTuning.matchingShading),
                             comparison.pixelFor(&PictureDifference::albedo, kTuning.matchingAlbedo));
  return level;
}

bool FarCandidates::offerCollapses(const GroupInput& frontier, const FarTarget& target, const Offer& offer) {
  const Patch& patch = frontier.patch;
  const std::vector<uint8_t> free(patch.vertexCount());
  const std::vector<LayerGuard> guards = context_.guards.on(patch, frontier.error);
  const auto offerPatch = [&](Patch reduced, Method method) {
    if (!guards.empty()) keepLayers(reduced, guards, {});
    const auto kept = static_cast<float>(reduced.triangleCount());
    if (kept == 0 || kept > kMaxKeptShare * static_cast<float>(patch.triangleCount())) return false;
    FarLevel level = measure(std::move(reduced), method, target);
    level.error = std::max(level.error, overlayLoss(level.patch, guards));
    return offer(std::move(level));
  };
  const CollapseOptions options{.targetTriangles = target.triangles, .crossSeams = true, .hasBacks = context_.hasBacks};
  if (offerPatch(collapseEdges(patch, free, context_.traits, options), Method::Collapse)) return true;
  // No stand-in can be made of a source that is wholly clear.
  return source_.samples().empty() && offerPatch(spanningTetrahedron(patch, context_.traits), Method::Merge);
}

bool FarCandidates::offerHull(const Patch& hull, size_t recipe, const FarTarget& target, const Offer& offer) {
  const Patch simple = simplifyShell(hull, target.triangles);
  if (simple.indices.empty()) return false;
  const auto bakeAndMeasure = [&](Patch standIn, StandInKind kind) {
    const float pixel = std::min(target.error, diagonal() / kTuning.fewestBakedPixelsAcross);
    FarLevel level = measure(tidy(bake(source_, pixel, std::move(standIn))), Method::Voxels, target);
    standings_.note(Standings::hull(recipe, kind), level, target);
    return level;
  };
  const auto isWorthATry = [&](StandInKind kind) { return standings_.isWorthATry(Standings::hull(recipe, kind)); };
  Patch standIn = withSourceAttributes(source_, simple, StandInKind::Opaque);
  const float coverage = source_.compareMeans(standIn).whole().coverage;
  float leastSheerCoverage = 1;
  if (coverage > kTuning.mostOpaqueCoverage) {
    standings_.note(Standings::hull(recipe, StandInKind::Opaque), {}, target);
  } else if (isWorthATry(StandInKind::Opaque)) {
    FarLevel level = bakeAndMeasure(standIn, StandInKind::Opaque);
    if (level.keepsMean) leastSheerCoverage = kTuning.leastSheerCoverage;
    if (offer(std::move(level))) return true;
  }
  if (coverage < leastSheerCoverage) {
    standings_.note(Standings::hull(recipe, StandInKind::Sheer), {}, target);
    return false;
  }
  if (!isWorthATry(StandInKind::Sheer)) return false;
  for (uint32_t& material : standIn.materials) material = standInFor(material, StandInKind::Sheer);
  return offer(bakeAndMeasure(std::move(standIn), StandInKind::Sheer));
}

bool FarCandidates::offerShards(const FarTarget& target, const Offer& offer) {
  if (target.triangles > kMostShardTriangles || !standings_.isWorthATry(Standings::kShards)) return false;
  shardsServed_ = false;
  Patch shards = buildShards(source_, target.triangles, target.error);
  if (shards.indices.empty()) return false;
  FarLevel level = measure(std::move(shards), Method::Voxels, target);
  standings_.note(Standings::kShards, level, target);
  shardsServed_ = offer(std::move(level));
  return shardsServed_;
}

bool FarCandidates::offerStandIns(const FarTarget& target, const Offer& offer) {
  standings_.forgetALittle();
  if (shardsServed_) return offerShards(target, offer) || offerHulls(target, offer);
  return offerHulls(target, offer) || offerShards(target, offer);
}

bool FarCandidates::offerHulls(const FarTarget& target, const Offer& offer) {
  // A hull is kept at this many times the size of its level. The next levels lose nothing by that.
  constexpr size_t kKeptPerTarget = 3;
  const size_t kept = kKeptPerTarget * target.triangles;
  source_.prepareToFit(true);
  if (!lastHull_.indices.empty() && offerHull(lastHull_, recipe_, target, offer)) return true;
  const float voxelSize =
      std::max(std::min(target.error / kTuning.voxelsPerError, diagonal() / kTuning.fewestVoxelsAcross),
               kTuning.leastVoxelSteps);
  for (size_t i = 0; i < kRecipes.size(); ++i) {
    const size_t recipe = (recipe_ + i) % kRecipes.size();
    if (!standings_.isWorthATry(Standings::hull(recipe, StandInKind::Opaque)) &&
        !standings_.isWorthATry(Standings::hull(recipe, StandInKind::Sheer))) {
      continue;
    }
    Patch hull = buildHull(source_, {.voxelSize = voxelSize,
                                     .closingRadius = kRecipes[recipe].closingPerError * target.error,
                                     .tight = kRecipes[recipe].tight});
    if (hull.indices.empty()) return false;
    if (hull.triangleCount() > 2 * kept) hull = simplifyShell(hull, kept);
    if (!offerHull(hull, recipe, target, offer)) continue;
    lastHull_ = std::move(hull);
    recipe_ = recipe;
    return true;
  }
  lastHull_ = {};
  return false;
}

}  // namespace vgeo
