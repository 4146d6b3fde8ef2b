#include "view_passes.h"

#include <algorithm>

namespace vgeo {
namespace {

// The pixels that a workgroup covers in host_depth.comp and pyramid.comp.
constexpr uint32_t kHostDepthWidth = 16;
constexpr uint32_t kHostDepthHeight = 8;
constexpr uint32_t kPyramidTile = 1 << VGEO_PYRAMID_LEVELS_PER_PASS;
constexpr uint32_t kPlacementGroups = 64;

VkDeviceAddress addressOf(const ViewState& view) { return view.buffers().header().address; }
bool hasOcclusion(const ViewState* view) { return view->has(VGEO_VIEW_OCCLUSION); }

std::vector<ViewState*> those(ViewPasses::Views views, bool (*test)(const ViewState*)) {
  std::vector<ViewState*> kept;
  std::ranges::copy_if(views, std::back_inserter(kept), test);
  return kept;
}

}  // namespace

void ViewPasses::forEachBatch(Views views, void (ViewPasses::*record)()) {
  for (size_t first = 0; first < views.size(); first += VGEO_BATCH_VIEWS) {
    batch_ = views.subspan(first, std::min<size_t>(views.size() - first, VGEO_BATCH_VIEWS));
    (this->*record)();
  }
}

void ViewPasses::bind(Pass pass, uint32_t argument) const {
  PassArguments arguments{.argument = argument};
  std::ranges::transform(batch_, arguments.addresses.begin(), [](const ViewState* view) { return addressOf(*view); });
  pipelines_.bind(cmd_, pass, arguments);
}

void ViewPasses::runOver(Pass pass, uint32_t dispatch, uint32_t argument) const {
  bind(pass, argument);
  vk_.CmdDispatchIndirect(cmd_, batch_[0]->buffers().header().handle,
                          ViewBuffers::kStateOffset + offsetof(VgeoState, dispatches) + dispatch * sizeof(VgeoList));
  wait();
}

void ViewPasses::start(Pass pass, uint32_t argument, uint32_t groupsX, uint32_t groupsY) const {
  bind(pass, argument);
  vk_.CmdDispatch(cmd_, groupsX, groupsY, static_cast<uint32_t>(batch_.size()));
}

uint32_t ViewPasses::largest(uint32_t VgeoView::* field) const {
  uint32_t most = 0;
  for (const ViewState* view : batch_) most = std::max(most, view->view().*field);
  return most;
}

void ViewPasses::startRaster(const ViewState& view, uint32_t bucket, RasterStep step) const {
  const uint64_t job =
      ViewBuffers::kStateOffset +
      (bucket == kNone ? offsetof(VgeoState, occluderJob) : offsetof(VgeoState, jobs) + bucket * sizeof(VgeoRasterJob));
  pipelines_.bindRaster(cmd_, bucket, step, addressOf(view), addressOf(view) + job);
  vk_.CmdDispatchIndirect(cmd_, view.buffers().header().handle,
                          job + (step.tiles ? offsetof(VgeoRasterJob, tiles) : offsetof(VgeoRasterJob, clusters)));
}

void ViewPasses::countTime(Views views, double PassTimes::* pass) {
  const uint32_t from = std::exchange(lastStamp_, timeline_.stamp(cmd_));
  for (ViewState* view : views) view->addTime({pass, from, lastStamp_});
}

void ViewPasses::upload(ViewState& view) {
  view.buffers().moveLastCut(cmd_);
  const VgeoView& described = view.view();
  const auto fill = [&](const Buffer& buffer, VkDeviceAddress address, uint64_t words, uint32_t value) {
    vk_.CmdFillBuffer(cmd_, buffer.handle, address - buffer.address, words * sizeof(uint32_t), value);
  };
  const ViewBuffers& buffers = view.buffers();
  vk_.CmdUpdateBuffer(cmd_, buffers.header().handle, 0, sizeof(described), &described);
  if (view.isFirstFrame())
    vk_.CmdFillBuffer(cmd_, buffers.header().handle, ViewBuffers::kStateOffset, sizeof(VgeoState), 0);
  if (isRasterised(view.path())) {
    fill(buffers.pixels(), described.pixels, (described.pyramid - described.pixels) / sizeof(uint32_t), 0);
  }
  if (view.hasFirstPhase()) {
    fill(buffers.lists(), described.drawnTable, described.drawnMask + 1, kNone);
  } else if (view.has(VGEO_VIEW_OCCLUSION) && !view.has(VGEO_VIEW_HOST_DEPTH)) {
    fill(buffers.pixels(), described.pyramid, described.pyramidOffsets[1], 0);
  }
}

void ViewPasses::seedPyramid(const ViewState& view, const HostDepth& depth) {
  const VkDescriptorSet set = view.bindHostDepth(depth);
  vk_.CmdBindDescriptorSets(cmd_, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines_.layout(), 0, 1, &set, 0, nullptr);
  pipelines_.bind(cmd_, Pass::HostDepth, {{addressOf(view)}});
  vk_.CmdDispatch(cmd_, divideUp(view.view().width, kHostDepthWidth), divideUp(view.view().height, kHostDepthHeight),
                  1);
}

void ViewPasses::redrawOccluders() {
  runOver(Pass::Occluders, VGEO_DISPATCH_LAST_CUT);
  for (const bool tiles : {false, true}) {
    for (const ViewState* view : batch_) {
      if (hasOcclusion(view)) startRaster(*view, kNone, {.tiles = tiles, .depthOnly = true});
    }
    wait();
  }
}

void ViewPasses::buildPyramid() {
  for (uint32_t level = 0; level + 1 < VGEO_PYRAMID_LEVELS; level += VGEO_PYRAMID_LEVELS_PER_PASS) {
    const uint32_t tilePx = kPyramidTile << level;
    start(Pass::Pyramid, level, divideUp(largest(&VgeoView::width), tilePx),
          divideUp(largest(&VgeoView::height), tilePx));
    wait();
  }
  countTime(batch_, &PassTimes::occluders);
}

void ViewPasses::descend(uint32_t attempt, uint32_t round, uint32_t treePasses) {
  const uint32_t first = round * VGEO_ROUND_LISTS;
  for (uint32_t pass = first; pass < first + treePasses; ++pass) {
    runOver(Pass::Tree, attempt * VGEO_LIST_COUNT + VGEO_LIST_NODES + pass, pass);
  }
  runOver(Pass::Clusters, attempt * VGEO_LIST_COUNT + VGEO_LIST_CANDIDATES + first, first);
}

void ViewPasses::chooseCut() {
  start(Pass::Cells, 0, std::min(divideUp(largest(&VgeoView::cellCount), VGEO_PASS_THREADS), VGEO_MAX_PASS_GROUPS));
  wait();
  // Once every view's cut fits, the later tries dispatch no workgroup.
  for (uint32_t attempt = 0; attempt < VGEO_FULL_TRIES; ++attempt) {
    runOver(Pass::Instances, attempt * VGEO_LIST_COUNT + VGEO_LIST_CELLS);
    descend(attempt, 0, treePasses_.instances);
    if (treePasses_.parts != 0) {
      runOver(Pass::Parts, attempt * VGEO_LIST_COUNT + VGEO_LIST_RUNS, VGEO_ROUND_LISTS);
      descend(attempt, 1, treePasses_.parts);
    }
    start(Pass::Check);
    wait();
  }
  runOver(Pass::Instances, VGEO_FULL_TRIES * VGEO_LIST_COUNT + VGEO_LIST_CELLS);
  countTime(batch_, &PassTimes::selection);
  for (ViewState* view : batch_) view->markWhole();
}

void ViewPasses::layOutDraws(Phase phase) {
  const auto argument = static_cast<uint32_t>(phase);
  start(Pass::Prefix, argument);
  wait();
  runOver(Pass::Sort, VGEO_DISPATCH_SORT, argument);
  if (std::ranges::any_of(batch_, [](const ViewState* view) { return view->path() == Path::Draw; })) {
    runOver(Pass::Expand, VGEO_DISPATCH_EXPAND, argument);
  }
  countTime(batch_, &PassTimes::expand);
}

void ViewPasses::selectInOnePhase() {
  start(Pass::Begin);
  wait();
  if (std::ranges::any_of(batch_, hasOcclusion)) {
    redrawOccluders();
    buildPyramid();
  }
  chooseCut();
  layOutDraws(Phase::First);
}

void ViewPasses::selectFirstPhase() {
  start(Pass::Begin);
  wait();
  runOver(Pass::FirstPhase, VGEO_DISPATCH_LAST_CUT);
  countTime(batch_, &PassTimes::occluders);
  layOutDraws(Phase::First);
}

void ViewPasses::selectSecondPhase() {
  start(Pass::Begin, static_cast<uint32_t>(Phase::Second));
  if (std::ranges::any_of(batch_, hasOcclusion)) {
    buildPyramid();
  } else {
    wait();
  }
  chooseCut();
  layOutDraws(Phase::Second);
}

void ViewPasses::drawBuckets(Views views) {
  if (views.empty()) return;
  for (const bool tiles : {false, true}) {
    for (uint32_t bucket = 0; bucket < context_.options.bucketCount; ++bucket) {
      for (const ViewState* view : views) startRaster(*view, bucket, {tiles, view->path() == Path::ComputeDepth});
    }
    wait();
  }
  countTime(views, &PassTimes::raster);
}

void ViewPasses::select(Views views) {
  context_.barrier(cmd_, kEverything, kTransferAndCompute);
  lastStamp_ = timeline_.stamp(cmd_);
  for (ViewState* view : views) upload(*view);
  context_.barrier(cmd_, kTransferAndCompute, kCompute);
  for (const ViewState* view : views) {
    if (view->has(VGEO_VIEW_HOST_DEPTH)) seedPyramid(*view, view->hostDepth());
  }
  forEachBatch(those(views, [](const ViewState* view) { return !view->has(VGEO_VIEW_TWO_PHASES); }),
               &ViewPasses::selectInOnePhase);
  forEachBatch(those(views, [](const ViewState* view) { return view->hasFirstPhase(); }),
               &ViewPasses::selectFirstPhase);
  context_.barrier(cmd_, kTransferAndCompute, kEverything);
}

void ViewPasses::selectRest(Views views, std::span<const HostDepth> depths) {
  context_.barrier(cmd_, kEverything, kCompute);
  lastStamp_ = timeline_.stamp(cmd_);
  for (size_t i = 0; i < views.size(); ++i) seedPyramid(*views[i], depths[i]);
  wait();
  forEachBatch(views, &ViewPasses::selectSecondPhase);
  context_.barrier(cmd_, kCompute, kEverything);
}

void ViewPasses::rasterise(Views views) {
  context_.barrier(cmd_, kEverything, kCompute);
  lastStamp_ = timeline_.stamp(cmd_);
  const std::vector<ViewState*> unfinished = those(views, [](const ViewState* view) { return !view->isWhole(); });
  drawBuckets(those(views, [](const ViewState* view) { return view->isWhole() || view->hasFirstPhase(); }));
  forEachBatch(unfinished, &ViewPasses::selectSecondPhase);
  drawBuckets(unfinished);
  context_.barrier(cmd_, kCompute, kEverything);
  for (ViewState* view : views) view->markRasterised();
}

void ViewPasses::listPlacements(ViewState& view) {
  const std::array views{&view};
  batch_ = views;
  context_.barrier(cmd_, kEverything, kCompute);
  start(Pass::Placements, 0, kPlacementGroups);
}

}  // namespace vgeo
