// The streamer with real threads behind it. `tools/dev races` runs these under ThreadSanitizer, which sees a race only
// between accesses that nothing orders. So the tests' own atomics are relaxed, and they poll where they could wait.
#include <gtest/gtest.h>
#include <vgeo/files.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <random>
#include <thread>

#include "mirror.h"
#include "support/random_asset.h"
#include "support/temp_folder.h"
#include "support/value_of.h"

namespace vgeo {
namespace {

using test::Mirror;
using test::valueOf;

constexpr uint32_t kWorkers = 3;
constexpr auto kRelaxed = std::memory_order_relaxed;

/// False if it doesn't come true in far more time than a busy machine needs.
bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

/// Counts the reads of all threads but the test's, and can hold them up or fail them.
struct Disk {
  const std::thread::id testThread = std::this_thread::get_id();
  std::atomic<uint32_t> startedReads = 0;
  std::atomic<bool> stalled = false;
  std::atomic<uint32_t> failEvery = 0;
};

class DiskSource : public ByteSource {
 public:
  DiskSource(std::shared_ptr<ByteSource> inner, Disk& disk) : inner_(std::move(inner)), disk_(disk) {}
  [[nodiscard]] std::string name() const override { return inner_->name(); }
  [[nodiscard]] uint64_t size() const override { return inner_->size(); }
  Status read(uint64_t offset, std::span<uint8_t> out) const override {
    if (std::this_thread::get_id() == disk_.testThread) return inner_->read(offset, out);
    const uint32_t number = disk_.startedReads.fetch_add(1, kRelaxed) + 1;
    const uint32_t failEvery = disk_.failEvery.load(kRelaxed);
    const bool turns = eventually([this] { return !disk_.stalled.load(kRelaxed); });
    if (!turns || (failEvery != 0 && number % failEvery == 0)) return Error{ErrorCode::Io, "the disk is gone"};
    return inner_->read(offset, out);
  }

 private:
  std::shared_ptr<ByteSource> inner_;
  Disk& disk_;
};

enum class Runner { OwnWorkers, HostJobs };

class Threads : public testing::TestWithParam<Runner> {
 protected:
  void SetUp() override { ASSERT_TRUE(writeFileAtomically(folder_ / "random.vgeo", test::makeRandomAsset(1, 30))); }

  StreamerOptions withThreads(StreamerOptions options) {
    options.workerThreads = kWorkers;
    // A thread for each job is the host that orders the least.
    if (GetParam() == Runner::HostJobs) options.jobs = [this](auto job) { hostThreads_.emplace_back(std::move(job)); };
    return options;
  }

  std::shared_ptr<ByteSource> openFile() {
    return std::make_shared<DiskSource>(valueOf(openFileSource(folder_ / "random.vgeo")), disk);
  }

  void joinHostThreads() { hostThreads_.clear(); }

  /// Stalls the disk, and wants a whole asset until every worker is inside a read of it.
  bool stallInReads(Mirror& mirror, AssetId id);

  Disk disk;

 private:
  test::TempFolder folder_;
  std::vector<std::jthread> hostThreads_;
};

void wantAll(Streamer& streamer, AssetId id, float priority = 1) {
  if (streamer.state(id) != AssetState::Ready) return;
  for (uint32_t group = 0; group < streamer.residentGroups(id).size(); ++group) streamer.want(id, group, priority);
}

bool becomesWhole(Mirror& mirror, AssetId id) {
  return eventually([&] {
    Streamer& streamer = mirror.streamer();
    wantAll(streamer, id);
    mirror.frame();
    return streamer.state(id) == AssetState::Ready && std::ranges::count(streamer.residentGroups(id), 0) == 0;
  });
}

bool Threads::stallInReads(Mirror& mirror, AssetId id) {
  disk.stalled.store(true, kRelaxed);
  return eventually([&] {
    wantAll(mirror.streamer(), id);
    mirror.frame();
    return disk.startedReads.load(kRelaxed) >= kWorkers;
  });
}

TEST_P(Threads, ReadSideBySideWhileFramesGoOn) {
  Mirror mirror(withThreads({}));
  const AssetId id = valueOf(mirror.streamer().load(openFile()));
  ASSERT_TRUE(stallInReads(mirror, id));
  EXPECT_TRUE(mirror.frame().uploads.empty());
  EXPECT_GE(mirror.streamer().stats().loadingPages, kWorkers);

  disk.stalled.store(false, kRelaxed);
  EXPECT_TRUE(becomesWhole(mirror, id));
  const Asset& asset = mirror.streamer().reader(id)->asset();
  EXPECT_EQ(disk.startedReads, asset.pages.size() - asset.rootPageCount);
}

TEST_P(Threads, LetGoOfAnAssetWhoseStreamerEndsInTheMiddleOfItsReads) {
  std::weak_ptr<ByteSource> watched;
  {
    Mirror mirror(withThreads({}));
    std::shared_ptr<ByteSource> source = openFile();
    watched = source;
    const AssetId id = valueOf(mirror.streamer().load(std::move(source)));
    ASSERT_TRUE(stallInReads(mirror, id));
    mirror.unload(id);
    mirror.frame();
    EXPECT_FALSE(watched.expired()) << "a read must keep its source alive";
    // The streamer's end waits for its own workers, but a host's jobs outlive it.
    if (GetParam() == Runner::OwnWorkers) disk.stalled.store(false, kRelaxed);
  }
  disk.stalled.store(false, kRelaxed);
  joinHostThreads();
  EXPECT_TRUE(watched.expired());
}

TEST_P(Threads, KeepEveryCutWholeThroughLoadsUnloadsFailuresAndEvictions) {
  constexpr uint64_t kEnoughEvictions = 100;
  constexpr size_t kEnoughFailures = 10;
  const uint64_t pagesOfOne = valueOf(AssetReader::open(openFile())).asset().pages.size();
  Mirror mirror(withThreads({.poolBytes = 2 * pagesOfOne * VGEO_PAGE_BYTES}));
  Streamer& streamer = mirror.streamer();
  const auto load = [&] { return streamer.loadAsync([this] { return openFile(); }); };
  disk.failEvery.store(40, kRelaxed);
  std::array ids{load(), load(), load(), load()};
  std::mt19937 random(1);
  size_t failures = 0;
  uint32_t frame = 0;
  EXPECT_TRUE(eventually([&] {
    if (random() % 8 == 0) {
      AssetId& id = ids[random() % ids.size()];
      mirror.unload(id);
      id = load();
    }
    // Each asset in turn is by far the most wanted, and pushes the others' pages out.
    const size_t favourite = ++frame / 10 % ids.size();
    for (size_t i = 0; i < ids.size(); ++i) wantAll(streamer, ids[i], i == favourite ? 9 : 1);
    if (random() % 16 == 0) streamer.waitForReads();
    failures += mirror.frame().failures.size();
    return HasFailure() || (streamer.stats().evictedPages >= kEnoughEvictions && failures >= kEnoughFailures);
  }));

  disk.failEvery.store(0, kRelaxed);
  for (const AssetId id : ids) mirror.unload(id);
  EXPECT_TRUE(becomesWhole(mirror, load()));
}

INSTANTIATE_TEST_SUITE_P(Streamer, Threads, testing::Values(Runner::OwnWorkers, Runner::HostJobs),
                         [](const auto& runner) { return runner.index == 0 ? "OwnWorkers" : "HostJobs"; });

}  // namespace
}  // namespace vgeo
