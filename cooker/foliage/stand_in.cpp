#include "foliage/stand_in.h"

#include <algorithm>
#include <map>

#include "foliage/bake.h"
#include "foliage/shells.h"
#include "geometry/simplify.h"

namespace vgeo {
namespace {

// Finer voxels give a tighter shell, which simplification then has to cut further. Small stand-ins gain most from
// that, and large ones would take too long.
constexpr float kFewestVoxelTrianglesPerKept = 9;
constexpr float kCheapVoxelTriangles = 24000;

struct Recipe {
  float voxelTrianglesPerKept;
  ShellOptions shells;
};
// A fine shell that follows the leaves, a tight one that leaves out stray tips, and one with wide gaps closed.
constexpr std::array<Recipe, kStandInRecipes> kRecipes{
    {{40, {0.99F, 0.4F, 1, 4}}, {80, {0.92F, 0.6F, 1, 5}}, {60, {0.97F, 0.5F, 3, 5}}}};
// Inner shells only have to be near the leaves that they stand for.
constexpr float kInnerShellWeight = 0.35F;
constexpr float kSplatsPerVoxelFace = 4;
constexpr int kSizeSearches = 4;
constexpr size_t kLeastShellTriangles = 8;

/// The stand-in's vertices are laid out on the source's grid, with a position alone for now.
std::vector<Patch> voxelise(const Likeness& source, float voxelSize, const ShellOptions& options) {
  constexpr float kMaxSplats = 1000000;
  const float voxelFaces = source.area() / (voxelSize * voxelSize);
  const float tries = std::clamp(kSplatsPerVoxelFace * voxelFaces, float{Likeness::kSampleTries}, kMaxSplats);
  std::vector<SurfacePoint> more;
  if (tries > Likeness::kSampleTries) more = sampleSurface(source.surface(), static_cast<size_t>(tries));
  const glm::vec3 origin = source.finestView().centre;
  std::vector<Splat> splats;
  for (const SurfacePoint& point : more.empty() ? source.samples() : more) {
    const glm::vec3 at = (point.position - origin) / voxelSize;
    splats.push_back({{at.x, at.y, at.z}, point.opacity * voxelFaces / tries});
  }

  std::vector<Patch> patches;
  for (Shell& shell : extractShells(splats, options)) {
    Patch patch({}, false);
    patch.codes.resize(shell.positions.size() * patch.layout.count);
    for (size_t v = 0; v < shell.positions.size(); ++v) {
      patch.setPosition(
          v, origin + glm::vec3(shell.positions[v][0], shell.positions[v][1], shell.positions[v][2]) * voxelSize);
    }
    patch.indices = std::move(shell.indices);
    patch.materials.resize(patch.triangleCount());
    if (patch = tidy(patch); !patch.indices.empty()) patches.push_back(std::move(patch));
  }
  return patches;
}

float weightOf(std::span<const Patch> shells, size_t shell) {
  return static_cast<float>(shells[shell].triangleCount()) * (shell == 0 ? 1 : kInnerShellWeight);
}

float weightOf(std::span<const Patch> shells) {
  float weight = 0;
  for (size_t shell = 0; shell < shells.size(); ++shell) weight += weightOf(shells, shell);
  return weight;
}

Patch simplifyShell(const Patch& shell, size_t target) {
  const std::array<MaterialTraits, 1> plain{};
  const std::vector<uint8_t> free(shell.vertexCount());
  Patch simple = collapseEdges(shell, free, plain, {.targetTriangles = target});
  if (4 * simple.triangleCount() > 5 * target) simple = mergeVertices(shell, free, target);
  return simple.indices.empty() ? spanningTetrahedron(shell, plain) : simple;
}

/// Each triangle takes the source material that most of the area near it has.
std::vector<uint32_t> voteOnMaterials(const Likeness& source, const Patch& shells) {
  const std::vector<uint32_t>& materials = source.patch().materials;
  if (std::ranges::adjacent_find(materials, std::not_equal_to()) == materials.end()) {
    return std::vector(shells.triangleCount(), materials[0]);
  }
  const TriangleIndex index(shells.positions(), shells.indices);
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> votes;
  std::map<uint32_t, uint32_t> totals;
  uint32_t hint = 0;
  for (const SurfacePoint& point : source.samples()) {
    const uint32_t material = materials[point.triangle];
    ++votes[{index.nearest({.point = point.position}, hint).triangle, material}];
    ++totals[material];
  }
  // A single vote is chance, and every change of material costs vertices and clusters.
  const auto common = std::ranges::max_element(totals, {}, [](const auto& total) { return total.second; });
  std::vector<uint32_t> winners(shells.triangleCount(), common == totals.end() ? materials[0] : common->first);
  std::vector<uint32_t> most(shells.triangleCount(), 1);
  for (const auto& [key, count] : votes) {
    if (count <= most[key.first]) continue;
    most[key.first] = count;
    winners[key.first] = key.second;
  }
  return winners;
}

/// Gives the shells the source's vertex format: the nearest source vertex's attributes, and room for baked ones.
Patch dress(const Likeness& source, const Patch& shells) {
  const Patch& from = source.patch();
  Patch patch(from.format, true);
  patch.codes.resize(shells.vertexCount() * patch.layout.count);
  patch.indices = shells.indices;
  patch.materials = voteOnMaterials(source, shells);
  for (uint32_t& material : patch.materials) material = standInFor(material);
  uint32_t hint = 0;
  for (size_t v = 0; v < shells.vertexCount(); ++v) {
    const glm::vec3 position = shells.position(v);
    const auto corners =
        std::span(from.indices).subspan(size_t{3} * source.index().nearest({.point = position}, hint).triangle, 3);
    const uint32_t nearest =
        std::ranges::min(corners, {}, [&](uint32_t c) { return glm::distance(from.position(c), position); });
    std::ranges::copy(from.vertex(nearest), patch.vertex(v).begin());
    patch.setPosition(v, position);
  }
  return patch;
}

}  // namespace

StandIn buildStandIn(const Likeness& source, size_t targetTriangles, size_t recipe, float fineness) {
  // Snapping would wreck the shells of voxels that are only a few steps wide.
  const float finest = std::max(8.F, source.diagonal() / 256);
  const auto kept = static_cast<float>(targetTriangles);
  const float wanted = std::clamp(kCheapVoxelTriangles, kFewestVoxelTrianglesPerKept * kept,
                                  kRecipes[recipe].voxelTrianglesPerKept * kept);
  float voxelSize = std::max(fineness / std::sqrt(wanted), finest);
  std::vector<Patch> shells;
  for (int search = 1;; ++search) {
    shells = voxelise(source, voxelSize, kRecipes[recipe].shells);
    if (shells.empty()) return {};
    const float ratio = weightOf(shells) / wanted;
    const float next = std::clamp(voxelSize * std::sqrt(std::clamp(ratio, 0.25F, 4.F)), finest,
                                  std::max(finest, source.diagonal() / 2));
    constexpr float kCloseEnough = 0.15F;
    if (search == kSizeSearches || std::abs(next / voxelSize - 1) < kCloseEnough) break;
    voxelSize = next;
  }

  PatchBuilder all({}, false, targetTriangles);
  for (size_t shell = 0; shell < shells.size(); ++shell) {
    const auto target =
        static_cast<size_t>(static_cast<float>(targetTriangles) * weightOf(shells, shell) / weightOf(shells));
    if (shell == 0 || target >= kLeastShellTriangles) all.add(simplifyShell(shells[shell], target));
  }
  Patch patch = dress(source, std::move(all).finish());
  const float pixelSize = voxelSize * std::sqrt(weightOf(shells) / (kFewestVoxelTrianglesPerKept * kept));
  patch = bake(source, pixelSize, std::move(patch));
  return {tidy(patch), pixelSize, voxelSize * std::sqrt(weightOf(shells))};
}

}  // namespace vgeo
