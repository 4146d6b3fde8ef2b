#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "mirror.h"
#include "support/random_asset.h"
#include "support/value_of.h"

namespace vgeo {
namespace {

using test::Mirror;
using test::valueOf;

constexpr uint64_t kSlot = VGEO_PAGE_BYTES;

std::shared_ptr<ByteSource> randomSource(uint32_t seed, uint32_t sourceClusters = 60) {
  return makeMemorySource("random.vgeo", test::makeRandomAsset(seed, sourceClusters));
}

/// A source whose reads fail when the test says so.
class FlakySource : public ByteSource {
 public:
  FlakySource(std::shared_ptr<ByteSource> inner, std::function<bool()> fails)
      : inner_(std::move(inner)), fails_(std::move(fails)) {}
  [[nodiscard]] std::string name() const override { return "flaky.vgeo"; }
  [[nodiscard]] uint64_t size() const override { return inner_->size(); }
  Status read(uint64_t offset, std::span<uint8_t> out) const override {
    return fails_() ? Error{ErrorCode::Io, "flaky.vgeo: the disk is gone"} : inner_->read(offset, out);
  }

 private:
  std::shared_ptr<ByteSource> inner_;
  std::function<bool()> fails_;
};

/// Wants what a camera would that hangs over `x` on the random meshes' axis. Resident groups go by slot if `bySlot`.
void look(Mirror& mirror, AssetId id, double x, float thresholdPx, bool bySlot = false) {
  Streamer& streamer = mirror.streamer();
  if (streamer.state(id) != AssetState::Ready) return;
  const Asset& asset = streamer.reader(id)->asset();
  const CutView view = makeCutView({}, {}, {.eye = {x, 6, 0}, .projScale = 1000});
  for (uint32_t group = 0; group < asset.groups.size(); ++group) {
    const auto pixels =
        static_cast<float>(projectErrorPx(view, asset.groups[group].lodBounds, asset.groups[group].error));
    if (pixels <= thresholdPx) continue;
    if (bySlot && streamer.residentGroups(id)[group] != 0) {
      for (const uint32_t slot : mirror.slotsOf(id, group)) streamer.wantSlot(slot, pixels);
    } else {
      streamer.want(id, group, pixels);
    }
  }
}

/// Returns the number of frames that it took.
int settle(Mirror& mirror, const std::function<void()>& want) {
  for (int frames = 1; frames <= 200; ++frames) {
    want();
    mirror.frame();
    if (mirror.streamer().stats().settled) return frames;
    mirror.streamer().waitForReads();
  }
  ADD_FAILURE() << "it never settles";
  return 0;
}

size_t countResident(Mirror& mirror, AssetId id) { return std::ranges::count(mirror.streamer().residentGroups(id), 1); }
size_t countGroups(Mirror& mirror, AssetId id) { return mirror.streamer().residentGroups(id).size(); }

/// Loads, unloads, cameras, read errors and the order in which jobs end are all random.
class Chaos {
 public:
  Chaos(uint32_t seed, std::span<const std::shared_ptr<ByteSource>> sources)
      : random_(seed),
        sources_(sources),
        mirror_({.poolBytes = (1 + random_() % 30) * kSlot,
                 .uploadBytesPerFrame = (1 + random_() % 4) * kSlot,
                 .framesInFlight = static_cast<uint32_t>(1 + random_() % 3),
                 .jobs = [this](std::function<void()> job) { jobs_.push_back(std::move(job)); }}) {}

  void frame() {
    if (oneIn(5)) load();
    if (!assets_.empty() && oneIn(6)) {
      std::swap(assets_[random_() % assets_.size()], assets_.back());
      mirror_.unload(assets_.back().id);
      mirror_.streamer().want(assets_.back().id, 0, 1);
      assets_.pop_back();
    }
    for (Watched& asset : assets_) {
      if (oneIn(10)) asset = {asset.id, random_() % 100 / 10., random_() % 40 / 10.F};
      if (!oneIn(4)) look(mirror_, asset.id, asset.x, asset.thresholdPx, oneIn(2));
    }
    while (!jobs_.empty() && !oneIn(8)) {
      std::swap(jobs_[random_() % jobs_.size()], jobs_.back());
      jobs_.back()();
      jobs_.pop_back();
    }
    failures += mirror_.frame().failures.size();
  }

