#include "view_state.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace vgeo {
namespace {

// The public includes read these by word.
static_assert(sizeof(VgeoView) % 16 == 0 && sizeof(VgeoState) % 16 == 0);
static_assert(sizeof(VgeoVisible) == VGEO_VISIBLE_WORDS * 4);
static_assert(offsetof(VgeoView, clipRows) == VGEO_VIEW_CLIP_ROWS);
static_assert(offsetof(VgeoView, rasterRows) == VGEO_VIEW_RASTER_ROWS * 4);
static_assert(offsetof(VgeoView, eyeHigh) == VGEO_VIEW_EYE_HIGH * 4);
static_assert(offsetof(VgeoView, frame) == VGEO_VIEW_FRAME * 4);
static_assert(offsetof(VgeoView, eyeLow) == VGEO_VIEW_EYE_LOW * 4);
static_assert(offsetof(VgeoView, ditherFrame) == VGEO_VIEW_DITHER_FRAME * 4);
static_assert(offsetof(VgeoView, visible) == VGEO_VIEW_LISTS * 4);
static_assert(offsetof(VgeoView, pixels) == VGEO_VIEW_PIXELS * 4);
static_assert(offsetof(VgeoView, depthScale) == VGEO_VIEW_DEPTH * 4);
static_assert(offsetof(VgeoView, partsWord) == VGEO_VIEW_PARTS_WORD * 4);
static_assert(offsetof(VgeoRasterJob, clusters.count) == VGEO_JOB_CLUSTER_COUNT * 4);
static_assert(offsetof(VgeoRasterJob, tiles.groupsX) == VGEO_JOB_TILE_GROUPS * 4);
static_assert(offsetof(VgeoRasterJob, tiles.count) == VGEO_JOB_TILE_COUNT * 4);
static_assert(offsetof(VgeoRasterJob, visible) == VGEO_JOB_ADDRESSES * 4);
static_assert(offsetof(VgeoRasterJob, pixels) == VGEO_JOB_PIXELS * 4);
static_assert(VGEO_MAX_BUCKETS == kMaxBuckets && VGEO_LIST_CANDIDATES == VGEO_LIST_NODES + VGEO_MAX_TREE_PASSES + 1);
static_assert(VGEO_LIST_RUNS + 1 == VGEO_LIST_NODES + VGEO_ROUND_LISTS);
static_assert(VGEO_LIST_COUNT == VGEO_LIST_CANDIDATES + VGEO_ROUND_LISTS + 1);

/// So that counts of triangles, even among the candidates, fit 32 bits.
constexpr uint32_t kMostClusters = 1 << 22;
constexpr uint32_t kMostTriangles = kMostClusters * kMaxClusterTriangles;
/// Selection tests about two clusters for each that it keeps, and more while finer ones are absent.
constexpr uint32_t kCandidatesPerCluster = 4;
/// A run nearly always gives the cut more clusters than this, since it has several parts or a large one.
constexpr uint32_t kClustersPerRun = 2;
/// However small the cut, the queues before it hold this many.
constexpr uint32_t kSmallestQueue = 1 << 16;
/// The tile queue has two entries for each pixel, within these bounds.
constexpr uint64_t kFewestTiles = 1 << 18;
constexpr uint64_t kMostTiles = 1 << 22;
constexpr uint64_t kPairBytes = 2 * sizeof(uint32_t);
constexpr uint64_t kTriangleBytes = 3 * sizeof(uint32_t);
constexpr auto kMoments = static_cast<uint32_t>(Moment::Count);

Status checkSelection(const Selection& selection) {
  if (!(selection.thresholdPx >= 0)) return invalid("Selection::thresholdPx must not be negative");
  constexpr float kWidestBlend = 16;
  if (!(selection.blend >= 1 && selection.blend <= kWidestBlend)) return invalid("Selection::blend must be 1 to 16");
  if (!(selection.minInstancePx >= 0)) return invalid("Selection::minInstancePx must not be negative");
  return {};
}

}  // namespace

Status ViewState::open(const ViewOptions& options, VkDescriptorSetLayout hostDepthLayout) {
  if (options.maxTriangles == 0 || options.maxClusters == 0) return invalid("addView: a view must hold something");
  if (options.path == Path::Compute && !context_.options.features.computePath) {
    return Error{ErrorCode::Unsupported, "addView: Path::Compute needs 64-bit buffer atomics; use Path::Draw"};
  }
  options_ = options;
  options_.maxTriangles = std::min(options.maxTriangles, kMostTriangles);
  options_.maxClusters = std::min({options.maxClusters, options.maxTriangles, kMostClusters});
  if (options.path == Path::Draw) {
    options_.maxClusters = std::min(options_.maxClusters, context_.maxDrawIndex / kMaxClusterVertices + 1);
    options_.maxTriangles = std::min<uint64_t>(
        {options_.maxTriangles, options_.maxClusters * kMaxClusterTriangles, context_.maxBufferBytes / kTriangleBytes});
    VGEO_TRY(keep(context_.makeBuffer(options_.maxTriangles * kTriangleBytes, MemoryKind::Device,
                                      VK_BUFFER_USAGE_INDEX_BUFFER_BIT),
                  indices_));
  }
  VGEO_TRY(makeLists());
  VGEO_TRY(makeDescriptors(hostDepthLayout));

  frames_.resize(context_.options.framesInFlight);
  VGEO_TRY(keep(context_.makeBuffer(frames_.size() * sizeof(VgeoFigures), MemoryKind::Readback), figures_));
  if (context_.msPerTick == 0) return {};
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = context_.options.framesInFlight * kMoments};
  return keep(context_.create("vkCreateQueryPool", info, context_.vk.CreateQueryPool, context_.vk.DestroyQueryPool),
              queries_);
}

