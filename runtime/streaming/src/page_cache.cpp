#include "page_cache.h"

#include <algorithm>

namespace vgeo {
namespace {

/// How long a want counts. It bridges views that are drawn only every few frames, such as far shadow cascades.
constexpr uint64_t kRecentFrames = 6;
/// How much higher a priority must be to push out a page that is still wanted. Under the factor of about 2 between
/// levels, so a full pool is spread evenly, and far enough over 1 that a trembling camera swaps nothing.
constexpr float kHysteresis = 1.5F;
/// A full pool refuses thousands of wants every frame. After this many, the rest are refused untried.
constexpr uint32_t kMaxRefusalsTried = 32;

}  // namespace

bool PageCache::Victim::operator>(const Victim& other) const {
  return std::tie(priority, wantedFrame) > std::tie(other.priority, other.wantedFrame);
}

PageCache::PageCache(Slots& slots, Workers& workers, uint32_t maxLoadingPages)
    : slots_(slots), workers_(workers), maxLoadingPages_(maxLoadingPages), pageInSlot_(slots.count()) {}

void PageCache::want(StreamedAsset& asset, uint32_t page, float priority) {
  PageRecord& record = asset.pages()[page];
  if (record.state == PageState::Absent && record.wantedFrame != slots_.frame()) wanted_.push_back({&asset, page});
  mark(record, priority);
}

void PageCache::wantSlot(uint32_t slot, float priority) {
  if (slot < pageInSlot_.size() && pageInSlot_[slot].asset != nullptr) mark(pageInSlot_[slot].record(), priority);
}

void PageCache::mark(PageRecord& record, float priority) const {
  if (!(priority > 0)) priority = 0;
  if (priority >= record.priority || slots_.frame() - record.priorityFrame > kRecentFrames) {
    record.priority = priority;
    record.priorityFrame = slots_.frame();
  }
  record.wantedFrame = slots_.frame();
}

void PageCache::admitWants(StreamingUpdate& update) {
  while (slots_.unreserved() < 0) {
    listVictims();
    if (evictUntil(slots_.unreserved() + 1, std::nullopt, update)) continue;
    // Reads hold all that is resident. The latest has no dependents.
    abandon(loads_.back(), PageState::Absent);
    loads_.pop_back();
  }

  // Among equals, coarse pages go first.
  std::ranges::sort(wanted_, {}, [](const PageRef& ref) {
    return std::tuple(-ref.record().priority, ref.page, ref.asset->id().index);
  });
  refusedPages_ = 0;
  for (const PageRef& ref : wanted_) {
    if (loads_.size() >= maxLoadingPages_) break;
    if (ref.record().state != PageState::Absent) continue;
    if (refusedPages_ >= kMaxRefusalsTried || !admit(ref, update)) ++refusedPages_;
  }
  wanted_.clear();
}

/// False if there is no room.
bool PageCache::admit(PageRef wanted, StreamingUpdate& update) {
  const std::vector<uint32_t> pages = absentClosure(wanted);
  if (pages.empty()) {
    wanted.record().state = PageState::Failed;
    return true;
  }
  if (std::ssize(pages) > slots_.unreserved()) listVictims();
  for (const uint32_t page : pages) holdDependencies({wanted.asset, page});
  if (!evictUntil(std::ssize(pages), wanted.record().priority, update)) {
    for (const uint32_t page : pages) releaseDependencies({wanted.asset, page});
    return false;
  }
  for (const uint32_t page : pages) {
    const PageRef ref{wanted.asset, page};
    ref.record().state = PageState::Loading;
    slots_.reserve();
    const auto read = [reader = wanted.asset->reader(), page] { return reader->readPage(page); };
    loads_.push_back({ref, workers_.start<std::vector<uint32_t>>(read)});
  }
  return true;
}

/// The page and the absent ones that it depends on, ascending. Empty if it depends on one that failed.
std::vector<uint32_t> PageCache::absentClosure(PageRef wanted) {
  ++searches_;
  std::vector<uint32_t> pages{wanted.page};
  for (size_t next = 0; next < pages.size(); ++next) {
    for (const uint32_t dependency : wanted.asset->dependenciesOf(pages[next])) {
      PageRecord& record = wanted.asset->pages()[dependency];
      if (record.state == PageState::Failed) return {};
      if (record.state == PageState::Absent && std::exchange(record.search, searches_) != searches_) {
        pages.push_back(dependency);
      }
    }
  }
  std::ranges::sort(pages);
  return pages;
}

void PageCache::listVictims() {
  if (std::exchange(victimsFrame_, slots_.frame()) == slots_.frame()) return;
  victims_.clear();
  prioritiesAreFading_ = false;
  for (const PageRef& ref : pageInSlot_) {
    if (ref.asset == nullptr) continue;
    const PageRecord& record = ref.record();
    if (record.priorityFrame != slots_.frame() && slots_.frame() - record.wantedFrame <= kRecentFrames) {
      prioritiesAreFading_ = true;
    }
    offerVictim(ref);
  }
}

void PageCache::offerVictim(PageRef ref) {
  const PageRecord& record = ref.record();
  const bool isRoot = record.slot == kNone;
  if (victimsFrame_ != slots_.frame() || record.state != PageState::Resident || record.dependents > 0 || isRoot) return;
  const bool stillWanted = slots_.frame() - record.wantedFrame <= kRecentFrames;
  victims_.push_back({stillWanted ? record.priority : -1.F, record.wantedFrame, ref});
  std::ranges::push_heap(victims_, std::greater());
}

/// Evicts enough, or nothing: room that its cause can't use would go to lesser pages, and be cleared again.
/// With no priority it is for root pages, and any page will do.
bool PageCache::evictUntil(int64_t unreservedSlots, std::optional<float> priority, StreamingUpdate& update) {
  const int64_t needed = unreservedSlots - slots_.unreserved();
  std::vector<PageRef> chosen;
  while (std::ssize(chosen) < needed && !victims_.empty()) {
    if (priority && victims_.front().priority * kHysteresis >= *priority) break;
    std::ranges::pop_heap(victims_, std::greater());
    const PageRef ref = victims_.back().ref;
    victims_.pop_back();
    if (ref.record().state != PageState::Resident || ref.record().dependents > 0) continue;
    ref.record().state = PageState::Absent;
    releaseDependencies(ref);
    chosen.push_back(ref);
  }

  if (std::ssize(chosen) < needed) {
    for (const PageRef& ref : chosen) {
      ref.record().state = PageState::Resident;
      holdDependencies(ref);
      offerVictim(ref);
    }
    return false;
  }
  for (const PageRef& ref : chosen) {
    PageRecord& record = ref.record();
    record.evictedFrame = slots_.frame();
    pageInSlot_[record.slot] = {};
    slots_.release(std::exchange(record.slot, kNone));
    ref.asset->reportGroups(ref.page, false, update);
    --residentPages_;
    ++evictedPages_;
  }
  return true;
}

void PageCache::holdDependencies(PageRef ref) {
  for (const uint32_t dependency : ref.asset->dependenciesOf(ref.page)) ++ref.asset->pages()[dependency].dependents;
}

void PageCache::releaseDependencies(PageRef ref) {
  for (const uint32_t dependency : ref.asset->dependenciesOf(ref.page)) {
    --ref.asset->pages()[dependency].dependents;
    offerVictim({ref.asset, dependency});
  }
}

void PageCache::abandon(const Load& load, PageState state) {
  load.ref.record().state = state;
  releaseDependencies(load.ref);
  slots_.release(kNone);
}

void PageCache::uploadArrivals(uint64_t budgetBytes, StreamingUpdate& update) {
  std::vector<Load> waiting;
  for (Load& load : loads_) {
    if (!finish(load, budgetBytes, update)) waiting.push_back(std::move(load));
  }
  loads_ = std::move(waiting);
}

/// Uploads the page or fails it. False if it must wait.
bool PageCache::finish(Load& load, uint64_t& budgetBytes, StreamingUpdate& update) {
  const auto [asset, page] = load.ref;
  const auto dependsOn = [&](PageState state) {
    return std::ranges::any_of(asset->dependenciesOf(page),
                               [&](uint32_t i) { return asset->pages()[i].state == state; });
  };
  if (dependsOn(PageState::Failed)) {
    abandon(load, PageState::Failed);
    return true;
  }
  if (!load.words->done) return false;
  Result<std::vector<uint32_t>>& words = *load.words->result;
  if (!words) {
    update.failures.push_back({asset->id(), page, words.error()});
    abandon(load, PageState::Failed);
    return true;
  }

  PageRecord& record = load.ref.record();
  const uint32_t bytes = asset->tables().pages[page].decodedBytes;
  // A page that left in this update waits for the next, so that no update names a group twice.
  if (bytes > budgetBytes || dependsOn(PageState::Loading) || record.evictedFrame == slots_.frame()) return false;
  const std::optional<uint32_t> slot = slots_.take();
  if (!slot) return false;
  budgetBytes -= bytes;
  record.state = PageState::Resident;
  record.slot = *slot;
  pageInSlot_[*slot] = load.ref;
  ++residentPages_;
  update.uploads.push_back({asset->id(), page, uint64_t{*slot} * VGEO_PAGE_BYTES, std::move(*words)});
  asset->reportGroups(page, true, update);
  return true;
}

void PageCache::forget(StreamedAsset& asset) {
  std::erase_if(wanted_, [&](const PageRef& ref) { return ref.asset == &asset; });
  std::erase_if(loads_, [&](const Load& load) { return load.ref.asset == &asset; });
  for (const PageRecord& record : asset.pages()) {
    if (record.state == PageState::Loading) slots_.release(kNone);
    if (record.slot == kNone) continue;
    slots_.release(record.slot);
    pageInSlot_[record.slot] = {};
    --residentPages_;
  }
}

void PageCache::waitForReads() const {
  for (const Load& load : loads_) load.words->done.wait(false);
}

void PageCache::count(StreamingStats& stats) const {
  stats.residentBytes += uint64_t{residentPages_} * VGEO_PAGE_BYTES;
  stats.loadingPages = static_cast<uint32_t>(loads_.size());
  stats.refusedPages = refusedPages_;
  stats.evictedPages = evictedPages_;
  if (!loads_.empty() || (refusedPages_ > 0 && prioritiesAreFading_)) stats.settled = false;
}

}  // namespace vgeo