  StreamingStats unloadAll() {
    for (const Watched& asset : assets_) mirror_.unload(asset.id);
    mirror_.frame();
    return mirror_.streamer().stats();
  }

  size_t failures = 0;

 private:
  struct Watched {
    AssetId id;
    double x = 0;
    float thresholdPx = 0;
  };

  bool oneIn(uint32_t count) { return random_() % count == 0; }

  void load() {
    const auto source =
        std::make_shared<FlakySource>(sources_[random_() % sources_.size()], [this] { return oneIn(60); });
    if (oneIn(2)) {
      assets_.push_back({mirror_.streamer().loadAsync([source] { return std::shared_ptr<ByteSource>(source); })});
    } else if (const Result<AssetId> id = mirror_.streamer().load(source)) {
      assets_.push_back({*id});
    }
  }

  std::mt19937 random_;
  std::span<const std::shared_ptr<ByteSource>> sources_;
  std::vector<std::function<void()>> jobs_;
  Mirror mirror_;
  std::vector<Watched> assets_;
};

TEST(Streamer, KeepsEveryCutWholeUnderAnyOrderOfLoadsFailuresAndEvictions) {
  const std::array sources{randomSource(1, 2), randomSource(2, 12), randomSource(3, 30), randomSource(4, 60)};
  uint64_t evictions = 0;
  size_t failures = 0;
  for (uint32_t seed = 0; seed < 30 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Chaos chaos(seed, sources);
    for (int frame = 0; frame < 120 && !HasFailure(); ++frame) chaos.frame();
    const StreamingStats end = chaos.unloadAll();
    EXPECT_EQ(end.residentBytes, 0U);
    EXPECT_TRUE(end.settled);
    evictions += end.evictedPages;
    failures += chaos.failures;
  }
  EXPECT_GT(evictions, 500U);
  EXPECT_GT(failures, 20U);
}

TEST(Streamer, LoadsADeepGroupWithAllThatItNeedsInOneUpdate) {
  Mirror mirror({.workerThreads = 0});
  const AssetId id = valueOf(mirror.streamer().load(randomSource(1)));
  EXPECT_EQ(mirror.streamer().state(id), AssetState::Opened);
  EXPECT_EQ(mirror.frame().ready, std::vector{id});
  EXPECT_EQ(mirror.streamer().residentGroups(id)[0], 0);
  mirror.streamer().want(id, 0, 1);
  mirror.frame();
  EXPECT_EQ(mirror.streamer().residentGroups(id)[0], 1);
  EXPECT_LT(countResident(mirror, id), countGroups(mirror, id));
}

TEST(Streamer, ReadsEverythingOnItsOwnThreads) {
  Mirror mirror({.uploadBytesPerFrame = kSlot, .workerThreads = 3});
  const AssetId id = mirror.streamer().loadAsync([] { return randomSource(1); });
  mirror.streamer().waitForReads();
  EXPECT_EQ(mirror.frame().opened, std::vector{id});
  settle(mirror, [&] { look(mirror, id, 5, 0); });
  EXPECT_EQ(countResident(mirror, id), countGroups(mirror, id));
  EXPECT_EQ(mirror.streamer().stats().uploadedPages, mirror.streamer().reader(id)->asset().pages.size());
}

TEST(Streamer, SettlesInAPoolThatIsTooSmallEvenIfTheCameraTrembles) {
  for (uint32_t seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    Mirror mirror({.poolBytes = (2 + 2 * seed) * kSlot, .workerThreads = 0});
    const AssetId id = valueOf(mirror.streamer().load(randomSource(seed, 100)));
    const bool bySlot = seed % 2 == 0;
    for (const double x : {0., 10., 3.}) {
      EXPECT_LE(settle(mirror, [&] { look(mirror, id, x, 0, bySlot); }), 30);
      const StreamingStats settled = mirror.streamer().stats();
      EXPECT_GT(settled.refusedPages, 0U);
      for (int frame = 0; frame < 20; ++frame) {
        look(mirror, id, x + (frame % 2) * 1e-4, 0, bySlot);
        mirror.frame();
      }
      EXPECT_EQ(mirror.streamer().stats().uploadedPages, settled.uploadedPages);
      EXPECT_EQ(mirror.streamer().stats().evictedPages, settled.evictedPages);
    }
  }
}

/// Three copies of one asset, in a pool that holds two.
class FullPool : public testing::Test {
 protected:
  static uint64_t poolBytes() {
    const Asset asset = valueOf(AssetReader::open(randomSource(1, 20))).asset();
    return (1 + 2 * (asset.pages.size() - asset.rootPageCount)) * kSlot;
  }

