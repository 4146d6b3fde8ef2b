#include "pipeline/cook_scene.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <numeric>

#include "assemble/assemble.h"
#include "dag/build_dag.h"
#include "geometry/parallel.h"
#include "pack/pack.h"
#include "plan/plan.h"
#include "scene/cook_error.h"

namespace vgeo {
namespace {

// The shares of a typical cook that are done when the build starts and ends.
constexpr double kBuildStarts = 0.15;
constexpr double kBuildEnds = 0.97;
constexpr double kBuildEndsBeforeAssembly = 0.6;

class Progress {
 public:
  Progress(const CookControl& control, size_t triangles, bool assembles)
      : control_(control),
        triangles_(static_cast<double>(triangles)),
        meshesEnd_(assembles ? kBuildEndsBeforeAssembly : kBuildEnds) {}

  void built(size_t triangles) {
    if (!control_.progress) return;
    const std::scoped_lock lock(mutex_);
    built_ += static_cast<double>(triangles);
    tell("build", kBuildStarts + (meshesEnd_ - kBuildStarts) * std::min(built_ / triangles_, 1.0));
  }

  /// It is part of the build, for programs that know the names of the stages.
  void assembled(double share) {
    const std::scoped_lock lock(mutex_);
    assembled_ = std::max(assembled_, share);
    tell("build", std::lerp(meshesEnd_, kBuildEnds, assembled_));
  }

  void tell(std::string_view stage, double fraction) {
    cancelled_ = cancelled_ || (control_.progress && !control_.progress(stage, fraction));
    if (cancelled_) throw CookCancelled();
  }

 private:
  const CookControl& control_;
  std::mutex mutex_;
  double triangles_;
  double meshesEnd_;
  double built_ = 0;
  double assembled_ = 0;
  bool cancelled_ = false;
};

/// Each plan is freed when its mesh is done.
std::vector<MeshDag> buildMeshes(CookPlan& plan, Progress& progress) {
  std::vector<size_t> largestFirst(plan.meshes.size());
  std::iota(largestFirst.begin(), largestFirst.end(), 0);
  std::ranges::stable_sort(largestFirst, std::greater(),
                           [&](size_t m) { return plan.meshes[m].source.triangleCount(); });
  std::vector<MeshDag> dags(plan.meshes.size());
  std::atomic<size_t> next = 0;
  parallelTasks(dags.size(), [&](size_t) {
    const size_t m = largestFirst[next++];
    dags[m] = buildDag(plan.meshes[m], *plan.materials, [&](size_t triangles) { progress.built(triangles); });
    plan.meshes[m] = {};
  });
  return dags;
}

}  // namespace

CookedAsset cookSource(SourceScene scene, const CookSettings& settings, const CookControl& control) {
  size_t triangles = 1;
  for (const SourceMesh& mesh : scene.meshes) triangles += mesh.triangleCount();
  // An assembly's levels are stand-ins, and those move open edges.
  const bool assembles = settings.assemble && settings.foliage && !settings.lockBorder && scene.placements.size() > 1;
  Progress progress(control, triangles, assembles);
  CookedAsset cooked;
  withThreads(control.threads, [&] {
    progress.built(0);
    CookPlan plan = planCook(scene, settings);
    scene.meshes.clear();
    cooked = {.warnings = std::move(plan.warnings), .notes = std::move(plan.notes)};
    const CookMaterials& materials = *plan.materials;
    Packer packer(buildMeshes(plan, progress), std::move(scene.placements), materials.materials, scene.images);
    packer.addSceneNodes(std::move(scene.nodes));
    if (assembles) {
      const std::optional<MeshDag> assembly = assemble(packer.read(), packer.partPlacements(), packer.patchMaterials(),
                                                       materials, [&](double share) { progress.assembled(share); });
      if (assembly) packer.addAssembly(*assembly);
    }
    progress.tell("pack", kBuildEnds);
    cooked.bytes = std::move(packer).finish(std::move(scene.images), settings.embedImages);
    progress.tell("pack", 1);
  });
  return cooked;
}

}  // namespace vgeo