Status ViewState::makeLists() {
  VgeoView& fields = listFields_;
  fields.maxCandidates = std::max(options_.maxClusters * kCandidatesPerCluster, kSmallestQueue);
  fields.maxNodes = std::max(options_.maxClusters, kSmallestQueue);
  fields.maxRuns = std::max(options_.maxClusters / kClustersPerRun, kSmallestQueue);
  fields.partsWord = options_.maxClusters * VGEO_VISIBLE_WORDS;
  const uint64_t cutBytes = alignUp(options_.maxClusters * (sizeof(VgeoVisible) + sizeof(VgeoAddress)), 16);
  uint64_t end = kStateOffset + sizeof(VgeoState);
  const auto next = [&](uint64_t bytes) { return std::exchange(end, end + bytes); };
  fields.visible = next(cutBytes);
  fields.selected = next(cutBytes);
  fields.runs = next(fields.maxRuns * sizeof(VgeoRun));
  fields.candidates = next(fields.maxCandidates * kPairBytes);
  fields.nodes = next(2 * kPairBytes * fields.maxNodes);
  VGEO_TRY(keep(context_.makeBuffer(end, MemoryKind::Device, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT), lists_));
  for (VgeoAddress* list : {&fields.visible, &fields.selected, &fields.runs, &fields.candidates, &fields.nodes}) {
    *list += lists_.address;
  }
  return {};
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

uint64_t ViewState::pixelBytes() const {
  const uint64_t perPixel = options_.path == Path::Compute ? kPairBytes : sizeof(uint32_t);
  return options_.path == Path::Draw ? 0 : alignUp(perPixel * view_.width * view_.height, 16);
}

Status ViewState::fitPixels(VgeoView& view, bool occlusion) {
  if (options_.path == Path::Draw && !occlusion) return {};
  uint32_t pyramidWords = 0;
  for (uint32_t level = 0; occlusion && level < VGEO_PYRAMID_LEVELS; ++level) {
    view.pyramidOffsets[level] = pyramidWords;
    pyramidWords += divideUp(view.width, 1 << level) * divideUp(view.height, 1 << level);
  }
  view.maxTiles = std::clamp(uint64_t{2} * view.width * view.height, kFewestTiles, kMostTiles);
  const uint64_t queueOffset = pixelBytes() + alignUp(pyramidWords * sizeof(uint32_t), 16);
  const uint64_t bytes = queueOffset + view.maxTiles * kPairBytes;
  // It is kept while it is at most a few times too large, so that a changing resolution allocates seldom.
  if (pixels_.bytes < bytes || pixels_.bytes > 4 * bytes) {
    context_.retire(pixels_.owner);
    VGEO_TRY(keep(context_.makeBuffer(bytes, MemoryKind::Device), pixels_));
  }
  view.pixels = pixels_.address;
  view.pyramid = pixels_.address + pixelBytes();
  view.tileQueue = pixels_.address + queueOffset;
  return {};
}

Status ViewState::prepare(const Selection& selection, VgeoView& view) {
  VGEO_TRY(checkSelection(selection));
  const bool tuned = selection.occlusion == Occlusion::Auto && context_.msPerTick != 0;
  const bool occlusion = tuned ? tuner_.settingFor(tunedFrames_) : selection.occlusion != Occlusion::Off;
  view_.width = view.width;
  view_.height = view.height;
  VGEO_TRY(fitPixels(view, selection.occlusion != Occlusion::Off));

  view.flags |= (occlusion ? VGEO_VIEW_OCCLUSION : 0) | (options_.path != Path::Compute ? VGEO_VIEW_DEPTH_ONLY : 0);
  view.frame = static_cast<uint32_t>(context_.frame());
  view.ditherFrame = selection.ditherFrame;
  view.minInstancePx = selection.minInstancePx;
  view.thresholdPx = selection.thresholdPx;
  view.blend = selection.blend;
  view.triangleBudget = selection.triangleBudget;
  view.mask = selection.mask;
  view.bucketCount = context_.options.bucketCount;
  view.maxTriangles = options_.maxTriangles;
  view.maxClusters = options_.maxClusters;
  view.maxCandidates = listFields_.maxCandidates;
  view.maxNodes = listFields_.maxNodes;
  view.maxRuns = listFields_.maxRuns;
  view.partsWord = listFields_.partsWord;
  view.runs = listFields_.runs;
  view.visible = listFields_.visible;
  view.selected = listFields_.selected;
  view.candidates = listFields_.candidates;
  view.nodes = listFields_.nodes;
  view.indices = indices_.address;
  view.figures = figures_.address + context_.frameSlot() * sizeof(VgeoFigures);
  view_ = view;

  hasLastCut_ = selectedFrame_ != 0 && selectedFrame_ + 1 == context_.frame();
  selectedFrame_ = context_.frame();
  ++frameCount_;
  frames_[context_.frameSlot()] = {selectedFrame_, tunedFrames_, 0, occlusion, tuned};
  if (tuned) ++tunedFrames_;
  return {};
}

VkDescriptorSet ViewState::bindHostDepth(const HostDepth& depth) const {
  const VkDescriptorImageInfo image{.imageView = depth.view, .imageLayout = depth.layout};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = hostDepthSets_[context_.frameSlot()],
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                   .pImageInfo = &image};
  context_.vk.UpdateDescriptorSets(context_.options.device, 1, &write, 0, nullptr);
  return hostDepthSets_[context_.frameSlot()];
}

