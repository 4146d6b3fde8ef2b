#include "view_buffers.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "memory.h"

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
static_assert(offsetof(VgeoView, previousRows) == VGEO_VIEW_PREVIOUS_ROWS * 4);
static_assert(offsetof(VgeoView, jitterPx) == VGEO_VIEW_JITTER_AND_EXTRAS * 4);
static_assert(offsetof(VgeoView, sweepPlanes) + 5 * sizeof(Float4) == VGEO_VIEW_SWEEP_FAR_PLANE * 4);
static_assert(offsetof(VgeoView, levelEye) == VGEO_VIEW_LEVEL_EYE * 4);
static_assert(offsetof(VgeoView, levelNear) == VGEO_VIEW_SCALES * 4);
static_assert(offsetof(VgeoView, partsWord) == VGEO_VIEW_PARTS_WORD * 4);
static_assert(offsetof(VgeoRasterJob, clusters.count) == VGEO_JOB_CLUSTER_COUNT * 4);
static_assert(offsetof(VgeoRasterJob, tiles.groupsX) == VGEO_JOB_TILE_GROUPS * 4);
static_assert(offsetof(VgeoRasterJob, tiles.count) == VGEO_JOB_TILE_COUNT * 4);
static_assert(offsetof(VgeoRasterJob, visible) == VGEO_JOB_ADDRESSES * 4);
static_assert(offsetof(VgeoRasterJob, pixels) == VGEO_JOB_PIXELS * 4);
static_assert(VGEO_MAX_BUCKETS == kMaxBuckets && VGEO_LIST_CANDIDATES == VGEO_LIST_NODES + VGEO_MAX_TREE_PASSES + 1);
static_assert(VGEO_LIST_RUNS + 1 == VGEO_LIST_NODES + VGEO_ROUND_LISTS);
static_assert(VGEO_LIST_COUNT == VGEO_LIST_CANDIDATES + VGEO_ROUND_LISTS + 1);
static_assert(VGEO_MAX_BINS == VGEO_MAX_BUCKETS * VGEO_SIZES && VGEO_MAX_BINS <= 2 * VGEO_MAX_DRAWS);
static_assert(VGEO_DISPATCH_LAST_CUT == (VGEO_FULL_TRIES + 1) * VGEO_LIST_COUNT);
static_assert(offsetof(VgeoView, draws) == VGEO_VIEW_DRAWS * 4 && sizeof(VgeoDraw) == VGEO_DRAW_WORDS * 4);
static_assert(offsetof(VgeoDraw, nextSlot) == VGEO_DRAW_NEXT_SLOT * 4);
static_assert(offsetof(VgeoDraw, firstSlot) == VGEO_DRAW_FIRST_SLOT * 4);
static_assert(offsetof(VgeoRasterJob, largeClusters) == VGEO_JOB_SIZES * 4);

/// So that counts of triangles, even among the candidates, fit 32 bits.
constexpr uint32_t kMostClusters = 1 << 22;
constexpr uint32_t kMostTriangles = kMostClusters * kMaxClusterTriangles;
/// Selection tests about two clusters for each that it keeps, and more while finer ones are absent.
constexpr uint32_t kCandidatesPerCluster = 4;
/// A run nearly always gives the cut more clusters than this, since it has several parts or a large one.
constexpr uint32_t kClustersPerRun = 2;
/// However small the cut, the queues before it hold this many.
constexpr uint32_t kSmallestQueue = 1 << 16;
/// The tile queue has an entry for every two pixels, within these bounds.
constexpr uint64_t kFewestTiles = 1 << 18;
constexpr uint64_t kMostTiles = 1 << 22;
constexpr uint64_t kPairBytes = 2 * sizeof(uint32_t);
constexpr uint64_t kTriangleBytes = 3 * sizeof(uint32_t);

}  // namespace

CutSize limitOf(const ViewOptions& options, const Context& context) {
  CutSize limit{std::min({options.maxClusters, options.maxTriangles, kMostClusters}),
                std::min(options.maxTriangles, kMostTriangles)};
  // Every device takes as many workgroups in a draw as there may be clusters, but a draw's last row has some to spare.
  if (options.path == Path::Mesh)
    limit.clusters = std::min<uint64_t>(limit.clusters, kMostClusters - 2 * VGEO_MESH_ROW);
  if (options.path == Path::Draw) {
    limit.clusters = std::min<uint64_t>(limit.clusters, context.maxDrawIndex / kMaxClusterVertices + 1);
    limit.triangles =
        std::min({limit.triangles, limit.clusters * kMaxClusterTriangles, context.maxBufferBytes / kTriangleBytes});
  }
  return limit;
}

Status ViewBuffers::open(const CutSize& capacity) {
  VGEO_TRY(keep(
      context_.makeBuffer(kStateOffset + sizeof(VgeoState), MemoryKind::Device, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT),
      header_));
  return resize(capacity);
}

