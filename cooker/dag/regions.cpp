#include "dag/regions.h"

#include <algorithm>
#include <numeric>

#include "dag/foliage_step.h"
#include "foliage/parts.h"
#include "geometry/bisect.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

// One large tree fits a region, and its pictures still resolve its twigs.
constexpr size_t kRegionTriangles = 262144;
constexpr size_t kMaxChildren = 4;
// Children are joined when each has shrunk to this, so that their parent starts with a stand-in of moderate size.
constexpr size_t kJoinTriangles = 4096;
// Solid parts and foliage are joined by this size at the latest.
constexpr size_t kLastApartTriangles = 96;
constexpr double kMaxErrorPerThickness = 0.75;
// Solid parts are tried again when the error that they may have has grown by this factor.
constexpr float kPaceStep = 1.2F;

class Regions {
 public:
  Regions(const MeshContext& context, const Pieces& pieces, std::vector<Part> parts)
      : context_(context), source_(context.reference.source), parts_(std::move(parts)), starts_(parts_.size() + 1) {
    for (size_t p = 0; p < parts_.size(); ++p) starts_[p + 1] = starts_[p] + parts_[p].triangles;
    std::vector<uint32_t> next = starts_;
    triangles_.resize(source_.triangleCount());
    for (const uint32_t t : context.reference.index.order()) triangles_[next[pieces.ofTriangle(source_, t)]++] = t;
  }

  [[nodiscard]] Branch buildAll() const {
    std::vector<Item> items(parts_.size());
    for (uint32_t p = 0; p < parts_.size(); ++p) items[p] = {parts_[p].centre(), p};
    return build(items, kFoliageRootTriangles);
  }

 private:
  [[nodiscard]] Part sumOf(std::span<const Item> items) const {
    Part sum;
    for (const Item& item : items) sum.add(parts_[item.id]);
    return sum;
  }

  /// Piece by piece, with neighbouring pieces together.
  [[nodiscard]] std::vector<uint32_t> trianglesOf(std::span<Item> items) const {
    sortIntoTree(items, 1);
    std::vector<uint32_t> triangles;
    for (const Item& item : items) {
      triangles.insert(triangles.end(), triangles_.begin() + starts_[item.id],
                       triangles_.begin() + starts_[item.id + 1]);
    }
    return triangles;
  }

  /// Reduces some pieces to about `triangles`.
  [[nodiscard]] Branch build(std::span<Item> items, size_t triangles) const {
    const float diagonal = sumOf(items).diagonal();
    const std::span<Item> solids = std::ranges::stable_partition(
        items, [&](const Item& item) { return !isSolidAmong(parts_[item.id], diagonal); });
    const std::span<Item> loose = items.first(items.size() - solids.size());
    const FoliageGoal fixedGoal = [&](float) { return triangles; };
    if (solids.empty()) return buildLoose(loose, fixedGoal);

    double thickness = 0;
    for (const Item& item : solids) thickness += parts_[item.id].thickness() * parts_[item.id].area;
    thickness /= sumOf(solids).area;
    // Solid parts keep pace with the foliage's error, up to where they would lose their share of the picture. They
    // join it when it has shrunk to their size, and no sooner, since a stand-in shows them less well.
    Branch branch = clusterSource(source_, trianglesOf(solids), context_.sampleSpacing);
    float reached = 0;
    const FoliageGoal keepPace = [&](float error) {
      const float allowed = std::min(error, static_cast<float>(kMaxErrorPerThickness * thickness));
      if (allowed > kPaceStep * reached)
        reduceSolid(branch, context_, std::max(triangles, kLastApartTriangles) / 4, reached = allowed);
      return std::max({triangles / 2, kLastApartTriangles, reached > 0 ? 3 * branch.frontierTriangles() / 2 : 0});
    };
    Branch foliage = loose.empty() ? Branch() : buildLoose(loose, keepPace);
    if (loose.empty()) keepPace(kRootError);
    branch.append(std::move(foliage));
    reduce(branch, items, fixedGoal);
    return branch;
  }

  [[nodiscard]] Branch buildLoose(std::span<Item> items, const FoliageGoal& goal) const {
    const size_t children = std::min({sumOf(items).triangles / kRegionTriangles + 1, kMaxChildren, items.size()});
    Branch branch;
    if (children == 1) {
      branch = clusterSource(source_, trianglesOf(items), kRootError);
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

  void reduce(Branch& branch, std::span<Item> items, const FoliageGoal& goal) const {
    if (branch.frontierTriangles() <= goal(branch.frontierError())) return;
    reduceFoliage(branch, extract(source_, trianglesOf(items)), context_, goal);
  }

  const MeshContext& context_;
  const Patch& source_;
  std::vector<Part> parts_;
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> triangles_;
};

}  // namespace

std::optional<Branch> buildFoliage(const MeshContext& context, std::span<const uint32_t> places) {
  std::optional<FoliageParts> found = findFoliage(context.reference.source, places, context.palette);
  if (!found) return {};
  return Regions(context, found->pieces, std::move(found->parts)).buildAll();
}

}  // namespace vgeo
