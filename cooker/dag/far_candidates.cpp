#include "dag/far_candidates.h"

#include <algorithm>
#include <numeric>

#include "dag/reduce_group.h"
#include "foliage/bake.h"
#include "foliage/hull.h"
#include "foliage/keep_mean.h"
#include "foliage/shell_patch.h"
#include "geometry/parallel.h"
#include "geometry/simplify.h"
#include "geometry/weld.h"
#include "measure/visibility.h"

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
  float matchingShading = 0.22F;
  float matchingAlbedo = 0.16F;
  /// Finer voxels than these give no better level, and coarser ones lose the shape of a small one.
  float voxelsPerError = 1.8F;
  float fewestVoxelsAcross = 44;
  float leastVoxelSteps = 8;  ///< Snapping would wreck the surface of smaller voxels.
  /// A hull that covers up to this much more than the original can be drawn in instead of dithered.
  float mostOpaqueCoverage = 1.22F;
};
constexpr FarTuning kTuning;

struct Recipe {
  float closingPerError;
  bool tight;
};
// For walls and machines, for lattices with wide gaps, for lone bars, and for what has rooms that can be seen into.
constexpr std::array<Recipe, 4> kRecipes{{{0.7F, true}, {2, true}, {0.7F, false}, {0.25F, true}}};

/// One vertex in each cell of the given size.
std::vector<glm::vec3> spacedVertices(const SourceMesh& mesh, float cell) {
  std::vector<glm::ivec3> cells;
  for (const glm::vec3& position : mesh.positions) cells.emplace_back(position / cell);
  const std::vector<uint32_t> first = firstEqualPoints(cells);
  std::vector<glm::vec3> vertices;
  for (size_t v = 0; v < first.size(); ++v) {
    if (first[v] == v) vertices.push_back(mesh.positions[v]);
  }
  return vertices;
}

/// The distances of `points`, of which those under `floor` may be overstated up to it.
std::vector<float> distancesTo(const TriangleIndex& index, std::span<const glm::vec3> points, float floor) {
  constexpr size_t kGrain = 4096;
  std::vector<float> distances(points.size());
  parallelRuns(points.size(), kGrain, [&](size_t begin, size_t end) {
    uint32_t hint = 0;
    for (size_t i = begin; i < end; ++i) distances[i] = index.nearest({points[i], floor}, hint).distance;
  });
  return distances;
}

/// The strict error in one direction, or `floor` if that is more.
float strictError(const TriangleIndex& to, std::span<const glm::vec3> byArea, std::span<const glm::vec3> tips,
                  float floor) {
  std::vector<float> distances = distancesTo(to, byArea, floor / kTuning.margin);
  distances.push_back(0);
  const auto outliers = static_cast<ptrdiff_t>(distances.size() / kTuning.samplesPerOutlier);
  std::ranges::partial_sort(distances, distances.begin() + outliers + 1, std::greater());
  float error = std::max({floor, kTuning.margin * distances[outliers], distances[0] / kTuning.peakPerError});
  for (const float tip : distancesTo(to, tips, error)) error = std::max(error, tip / kTuning.peakPerError);
  return error;
}

size_t samplesFor(size_t triangles) {
  return std::clamp(kTuning.samplesPerTriangle * triangles, kTuning.fewestSamples, kTuning.mostSamples);
}

}  // namespace

FarCandidates::FarCandidates(Patch original, Portraits portraits, const WholeContext& context, size_t triangles)
    : context_(context), source_(std::move(original), std::move(portraits), samplesFor(triangles)) {
  const float cell = diagonal() / std::sqrt(static_cast<float>(samplesFor(triangles)));
  all_ = {positionsOf(source_.samples()), spacedVertices(source_.surface().mesh, std::max(cell, 1.F))};
}

const FarCandidates::Points& FarCandidates::visiblePoints() {
  if (visible_) return *visible_;
  return visible_.emplace(keepVisible(source_.surface(), all_.byArea, 1), keepVisible(source_.surface(), all_.tips, 1));
}

