#include "dag/regions.h"

#include <algorithm>

#include "dag/foliage_step.h"
#include "geometry/bisect.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

// One large tree fits a region, and its pictures still resolve its twigs.
constexpr size_t kRegionTriangles = 262144;
// Raising it gives a shallower tree, whose parents start with more triangles.
constexpr size_t kMaxChildren = 4;
// Children are joined when each has shrunk to this, so that their parent starts with a stand-in of moderate size.
constexpr size_t kJoinTriangles = 4096;
// Solid pieces and foliage are joined by this size at the latest.
constexpr size_t kLastApartTriangles = 96;
// Solid pieces are reduced by themselves up to this share of their mean thickness. Beyond it they would thin away.
constexpr double kMaxErrorPerThickness = 0.75;
// Foliage is judged by its pictures, so its clusters need no samples between their vertices.
constexpr float kOnlyVertices = kLargestFloat;
// Solid pieces are tried again when the error that they may have has grown by this factor.
constexpr float kPaceStep = 1.2F;

/// The solid pieces among foliage. They keep pace with its error, up to where they would lose their share of the
/// picture, and are reduced while it makes its next level.
class PacedSolids {
 public:
  /// `goalTriangles` is for the solids and the foliage together.
  PacedSolids(Branch branch, const MeshContext& context, float maxError, size_t goalTriangles)
      : branch_(std::move(branch)),
        context_(context),
        maxError_(maxError),
        fewestTriangles_(std::max(goalTriangles, kLastApartTriangles) / 4) {}

  void catchUp(float foliageError) {
    const float allowed = std::min(foliageError, maxError_);
    if (allowed <= kPaceStep * reached_) return;
    reached_ = allowed;
    settle();
    task_.start([this, allowed] { reduceSolid(branch_, context_, fewestTriangles_, allowed); });
  }

  /// They join the foliage when it has shrunk to about their size, and no sooner, since a stand-in shows them less
  /// well.
  bool shouldJoin(size_t foliageTriangles) {
    const auto isAboutAsSmall = [&] { return foliageTriangles <= 3 * settledTriangles_ / 2; };
    // They only shrink, so most answers need not wait for the work at hand.
    if (!isAboutAsSmall()) return false;
    settle();
    return isAboutAsSmall();
  }

  Branch finish() && {
    task_.wait();
    return std::move(branch_);
  }

 private:
  void settle() {
    task_.wait();
    if (reached_ > 0) settledTriangles_ = branch_.frontierTriangles();
  }

  Branch branch_;
  const MeshContext& context_;
  float maxError_;
  size_t fewestTriangles_;
  float reached_ = 0;
  size_t settledTriangles_ = 0;  ///< Their count after the last finished reduction, or 0 before the first.
  SideTask task_;
};

class Regions {
 public:
  explicit Regions(const MeshContext& context)
      : context_(context),
        source_(context.reference.source),
        plan_(*context.plan.foliage),
        triangles_(sortByPiece(source_, context.plan.pieces)) {}

  [[nodiscard]] Branch buildAll() const {
    std::vector<Item> items(plan_.shapes.size());
    for (uint32_t p = 0; p < plan_.shapes.size(); ++p) items[p] = {plan_.shapes[p].box.centre(), p};
    return build(items, kFoliageRootTriangles);
  }

 private:
  [[nodiscard]] PieceShape sumOf(std::span<const Item> items) const {
    PieceShape sum;
    for (const Item& item : items) sum.add(plan_.shapes[item.id]);
    return sum;
  }

  /// Piece by piece, with neighbouring pieces together.
  [[nodiscard]] std::vector<uint32_t> trianglesOf(std::span<Item> items) const {
    sortIntoTree(items, 1);
    std::vector<uint32_t> triangles;
    for (const Item& item : items) {
      std::ranges::copy(triangles_.of(item.id), std::back_inserter(triangles));
    }
    return triangles;
  }

  /// Reduces some pieces to about `triangles`.
  [[nodiscard]] Branch build(std::span<Item> items, size_t triangles) const {
    const float diagonal = sumOf(items).box.diagonal();
    const std::span<Item> solids = std::ranges::stable_partition(
        items, [&](const Item& item) { return diagonal >= plan_.solidBelowDiagonal[item.id]; });
    const std::span<Item> loose = items.first(items.size() - solids.size());
    const Goal fixedGoal = [&](size_t left, float /*error*/) { return left <= triangles; };
    if (solids.empty()) return buildLoose(loose, fixedGoal);

    double thickness = 0;
    for (const Item& item : solids) thickness += plan_.shapes[item.id].thickness() * plan_.shapes[item.id].area;
    thickness /= sumOf(solids).area;
    PacedSolids paced(clusterSource(source_, trianglesOf(solids), context_.sampleSpacing), context_,
                      static_cast<float>(kMaxErrorPerThickness * thickness), triangles);
    const Goal keepPace = [&](size_t left, float error) {
      paced.catchUp(error);
      return left <= std::max(triangles / 2, kLastApartTriangles) || paced.shouldJoin(left);
    };
    Branch foliage = loose.empty() ? Branch() : buildLoose(loose, keepPace);
    if (loose.empty()) paced.catchUp(kLargestFloat);
    Branch branch = std::move(paced).finish();
    branch.append(std::move(foliage));
    reduce(branch, items, fixedGoal);
    return branch;
  }

  [[nodiscard]] Branch buildLoose(std::span<Item> items, const Goal& goal) const {
    const size_t children = std::min({sumOf(items).triangles / kRegionTriangles + 1, kMaxChildren, items.size()});
    Branch branch;
    if (children == 1) {
      branch = clusterSource(source_, trianglesOf(items), kOnlyVertices);
    } else {
      const std::vector<Range> runs = splitIntoRuns(items, (items.size() + children - 1) / children);
      std::vector<Branch> built(runs.size());
      parallelTasks(runs.size(),
                    [&](size_t r) { built[r] = build(items.subspan(runs[r].first, runs[r].count), kJoinTriangles); });
      for (Branch& child : built) branch.append(std::move(child));
    }
    reduce(branch, items, goal);
    return branch;
  }

  void reduce(Branch& branch, std::span<Item> items, const Goal& goal) const {
    if (goal(branch.frontierTriangles(), branch.frontierError())) return;
    constexpr size_t kMostMeshPerSubset = 8;  // A smaller region is not worth a table of all the mesh's vertices.
    const std::vector<uint32_t> triangles = trianglesOf(items);
    const bool isMuch = kMostMeshPerSubset * triangles.size() >= source_.triangleCount();
    reduceFoliage(branch, {isMuch ? subset(source_, triangles) : extract(source_, triangles)}, context_.whole(), goal);
  }

  const MeshContext& context_;
  const Patch& source_;
  const FoliagePlan& plan_;
  PieceTriangles triangles_;
};

}  // namespace

Branch buildFoliage(const MeshContext& context) { return Regions(context).buildAll(); }

}  // namespace vgeo
