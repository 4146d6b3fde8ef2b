#include "page_cache.h"

#include <thread>

namespace vgeo::rays {

std::unique_lock<std::mutex> PageCache::lockAnyLane() {
  const size_t own = std::hash<std::thread::id>()(std::this_thread::get_id()) % lanes_.size();
  for (size_t i = 0; i < lanes_.size(); ++i) {
    std::unique_lock lock(lanes_[(own + i) % lanes_.size()].mutex, std::try_to_lock);
    if (lock) return lock;
  }
  return std::unique_lock(lanes_[own].mutex);
}

const PageTrees* PageCache::add(PageHandle& handle, PageTrees trees) {
  const std::scoped_lock lock(entriesMutex_);
  if (const PageTrees* added = handle.trees.load(std::memory_order_acquire)) return added;
  const PageTrees* kept =
      entries_.emplace_back(Entry{&handle, std::make_unique<PageTrees>(std::move(trees))}).trees.get();
  bytes_ += kept->bytes();
  handle.lastUse = ++decodedPages_;
  handle.trees.store(kept, std::memory_order_release);
  return kept;
}

void PageCache::forget(std::span<const PageHandle> handles) {
  const std::scoped_lock lock(entriesMutex_);
  std::erase_if(entries_, [&](const Entry& entry) {
    const bool isTheirs = !std::less()(static_cast<const PageHandle*>(entry.handle), handles.data()) &&
                          std::less()(static_cast<const PageHandle*>(entry.handle), handles.data() + handles.size());
    if (isTheirs) bytes_ -= entry.trees->bytes();
    return isTheirs;
  });
}

std::vector<PageCache::Entry> PageCache::takeLeastUsed() {
  // Making an eighth free spreads the cost of an eviction over many pages.
  const uint64_t goalBytes = budgetBytes_ - budgetBytes_ / 8;
  const std::scoped_lock lock(entriesMutex_);
  std::vector<Entry> taken;
  if (bytes_ <= budgetBytes_) return taken;
  for (Entry& entry : entries_) entry.lastUse = entry.handle->lastUse;
  std::ranges::sort(entries_, std::greater(), &Entry::lastUse);
  for (uint64_t bytes = bytes_; bytes > goalBytes && !entries_.empty(); entries_.pop_back()) {
    entries_.back().handle->trees = nullptr;
    bytes -= entries_.back().trees->bytes();
    taken.push_back(std::move(entries_.back()));
  }
  return taken;
}

void PageCache::waitForCasts() {
  for (Lane& lane : lanes_) const std::scoped_lock lock(lane.mutex);
}

void PageCache::evict() {
  const std::scoped_lock lock(evictionMutex_);
  const std::vector<Entry> taken = takeLeastUsed();
  if (taken.empty()) return;
  waitForCasts();
  for (const Entry& entry : taken) bytes_ -= entry.trees->bytes();
}

RayCacheStats PageCache::stats() const {
  const std::scoped_lock lock(entriesMutex_);
  return {bytes_, static_cast<uint32_t>(entries_.size()), decodedPages_};
}

}  // namespace vgeo::rays
