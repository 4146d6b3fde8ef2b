// The life of an asset, from its load to its unload, and its root pages. PageCache has the other pages.
#include <vgeo/streamer.h>

#include <algorithm>

#include "page_cache.h"

namespace vgeo {
namespace {

/// Reads run this many frames' uploads ahead. Fewer would leave the budget unused while slots retire; more would hold
/// memory, and make an urgent want wait behind stale ones.
constexpr uint64_t kReadAheadFrames = 3;

struct OpenedFile {
  std::shared_ptr<const AssetReader> reader;
  std::vector<std::vector<uint32_t>> rootWords;
};

Error rootsDontFit(const ByteSource& source, uint64_t poolBytes) {
  return {ErrorCode::OutOfMemory, source.name() + ": its root pages don't fit the pool of " +
                                      std::to_string(poolBytes) + " bytes; enlarge the pool, or unload other assets"};
}

Result<OpenedFile> openFile(std::shared_ptr<ByteSource> source, uint64_t poolBytes) {
  if (!source) return Error{ErrorCode::InvalidArgument, "the byte source to load is null"};
  Result<AssetReader> reader = AssetReader::open(std::move(source));
  if (!reader) return reader.error();
  OpenedFile file{std::make_shared<const AssetReader>(*std::move(reader))};
  uint64_t rootBytes = 0;
  for (uint32_t page = 0; page < file.reader->asset().rootPageCount; ++page) {
    rootBytes += file.reader->asset().pages[page].decodedBytes;
    if (rootBytes > poolBytes) return rootsDontFit(file.reader->source(), poolBytes);
    Result<std::vector<uint32_t>> words = file.reader->readPage(page);
    if (!words) return words.error();
    file.rootWords.push_back(*std::move(words));
  }
  return file;
}

}  // namespace

class Streamer::State {
 public:
  struct Entry {
    uint32_t generation = 0;
    AssetState state = AssetState::Unloaded;
    Future<OpenedFile> opening;
    std::unique_ptr<StreamedAsset> asset;
    std::vector<RootBlock> rootBlocks;
    std::vector<std::vector<uint32_t>> rootWords;
    uint32_t uploadedRoots = 0;
  };

  explicit State(StreamerOptions options)
      : uploadBytesPerFrame_(options.uploadBytesPerFrame),
        workers_(std::move(options.jobs), options.workerThreads),
        slots_(static_cast<uint32_t>(options.poolBytes / VGEO_PAGE_BYTES), options.framesInFlight),
        rootSpace_(slots_),
        pages_(slots_, workers_, std::min(uploadBytesPerFrame_, poolBytes()) / VGEO_PAGE_BYTES * kReadAheadFrames) {}

  Result<AssetId> load(std::shared_ptr<ByteSource> source) {
    const AssetId id = addEntry();
    const Status adopted = adopt(id, openFile(std::move(source), poolBytes()));
    if (adopted) return id;
    unload(id);
    return adopted.error();
  }

  AssetId loadAsync(SourceOpener open) {
    const AssetId id = addEntry();
    entries_[id.index].opening = workers_.start<OpenedFile>([open = std::move(open), bytes = poolBytes()] {
      Result<std::shared_ptr<ByteSource>> source = open();
      return source ? openFile(*std::move(source), bytes) : Result<OpenedFile>(source.error());
    });
    opening_.push_back(id);
    return id;
  }

  void unload(AssetId id) {
    Entry* entry = find(id);
    if (entry == nullptr) return;
    if (entry->state == AssetState::Opening) std::erase(opening_, id);
    if (entry->state == AssetState::Opened) std::erase(opened_, id);
    if (entry->asset) pages_.forget(*entry->asset);
    releaseRoots(*entry);
    *entry = {.generation = id.generation + 1};
    freeEntries_.push_back(id.index);
  }

