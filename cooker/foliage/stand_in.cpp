#include "foliage/stand_in.h"

#include <algorithm>

#include "foliage/bake.h"
#include "foliage/shell_patch.h"
#include "geometry/box.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

// Finer voxels give a tighter shell, which simplification then has to cut further. Small stand-ins gain most from
// that, and large ones would take too long.
constexpr float kFewestVoxelTrianglesPerKept = 9;
constexpr float kCheapVoxelTriangles = 24000;

struct Recipe {
  float voxelTrianglesPerKept;  ///< At most. Raising it gives finer voxels.
  ShellOptions shells;
};
// Raising enclosedShare or lowering maxDensity moves the outer shell out to the stray tips. Raising closingVoxels fills
// wider gaps, and raising shellSpacing gives fewer inner shells.
constexpr std::array<Recipe, kDeepRecipe + 1> kRecipes{{
    // A fine shell that follows the leaves.
    {.voxelTrianglesPerKept = 40,
     .shells = {.enclosedShare = 0.99F, .maxDensity = 0.4F, .closingVoxels = 1, .shellSpacing = 4}},
    // A tight one that leaves out stray tips.
    {.voxelTrianglesPerKept = 80,
     .shells = {.enclosedShare = 0.92F, .maxDensity = 0.6F, .closingVoxels = 1, .shellSpacing = 5}},
    // One with wide gaps closed.
    {.voxelTrianglesPerKept = 60,
     .shells = {.enclosedShare = 0.97F, .maxDensity = 0.5F, .closingVoxels = 3, .shellSpacing = 5}},
    // One with close inner shells.
    {.voxelTrianglesPerKept = 40,
     .shells = {.enclosedShare = 0.998F, .maxDensity = 0.3F, .closingVoxels = 1, .shellSpacing = 3}},
}};
// Inner shells only have to be near the leaves that they stand for.
constexpr float kInnerShellWeight = 0.35F;
// Points for each voxel face of the source's area. Raising it gives a density with less noise, and takes longer.
constexpr float kSplatsPerVoxelFace = 4;
// The search for a voxel size voxelises at most this often. It ends sooner when the size would change by under
// kCloseEnough, and one step aims at no more than kMostTriangleChange times the triangles, or as many fewer.
constexpr int kSizeSearches = 4;
constexpr float kCloseEnough = 0.15F;
constexpr float kMostTriangleChange = 4;
// In diagonals, the voxel size times the root of the shells' triangles, which changes little from level to level. A
// recipe's first search starts from it.
constexpr float kFirstFineness = 2.5F;
// Shells are used again while they have between these shares of the wanted triangles. Much finer ones simplify badly.
constexpr float kLeastReusedWeight = 0.75F;
constexpr float kMostReusedWeight = 1.3F;
// Snapping would wreck the shells of voxels that are only a few steps wide.
constexpr float kLeastVoxelSteps = 8;
// Along the diagonal. It bounds the time and the memory of one stand-in.
constexpr float kMostVoxelsAcross = 256;
// An inner shell whose share of the triangles is less than this is left out.
constexpr size_t kLeastShellTriangles = 8;

