#include "plan/plan.h"

#include <algorithm>
#include <format>

#include "geometry/backs.h"
#include "geometry/parallel.h"
#include "geometry/tangents.h"
#include "plan/grid.h"
#include "plan/plants.h"
#include "plan/repeated_faces.h"
#include "plan/tuning.h"
#include "scene/cook_error.h"
#include "scene/placed_meshes.h"

namespace vgeo {
namespace {

class Planner {
 public:
  Planner(SourceScene& scene, const CookSettings& settings) : scene_(scene), settings_(settings) {}

  CookPlan run() && {
    plan_.materials = std::make_unique<CookMaterials>(scene_);
    plan_.warnings = plan_.materials->sampler.warnings();
    plan_.notes = findDataInVertexAlpha(scene_, *plan_.materials);
    if (settings_.generateTangents) makeRoomForTangents();
    plan_.meshes.resize(scene_.meshes.size());
    parallelTasks(scene_.meshes.size(), [&](size_t m) { planMesh(m); });
    dropMeshesWithoutArea();
    if (settings_.joinPlants) joinPlants();
    keepLayersApart();
    markSeparateParts();
    for (size_t m = 0; m < scene_.meshes.size(); ++m) report(scene_.meshes[m], plan_.meshes[m]);
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool hasPrecision() const { return settings_.precisionMetres > 0; }

  void makeRoomForTangents() {
    for (SourceMesh& mesh : scene_.meshes) {
      if (hasNormalMap(mesh, scene_.materials)) mesh.tangents.resize(mesh.positions.size(), glm::vec4(0));
    }
  }

  void addMissingDirections(const SourceMesh& mesh, SnappedMesh& snapped) const {
    const bool lacksTangents =
        std::ranges::any_of(mesh.tangents, [](const glm::vec4& tangent) { return glm::vec3(tangent) == glm::vec3(0); });
    const std::vector<uint32_t> sourceCorners = lacksTangents ? snapped.patch.indices : std::vector<uint32_t>();
    addMissingNormals(mesh, snapped);
    if (lacksTangents) addMissingTangents(mesh, scene_.materials, sourceCorners, snapped);
  }

  /// Without a precision, the step is at most `maxStepMetres`.
  void planMesh(size_t m, double maxStepMetres = INFINITY) {
    const SourceMesh& mesh = scene_.meshes[m];
    MeshPlan& plan = plan_.meshes[m];
    plan = {.name = mesh.name, .lockBorder = settings_.lockBorder};
    // Cards and stand-ins move open edges.
    plan.standIns = settings_.foliage && !settings_.lockBorder;
    const Box box = boxOf(mesh);
    const double shapeStep = hasPrecision() ? settings_.precisionMetres : stepForShape(mesh, box);
    plan.grid = gridWithStep(mesh.name, box, hasPrecision() ? shapeStep : std::min(shapeStep, maxStepMetres));
    const double step = std::ldexp(1.0, plan.grid.exponent);
    if (hasPrecision() && step > shapeStep) {
      throw CookError(
          std::format("mesh \"{}\" is more than 2^24 times as large as the precision; use a precision of {} m "
                      "or more, or split the mesh",
                      mesh.name, step));
    }
    if (step > kPlanTuning.grid.toleratedCoarsening * shapeStep) plan.unmetStepMetres = shapeStep;

    SnappedMesh snapped = snapMesh(mesh, plan.grid);
    Twins twins = findTwins(snapped.patch.indices, snapped.places);
    if (const double gap = findFusedGap(mesh, snapped.patch, twins, snapped.places); gap > 0 && !hasPrecision()) {
      plan.grid = gridWithStep(mesh.name, box, std::min(step, gap / kPlanTuning.grid.stepsPerGap));
      snapped = snapMesh(mesh, plan.grid);
      twins = findTwins(snapped.patch.indices, snapped.places);
    }
    plan.droppedCopies = dropCopies(snapped, twins, scene_.materials);
    twins = {};
    plan.hasBacks = hasBacks(snapped.patch, snapped.places);
    addMissingDirections(mesh, snapped);
    plan.source = std::move(snapped.patch);
    plan.pieces = findPieces(plan.source, snapped.places);
    if (plan.standIns) plan.foliage = findFoliage(plan.source, plan.pieces, plan.hasBacks, plan_.materials->sampler);
  }

  /// Removes the meshes that have been emptied in the scene.
  void dropEmptiedMeshes() {
    std::vector<MeshPlan> kept;
    for (size_t m = 0; m < scene_.meshes.size(); ++m) {
      if (!scene_.meshes[m].indices.empty()) kept.push_back(std::move(plan_.meshes[m]));
    }
    plan_.meshes = std::move(kept);
    dropEmptyMeshes(scene_);
  }

  void dropMeshesWithoutArea() {
    for (size_t m = 0; m < scene_.meshes.size(); ++m) {
      if (!plan_.meshes[m].source.indices.empty()) continue;
      plan_.warnings.push_back("mesh \"" + scene_.meshes[m].name + "\" is left out, since each of its triangles is a " +
                               "line or a point on the position grid; delete it, or use a finer precision");
      scene_.meshes[m] = {};
    }
    dropEmptiedMeshes();
    if (!scene_.meshes.empty()) return;
    throw CookError(
        "every triangle is a line or a point on the position grid; check the precision, and look for a stray vertex "
        "far from the rest");
  }

  void joinPlants() {
    for (const std::vector<uint32_t>& placements : findSplitPlants(scene_, plan_.meshes, plan_.materials->sampler)) {
      const uint32_t m = joinPlacements(scene_, placements);
      planMesh(m);
      plan_.notes.push_back("joined " + std::to_string(placements.size()) +
                            " meshes, one plant split by material, as \"" + scene_.meshes[m].name +
                            "\"; --join-plants off keeps them apart");
    }
    dropEmptiedMeshes();
  }

  void keepLayersApart() {
    Overlays overlays = findOverlays(scene_, plan_.meshes);
    std::vector<double> steps(scene_.meshes.size(), INFINITY);
    for (size_t m = 0; m < steps.size(); ++m) {
      const double step = std::ldexp(1.0, plan_.meshes[m].grid.exponent);
      const double wanted = overlays.narrowestGaps[m] / kPlanTuning.grid.stepsPerGap;
      if (step > wanted && !hasPrecision()) steps[m] = wanted;
    }
    parallelTasks(steps.size(), [&](size_t m) {
      if (std::isfinite(steps[m])) planMesh(m, steps[m]);
    });
    for (size_t m = 0; m < steps.size(); ++m) {
      MeshPlan& mesh = plan_.meshes[m];
      if (overlays.isAllOverlay[m]) mesh.foliage.reset();
      if (std::ldexp(1.0, mesh.grid.exponent) <= overlays.narrowestGaps[m]) continue;
      plan_.warnings.push_back(std::format(
          "mesh \"{}\" has a layer {:.3g} m from another, which is less than its grid step, so the two may flicker; {}",
          mesh.name, overlays.narrowestGaps[m], hasPrecision() ? "use a finer precision" : "widen the gap"));
    }
    plan_.contacts = std::move(overlays.contacts);
    addGuards(plan_.contacts, plan_.meshes);
  }

  void markSeparateParts() {
    for (MeshPlan& mesh : plan_.meshes) mesh.isSeparatePart = scene_.placements.size() > 1;
    for (const Placement& placement : scene_.placements) {
      if (!placement.separate) plan_.meshes[placement.mesh].isSeparatePart = false;
    }
  }

  void report(const SourceMesh& mesh, const MeshPlan& plan) {
    const size_t kept = plan.source.triangleCount() + plan.droppedCopies;
    if (plan.unmetStepMetres > 0) {
      plan_.warnings.push_back(std::format(
          "mesh \"{}\" is too wide for a position grid that keeps its shape, and keeps {} of its {} triangles: {}; "
          "delete what is stray, or split the mesh",
          mesh.name, kept, mesh.triangleCount(), describeFarthestVertex(mesh)));
    }
    // A precision in the wrong unit leaves a lump that passes every check.
    if (hasPrecision() && 2 * kept < mesh.triangleCount()) {
      plan_.warnings.push_back(std::format(
          "mesh \"{}\" keeps {} of its {} triangles on the position grid; use a finer precision, which is in metres",
          mesh.name, kept, mesh.triangleCount()));
    }
    if (plan.droppedCopies > 0) {
      plan_.notes.push_back(
          std::format("left out {} triangles of mesh \"{}\" that are copies of others, in the same place",
                      plan.droppedCopies, mesh.name));
    }
  }

  SourceScene& scene_;
  const CookSettings& settings_;
  CookPlan plan_;
};

}  // namespace

CookPlan planCook(SourceScene& scene, const CookSettings& settings) { return Planner(scene, settings).run(); }

}  // namespace vgeo