FarLevel FarCandidates::measure(Patch patch, Method method, float error) {
  Compared kept = keepMean(source_, std::move(patch), error);
  const Comparison& pictures = kept.pictures;
  FarLevel level{std::move(kept.patch), method, kRootError, kRootError, pictures.keepsMean()};
  if (level.patch.indices.empty()) return level;
  const SourceMesh mesh = toSourceMesh(level.patch);
  const Points& points = method == Method::Voxels ? visiblePoints() : all_;
  const std::vector<glm::vec3> own =
      positionsOf(sampleSurface({mesh, context_.palette}, samplesFor(level.patch.triangleCount())));
  level.error = pictures.pixelFor(&PictureDifference::mismatch, kMatchingMismatch);
  level.error = strictError({mesh.positions, mesh.indices}, points.byArea, points.tips, level.error);
  level.error = strictError(source_.index(), own, mesh.positions, level.error);
  level.lookError = std::max(pictures.pixelFor(&PictureDifference::shading, kTuning.matchingShading),
                             pictures.pixelFor(&PictureDifference::albedo, kTuning.matchingAlbedo));
  return level;
}

bool FarCandidates::offerCollapses(const GroupInput& frontier, size_t triangles, float error, const Offer& offer) {
  const Patch& patch = frontier.patch;
  const std::vector<uint8_t> free(patch.vertexCount());
  const std::vector<LayerGuard> guards = context_.guards.on(patch, frontier.error);
  const auto offerPatch = [&](Patch reduced, Method method) {
    if (!guards.empty()) keepLayers(reduced, guards, {});
    const auto kept = static_cast<float>(reduced.triangleCount());
    if (kept == 0 || kept > kMaxKeptShare * static_cast<float>(patch.triangleCount())) return false;
    FarLevel level = measure(std::move(reduced), method, error);
    level.error = std::max(level.error, overlayLoss(level.patch, guards));
    return offer(std::move(level));
  };
  const CollapseOptions options{.targetTriangles = triangles, .crossSeams = true, .hasBacks = context_.hasBacks};
  return offerPatch(collapseEdges(patch, free, context_.traits, options), Method::Collapse) ||
         (source_.samples().empty() && offerPatch(spanningTetrahedron(patch, context_.traits), Method::Merge));
}

bool FarCandidates::offerHull(const Patch& hull, size_t triangles, float error, const Offer& offer) {
  // Pictures for the bake are no coarser than this, so that every face of a small hull is seen.
  constexpr float kFewestPixelsAcross = 40;
  const Patch simple = simplifyShell(hull, triangles);
  if (simple.indices.empty()) return false;
  const auto offerAs = [&](Patch dressed) {
    Patch baked = tidy(bake(source_, std::min(error, diagonal() / kFewestPixelsAcross), std::move(dressed)));
    return offer(measure(std::move(baked), Method::Voxels, error));
  };
  Patch opaque = dress(source_, simple, StandInKind::Opaque);
  const float coverage = source_.compare(opaque, error).whole().coverage;
  return (coverage <= kTuning.mostOpaqueCoverage && offerAs(std::move(opaque))) ||
         (coverage > 1.05F && offerAs(dress(source_, simple, StandInKind::Sheer)));
}

bool FarCandidates::offerStandIns(size_t triangles, float error, const Offer& offer) {
  // A hull is kept at this many times the size of its level. The next levels lose nothing by that.
  constexpr size_t kKeptHullFactor = 3;
  source_.prepareToFit(true);
  if (!lastHull_.indices.empty() && offerHull(lastHull_, triangles, error, offer)) return true;
  const float voxelSize = std::max(std::min(error / kTuning.voxelsPerError, diagonal() / kTuning.fewestVoxelsAcross),
                                   kTuning.leastVoxelSteps);
  for (size_t i = 0; i < kRecipes.size(); ++i) {
    const size_t recipe = (recipe_ + i) % kRecipes.size();
    Patch hull = buildHull(source_, {voxelSize, kRecipes[recipe].closingPerError * error, kRecipes[recipe].tight});
    if (hull.indices.empty()) return false;
    if (hull.triangleCount() > 2 * kKeptHullFactor * triangles) hull = simplifyShell(hull, kKeptHullFactor * triangles);
    if (!offerHull(hull, triangles, error, offer)) continue;
    lastHull_ = std::move(hull);
    recipe_ = recipe;
    return true;
  }
  lastHull_ = {};
  return false;
}

}  // namespace vgeo
