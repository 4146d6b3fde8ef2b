#include "view_state.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "describe_camera.h"

namespace vgeo {
namespace {

/// What one frame of a view sends back.
struct Readback {
  VgeoFigures figures;
  VgeoPick pick;
};
static_assert(offsetof(Readback, pick) == VGEO_FIGURES_BYTES);

Status checkSelection(const Selection& selection) {
  if (!(selection.thresholdPx >= 0)) return invalid("Selection::thresholdPx must not be negative");
  constexpr float kWidestBlend = 16;
  if (!(selection.blend >= 1 && selection.blend <= kWidestBlend)) return invalid("Selection::blend must be 1 to 16");
  if (!(selection.minInstancePx >= 0)) return invalid("Selection::minInstancePx must not be negative");
  return {};
}

Camera withoutJitter(Camera camera) {
  camera.jitterPx = {};
  return camera;
}

/// All that decides which pages a selection wants.
auto demandOf(const Selection& s) {
  return std::tuple(withoutJitter(s.camera), withoutJitter(s.levelCamera.value_or(s.camera)), s.sweep, s.thresholdPx,
                    s.blend, s.triangleBudget, s.mask, s.minInstancePx);
}

uint64_t toCount(float need) {
  constexpr float kMost = 1e12F;
  return need < kMost ? static_cast<uint64_t>(need) : static_cast<uint64_t>(kMost);
}

}  // namespace

ViewState::ViewState(Context& context, const ViewOptions& options, uint32_t turn)
    : context_(context),
      options_(options),
      capacity_(limitOf(options, context), options.grows),
      buffers_(context, options.path),
      tuner_(turn) {}

Status ViewState::open(VkDescriptorSetLayout hostDepthLayout) {
  if (options_.maxTriangles == 0 || options_.maxClusters == 0) return invalid("addView: a view must hold something");
  if (path() == Path::Compute && !context_.options.features.computePath) {
    return Error{ErrorCode::Unsupported, "addView: Path::Compute needs 64-bit buffer atomics; use Path::Draw"};
  }
  if (path() == Path::Mesh && !context_.options.features.meshPath) {
    return Error{ErrorCode::Unsupported, "addView: Path::Mesh needs VK_EXT_mesh_shader; use Path::Draw"};
  }
  VGEO_TRY(buffers_.open(capacity_.next()));
  VGEO_TRY(makeDescriptors(hostDepthLayout));
  frames_.resize(context_.options.framesInFlight);
  return keep(context_.makeBuffer(frames_.size() * sizeof(Readback), MemoryKind::Readback), figures_);
}

Status ViewState::makeDescriptors(VkDescriptorSetLayout layout) {
  const Functions& vk = context_.vk;
  const uint32_t count = context_.options.framesInFlight;
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, count};
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = count,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &size};
  VGEO_TRY(keep(context_.create("vkCreateDescriptorPool", pool, vk.CreateDescriptorPool, vk.DestroyDescriptorPool),
                descriptors_));
  const std::vector<VkDescriptorSetLayout> layouts(count, layout);
  const VkDescriptorSetAllocateInfo sets{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = descriptors_.handle,
                                         .descriptorSetCount = count,
                                         .pSetLayouts = layouts.data()};
  hostDepthSets_.resize(count);
  return checked(vk.AllocateDescriptorSets(context_.options.device, &sets, hostDepthSets_.data()),
                 "vkAllocateDescriptorSets");
}

void ViewState::fitLists(const SceneFacts& scene, bool occlusion) {
  // A first frame, or the first without occlusion, needs what no figure has shown unless the scene is much as it was.
  const bool seesMore = frameCount_ == 0 || (frames_[selectedFrame_ % frames_.size()].occlusion && !occlusion);
  if (seesMore && scene.detailBytes > 2 * unoccludedDetailBytes_) capacity_.distrustFrom(context_.frame());
  capacity_.holdRoots(scene.roots);
  const CutSize before = buffers_.capacity();
  // Without the memory, it goes on with the lists that it has, and coarsens as at its limits.
  isShortOfMemory_ = capacity_.next() != before && !buffers_.resize(capacity_.next());
  if (buffers_.capacity() != before) isResized_ = true;
  // The last cut may not fit a smaller list.
  if (buffers_.capacity().clusters < before.clusters) wholeFrame_ = 0;
}

bool ViewState::usesOcclusion(const Selection& selection) const {
  if (isTuned(selection)) return tuner_.settingFor(tunedFrames_);
  return selection.occlusion != Occlusion::Off && path() != Path::Prefetch;
}

bool ViewState::isTuned(const Selection& selection) const {
  return selection.occlusion == Occlusion::Auto && context_.msPerTick != 0 && path() != Path::Prefetch;
}

uint32_t ViewState::flagsFor(const Selection& selection) const {
  uint32_t flags = isResized_ ? VGEO_VIEW_RESIZED : 0;
  if (path() != Path::Compute) flags |= VGEO_VIEW_DEPTH_ONLY;
  if (isRasterised(path())) flags |= VGEO_VIEW_COMPUTE;
  if (path() == Path::Mesh) flags |= VGEO_VIEW_MESH;
  // So that its passes can be shared with those of a view that does have occlusion.
  if (isRasterised(path()) && selection.twoPhases) flags |= VGEO_VIEW_TWO_PHASES;
  // This costs next to nothing, so it stays on while Occlusion::Auto has the rest off.
  if (isRasterised(path()) && selection.twoPhases && selection.occlusion != Occlusion::Off) flags |= VGEO_VIEW_CENTRES;
  if (!usesOcclusion(selection)) return flags;

  flags |= VGEO_VIEW_OCCLUSION;
  if (selection.twoPhases) flags |= VGEO_VIEW_TWO_PHASES;
  if (selection.hostDepth.view != VK_NULL_HANDLE && !(selection.twoPhases && isDrawn(path())))
    flags |= VGEO_VIEW_HOST_DEPTH;
  if (wholeFrame_ != 0 && wholeFrame_ + 1 == context_.frame()) flags |= VGEO_VIEW_HAS_LAST_CUT;
  return flags;
}