std::vector<Patch> voxelise(const StandInSource& source, float voxelSize, const ShellOptions& options) {
  constexpr float kMaxSplats = 1000000;  // Bounds the time. Each then stands for more area.
  const float voxelFaces = source.area() / (voxelSize * voxelSize);
  const float tries = std::clamp(kSplatsPerVoxelFace * voxelFaces, float{StandInSource::kSampleTries}, kMaxSplats);
  std::vector<SurfacePoint> more;
  if (tries > StandInSource::kSampleTries) more = source.sample(static_cast<size_t>(tries));
  // Whole voxels from the middle, and such that no voxel has a negative coordinate. OpenVDB would otherwise make its
  // largest nodes eight times over, which is most of the work for a small shell.
  constexpr float kMarginVoxels = 8;
  const OrthoView& whole = source.finestView();
  const glm::vec3 origin = whole.centre - (std::ceil(whole.radius / voxelSize) + kMarginVoxels) * voxelSize;
  std::vector<Splat> splats;
  splats.reserve(std::max(more.size(), source.samples().size()));
  for (const SurfacePoint& point : more.empty() ? source.samples() : more) {
    const glm::vec3 at = (point.position - origin) / voxelSize;
    splats.push_back({{at.x, at.y, at.z}, point.opacity * voxelFaces / tries});
  }

  std::vector<Patch> patches;
  for (const Shell& shell : extractShells(splats, options)) {
    if (Patch patch = tidy(toPatch(shell, origin, voxelSize)); !patch.indices.empty())
      patches.push_back(std::move(patch));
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

/// The source's box. Each side gets an opacity of its own, so it is as dense as the source from every direction.
StandIn buildBox(const StandInSource& source) {
  constexpr float kPixelsAcross = 8;  // A box has no finer detail to fit.
  const Box box = boxAround(positionsOf(source.samples())).grown(1);
  if (source.samples().empty()) return {};
  Shell shell{.indices = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                          2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5}};
  for (int corner = 0; corner < 8; ++corner) {
    const glm::vec3 at = glm::mix(box.low, box.high, glm::bvec3(corner & 1, corner & 2, corner & 4));
    shell.positions.push_back({at.x, at.y, at.z});
  }
  const float pixelSize = source.diagonal() / kPixelsAcross;
  return {
      tidy(bake(source, pixelSize, withSourceAttributes(source, toPatch(shell, glm::vec3(0), 1), StandInKind::Sheer))),
      pixelSize};
}

/// Searches for the voxel size at which the shells have about the `wanted` weight, starting from the `last` ones.
VoxelShells findShells(const StandInSource& source, const ShellOptions& options, float wanted,
                       const VoxelShells& last) {
  const float finest = std::max(kLeastVoxelSteps, source.diagonal() / kMostVoxelsAcross);
  const float coarsest = std::max(finest, source.diagonal() / 2);
  const float fineness =
      last.patches.empty() ? kFirstFineness * source.diagonal() : last.voxelSize * std::sqrt(weightOf(last.patches));
  VoxelShells shells{.voxelSize = std::max(fineness / std::sqrt(wanted), finest)};
  for (int search = 1;; ++search) {
    shells.patches = voxelise(source, shells.voxelSize, options);
    const float ratio = std::clamp(weightOf(shells.patches) / wanted, 1 / kMostTriangleChange, kMostTriangleChange);
    const float next = std::clamp(shells.voxelSize * std::sqrt(ratio), finest, coarsest);
    if (shells.patches.empty() || search == kSizeSearches || std::abs(next / shells.voxelSize - 1) < kCloseEnough) {
      return shells;
    }
    shells.voxelSize = next;
  }
}

/// Each shell gets its share of the triangles.
Patch simplifyShells(std::span<const Patch> shells, size_t targetTriangles) {
  std::vector<Patch> simple(shells.size());
  parallelTasks(shells.size(), [&](size_t shell) {
    const auto target =
        static_cast<size_t>(static_cast<float>(targetTriangles) * weightOf(shells, shell) / weightOf(shells));
    if (shell == 0 || target >= kLeastShellTriangles) simple[shell] = simplifyShell(shells[shell], target);
  });
  PatchBuilder all({}, true, targetTriangles);
  for (const Patch& shell : simple) all.add(shell);
  return std::move(all).finish();
}

}  // namespace

StandIn buildStandIn(const StandInSource& source, size_t targetTriangles, size_t recipe, VoxelShells& shells) {
  if (recipe == kScatteredRecipe) return buildBox(source);
  const auto kept = static_cast<float>(targetTriangles);
  const float wanted = std::clamp(kCheapVoxelTriangles, kFewestVoxelTrianglesPerKept * kept,
                                  kRecipes[recipe].voxelTrianglesPerKept * kept);
  const float excess = weightOf(shells.patches) / wanted;
  if (excess < kLeastReusedWeight || excess > kMostReusedWeight) {
    shells = findShells(source, kRecipes[recipe].shells, wanted, shells);
  }
  if (shells.patches.empty()) return {};
  const float pixelSize =
      shells.voxelSize * std::sqrt(weightOf(shells.patches) / (kFewestVoxelTrianglesPerKept * kept));
  Patch patch = withSourceAttributes(source, simplifyShells(shells.patches, targetTriangles), StandInKind::Sheer);
  return {.patch = tidy(bake(source, pixelSize, std::move(patch))), .pixelSize = pixelSize};
}

}  // namespace vgeo
