#include "inspect/summary.h"

#include <vgeo/page_layout.h>

#include <algorithm>
#include <bit>
#include <map>

namespace vgeo {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

LevelSummary summariseLevel(const Asset& asset, const Level& level) {
  LevelSummary summary{.groups = level.groups.count,
                       .clusters = level.clusters.count,
                       .triangles = level.triangles,
                       .minError = level.minOwnError,
                       .maxError = level.maxOwnError};
  std::map<std::string_view, uint64_t> methods;
  for (uint32_t index = level.clusters.first; index < level.clusters.end(); ++index) {
    const Cluster& cluster = asset.clusters[index];
    const Group* producer = cluster.producer == kNone ? nullptr : &asset.groups[cluster.producer];
    methods[producer ? methodName(producer->method) : "source"] += cluster.triangleCount;
    if (producer && producer->bound == Bound::Loose) summary.looseTriangles += cluster.triangleCount;
  }
  summary.methods.assign(methods.begin(), methods.end());
  std::ranges::stable_sort(summary.methods, std::greater{}, [](const auto& method) { return method.second; });
  return summary;
}

MeshSummary summariseMesh(const Asset& asset, const Mesh& mesh) {
  MeshSummary summary;
  for (uint32_t level = mesh.levels.first; level < mesh.levels.end(); ++level) {
    summary.levels.push_back(summariseLevel(asset, asset.levels[level]));
  }
  for (uint32_t index = mesh.clusters.first; index < mesh.clusters.end(); ++index) {
    if (asset.clusters[index].producer == kNone) summary.sourceTriangles += asset.clusters[index].triangleCount;
  }
  summary.rootTriangles = summary.levels.back().triangles;
  return summary;
}

void addPlacedBounds(const Mesh& mesh, const Transform& transform, AssetSummary& summary) {
  for (size_t row = 0; row < 3; ++row) {
    double low = transform.rows[row][3];
    double high = low;
    for (size_t axis = 0; axis < 3; ++axis) {
      const double a = transform.rows[row][axis] * (mesh.origin[axis] + mesh.boundsMin[axis]);
      const double b = transform.rows[row][axis] * (mesh.origin[axis] + mesh.boundsMax[axis]);
      low += std::min(a, b);
      high += std::max(a, b);
    }
    summary.boundsMin[row] = std::min(summary.boundsMin[row], low);
    summary.boundsMax[row] = std::max(summary.boundsMax[row], high);
  }
}

}  // namespace

TriangleCurve triangleCurve(const Asset& asset, uint32_t mesh) {
  std::map<float, int64_t> changes{{0.F, 0}};
  const Range clusters = asset.meshes[mesh].clusters;
  for (uint32_t index = clusters.first; index < clusters.end(); ++index) {
    const Cluster& cluster = asset.clusters[index];
    const float parentError = asset.groups[cluster.group].error;
    changes[ownError(asset, cluster)] += cluster.triangleCount;
    if (parentError != kRootError) changes[parentError] -= cluster.triangleCount;
  }
  TriangleCurve curve;
  int64_t triangles = 0;
  for (const auto& [error, change] : changes) {
    triangles += change;
    curve.push_back({error, static_cast<uint64_t>(triangles)});
  }
  return curve;
}

size_t stepAt(const TriangleCurve& curve, const CutView& errorView, float errorMetres) {
  const auto after = std::partition_point(curve.begin() + 1, curve.end(), [&](const CurveStep& step) {
    return projectErrorPx(errorView, {}, step.error) <= errorMetres;
  });
  return after - curve.begin() - 1;
}

SceneCurve::SceneCurve(const Asset& asset) {
  for (uint32_t mesh = 0; mesh < asset.meshes.size(); ++mesh) curves_.push_back(triangleCurve(asset, mesh));
  for (const Placement& placement : asset.placements) {
    placements_.emplace_back(placement.mesh, makeErrorView(placement.transform));
  }
}

uint64_t SceneCurve::triangles(float errorMetres) const {
  uint64_t sum = 0;
  for (const auto& [mesh, view] : placements_) sum += curves_[mesh][stepAt(curves_[mesh], view, errorMetres)].triangles;
  return sum;
}

float SceneCurve::errorFor(uint64_t mostTriangles) const {
  if (triangles(0) <= mostTriangles) return 0;
  // Positive floats sort as their bits do, so this bisects over every one of them.
  uint32_t tooFine = 0;
  auto fits = std::bit_cast<uint32_t>(kInfinity);
  while (fits - tooFine > 1) {
    const uint32_t middle = tooFine + (fits - tooFine) / 2;
    (triangles(std::bit_cast<float>(middle)) <= mostTriangles ? fits : tooFine) = middle;
  }
  return std::bit_cast<float>(fits);
}

AssetSummary summarise(const Asset& asset) {
  AssetSummary summary{.gpuBytes = gpuBytes(asset)};
  for (const Mesh& mesh : asset.meshes) {
    const MeshSummary& added = summary.meshes.emplace_back(summariseMesh(asset, mesh));
    summary.sourceTriangles += added.sourceTriangles;
    summary.rootTriangles += added.rootTriangles;
  }
  if (!asset.placements.empty()) {
    summary.boundsMin.fill(kInfinity);
    summary.boundsMax.fill(-kInfinity);
  }
  for (const Placement& placement : asset.placements) {
    ++summary.meshes[placement.mesh].instances;
    addPlacedBounds(asset.meshes[placement.mesh], placement.transform, summary);
  }
  for (const Image& image : asset.images) {
    if (image.blob != kNone) summary.imageBytes += asset.blobs[image.blob].bytes;
  }
  return summary;
}

uint64_t gpuBytes(const Asset& asset) {
  uint64_t bytes = (asset.pages.size() - asset.rootPageCount) * uint64_t{VGEO_PAGE_BYTES};
  for (uint32_t page = 0; page < asset.rootPageCount; ++page) bytes += asset.pages[page].decodedBytes;
  return bytes + asset.levels.size() * sizeof(Level) + asset.groups.size() * sizeof(Group) +
         asset.nodes.size() * sizeof(Node);
}

std::string methodsText(const LevelSummary& level) {
  std::string text;
  for (const auto& [name, triangles] : level.methods) {
    text.append(text.empty() ? "" : ", ").append(name);
    if (level.methods.size() > 1)
      text += " " + std::to_string((100 * triangles + level.triangles / 2) / level.triangles) + "%";
  }
  return level.looseTriangles > 0 ? text + " (loose)" : text;
}

std::string_view methodName(Method method) {
  constexpr std::array<std::string_view, 5> kNames{"root", "collapse", "merge", "cards", "voxels"};
  return kNames[static_cast<size_t>(method)];
}

}  // namespace vgeo