uint32_t ViewState::queryOf(uint32_t slot, Moment moment) const {
  return slot * kMoments + static_cast<uint32_t>(moment);
}

void ViewState::resetTimers(VkCommandBuffer cmd) const {
  if (queries_.handle == VK_NULL_HANDLE) return;
  context_.vk.CmdResetQueryPool(cmd, queries_.handle, queryOf(context_.frameSlot(), Moment::Start), kMoments);
}

bool ViewState::isMarked(Moment moment) const {
  return (frames_[context_.frameSlot()].marks >> static_cast<uint32_t>(moment) & 1) != 0;
}

void ViewState::mark(VkCommandBuffer cmd, Moment moment) {
  frames_[context_.frameSlot()].marks |= 1U << static_cast<uint32_t>(moment);
  if (queries_.handle == VK_NULL_HANDLE) return;
  context_.vk.CmdWriteTimestamp2(cmd, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, queries_.handle,
                                 queryOf(context_.frameSlot(), moment));
}

double ViewState::msBetween(uint32_t slot, Moment from, Moment to) const {
  std::array<uint64_t, 2> ticks{};
  for (size_t i = 0; i < ticks.size(); ++i) {
    const Moment moment = i == 0 ? from : to;
    if (queries_.handle == VK_NULL_HANDLE || (frames_[slot].marks >> static_cast<uint32_t>(moment) & 1) == 0) return 0;
    const VkResult result =
        context_.vk.GetQueryPoolResults(context_.options.device, queries_.handle, queryOf(slot, moment), 1,
                                        sizeof(uint64_t), &ticks[i], sizeof(uint64_t), VK_QUERY_RESULT_64_BIT);
    if (result != VK_SUCCESS) return 0;
  }
  const uint64_t elapsed = (ticks[1] - ticks[0]) & context_.tickMask;
  // Moments with no work between them may be written out of order.
  return elapsed > context_.tickMask / 2 ? 0 : static_cast<double>(elapsed) * context_.msPerTick;
}

void ViewState::collect(uint64_t sceneFrame) {
  const auto slot = static_cast<uint32_t>(sceneFrame % frames_.size());
  Frame& frame = frames_[slot];
  if (frame.sceneFrame != sceneFrame) return;
  frame.sceneFrame = 0;
  const VgeoFigures figures = static_cast<const VgeoFigures*>(figures_.mapped)[slot];
  stats_ = {.frame = sceneFrame,
            .triangles = figures.triangles,
            .clusters = figures.clusters,
            .instances = figures.instances,
            .thresholdPx = figures.thresholdPx,
            .blend = figures.blend,
            .retries = figures.retries,
            .rootsOnly = figures.retries == VGEO_FULL_TRIES,
            .droppedInstances = figures.droppedInstances,
            .thresholdMoving = figures.thresholdMoving != 0,
            .occlusion = frame.occlusion,
            .gpuMs = {.occluders = msBetween(slot, Moment::Start, Moment::Occluders),
                      .selection = msBetween(slot, Moment::Occluders, Moment::Selection),
                      .expand = msBetween(slot, Moment::Selection, Moment::Expand),
                      .raster = msBetween(slot, Moment::RasterStart, Moment::RasterEnd)}};
  if (frame.tuned) {
    const double ms = msBetween(slot, Moment::Start, Moment::FrameEnd);
    tuner_.report(frame.viewFrame, frame.occlusion, ms, figures.retries == 0);
  }
}

}  // namespace vgeo
