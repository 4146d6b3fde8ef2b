// The pages that come and go: which wants are admitted, and who leaves for them.
//
// A wanted page is admitted together with all the absent pages that it depends on, or not at all, and only pages that
// nothing depends on leave. Pages that are no longer wanted leave first, least recently wanted first. A page that is
// still wanted leaves only for one of clearly higher priority. So under steady wants each change improves the pool,
// and the changes end.
#pragma once

#include "pool_space.h"
#include "streamed_asset.h"
#include "workers.h"

namespace vgeo {

class PageCache {
 public:
  PageCache(Slots& slots, Workers& workers, uint32_t maxLoadingPages);

  void want(StreamedAsset& asset, uint32_t page, float priority);
  void wantSlot(uint32_t slot, float priority);

  /// Evicts for root pages and for this frame's wants, and starts reads.
  void admitWants(StreamingUpdate& update);
  /// Makes resident the pages that have been read and whose turn has come, up to `budgetBytes`.
  void uploadArrivals(uint64_t budgetBytes, StreamingUpdate& update);
  void forget(StreamedAsset& asset);
  void waitForReads() const;

  /// Adds what it knows to `stats`.
  void count(StreamingStats& stats) const;

 private:
  struct PageRef {
    StreamedAsset* asset = nullptr;
    uint32_t page = 0;
    [[nodiscard]] PageRecord& record() const { return asset->pages()[page]; }
  };
  struct Load {
    PageRef ref;
    Future<std::vector<uint32_t>> words;
  };
  struct Victim {
    float priority = 0;  ///< Negative if it is no longer wanted.
    uint64_t wantedFrame = 0;
    PageRef ref;
    bool operator>(const Victim& other) const;
  };

  void mark(PageRecord& record, float priority) const;
  bool admit(PageRef wanted, StreamingUpdate& update);
  std::vector<uint32_t> absentClosure(PageRef wanted);
  void listVictims();
  void offerVictim(PageRef ref);
  bool evictUntil(int64_t unreservedSlots, std::optional<float> priority, StreamingUpdate& update);
  void holdDependencies(PageRef ref);
  void releaseDependencies(PageRef ref);
  void abandon(const Load& load, PageState state);
  bool finish(Load& load, uint64_t& budgetBytes, StreamingUpdate& update);

  Slots& slots_;
  Workers& workers_;
  uint32_t maxLoadingPages_;
  std::vector<PageRef> wanted_;  ///< This frame's absent pages.
  std::vector<Load> loads_;      ///< Each after those that it depends on.
  std::vector<PageRef> pageInSlot_;
  /// A heap, listed when a frame first needs one. An entry counts only while its page is resident and free to go.
  std::vector<Victim> victims_;
  uint64_t victimsFrame_ = 0;
  uint64_t searches_ = 0;
  uint32_t residentPages_ = 0;
  uint32_t refusedPages_ = 0;
  uint64_t evictedPages_ = 0;
  bool prioritiesAreFading_ = false;
};

}  // namespace vgeo
