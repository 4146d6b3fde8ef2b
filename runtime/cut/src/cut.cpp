#include <vgeo/cut.h>

#include <algorithm>
#include <cassert>
#include <cmath>

namespace vgeo {
namespace {

using Matrix3 = std::array<Double3, 3>;

/// The transpose of `matrix`, times `matrix`.
Matrix3 gram(const Matrix3& matrix) {
  Matrix3 product{};
  for (size_t i = 0; i < 3; ++i) {
    for (size_t j = 0; j < 3; ++j) {
      product[i][j] = matrix[0][i] * matrix[0][j] + matrix[1][i] * matrix[1][j] + matrix[2][i] * matrix[2][j];
    }
  }
  return product;
}

/// Gershgorin's bound on the eigenvalues.
double largestRowSum(const Matrix3& matrix) {
  double largest = 0;
  for (const Double3& row : matrix) largest = std::max(largest, std::abs(row[0]) + std::abs(row[1]) + std::abs(row[2]));
  return largest;
}

double distanceToEye(const CutView& view, const Float3& point) {
  double squared = 0;
  for (const auto& row : view.meshToEye.rows) {
    const double along = row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3];
    squared += along * along;
  }
  return std::sqrt(squared);
}

double pixelsPerMetre(const CutView& view, double distanceMetres) {
  const double scale = double{view.stretch} * view.projScale;
  return view.orthographic ? scale : scale / std::max(distanceMetres, double{view.nearMetres});
}

/// The least and the most that a metre of error can project to, in any sphere inside the mesh's lodBounds.
struct ScaleBounds {
  double least = 0;
  double most = 0;
};

ScaleBounds scaleBounds(const Mesh& mesh, const CutView& view) {
  const double distance = distanceToEye(view, mesh.lodBounds.centre);
  const double radius = double{mesh.lodBounds.radius} * view.stretch * (1 + kRangeMargin);
  return {.least = pixelsPerMetre(view, distance + radius) * (1 - kRangeMargin),
          .most = pixelsPerMetre(view, distance - radius) * (1 + kRangeMargin)};
}

double scaleError(float error, double scale) {
  return error == kRootError ? std::numeric_limits<double>::infinity() : error * scale;
}

std::span<const Level> levelsOf(const Asset& asset, uint32_t mesh) {
  const Range levels = asset.meshes[mesh].levels;
  return std::span(asset.levels).subspan(levels.first, levels.count);
}

/// For each of the mesh's groups, the steps in which its members are drawn rather than its output. It is worked out
/// once and serves as both own and parent value, so the two can't disagree.
std::vector<uint8_t> openSteps(const Asset& asset, const Mesh& mesh, const CutView& view, const Band& band,
                               ResidentGroups resident) {
  assert(resident.empty() || resident.size() == asset.groups.size());
  std::vector<uint8_t> steps(mesh.groups.count);
  for (uint32_t index = mesh.groups.first; index < mesh.groups.end(); ++index) {
    if (!resident.empty() && resident[index] == 0) continue;
    const Group& group = asset.groups[index];
    steps[index - mesh.groups.first] = blendStep(projectErrorPx(view, group.lodBounds, group.error), band);
  }
  return steps;
}

}  // namespace

float stretchBound(const Transform& transform) {
  Matrix3 linear{};
  for (size_t i = 0; i < 3; ++i) std::copy_n(transform.rows[i].begin(), 3, linear[i].begin());
  Matrix3 power = gram(linear);
  const double roughSquare = largestRowSum(power);
  if (!(roughSquare > 0)) return 0;

  // The stretch is the root of the Gram matrix's largest eigenvalue, which a row sum overstates by up to 37%. That of
  // its eighth power overstates no more, so the sixteenth root leaves 2%.
  for (Double3& row : power) {
    for (double& value : row) value /= roughSquare;
  }
  const double eighthRoot = std::sqrt(std::sqrt(std::sqrt(largestRowSum(gram(gram(gram(power)))))));
  return static_cast<float>(std::sqrt(roughSquare * eighthRoot));
}

CutView makeCutView(const Mesh& mesh, const Transform& transform, const CutCamera& camera) {
  CutView view{.meshToEye = transform,
               .stretch = stretchBound(transform),
               .projScale = camera.projScale,
               .nearMetres = camera.nearMetres,
               .orthographic = camera.orthographic};
  for (size_t i = 0; i < 3; ++i) {
    auto& row = view.meshToEye.rows[i];
    row[3] += row[0] * mesh.origin[0] + row[1] * mesh.origin[1] + row[2] * mesh.origin[2] - camera.eye[i];
  }
  return view;
}

CutView makeErrorView(const Transform& transform) {
  return {.meshToEye = transform, .stretch = stretchBound(transform), .projScale = 1, .orthographic = true};
}