uint64_t ViewBuffers::layOutLists(uint32_t clusters, VkDeviceAddress start, VgeoView& view) {
  view.maxClusters = clusters;
  view.maxCandidates = std::max(clusters * kCandidatesPerCluster, kSmallestQueue);
  view.maxNodes = std::max(clusters, kSmallestQueue);
  view.maxRuns = std::max(clusters / kClustersPerRun, kSmallestQueue);
  view.drawnMask = std::bit_ceil(clusters) - 1;
  view.partsWord = clusters * VGEO_VISIBLE_WORDS;
  const uint64_t cutBytes = alignUp(clusters * (sizeof(VgeoVisible) + sizeof(VgeoAddress)), 16);
  VkDeviceAddress end = start;
  const auto next = [&](uint64_t bytes) { return std::exchange(end, end + bytes); };
  view.visible = next(cutBytes);
  view.selected = next(cutBytes);
  view.runs = next(view.maxRuns * sizeof(VgeoRun));
  view.candidates = next(view.maxCandidates * kPairBytes);
  view.nodes = next(2 * kPairBytes * view.maxNodes);
  view.drawnTable = next((view.drawnMask + 1) * sizeof(uint32_t));
  return end - start;
}

Status ViewBuffers::resize(const CutSize& capacity) {
  Buffer lists = lists_;
  Buffer indices = indices_;
  if (capacity.clusters != capacity_.clusters) {
    VgeoView unused{};
    VGEO_TRY(keep(context_.makeBuffer(layOutLists(capacity.clusters, 0, unused), MemoryKind::Device), lists));
  }
  if (path_ == Path::Draw && capacity.triangles != capacity_.triangles) {
    VGEO_TRY(keep(
        context_.makeBuffer(capacity.triangles * kTriangleBytes, MemoryKind::Device, VK_BUFFER_USAGE_INDEX_BUFFER_BIT),
        indices));
  }
  context_.retire(std::exchange(lists_, lists).owner);
  context_.retire(std::exchange(indices_, indices).owner);
  capacity_ = capacity;
  return {};
}

void ViewBuffers::moveLastCut(VkCommandBuffer cmd) {
  const Buffer last = std::exchange(lastLists_, lists_);
  const uint64_t clusters = std::exchange(lastClusters_, capacity_.clusters);
  if (last.handle == lists_.handle) return;
  context_.retire(last.owner);
  if (clusters == 0 || clusters > capacity_.clusters) return;
  VgeoView from{};
  VgeoView to{};
  layOutLists(clusters, 0, from);
  layOutLists(capacity_.clusters, 0, to);
  std::vector<VkBufferCopy> regions;
  for (const auto list : {&VgeoView::visible, &VgeoView::selected}) {
    regions.push_back({from.*list, to.*list, clusters * sizeof(VgeoVisible)});
    regions.push_back({from.*list + from.partsWord * sizeof(uint32_t), to.*list + to.partsWord * sizeof(uint32_t),
                       clusters * sizeof(VgeoAddress)});
  }
  context_.vk.CmdCopyBuffer(cmd, last.handle, lists_.handle, regions.size(), regions.data());
}

Status ViewBuffers::fitPixels(VgeoView& view, bool occlusion) {
  if (!isRasterised(path_) && !occlusion) return {};
  uint32_t pyramidWords = 0;
  for (uint32_t level = 0; occlusion && level < VGEO_PYRAMID_LEVELS; ++level) {
    view.pyramidOffsets[level] = pyramidWords;
    pyramidWords += divideUp(view.width, 1 << level) * divideUp(view.height, 1 << level);
  }
  const uint64_t pixelCount = uint64_t{view.width} * view.height;
  view.maxTiles = std::clamp(pixelCount / 2, kFewestTiles, kMostTiles);
  const uint64_t perPixel = path_ == Path::Compute ? kPairBytes : sizeof(uint32_t);
  const uint64_t pyramidOffset = isRasterised(path_) ? alignUp(perPixel * pixelCount, 16) : 0;
  const uint64_t queueOffset = pyramidOffset + alignUp(pyramidWords * sizeof(uint32_t), 16);
  const uint64_t bytes = queueOffset + view.maxTiles * kPairBytes;
  // It is kept while it is at most a few times too large, so that a changing resolution allocates seldom.
  if (pixels_.bytes < bytes || pixels_.bytes > 4 * bytes) {
    context_.retire(pixels_.owner);
    VGEO_TRY(keep(context_.makeBuffer(bytes, MemoryKind::Device), pixels_));
  }
  view.pixels = pixels_.address;
  view.pyramid = pixels_.address + pyramidOffset;
  view.tileQueue = pixels_.address + queueOffset;
  return {};
}

Status ViewBuffers::describe(VgeoView& view, bool occlusion) {
  VGEO_TRY(fitPixels(view, occlusion));
  VGEO_TRY(growBuffer(context_, visibleCells_, view.cellCount * sizeof(uint32_t)));
  layOutLists(capacity_.clusters, lists_.address, view);
  view.maxTriangles = capacity_.triangles;
  view.indices = indices_.address;
  view.visibleCells = visibleCells_.address;
  view.draws = header_.address + kStateOffset + offsetof(VgeoState, draws);
  return {};
}

uint64_t ViewBuffers::bytes() const {
  return header_.bytes + lists_.bytes + indices_.bytes + pixels_.bytes + visibleCells_.bytes;
}

}  // namespace vgeo
