#include "pipeline/cook_scene.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <mutex>
#include <numeric>
#include <thread>

#include "assemble/assemble.h"
#include "dag/mesh_work.h"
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

/// Waiting for another cook to build a mesh pays for about as long as building it here could take.
MeshDag awaitMesh(MeshWork& work, const std::function<void(size_t)>& progress) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 30s + work.triangleCount() * 50us;
  for (;;) {
    std::optional<MeshDag> dag = work.tryToFinish(progress, std::chrono::steady_clock::now() > deadline);
    if (dag) return *std::move(dag);
    progress(0);
    std::this_thread::sleep_for(10ms);
  }
}

/// Each plan is freed when its mesh is done.
std::vector<MeshDag> buildMeshes(CookPlan& plan, WorkCache* cache, Progress& progress) {
  std::vector<size_t> largestFirst(plan.meshes.size());
  std::iota(largestFirst.begin(), largestFirst.end(), 0);
  std::ranges::stable_sort(largestFirst, std::greater(),
                           [&](size_t m) { return plan.meshes[m].source.triangleCount(); });
  const std::function<void(size_t)> built = [&](size_t triangles) { progress.built(triangles); };
  std::vector<MeshDag> dags(plan.meshes.size());
  std::vector<std::optional<MeshWork>> claimedElsewhere(dags.size());
  std::atomic<size_t> next = 0;
  parallelTasks(dags.size(), [&](size_t) {
    const size_t m = largestFirst[next++];
    MeshWork work(std::move(plan.meshes[m]), *plan.materials, cache);
    if (std::optional<MeshDag> dag = work.tryToFinish(built, false)) {
      dags[m] = *std::move(dag);
    } else {
      claimedElsewhere[m] = std::move(work);
    }
  });
  // Only now, when this cook holds no claim, can it wait without making another wait for it.
  for (size_t m = 0; m < dags.size(); ++m) {
    if (claimedElsewhere[m]) dags[m] = awaitMesh(*claimedElsewhere[m], built);
  }
  return dags;
}

/// A large mesh has millions of allocations, which one thread would be long in freeing.
void freeGroups(MeshDag& dag) {
  constexpr size_t kRunGroups = 256;
  parallelRuns(dag.groups.size(), kRunGroups, [&](size_t begin, size_t end) {
    for (size_t g = begin; g < end; ++g) dag.groups[g].reset();
  });
}

}  // namespace

CookedAsset cookSource(SourceScene scene, const CookSettings& settings, const CookControl& control, WorkCache* cache) {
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
    std::vector<MeshDag> dags = buildMeshes(plan, cache, progress);
    Packer packer(dags, std::move(scene.placements), materials.materials, scene.images);
    SideTask freeing;
    freeing.start([&] { std::ranges::for_each(dags, freeGroups); });
    // Neither an assembly nor a lone thread should go on with that memory held.
    if (assembles || threadCount() == 1) freeing.wait();
    packer.addSceneNodes(std::move(scene.nodes));
    if (assembles) {
      const std::optional<MeshDag> assembly =
          assemble(packer.read(), packer.partPlacements(), packer.patchMaterials(), materials, cache,
                   [&](double share) { progress.assembled(share); });
      if (assembly) packer.addAssembly(*assembly);
    }
    progress.tell("pack", kBuildEnds);
    cooked.bytes = std::move(packer).finish(std::move(scene.images), settings.embedImages);
    freeing.wait();
    progress.tell("pack", 1);
  });
  return cooked;
}

}  // namespace vgeo