double projectErrorPx(const CutView& view, const Sphere& lodBounds, float error) {
  const double distance = distanceToEye(view, lodBounds.centre) - double{lodBounds.radius} * view.stretch;
  return scaleError(error, pixelsPerMetre(view, distance));
}

uint32_t blendStep(double errorPx, const Band& band) {
  // Infinity is a root's error, which is above even an infinite threshold.
  if (std::isinf(errorPx) || errorPx > double{band.thresholdPx} * band.blend) return kBlendSteps;
  if (!(errorPx > band.thresholdPx)) return 0;
  const double share = std::log(errorPx / band.thresholdPx) / std::log(double{band.blend});
  return static_cast<uint32_t>(std::clamp(std::ceil(share * (kBlendSteps - 1)), 1., kBlendSteps - 1.));
}

std::vector<BlendedCluster> selectBlendCut(const Asset& asset, uint32_t mesh, const CutView& view, const Band& band,
                                           ResidentGroups resident) {
  const Range groups = asset.meshes[mesh].groups;
  const std::vector<uint8_t> steps = openSteps(asset, asset.meshes[mesh], view, band, resident);
  std::vector<BlendedCluster> selected;
  for (uint32_t group = 0; group < groups.count; ++group) {
    if (steps[group] == 0) continue;
    const Range members = asset.groups[groups.first + group].clusters;
    for (uint32_t cluster = members.first; cluster < members.end(); ++cluster) {
      const uint32_t producer = asset.clusters[cluster].producer;
      const uint8_t firstStep = producer == kNone ? uint8_t{0} : steps[producer - groups.first];
      if (firstStep < steps[group]) selected.push_back({cluster, firstStep, steps[group]});
    }
  }
  return selected;
}

Cut selectCut(const Asset& asset, uint32_t mesh, const CutView& view, float thresholdPx, ResidentGroups resident) {
  const std::vector<BlendedCluster> selected = selectBlendCut(asset, mesh, view, {thresholdPx}, resident);
  Cut cut(selected.size());
  std::ranges::transform(selected, cut.begin(), &BlendedCluster::cluster);
  return cut;
}

uint32_t firstWholeLevel(const Asset& asset, uint32_t mesh, ResidentGroups resident) {
  if (resident.empty()) return 0;
  const Range groups = asset.meshes[mesh].groups;
  for (uint32_t group = groups.end(); group-- > groups.first;) {
    if (resident[group] == 0) return asset.groups[group].level + 1U;
  }
  return 0;
}

LevelRange instanceRange(const Asset& asset, uint32_t mesh, const CutView& view, const Band& band,
                         uint32_t wholeFromLevel) {
  const std::span<const Level> levels = levelsOf(asset, mesh);
  const ScaleBounds scale = scaleBounds(asset.meshes[mesh], view);
  uint32_t first = kNone;
  uint32_t last = 0;
  // The output of a group that is wanted but absent is drawn whatever its error, and may lie in any coarser level that
  // has an own error so small.
  float absentError = -1;
  for (uint32_t index = 0; index < levels.size(); ++index) {
    const Level& level = levels[index];
    if (blendStep(scaleError(level.maxParentError, scale.most), band) == 0) continue;
    if (level.minOwnError <= absentError || blendStep(level.minOwnError * scale.least, band) < kBlendSteps) {
      first = std::min(first, index);
      last = index;
    }
    if (index < wholeFromLevel) absentError = std::max(absentError, level.maxParentError);
  }
  if (first == kNone) return {};
  const uint32_t firstCluster = levels[first].clusters.first;
  return {.levels = {asset.meshes[mesh].levels.first + first, last - first + 1},
          .clusters = {firstCluster, levels[last].clusters.end() - firstCluster}};
}

std::optional<LevelRange> guaranteedRange(const Asset& asset, uint32_t mesh, const CutView& view, const Band& band,
                                          uint32_t wholeFromLevel) {
  const LevelRange range = instanceRange(asset, mesh, view, band, wholeFromLevel);
  if (range.clusters.count == 0 || range.clusters.count > kFastPathMaxClusters) return std::nullopt;
  if (range.levels.first < asset.meshes[mesh].levels.first + wholeFromLevel) return std::nullopt;
  const ScaleBounds scale = scaleBounds(asset.meshes[mesh], view);
  for (const Level& level : std::span(asset.levels).subspan(range.levels.first, range.levels.count)) {
    if (blendStep(level.maxOwnError * scale.most, band) > 0) return std::nullopt;
    if (blendStep(scaleError(level.minParentError, scale.least), band) < kBlendSteps) return std::nullopt;
  }
  return range;
}

uint64_t countTriangles(const Asset& asset, std::span<const uint32_t> cut) {
  uint64_t triangles = 0;
  for (const uint32_t cluster : cut) triangles += asset.clusters[cluster].triangleCount;
  return triangles;
}

}  // namespace vgeo
