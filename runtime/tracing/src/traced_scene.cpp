#include <algorithm>

#include "describe_camera.h"
#include "level_store.h"
#include "scene_state.h"
#include "top_level.h"

namespace vgeo {
namespace {

constexpr uint32_t kFewestBuildTriangles = 1024;
/// A dispatch of one thread for each stays within the 65,535 workgroups that every device has.
constexpr uint32_t kMostInstances = 65535 * VGEO_PASS_THREADS;

Status checkOptions(const TracingOptions& options) {
  if (options.buildTrianglesPerFrame < kFewestBuildTriangles) {
    return invalid("TracingOptions::buildTrianglesPerFrame must be at least " + std::to_string(kFewestBuildTriangles));
  }
  if (options.maxInstances > kFirstTracedIndex)
    return invalid("TracingOptions::maxInstances is above kFirstTracedIndex");
  if (options.hitGroup >= 1U << 24) return invalid("TracingOptions::hitGroup must fit 24 bits");
  return {};
}

}  // namespace

struct TracedScene::State {
  State(Scene::State& owner, const TracingOptions& given) : scene(owner), options(given) {}

  Result<VgeoView> describe(const TraceSelection& selection) const {
    if (!(selection.thresholdPx >= 0)) return invalid("update: the threshold must be 0 or more");
    if (selection.hostInstances.size() + selection.hostRoom > kFirstTracedIndex) {
      return invalid("update: the host has more than kFirstTracedIndex instances");
    }
    if (scene.instances.uploadedRecords() > kMostInstances) {
      return Error{ErrorCode::OutOfMemory,
                   "update: more than " + std::to_string(kMostInstances) + " meshes are placed"};
    }
    Result<VgeoView> view = describeCameras({.camera = selection.camera});
    VGEO_TRY(view);
    scene.instances.describe(*view);
    view->frame = static_cast<uint32_t>(scene.context.frame());
    view->ditherFrame = selection.ditherFrame;
    view->thresholdPx = selection.thresholdPx;
    view->mask = selection.mask;
    return view;
  }

  [[nodiscard]] uint32_t mostExtras() const {
    return options.maxInstances - std::min(options.maxInstances, scene.instances.uploadedRecords());
  }

  /// The build takes time for inactive instances too, so the room follows the need. That is known some frames late, in
  /// which time a few more instances may turn to their parts.
  [[nodiscard]] uint32_t roomForExtras() const {
    const uint64_t needed = feedback.neededExtras();
    return static_cast<uint32_t>(
        std::min<uint64_t>(needed + needed / 4 + uint64_t{2} * levels.mostExtras(), mostExtras()));
  }

  Status record(VkCommandBuffer cmd, const VgeoView& view, const TraceSelection& selection) {
    if (const std::optional<TracingFeedback> arrived = top.collect(scene.collectedFrame)) {
      feedback = *arrived;
      levels.takeScales(std::exchange(feedback.pxPerMetre, {}), feedback.figures.thresholdPx);
    }
    uploader.begin();
    VGEO_TRY(levels.update(uploader));
    VGEO_TRY(builder.upload(uploader));
    const VgeoTracing tracing{.tables = levels.tables(),
                              .placedCount = scene.instances.uploadedRecords(),
                              .extraCapacity = roomForExtras(),
                              .hitGroup = options.hitGroup};
    VGEO_TRY(top.upload(view, tracing, levels.scaleCount(), selection, uploader));

    const Context& context = scene.context;
    context.barrier(cmd, kEverything, kEverything);
    top.clear(cmd);
    VGEO_TRY(uploader.record(cmd, scene.pipelines));
    context.barrier(cmd, kTransferAndCompute, kTransferAndCompute);
    builder.record(cmd);
    top.writeInstances(cmd);
    context.barrier(cmd, kEverything, kEverything);

    const CutCamera camera = cutCameraOf(selection.camera);
    const auto asked = std::tuple(camera.eye, camera.projScale, selection.thresholdPx, selection.mask);
    const bool lackedRoom = feedback.figures.extraCapacity < std::min(feedback.neededExtras(), mostExtras());
    if (std::exchange(lastAsked, asked) != asked || levels.isBusy() || lackedRoom) lastBusyFrame = context.frame();
    return {};
  }

  Scene::State& scene;
  TracingOptions options;
  Structures structures{scene.context};
  Uploader uploader{scene.context};
  ChunkBuilder builder{scene.context, scene.pipelines, structures};
  LevelStore levels{scene.context, scene.assets, builder, options};
  TopLevel top{scene.context, scene.pipelines, structures};
  TracingFeedback feedback;
  std::tuple<Double3, float, float, uint32_t> lastAsked;
  uint64_t updatedFrame = 0;
  uint64_t lastBusyFrame = 0;
  Status health;
};

Result<TracedScene> TracedScene::create(Scene& scene, const TracingOptions& options) {
  VGEO_TRY(checkOptions(options));
  auto state = std::make_unique<State>(*scene.state_, options);
  VGEO_TRY(state->structures.open());
  VGEO_TRY(state->builder.open());
  VGEO_TRY(state->top.open());
  return TracedScene(std::move(state));
}

TracedScene::TracedScene(std::unique_ptr<State> state) : state_(std::move(state)) {}
TracedScene::TracedScene(TracedScene&&) noexcept = default;
TracedScene& TracedScene::operator=(TracedScene&&) noexcept = default;
TracedScene::~TracedScene() = default;

Status TracedScene::update(VkCommandBuffer cmd, const TraceSelection& selection) {
  State& s = *state_;
  VGEO_TRY(s.health);
  if (!s.scene.recording) return invalid("update: call it between beginFrame and endFrame");
  if (s.updatedFrame == s.scene.context.frame()) return invalid("update: it was called in this frame already");
  const Result<VgeoView> view = s.describe(selection);
  VGEO_TRY(view);
  s.updatedFrame = s.scene.context.frame();
  s.health = s.record(cmd, *view, selection);
  return s.health;
}

TopInstances TracedScene::instances() const { return state_->top.instances(); }

Status TracedScene::build(VkCommandBuffer cmd) {
  State& s = *state_;
  VGEO_TRY(s.health);
  if (!s.scene.recording || s.updatedFrame != s.scene.context.frame()) {
    return invalid("build: call it after this frame's update, and before endFrame");
  }
  return s.top.build(cmd);
}

VkAccelerationStructureKHR TracedScene::topLevel() const { return state_->top.structure(); }

VkDeviceAddress TracedScene::address() const { return state_->top.address(); }

TracingStats TracedScene::stats() const {
  const State& s = *state_;
  const VgeoTracing& figures = s.feedback.figures;
  const bool isCurrent = s.feedback.frame >= std::max(s.lastBusyFrame, s.scene.lastAdditionFrame);
  TracingStats stats{.settled = s.feedback.frame != 0 && isCurrent && !s.scene.facts.isLoading,
                     .tracedInstances = figures.tracedInstances,
                     .topInstances = figures.instanceCount,
                     .thresholdPx = figures.thresholdPx};
  s.levels.count(stats);
  return stats;
}

}  // namespace vgeo
