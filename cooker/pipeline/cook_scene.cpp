#include "pipeline/cook_scene.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>

#include "dag/build_dag.h"
#include "geometry/parallel.h"
#include "pack/pack.h"
#include "scene/cook_error.h"

namespace vgeo {
namespace {

// The shares of a typical cook that are done when the build starts and ends.
constexpr double kBuildStarts = 0.15;
constexpr double kBuildEnds = 0.97;

class Progress {
 public:
  Progress(const CookControl& control, size_t triangles)
      : control_(control), triangles_(static_cast<double>(triangles)) {}

  void built(size_t triangles) {
    if (!control_.progress) return;
    const std::scoped_lock lock(mutex_);
    built_ += static_cast<double>(triangles);
    tell("build", kBuildStarts + (kBuildEnds - kBuildStarts) * std::min(built_ / triangles_, 1.0));
  }

  void tell(std::string_view stage, double fraction) {
    cancelled_ = cancelled_ || (control_.progress && !control_.progress(stage, fraction));
    if (cancelled_) throw CookCancelled();
  }

 private:
  const CookControl& control_;
  std::mutex mutex_;
  double triangles_;
  double built_ = 0;
  bool cancelled_ = false;
};

std::vector<MeshDag> buildMeshes(std::vector<SourceMesh>& meshes, const CookMaterials& materials,
                                 const CookSettings& settings, Progress& progress) {
  std::vector<size_t> largestFirst(meshes.size());
  std::iota(largestFirst.begin(), largestFirst.end(), 0);
  std::ranges::stable_sort(largestFirst, std::greater(), [&](size_t m) { return meshes[m].triangleCount(); });
  std::vector<MeshDag> dags(meshes.size());
  std::atomic<size_t> next = 0;
  parallelTasks(meshes.size(), [&](size_t) {
    const size_t m = largestFirst[next++];
    dags[m] = buildDag(std::move(meshes[m]), materials, settings, [&](size_t triangles) { progress.built(triangles); });
  });
  return dags;
}

/// A precision in the wrong unit leaves a lump that passes every check.
void warnOfCoarseGrids(std::span<const MeshDag> meshes, std::vector<std::string>& warnings) {
  for (const MeshDag& dag : meshes) {
    if (dag.snappedTriangles == 0 || 2 * dag.snappedTriangles >= dag.modelTriangles) continue;
    warnings.push_back("mesh \"" + dag.name + "\" keeps " + std::to_string(dag.snappedTriangles) + " of its " +
                       std::to_string(dag.modelTriangles) +
                       " triangles on the position grid; use a finer precision, which is in metres");
  }
}

void dropEmptyMeshes(PackInput& input, std::vector<std::string>& warnings) {
  std::vector<uint32_t> numbers;
  uint32_t kept = 0;
  for (const MeshDag& dag : input.meshes) {
    numbers.push_back(dag.groups.empty() ? kNone : kept++);
    if (!dag.groups.empty()) continue;
    warnings.push_back("mesh \"" + dag.name + "\" is left out, since each of its triangles is a line or a point " +
                       "on the position grid; delete it, or use a finer precision");
  }
  if (kept == 0)
    throw CookError(
        "every triangle is a line or a point on the position grid; check the precision, and look for a stray vertex "
        "far from the rest");
  std::erase_if(input.meshes, [](const MeshDag& dag) { return dag.groups.empty(); });
  for (Placement& placement : input.placements) placement.mesh = numbers[placement.mesh];
  std::erase_if(input.placements, [](const Placement& placement) { return placement.mesh == kNone; });
}

}  // namespace

CookedAsset cookScene(SourceScene scene, const CookSettings& settings, const CookControl& control) {
  size_t triangles = 1;
  for (const SourceMesh& mesh : scene.meshes) triangles += mesh.triangleCount();
  Progress progress(control, triangles);
  CookedAsset cooked;
  withThreads(control.threads, [&] {
    progress.built(0);
    const CookMaterials materials(scene);
    cooked.warnings = materials.palette.warnings();
    PackInput input{buildMeshes(scene.meshes, materials, settings, progress), std::move(scene.placements),
                    materials.materials, std::move(scene.images), settings.embedImages};
    if (settings.precisionMetres > 0) warnOfCoarseGrids(input.meshes, cooked.warnings);
    dropEmptyMeshes(input, cooked.warnings);
    progress.tell("pack", kBuildEnds);
    cooked.bytes = packAsset(std::move(input));
    progress.tell("pack", 1);
  });
  return cooked;
}

}  // namespace vgeo