Status ViewState::prepare(const Selection& selection, const SceneFacts& scene, VgeoView view) {
  VGEO_TRY(checkSelection(selection));
  fitLists(scene, usesOcclusion(selection));
  VGEO_TRY(buffers_.describe(view, selection.occlusion != Occlusion::Off && path() != Path::Prefetch));
  view.flags |= flagsFor(selection);
  view.frame = static_cast<uint32_t>(context_.frame());
  view.ditherFrame = selection.ditherFrame;
  view.minInstancePx = selection.minInstancePx;
  view.thresholdPx = selection.thresholdPx;
  view.blend = selection.blend;
  view.triangleBudget = selection.triangleBudget;
  view.mask = selection.mask;
  view.bucketCount = context_.options.bucketCount;
  view.figures = figures_.address + context_.frameInFlight() * sizeof(Readback);
  describeMotion(selection.camera, frameCount_ == 0 ? selection.camera : selection_.camera, view);
  view_ = view;
  return {};
}

void ViewState::begin(const Selection& selection, const SceneFacts& scene) {
  // Pages may have left while it was not selected.
  const bool followsGap = std::exchange(selectedFrame_, context_.frame()) + 1 != context_.frame();
  if (followsGap) contentFrame_ = selectedFrame_;
  if (++frameCount_ == 1 || followsGap || demandOf(selection) != demandOf(selection_)) changedFrame_ = selectedFrame_;
  selection_ = selection;
  isResized_ = false;
  if (!has(VGEO_VIEW_OCCLUSION)) unoccludedDetailBytes_ = scene.detailBytes;
  current() = {.sceneFrame = selectedFrame_,
               .viewFrame = tunedFrames_,
               .capacity = buffers_.capacity(),
               .deviceBytes = buffers_.bytes(),
               .occlusion = has(VGEO_VIEW_OCCLUSION),
               .tuned = isTuned(selection),
               .wasLoading = scene.isLoading};
  if (current().tuned) ++tunedFrames_;
}

VkDescriptorSet ViewState::bindHostDepth(const HostDepth& depth) const {
  const VkDescriptorImageInfo image{.imageView = depth.view, .imageLayout = depth.layout};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = hostDepthSets_[context_.frameInFlight()],
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                   .pImageInfo = &image};
  context_.vk.UpdateDescriptorSets(context_.options.device, 1, &write, 0, nullptr);
  return hostDepthSets_[context_.frameInFlight()];
}

bool ViewState::wasOutgrown(const Frame& frame, const VgeoFigures& figures) const {
  const CutSize next = capacity_.next();
  const bool grows = next.clusters > frame.capacity.clusters || next.triangles > frame.capacity.triangles;
  return grows && !isShortOfMemory_ && figures.thresholdPx > selection_.thresholdPx;
}

void ViewState::collect(uint64_t sceneFrame, const Timeline& timeline, uint32_t endStamp, uint64_t lastBusyFrame) {
  const auto inFlight = static_cast<uint32_t>(sceneFrame % frames_.size());
  Frame& frame = frames_[inFlight];
  if (frame.sceneFrame != sceneFrame || !frame.isWhole) return;
  const auto [figures, pick] = static_cast<const Readback*>(figures_.mapped)[inFlight];
  if (frame.pickedFrom) pick_ = {sceneFrame, *frame.pickedFrom, pick};
  capacity_.report(sceneFrame, {toCount(figures.neededClusters), toCount(figures.neededTriangles)});
  const bool outgrown = wasOutgrown(frame, figures);
  const bool thresholdMoving = figures.thresholdMoving != 0 || outgrown;
  if (figures.wantsAbsent == 0) contentFrame_ = std::max(contentFrame_, sceneFrame);
  // Streaming has had its wants for long enough to answer them, and has done nothing.
  isStarved_ = sceneFrame > std::max(contentFrame_, lastBusyFrame) + context_.options.framesInFlight;
  stats_ = {.frame = sceneFrame,
            .triangles = figures.triangles,
            .clusters = figures.clusters,
            .instances = figures.instances,
            .thresholdPx = figures.thresholdPx,
            .blend = figures.blend,
            .retries = figures.retries,
            .rootsOnly = figures.retries == VGEO_FULL_TRIES,
            .droppedInstances = figures.droppedInstances,
            .thresholdMoving = thresholdMoving,
            .occlusion = frame.occlusion,
            .settled = (figures.wantsAbsent == 0 || isStarved_) && !frame.wasLoading && !thresholdMoving,
            .deviceBytes = frame.deviceBytes};
  for (const TimeSpan& span : frame.spans)
    stats_.gpuMs.*span.pass += timeline.msBetween(sceneFrame, span.from, span.to);
  if (frame.tuned) {
    const double ms = timeline.msBetween(sceneFrame, frame.spans.front().from, endStamp);
    tuner_.report(frame.viewFrame, frame.occlusion, ms, figures.retries == 0 || outgrown);
  }
  frame.sceneFrame = 0;
}

bool ViewState::hasSettledSince(uint64_t frame) const {
  const uint64_t answerFrames = isStarved_ ? context_.options.framesInFlight + 1 : 0;
  return stats_.settled && stats_.frame >= std::max(frame, changedFrame_) + answerFrames;
}

}  // namespace vgeo