  void want(AssetId id, uint32_t group, float priority) {
    const Entry* entry = find(id);
    if (entry == nullptr || entry->state != AssetState::Ready) return;
    const Asset& tables = entry->asset->tables();
    // The last page holds the group's others in the pool, since it depends on them.
    if (group < tables.groups.size())
      pages_.want(*entry->asset, pagesOf(tables, tables.groups[group]).end() - 1, priority);
  }

  const StreamingUpdate& update() {
    update_ = {};
    adoptOpenedFiles();
    pages_.admitWants(update_);
    const uint64_t budgetLeft = uploadRoots();
    pages_.uploadArrivals(budgetLeft, update_);
    for (const auto& change : update_.groups) entries_[change.asset.index].asset->reportMeshOf(change.group, update_);
    uploadedPages_ += update_.uploads.size();
    slots_.endFrame();
    return update_;
  }

  void waitForReads() {
    for (const AssetId id : opening_) entries_[id.index].opening->done.wait(false);
    pages_.waitForReads();
  }

  [[nodiscard]] StreamingStats stats() const {
    StreamingStats stats{.poolBytes = poolBytes(),
                         .residentBytes = rootBytes_,
                         .rootBytes = rootBytes_,
                         .loadingAssets = static_cast<uint32_t>(opening_.size() + opened_.size()),
                         .uploadedPages = uploadedPages_};
    stats.settled = stats.loadingAssets == 0 && update_.uploads.empty() && update_.groups.empty();
    pages_.count(stats);
    return stats;
  }

  Entry* find(AssetId id) {
    if (id.index >= entries_.size()) return nullptr;
    Entry& entry = entries_[id.index];
    return entry.generation == id.generation && entry.state != AssetState::Unloaded ? &entry : nullptr;
  }

  PageCache& pages() { return pages_; }

 private:
  [[nodiscard]] uint64_t poolBytes() const { return uint64_t{slots_.count()} * VGEO_PAGE_BYTES; }

  AssetId addEntry() {
    if (freeEntries_.empty()) {
      freeEntries_.push_back(static_cast<uint32_t>(entries_.size()));
      entries_.emplace_back();
    }
    const uint32_t index = freeEntries_.back();
    freeEntries_.pop_back();
    entries_[index].state = AssetState::Opening;
    return {index, entries_[index].generation};
  }

  /// Makes an asset Opened, with room reserved for its root pages, or Failed.
  Status adopt(AssetId id, Result<OpenedFile> file) {
    Entry& entry = entries_[id.index];
    entry.state = AssetState::Failed;
    if (!file) return file.error();
    for (uint32_t page = 0; page < file->rootWords.size(); ++page) {
      const std::optional<RootBlock> block = rootSpace_.reserve(file->reader->asset().pages[page].decodedBytes);
      if (!block) {
        releaseRoots(entry);
        return rootsDontFit(file->reader->source(), poolBytes());
      }
      entry.rootBlocks.push_back(*block);
    }
    entry.state = AssetState::Opened;
    entry.asset = std::make_unique<StreamedAsset>(id, std::move(file->reader));
    entry.rootWords = std::move(file->rootWords);
    opened_.push_back(id);
    return {};
  }

  void releaseRoots(Entry& entry) {
    for (uint32_t page = 0; page < entry.uploadedRoots; ++page) rootBytes_ -= entry.rootBlocks[page].bytes;
    for (const RootBlock& block : entry.rootBlocks) rootSpace_.release(block);
    entry.rootBlocks.clear();
  }

  void adoptOpenedFiles() {
    std::erase_if(opening_, [this](AssetId id) {
      Future<OpenedFile>& opening = entries_[id.index].opening;
      if (!opening->done) return false;
      if (const Status adopted = adopt(id, *std::move(opening->result))) {
        update_.opened.push_back(id);
      } else {
        update_.failures.push_back({id, kNone, adopted.error()});
      }
      opening.reset();
      return true;
    });
  }

