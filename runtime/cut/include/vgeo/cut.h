// Chooses a mesh's clusters on the CPU: the reference for the GPU's selection, and levels of detail for physics and AI.
// Nothing here culls. The tables must have passed validateTables, as those of an AssetReader have.
#pragma once

#include <vgeo/asset.h>

#include <optional>
#include <span>

namespace vgeo {

/// The thresholds that a blend band is divided into.
inline constexpr uint32_t kBlendSteps = 64;
/// The most clusters that an instance emits without testing each.
inline constexpr uint32_t kFastPathMaxClusters = 8;
/// The share by which the two range functions distrust their own arithmetic, so that floats on a GPU agree with them.
inline constexpr float kRangeMargin = 1e-3F;

/// What levels depend on. The direction of view is not among it, so turning changes no level.
struct CutCamera {
  Double3 eye{};  ///< In world space. An orthographic camera ignores it.
  /// projection[1][1] * viewport height / 2: the pixels that a metre covers, at one metre if the view is perspective.
  float projScale = 1;
  float nearMetres = 0.01F;  ///< Above 0.
  bool orthographic = false;
};

/// A camera as one instance of a mesh sees it.
struct CutView {
  Transform meshToEye;  ///< From mesh space to the world's axes, with the eye at the origin.
  float stretch = 1;    ///< stretchBound(meshToEye).
  float projScale = 1;
  float nearMetres = 0.01F;
  bool orthographic = false;
};

/// The thresholds from thresholdPx to thresholdPx * blend. Step s has thresholdPx * blend^(s / (kBlendSteps - 1)).
struct Band {
  float thresholdPx = 1;
  float blend = 1;  ///< At least 1, which is no blending.
};

/// Clusters of one mesh, as ascending indices into Asset::clusters.
using Cut = std::vector<uint32_t>;

/// One flag for each of Asset::groups, or empty if all are resident. Root groups must be resident, and so must every
/// group that consumes a resident group's output.
using ResidentGroups = std::span<const uint8_t>;

/// A cluster that is in the cuts of the band's steps from firstStep up to, but without, endStep.
struct BlendedCluster {
  uint32_t cluster = 0;
  uint8_t firstStep = 0;
  uint8_t endStep = 0;
  bool operator==(const BlendedCluster&) const = default;
};

/// Consecutive levels of a mesh, and all their clusters.
struct LevelRange {
  Range levels;    ///< Into Asset::levels.
  Range clusters;  ///< Into Asset::clusters.
  bool operator==(const LevelRange&) const = default;
};

/// No length grows by more than this factor. It is exact for a rotation and a scale, and within 3% under shear.
float stretchBound(const Transform& transform);

/// `transform` maps the source mesh's space (Mesh::origin + mesh space) to the world, as Placement::transform does.
CutView makeCutView(const Mesh& mesh, const Transform& transform, const CutCamera& camera);

/// The view in which a pixel is one metre of the world everywhere, so that a threshold is a plain error in metres.
CutView makeErrorView(const Transform& transform);

/// error * stretch * projScale / max(|centre - eye| - radius * stretch, near), with no division if the view is
/// orthographic. kRootError gives infinity.
double projectErrorPx(const CutView& view, const Sphere& lodBounds, float error);

/// The clusters whose own error projects to at most the threshold and whose parent's to more. Where a cluster's finer
/// group is absent, its own error counts as 0. A threshold of 0 is full detail, and infinity is the root.
Cut selectCut(const Asset& asset, uint32_t mesh, const CutView& view, float thresholdPx, ResidentGroups resident = {});

/// How many of the band's steps have a threshold below `errorPx`: 0 to kBlendSteps.
uint32_t blendStep(double errorPx, const Band& band);

/// Every cluster that is in the cut of some step, ascending. Its steps run from blendStep of its own error to blendStep
/// of its parent's, so the clusters of any one step are a whole cut.
std::vector<BlendedCluster> selectBlendCut(const Asset& asset, uint32_t mesh, const CutView& view, const Band& band,
                                           ResidentGroups resident = {});

/// The clusters of `cut` that are drawn together with something coarser that replaces them. Empty for a valid cut.
/// Here and in findHoles, `cut` may be in any order.
std::vector<uint32_t> findOverlaps(const Asset& asset, uint32_t mesh, std::span<const uint32_t> cut);

/// The source clusters that are neither in `cut` nor wholly replaced by what is. Empty for a valid cut.
std::vector<uint32_t> findHoles(const Asset& asset, uint32_t mesh, std::span<const uint32_t> cut);

/// The finest level, counted from the mesh's first, from which all levels up to the root are wholly resident.
uint32_t firstWholeLevel(const Asset& asset, uint32_t mesh, ResidentGroups resident);

/// The levels that selectBlendCut can draw from, judged by the mesh's bounds and its table of levels alone.
/// `wholeFromLevel` is firstWholeLevel: where wanted levels are partly absent, the range reaches toward the root.
LevelRange instanceRange(const Asset& asset, uint32_t mesh, const CutView& view, const Band& band,
                         uint32_t wholeFromLevel = 0);

/// The fast path: instanceRange, if it has at most kFastPathMaxClusters and is certain to be the cut of every step.
std::optional<LevelRange> guaranteedRange(const Asset& asset, uint32_t mesh, const CutView& view, const Band& band,
                                          uint32_t wholeFromLevel = 0);

uint64_t countTriangles(const Asset& asset, std::span<const uint32_t> cut);

}  // namespace vgeo