  FullPool() : mirror({.poolBytes = poolBytes(), .workerThreads = 0}) {
    for (AssetId& id : ids) id = valueOf(mirror.streamer().load(randomSource(1, 20)));
    mirror.frame();
  }

  /// A priority of 0 leaves a copy unwanted.
  void wantFor(int frames, std::array<float, 3> priorities) {
    for (int frame = 0; frame < frames; ++frame) {
      for (size_t copy = 0; copy < ids.size(); ++copy) {
        for (uint32_t group = 0; priorities[copy] > 0 && group < countGroups(mirror, ids[copy]); ++group) {
          mirror.streamer().want(ids[copy], group, priorities[copy]);
        }
      }
      mirror.frame();
    }
  }

  std::string whole() {
    std::string names;
    for (size_t copy = 0; copy < ids.size(); ++copy) {
      if (countResident(mirror, ids[copy]) == countGroups(mirror, ids[copy])) names += "ABC"[copy];
    }
    return names;
  }

  Mirror mirror;
  std::array<AssetId, 3> ids;
};

TEST_F(FullPool, EvictsTheLeastRecentlyWanted) {
  wantFor(10, {9, 1, 0});
  wantFor(10, {0, 1, 0});
  wantFor(10, {0, 0, 0});
  EXPECT_EQ(whole(), "AB");
  wantFor(10, {0, 0, 1});
  EXPECT_EQ(whole(), "BC");
}

TEST_F(FullPool, AdmitsByPriorityAndSwapsOnlyForAClearlyHigherOne) {
  wantFor(10, {1, 3, 2});
  EXPECT_EQ(whole(), "BC");
  wantFor(10, {2.5F, 3, 2});
  EXPECT_EQ(whole(), "BC");
  wantFor(10, {5, 3, 2});
  EXPECT_EQ(whole(), "AB");
}

TEST_F(FullPool, GivesAnUnloadedAssetsSpaceToOthers) {
  wantFor(10, {9, 9, 1});
  mirror.unload(ids[0]);
  EXPECT_EQ(mirror.streamer().state(ids[0]), AssetState::Unloaded);
  ids[0] = valueOf(mirror.streamer().load(randomSource(1, 20)));
  mirror.frame();
  mirror.frame();
  wantFor(10, {0, 9, 1});
  EXPECT_EQ(whole(), "BC");
}

TEST_F(FullPool, YieldsToRootPagesUntilTheyAloneFillIt) {
  wantFor(10, {9, 9, 9});
  const std::shared_ptr<ByteSource> prop = randomSource(2, 2);
  std::vector<AssetId> props;
  Result<AssetId> loaded = mirror.streamer().load(prop);
  for (; loaded; loaded = mirror.streamer().load(prop)) props.push_back(*loaded);
  EXPECT_EQ(loaded.error().code, ErrorCode::OutOfMemory);
  EXPECT_NE(loaded.error().message.find("random.vgeo"), std::string::npos);
  wantFor(3, {9, 9, 9});
  EXPECT_EQ(mirror.streamer().state(props.back()), AssetState::Ready);
  EXPECT_GT(mirror.streamer().stats().rootBytes, poolBytes() * 9 / 10) << "root pages must take only their true size";

  for (const AssetId id : props) mirror.unload(id);
  wantFor(10, {0, 9, 9});
  EXPECT_EQ(whole(), "BC");
}

TEST(Streamer, ReportsABadPageOnceAndLeavesOnlyThatPartCoarse) {
  std::vector<uint8_t> bytes = test::makeRandomAsset(1);
  bytes.back() ^= 1;
  Mirror mirror({.workerThreads = 0});
  const AssetId id = valueOf(mirror.streamer().load(makeMemorySource("bent.vgeo", bytes)));
  std::vector<StreamingUpdate::Failure> failures;
  for (int frame = 0; frame < 10; ++frame) {
    look(mirror, id, 5, 0);
    for (const auto& failure : mirror.frame().failures) failures.push_back(failure);
  }
  const Asset& asset = mirror.streamer().reader(id)->asset();
  ASSERT_EQ(failures.size(), 1U);
  EXPECT_EQ(failures[0].page, asset.pages.size() - 1);
  EXPECT_EQ(failures[0].error.code, ErrorCode::Corrupt);
  EXPECT_NE(failures[0].error.message.find("bent.vgeo"), std::string::npos);
  for (uint32_t group = 0; group < asset.groups.size(); ++group) {
    EXPECT_EQ(mirror.streamer().residentGroups(id)[group] == 0,
              pagesOf(asset, asset.groups[group]).end() == asset.pages.size());
  }
  EXPECT_TRUE(mirror.streamer().stats().settled);
}

TEST(Streamer, ReportsAnAssetThatCantBeOpened) {
  Mirror mirror({.workerThreads = 0});
  const auto junk = [] { return makeMemorySource("junk.vgeo", {1, 2, 3}); };
  EXPECT_FALSE(mirror.streamer().load(junk()));
  EXPECT_FALSE(mirror.streamer().load(nullptr));
  const AssetId id = mirror.streamer().loadAsync(junk);
  const StreamingUpdate& update = mirror.frame();
  ASSERT_EQ(update.failures.size(), 1U);
  EXPECT_EQ(update.failures[0].asset, id);
  EXPECT_EQ(update.failures[0].page, kNone);
  EXPECT_EQ(mirror.streamer().state(id), AssetState::Failed);
  EXPECT_EQ(mirror.streamer().reader(id), nullptr);
}

TEST(Streamer, IgnoresStaleAndWildWants) {
  Mirror mirror({.workerThreads = 0});
  const AssetId stale = valueOf(mirror.streamer().load(randomSource(1)));
  mirror.unload(stale);
  const AssetId id = valueOf(mirror.streamer().load(randomSource(1)));
  mirror.frame();
  mirror.streamer().want(stale, 0, 1);
  mirror.streamer().want({}, 0, 1);
  mirror.streamer().want(id, kNone, 1);
  mirror.streamer().wantSlot(kNone, NAN);
  mirror.streamer().unload(stale);
  EXPECT_TRUE(mirror.frame().uploads.empty());
  EXPECT_EQ(mirror.streamer().state(id), AssetState::Ready);
}

TEST(Streamer, NeverWaitsForJobsAndMayEndBeforeThem) {
  std::vector<std::function<void()>> jobs;
  bool opened = false;
  {
    Mirror mirror({.jobs = [&](std::function<void()> job) { jobs.push_back(std::move(job)); }});
    const AssetId id = mirror.streamer().loadAsync([&] {
      opened = true;
      return randomSource(1);
    });
    mirror.frame();
    EXPECT_EQ(mirror.streamer().state(id), AssetState::Opening);
    EXPECT_FALSE(mirror.streamer().stats().settled);
  }
  ASSERT_EQ(jobs.size(), 1U);
  jobs[0]();
  EXPECT_FALSE(opened);
}

TEST(Streamer, RefusesOptionsThatCantWork) {
  EXPECT_FALSE(Streamer::create({.poolBytes = kSlot - 1}));
  EXPECT_FALSE(Streamer::create({.poolBytes = kMaxPoolBytes + 1}));
  EXPECT_FALSE(Streamer::create({.uploadBytesPerFrame = kSlot - 1}));
  EXPECT_FALSE(Streamer::create({.framesInFlight = 0}));
}

}  // namespace
}  // namespace vgeo