  /// Returns what is left of the frame's budget.
  uint64_t uploadRoots() {
    uint64_t budgetBytes = uploadBytesPerFrame_;
    std::erase_if(opened_, [&](AssetId id) {
      Entry& entry = entries_[id.index];
      for (uint32_t& page = entry.uploadedRoots; page < entry.rootBlocks.size(); ++page) {
        const RootBlock& block = entry.rootBlocks[page];
        const std::optional<uint64_t> offset = block.bytes <= budgetBytes ? rootSpace_.address(block) : std::nullopt;
        if (!offset) return false;
        budgetBytes -= block.bytes;
        rootBytes_ += block.bytes;
        update_.uploads.push_back({id, page, *offset, std::move(entry.rootWords[page])});
      }
      makeReady(entry);
      return true;
    });
    return budgetBytes;
  }

  void makeReady(Entry& entry) {
    entry.state = AssetState::Ready;
    for (uint32_t page = 0; page < entry.uploadedRoots; ++page) {
      entry.asset->pages()[page].state = PageState::Resident;
      entry.asset->reportGroups(page, true, update_);
    }
    update_.ready.push_back(entry.asset->id());
  }

  uint64_t uploadBytesPerFrame_;
  Workers workers_;
  Slots slots_;
  RootSpace rootSpace_;
  PageCache pages_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> freeEntries_;
  std::vector<AssetId> opening_;
  std::vector<AssetId> opened_;
  StreamingUpdate update_;
  uint64_t rootBytes_ = 0;
  uint64_t uploadedPages_ = 0;
};

Result<Streamer> Streamer::create(StreamerOptions options) {
  const auto refuse = [](const std::string& message) { return Error{ErrorCode::InvalidArgument, message}; };
  const std::string onePage = " must hold a page of " + std::to_string(VGEO_PAGE_BYTES) + " bytes";
  if (options.poolBytes < VGEO_PAGE_BYTES) return refuse("poolBytes" + onePage);
  if (options.poolBytes > kMaxPoolBytes) return refuse("poolBytes must be at most " + std::to_string(kMaxPoolBytes));
  if (options.uploadBytesPerFrame < VGEO_PAGE_BYTES) return refuse("uploadBytesPerFrame" + onePage);
  if (options.framesInFlight == 0) return refuse("framesInFlight must be at least 1");
  return Streamer(std::make_unique<State>(std::move(options)));
}

Streamer::Streamer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Streamer::Streamer(Streamer&&) noexcept = default;
Streamer& Streamer::operator=(Streamer&&) noexcept = default;
Streamer::~Streamer() = default;

Result<AssetId> Streamer::load(std::shared_ptr<ByteSource> source) { return state_->load(std::move(source)); }
AssetId Streamer::loadAsync(SourceOpener open) { return state_->loadAsync(std::move(open)); }
void Streamer::unload(AssetId asset) { state_->unload(asset); }
void Streamer::want(AssetId asset, uint32_t group, float priority) { state_->want(asset, group, priority); }
void Streamer::wantSlot(uint32_t slot, float priority) { state_->pages().wantSlot(slot, priority); }
const StreamingUpdate& Streamer::update() { return state_->update(); }
void Streamer::waitForReads() { state_->waitForReads(); }
StreamingStats Streamer::stats() const { return state_->stats(); }

AssetState Streamer::state(AssetId asset) const {
  const State::Entry* entry = state_->find(asset);
  return entry != nullptr ? entry->state : AssetState::Unloaded;
}

std::shared_ptr<const AssetReader> Streamer::reader(AssetId asset) const {
  const State::Entry* entry = state_->find(asset);
  return entry != nullptr && entry->asset ? entry->asset->reader() : nullptr;
}

ResidentGroups Streamer::residentGroups(AssetId asset) const {
  assert(state(asset) == AssetState::Ready);
  return state_->find(asset)->asset->residentGroups();
}

}  // namespace vgeo
