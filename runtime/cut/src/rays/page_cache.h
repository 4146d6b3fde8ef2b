// The pages that casts share, within a bound.
//
// A cast finds a page with one atomic load, and counts no reference to it. It only holds a lock of its own, one of
// many, from its start to its end. To evict, the cache empties the pages' handles, takes each of those locks in turn,
// and then knows that no cast still has the pages.
#pragma once

#include <vgeo/rays.h>

#include <atomic>
#include <mutex>

#include "page_trees.h"

namespace vgeo::rays {

/// Where casts look for one page of one asset.
struct PageHandle {
  std::atomic<const PageTrees*> trees = nullptr;
  std::atomic<uint64_t> lastUse = 0;
};

class PageCache {
 public:
  explicit PageCache(uint64_t budgetBytes) : budgetBytes_(budgetBytes) {}

  /// Pages that are found or added last while this lives.
  class Use {
   public:
    explicit Use(PageCache& cache) : cache_(cache), lock_(cache.lockAnyLane()) {}
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() {
      lock_.unlock();
      if (cache_.bytes_.load(std::memory_order_relaxed) > cache_.budgetBytes_) cache_.evict();
    }

   private:
    PageCache& cache_;
    std::unique_lock<std::mutex> lock_;
  };

  /// Null if the page is absent.
  const PageTrees* find(PageHandle& handle) const {
    // Written only when it changes, so that threads can share the cache line.
    const uint64_t now = decodedPages_.load(std::memory_order_relaxed);
    if (handle.lastUse.load(std::memory_order_relaxed) != now) handle.lastUse.store(now, std::memory_order_relaxed);
    return handle.trees.load(std::memory_order_acquire);
  }
  /// If another thread has added the page meanwhile, it gives that one's.
  const PageTrees* add(PageHandle& handle, PageTrees trees);
  /// Before the handles go. No cast may be using them.
  void forget(std::span<const PageHandle> handles);

  /// Outside a Use. Returns when all that were under way have ended.
  void waitForCasts();

  [[nodiscard]] RayCacheStats stats() const;

 private:
  struct Entry {
    PageHandle* handle = nullptr;
    std::unique_ptr<const PageTrees> trees;
    uint64_t lastUse = 0;
  };
  /// Each in a cache line of its own.
  struct alignas(64) Lane {
    std::mutex mutex;
  };

  std::unique_lock<std::mutex> lockAnyLane();
  std::vector<Entry> takeLeastUsed();
  void evict();

  std::array<Lane, 64> lanes_;
  uint64_t budgetBytes_;
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<uint64_t> decodedPages_ = 0;  ///< It serves as the clock.
  std::mutex evictionMutex_;
  mutable std::mutex entriesMutex_;
  std::vector<Entry> entries_;
};

}  // namespace vgeo::rays
