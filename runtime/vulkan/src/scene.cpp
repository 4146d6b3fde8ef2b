#include <vgeo/scene.h>

#include <algorithm>

#include "describe_camera.h"
#include "scene_state.h"

namespace vgeo {
namespace {

constexpr uint32_t kFeedbackGroups = 32;
constexpr uint32_t kMaxFramesInFlight = 16;

Status checkOptions(const SceneOptions& options) {
  if (options.physicalDevice == VK_NULL_HANDLE || options.device == VK_NULL_HANDLE) {
    return invalid("SceneOptions needs a physicalDevice and a device");
  }
  if (options.getInstanceProcAddr != nullptr && options.instance == VK_NULL_HANDLE) {
    return invalid("SceneOptions::getInstanceProcAddr needs an instance");
  }
  if (options.framesInFlight == 0 || options.framesInFlight > kMaxFramesInFlight) {
    return invalid("SceneOptions::framesInFlight must be 1 to " + std::to_string(kMaxFramesInFlight));
  }
  if (options.bucketCount == 0 || options.bucketCount > kMaxBuckets) {
    return invalid("SceneOptions::bucketCount must be 1 to " + std::to_string(kMaxBuckets));
  }
  return {};
}

}  // namespace

Result<Scene> Scene::create(const SceneOptions& options) {
  VGEO_TRY(checkOptions(options));
  // A frame reads the pages of the frame before it, for its occluders, so they stay in place one frame longer.
  Result<Streamer> streamer = Streamer::create({.poolBytes = options.poolBytes,
                                                .uploadBytesPerFrame = options.uploadBytesPerFrame,
                                                .framesInFlight = options.framesInFlight + 1,
                                                .workerThreads = options.workerThreads,
                                                .jobs = options.jobs});
  VGEO_TRY(streamer);
  auto state = std::make_unique<State>(*std::move(streamer));
  VGEO_TRY(state->open(options));
  return Scene(std::move(state));
}

Scene::Scene(std::unique_ptr<State> state) : state_(std::move(state)) {}
Scene::Scene(Scene&&) noexcept = default;
Scene& Scene::operator=(Scene&&) noexcept = default;
Scene::~Scene() = default;

Result<AssetId> Scene::load(const std::filesystem::path& path) {
  Result<std::shared_ptr<ByteSource>> source = openFileSource(path);
  VGEO_TRY(source);
  return load(*std::move(source));
}

Result<AssetId> Scene::load(std::shared_ptr<ByteSource> source) {
  if (!source) return invalid("load: the source is null");
  state_->noteAddition();
  return state_->assets.load(std::move(source));
}

AssetId Scene::loadAsync(const std::filesystem::path& path) {
  state_->noteAddition();
  return state_->assets.loadAsync([path] { return openFileSource(path); });
}

AssetId Scene::loadAsync(std::shared_ptr<ByteSource> source) {
  state_->noteAddition();
  return state_->assets.loadAsync([source = std::move(source)]() -> Result<std::shared_ptr<ByteSource>> {
    if (!source) return invalid("loadAsync: the source is null");
    return source;
  });
}

void Scene::unload(AssetId asset) {
  state_->instances.removeAllOf(asset);
  state_->assets.unload(asset);
}

AssetState Scene::state(AssetId asset) const { return state_->assets.state(asset); }

std::shared_ptr<const AssetReader> Scene::reader(AssetId asset) const {
  const LoadedAsset* loaded = state_->assets.find(asset);
  return loaded != nullptr ? loaded->reader : nullptr;
}

Status Scene::bindMaterial(AssetId asset, uint32_t material, const MaterialBinding& binding) {
  return state_->assets.bindMaterial(asset, material, binding);
}

Status Scene::setDrawDistance(AssetId asset, uint32_t mesh, float metres) {
  VGEO_TRY(state_->assets.setDrawDistance(asset, mesh, metres));
  state_->instances.refreshAllOf(asset, mesh);
  return {};
}

Result<InstanceId> Scene::place(AssetId asset, const Transform& transform, const InstanceOptions& options) {
  state_->noteAddition();
  return state_->instances.place(asset, transform, options);
}

Status Scene::move(InstanceId instance, const Transform& transform) {
  return state_->instances.move(instance, transform);
}

Status Scene::movePlacement(InstanceId instance, uint32_t placement, const Transform& transform) {
  return state_->instances.movePlacement(instance, placement, transform);
}

Status Scene::setPlacementHidden(InstanceId instance, uint32_t placement, bool hidden) {
  return state_->instances.setPlacementHidden(instance, placement, hidden);
}

void Scene::setHidden(InstanceId instance, bool hidden) { state_->instances.setHidden(instance, hidden); }
void Scene::setUser(InstanceId instance, uint32_t user) { state_->instances.setUser(instance, user); }
void Scene::setUserData(InstanceId instance, const UserData& data) { state_->instances.setUserData(instance, data); }
void Scene::setMask(InstanceId instance, uint32_t mask) { state_->instances.setMask(instance, mask); }
void Scene::remove(InstanceId instance) { state_->instances.remove(instance); }

Result<ViewId> Scene::addView(const ViewOptions& options) {
  std::vector<State::ViewEntry>& views = state_->views;
  const auto index = static_cast<uint32_t>(std::ranges::find(views, nullptr, &State::ViewEntry::view) - views.begin());
  auto view = std::make_shared<ViewState>(state_->context, options, index);
  VGEO_TRY(view->open(state_->pipelines.hostDepthLayout()));
  if (index == views.size()) views.emplace_back();
  views[index].view = std::move(view);
  return ViewId{index, views[index].generation};
}

void Scene::removeView(ViewId view) {
  if (state_->find(view) == nullptr) return;
  State::ViewEntry& entry = state_->views[view.index];
  state_->context.retire(std::exchange(entry.view, nullptr));
  ++entry.generation;
}

VkDeviceAddress Scene::address(ViewId view) const {
  const ViewState* found = state_->find(view);
  return found != nullptr ? found->buffers().header().address : 0;
}

Status Scene::setRasterShader(uint32_t bucket, const RasterShader& shader) {
  if (bucket >= state_->context.options.bucketCount)
    return invalid("setRasterShader: the bucket is not below bucketCount");
  if (!shader.spirv.empty() && shader.layout == VK_NULL_HANDLE) return invalid("setRasterShader: it needs a layout");
  return state_->pipelines.setRasterShader(bucket, shader);
}

Status Scene::beginFrame(VkCommandBuffer cmd) {
  State& s = *state_;
  VGEO_TRY(s.health);
  if (s.recording) return invalid("beginFrame: the frame before it has had no endFrame");
  s.context.beginFrame();
  s.timeline.beginFrame();
  s.collectUpTo(s.context.frame() - std::min<uint64_t>(s.context.frame(), s.context.options.framesInFlight));
  s.health = s.upload(cmd);
  s.recording = static_cast<bool>(s.health);
  return s.health;
}

Status Scene::select(VkCommandBuffer cmd, ViewId view, const Selection& selection) {
  return selectViews(cmd, std::array{ViewSelection{view, selection}});
}

Status Scene::selectViews(VkCommandBuffer cmd, std::span<const ViewSelection> views) {
  State& s = *state_;
  std::vector<ViewState*> list;
  for (const auto& [id, selection] : views) {
    ViewState* view = s.find(id);
    if (view == nullptr) return invalid("select: there is no such view");
    if (!s.recording) return invalid("select: call it between beginFrame and endFrame");
    if (view->isSelected() || std::ranges::count(list, view) != 0) {
      return invalid("select: the view was selected in this frame already; add another");
    }
    Result<VgeoView> described = describeCameras(selection);
    VGEO_TRY(described);
    s.instances.describe(*described);
    described->wants = s.wants.address;
    VGEO_TRY(view->prepare(selection, s.facts, *described));
    list.push_back(view);
  }
  for (size_t i = 0; i < list.size(); ++i) list[i]->begin(views[i].selection, s.facts);
  if (!list.empty()) s.passes(cmd).select(list);
  return {};
}

void Scene::draw(VkCommandBuffer cmd, ViewId viewId, uint32_t bucket, Variant variant) const {
  const ViewState* view = state_->findSelected(viewId);
  if (view == nullptr || !isDrawn(view->path()) || bucket >= state_->context.options.bucketCount) return;
  recordDraw(state_->context, *view, cmd, Phase::First, bucket, variant);
}

Status Scene::selectRest(VkCommandBuffer cmd, ViewId view, const HostDepth& depth) {
  return selectRestOfViews(cmd, std::array{ViewDepth{view, depth}});
}

Status Scene::selectRestOfViews(VkCommandBuffer cmd, std::span<const ViewDepth> views) {
  std::vector<ViewState*> list;
  std::vector<HostDepth> depths;
  for (const auto& [id, depth] : views) {
    VGEO_TRY(state_->addSelected("selectRest", id, list));
    const ViewState& view = *list.back();
    if (!isDrawn(view.path())) return invalid("selectRest: the view is not on Path::Draw or Path::Mesh");
    if (depth.view == VK_NULL_HANDLE) return invalid("selectRest: it needs the depth that the first phase drew");
    if (!view.has(VGEO_VIEW_TWO_PHASES)) {
      list.pop_back();
      continue;
    }
    if (view.isWhole()) return invalid("selectRest: the view has had its second phase in this frame already");
    depths.push_back(depth);
  }
  if (!list.empty()) state_->passes(cmd).selectRest(list, depths);
  return {};
}

void Scene::drawRest(VkCommandBuffer cmd, ViewId viewId, uint32_t bucket, Variant variant) const {
  const ViewState* view = state_->findSelected(viewId);
  if (view == nullptr || !isDrawn(view->path()) || bucket >= state_->context.options.bucketCount) return;
  if (view->has(VGEO_VIEW_TWO_PHASES) && view->isWhole())
    recordDraw(state_->context, *view, cmd, Phase::Second, bucket, variant);
}

Status Scene::rasterise(VkCommandBuffer cmd, ViewId view) { return rasteriseViews(cmd, std::span(&view, 1)); }

Status Scene::rasteriseViews(VkCommandBuffer cmd, std::span<const ViewId> views) {
  std::vector<ViewState*> list;
  for (const ViewId id : views) {
    VGEO_TRY(state_->addSelected("rasterise", id, list));
    if (!isRasterised(list.back()->path())) return invalid("rasterise: the view is not on a compute path");
    if (list.back()->wasRasterised()) return invalid("rasterise: the view was rasterised in this frame already");
  }
  if (!list.empty()) state_->passes(cmd).rasterise(list);
  return {};
}

Status Scene::exportDepth(VkCommandBuffer cmd, ViewId viewId, VkImageView depth, VkFormat format) {
  const ViewState* view = state_->findSelected(viewId);
  if (view == nullptr || !view->wasRasterised()) {
    return invalid("exportDepth: the view has not been rasterised in this frame");
  }
  VGEO_TRY(state_->pipelines.bindDepthExport(cmd, format, view->buffers().header().address));
  recordDepthExport(state_->context, *view, cmd, depth);
  return {};
}

Status Scene::pick(VkCommandBuffer cmd, ViewId viewId, uint32_t xPx, uint32_t yPx) {
  ViewState* view = state_->findSelected(viewId);
  if (view == nullptr || !view->wasRasterised()) return invalid("pick: the view has not been rasterised in this frame");
  if (view->path() != Path::Compute) return invalid("pick: the view is not on Path::Compute");
  if (view->wasPicked()) return invalid("pick: the view has had a pick in this frame already");
  const uint32_t pixel = std::min(xPx, kMaxViewportPx) | std::min(yPx, kMaxViewportPx) << 16;
  state_->pipelines.bind(cmd, Pass::Pick, {{view->buffers().header().address}, pixel});
  state_->context.vk.CmdDispatch(cmd, 1, 1, 1);
  state_->context.barrier(cmd, kCompute, kHostRead);
  view->markPicked();
  return {};
}

std::optional<Pick> Scene::takePick(ViewId viewId) {
  ViewState* view = state_->find(viewId);
  const std::optional<PickAnswer> answer = view != nullptr ? view->takePick() : std::nullopt;
  if (!answer) return std::nullopt;
  const VgeoPick& found = answer->found;
  Pick pick{.frame = answer->frame, .instance = state_->instances.idInFrame(found.instance, answer->frame)};
  if (pick.instance.index == kNone) return pick;
  pick.placement = found.placement;
  pick.mesh = found.mesh;
  pick.materialId = found.materialId;
  for (size_t axis = 0; axis < 3; ++axis) pick.position[axis] = answer->eye[axis] + found.position[axis];
  return pick;
}

void Scene::endFrame(VkCommandBuffer cmd) {
  State& s = *state_;
  if (!std::exchange(s.recording, false)) return;
  s.endedFrames[s.context.frameInFlight()] = {s.context.frame(), s.timeline.stamp(cmd)};
  // Every select ends with a barrier, so the wants are whole.
  const VkBufferCopy counts{0, s.context.frameInFlight() * kWantListBytes, sizeof(VgeoWantCounts)};
  s.pipelines.bind(
      cmd, Pass::Feedback,
      {{s.wants.address, s.wantsReadback.address + counts.dstOffset}, static_cast<uint32_t>(s.context.frame())});
  s.context.vk.CmdDispatch(cmd, kFeedbackGroups, 1, 1);
  // Counted in the device's own memory, where atomics are quick.
  s.context.barrier(cmd, kCompute, kTransferAndCompute);
  s.context.vk.CmdCopyBuffer(cmd, s.wants.handle, s.wantsReadback.handle, 1, &counts);
  s.context.barrier(cmd, kTransferAndCompute, kHostRead);
}

ViewStats Scene::stats(ViewId view) const {
  const ViewState* found = state_->find(view);
  return found != nullptr ? found->stats() : ViewStats{};
}

SceneStats Scene::stats() const {
  return {state_->assets.streamer().stats(), state_->instances.count(), state_->context.allocatedBytes()};
}

bool Scene::hasSettled(ViewId view) const {
  const ViewState* found = state_->find(view);
  return found != nullptr && found->hasSettledSince(state_->lastAdditionFrame);
}

std::vector<Error> Scene::takeErrors() { return state_->assets.takeErrors(); }

void Scene::catchUp() {
  if (!state_->recording) state_->collectUpTo(state_->context.frame());
  state_->assets.streamer().waitForReads();
}

void Scene::copyCut(VkCommandBuffer cmd, ViewId viewId, VkBuffer target, uint32_t count) const {
  const ViewState* view = state_->findSelected(viewId);
  if (view == nullptr || count == 0) return;
  state_->copyList(cmd, *view, view->view().visible, target,
                   std::min(count, view->view().maxClusters) * sizeof(VgeoVisible));
}

void Scene::copyPlacements(VkCommandBuffer cmd, ViewId viewId, VkBuffer target, uint32_t count) const {
  ViewState* view = state_->findSelected(viewId);
  if (view == nullptr || count == 0) return;
  state_->passes(cmd).listPlacements(*view);
  state_->copyList(cmd, *view, view->view().candidates, target,
                   std::min(count, view->view().maxClusters) * sizeof(ClusterPlacement));
}

}  // namespace vgeo
