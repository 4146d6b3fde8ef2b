// All that a Scene holds. vgeo::tracing builds on it too.
#pragma once

#include <algorithm>

#include "instance_store.h"
#include "view_passes.h"

namespace vgeo {

inline constexpr uint64_t kWantListBytes = sizeof(VgeoWantCounts) + VGEO_MAX_WANTS * sizeof(VgeoWant);

struct Scene::State {
  struct ViewEntry {
    std::shared_ptr<ViewState> view;
    uint32_t generation = 0;
  };

  /// Of the frames that take turns at one set of buffers, the last that reached endFrame.
  struct EndedFrame {
    uint64_t frame = 0;
    uint32_t stamp = kNone;
  };

  explicit State(Streamer streamer) : assets(context, std::move(streamer)) {}

  Status open(const SceneOptions& options) {
    VGEO_TRY(context.open(options));
    VGEO_TRY(pipelines.build());
    VGEO_TRY(assets.openPool());
    VGEO_TRY(timeline.open());
    uploader.emplace(context);
    VGEO_TRY(keep(context.makeBuffer(kWantListBytes, MemoryKind::Device), wants));
    endedFrames.resize(options.framesInFlight);
    return keep(context.makeBuffer(kWantListBytes * options.framesInFlight, MemoryKind::Readback), wantsReadback);
  }

  [[nodiscard]] ViewState* find(ViewId id) const {
    return id.index < views.size() && views[id.index].generation == id.generation ? views[id.index].view.get()
                                                                                  : nullptr;
  }

  /// Null unless the view was selected in the frame that is being recorded.
  [[nodiscard]] ViewState* findSelected(ViewId id) const {
    ViewState* view = find(id);
    return view != nullptr && view->isSelected() ? view : nullptr;
  }

  /// Takes what the frames up to `last`, which have ended on the GPU, sent back.
  void collectUpTo(uint64_t last) {
    while (collectedFrame < last) {
      const uint64_t inFlight = ++collectedFrame % endedFrames.size();
      if (endedFrames[inFlight].frame != collectedFrame) continue;
      const auto* list = static_cast<const std::byte*>(wantsReadback.mapped) + inFlight * kWantListBytes;
      assets.want(*reinterpret_cast<const VgeoWantCounts*>(list),
                  {reinterpret_cast<const VgeoWant*>(list + sizeof(VgeoWantCounts)), VGEO_MAX_WANTS});
      for (const ViewEntry& view : views) {
        if (view.view) view.view->collect(collectedFrame, timeline, endedFrames[inFlight].stamp, lastBusyFrame);
      }
    }
  }

  Status upload(VkCommandBuffer cmd) {
    context.barrier(cmd, kEverything, kTransferAndCompute);
    context.vk.CmdFillBuffer(cmd, wants.handle, 0, sizeof(VgeoWantCounts), 0);
    uploader->begin();
    VGEO_TRY(assets.update(*uploader));
    for (const AssetId asset : assets.takeRepadded()) instances.repadAllOf(asset);
    VGEO_TRY(instances.update(cmd, *uploader));
    VGEO_TRY(uploader->record(cmd, pipelines));
    context.barrier(cmd, kTransferAndCompute, kEverything);
    treePasses = assets.treePasses();
    const StreamingStats streaming = assets.streamer().stats();
    if (!streaming.settled) lastBusyFrame = context.frame();
    facts = {instances.roots(), streaming.residentBytes - std::min(streaming.residentBytes, streaming.rootBytes),
             streaming.loadingAssets != 0};
    return {};
  }

  void noteAddition() { lastAdditionFrame = context.frame() + 1; }

  ViewPasses passes(VkCommandBuffer cmd) { return {context, pipelines, timeline, treePasses, cmd}; }

  /// Adds a view to those of a call that follows select.
  Status addSelected(const std::string& call, ViewId id, std::vector<ViewState*>& list) const {
    ViewState* view = findSelected(id);
    if (view == nullptr) return invalid(call + ": the view has not been selected in this frame");
    if (std::ranges::count(list, view) != 0) return invalid(call + ": a view is named twice");
    list.push_back(view);
    return {};
  }

  /// Copies the start of one of a view's lists for the host to read.
  void copyList(VkCommandBuffer cmd, const ViewState& view, VkDeviceAddress list, VkBuffer target,
                uint64_t bytes) const {
    const Buffer& lists = view.buffers().lists();
    const VkBufferCopy region{.srcOffset = list - lists.address, .size = bytes};
    context.barrier(cmd, kEverything, kTransferAndCompute);
    context.vk.CmdCopyBuffer(cmd, lists.handle, target, 1, &region);
    context.barrier(cmd, kTransferAndCompute, kHostRead);
  }

  Context context;
  Pipelines pipelines{context};
  Timeline timeline{context};
  AssetStore assets;
  InstanceStore instances{context, assets};
  std::optional<Uploader> uploader;
  std::vector<ViewEntry> views;
  Buffer wants;
  Buffer wantsReadback;
  std::vector<EndedFrame> endedFrames;
  uint64_t collectedFrame = 0;
  uint64_t lastBusyFrame = 0;      ///< In which streaming changed or waited for anything.
  uint64_t lastAdditionFrame = 0;  ///< The first frame that has all that was loaded and placed.
  SceneFacts facts;
  TreePasses treePasses;
  bool recording = false;
  Status health;
};

}  // namespace vgeo
