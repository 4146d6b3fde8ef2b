// The GPU's cut of an assembly against the CPU's, with streaming and overflow.
#include <algorithm>
#include <cmath>

#include "runtime/vulkan/host.h"
#include "support/random_asset.h"

namespace vgeo::test {
namespace {

using SelectingAssemblies = GpuTest;

constexpr ViewOptions kRoomy{.path = Path::ComputeDepth, .maxClusters = 1 << 17};

std::shared_ptr<ByteSource> randomKit(uint32_t seed, uint32_t sourceClusters = 100) {
  return makeMemorySource("kit.vgeo", makeRandomAssembly(seed, sourceClusters));
}

/// So narrow that the random assemblies open at thresholds of several pixels, where levels blend.
LookAt zoomedFrom(const Double3& eye) {
  LookAt at = look(eye, {0, 0, -20}, 1920, 1080);
  at.verticalFovRadians = 0.03F;
  return at;
}

/// What is drawn in four steps of the band, by instance, placement and step. Among thousands of groups, floats put a
/// few one step from where doubles do, so not all 64 are compared.
std::map<std::array<uint32_t, 3>, Cut> inFourSteps(const AssetCuts& cuts) {
  std::map<std::array<uint32_t, 3>, Cut> drawn;
  for (const auto& [index, cut] : cuts) {
    for (uint32_t step = 0; step < kBlendSteps; step += kBlendSteps / 3) {
      drawn[{index, kNone, step}] = clustersInStep(cut.assembly, step);
      for (const PartCut& part : cut.parts) drawn[{index, part.placement, step}] = clustersInStep(part.clusters, step);
    }
  }
  return drawn;
}

/// Instances of one whole asset, and their cuts on the CPU.
struct Town {
  Town(Host& owner, std::shared_ptr<ByteSource> source)
      : host(owner), id(check(host.scene.load(std::move(source)))), reader(*host.scene.reader(id)) {}

  void place(const Transform& transform) { members[check(host.scene.place(id, transform)).index] = transform; }

  /// Mirrored, stretched and sheared.
  void placeAtEveryDistance() {
    for (int i = 0; i < 8; ++i) {
      Transform transform = makeTransform({0.3 * i, 0, -std::pow(2.3, i)}, {i % 3 == 0 ? -1. : 1, 1 + 0.2 * i, 1}, i);
      if (i % 2 == 0) transform.rows[0][1] = 0.4;
      place(transform);
    }
  }

  [[nodiscard]] AssetCuts cpuCuts(const Camera& camera) const {
    const Band band{host.stats().thresholdPx, host.stats().blend};
    AssetCuts cuts;
    for (const auto& [index, transform] : members) {
      cuts[index] = selectAssetCut(reader, transform, cutCameraOf(camera), band);
    }
    return cuts;
  }

  void expectWhole(const AssetCuts& cuts) const {
    for (const auto& [index, cut] : cuts) {
      for (const uint32_t step : {0U, kBlendSteps / 2, kBlendSteps - 1}) {
        EXPECT_EQ(findHoles(reader, cut, step).size(), 0U) << "instance " << index << ", step " << step;
        EXPECT_EQ(findOverlaps(reader, cut, step).size(), 0U) << "instance " << index << ", step " << step;
      }
    }
  }

  void expectAllWhole(const AssetCuts& cuts) const {
    EXPECT_EQ(cuts.size(), members.size());
    expectWhole(cuts);
  }

  /// Returns the GPU's.
  AssetCuts expectCpuCuts(const Selection& selection) {
    host.settle(selection);
    AssetCuts cuts = host.assetCuts(selection);
    EXPECT_TRUE(inFourSteps(cuts) == inFourSteps(cpuCuts(*selection.levelCamera)))
        << "at " << selection.thresholdPx << " px";
    return cuts;
  }

  Host& host;
  AssetId id;
  const AssetReader& reader;
  std::map<uint32_t, Transform> members;
};

bool handsOver(const Asset& asset, const AssetCuts& cuts) {
  const auto isMerged = [&](const PartCut& part) { return !asset.placements[part.placement].separate; };
  return std::ranges::any_of(cuts, [&](const auto& instance) {
    return !instance.second.assembly.empty() && std::ranges::any_of(instance.second.parts, isMerged);
  });
}

TEST_F(SelectingAssemblies, EqualsTheCpuCutForAnyCameraBandAndTransform) {
  for (uint32_t seed = 1; seed <= 2; ++seed) {
    Host host(gpu, kRoomy, {.poolBytes = 32 << 20});
    Town town(host, randomKit(seed));
    town.placeAtEveryDistance();
    int handovers = 0;
    for (int i = 0; i < 6; ++i) {
      LookAt at = zoomedFrom({2. * i, 1, 20. - 4 * i});
      if (i == 4) at.orthographicHeightMetres = at.farMetres = 0.4F;
      Selection selection = unculled(makeCamera(at), std::pow(1.6F, static_cast<float>(i)));
      selection.blend = 3;
      handovers += handsOver(town.reader.asset(), town.expectCpuCuts(selection)) ? 1 : 0;
      EXPECT_EQ(host.stats().thresholdPx, selection.thresholdPx);
    }
    EXPECT_GE(handovers, 3);
    EXPECT_EQ(host.stats().blend, 3);
  }
}

TEST_F(SelectingAssemblies, EqualsTheCpuCutOfACookedWall) {
  Host host(gpu);
  Town town(host, cookWall());
  town.placeAtEveryDistance();
  bool merged = false;
  for (const float thresholdPx : {0.F, 1.F, 4.F, 30.F}) {
    Selection selection = unculled(makeCamera(look({1, 1, 3}, {0, 1, -20}, 640, 360)), thresholdPx);
    selection.blend = 2;
    const AssetCuts cuts = town.expectCpuCuts(selection);
    town.expectAllWhole(cuts);
    merged = merged || !cuts.rbegin()->second.assembly.empty();
  }
  EXPECT_TRUE(merged);
}

TEST_F(SelectingAssemblies, AreWholeInEveryFrameOfStreaming) {
  Host host(gpu, kRoomy, {.poolBytes = 32 << 20, .uploadBytesPerFrame = VGEO_PAGE_BYTES});
  Town town(host, randomKit(3));
  town.placeAtEveryDistance();
  Selection selection = unculled(makeCamera(zoomedFrom({8, -2, 9})), 3);
  selection.blend = 2;
  int frames = 0;
  for (; frames < 2 || !host.scene.stats().streaming.settled; ++frames) town.expectAllWhole(host.assetCuts(selection));
  EXPECT_GT(frames, 5);
  EXPECT_TRUE(handsOver(town.reader.asset(), town.expectCpuCuts(selection)));
}

TEST_F(SelectingAssemblies, AnAssetAndItsAssemblyAppearInOneFrameWhenTheirRootsComeInSeveral) {
  Host host(gpu, kRoomy, {.poolBytes = 32 << 20, .uploadBytesPerFrame = VGEO_PAGE_BYTES});
  const auto kit = randomKit(1, 2);
  std::vector<Town> towns;
  towns.reserve(100);
  for (int i = 0; i < 100; ++i) towns.emplace_back(host, kit).place({});
  const Selection selection = unculled(makeCamera(look({0, 0, 900}, {0, 0, 0})), 1000);
  int frames = 0;
  for (AssetCuts cuts; cuts.size() < towns.size() && frames < 50; ++frames) {
    cuts = host.assetCuts(selection);
    towns[0].expectWhole(cuts);
    for (const Town& town : towns) {
      EXPECT_EQ(cuts.contains(town.members.begin()->first), host.scene.state(town.id) == AssetState::Ready);
    }
  }
  EXPECT_GT(frames, 3);
  EXPECT_LT(frames, 50);
}

TEST_F(SelectingAssemblies, ASmallPoolGivesAWholeCoarserCutThatSettles) {
  Host host(gpu, kRoomy, {.poolBytes = 24 * VGEO_PAGE_BYTES});
  Town town(host, randomKit(4));
  town.place({});
  for (int stop = 0; stop < 3; ++stop) {
    const Camera camera = makeCamera(look({3. + 5 * stop, -2, 7.5}, {0, 0, -20}, 1920, 1080));
    const Selection selection = unculled(camera, 0.1F);
    for (int frame = 0; frame < 10; ++frame) town.expectAllWhole(host.assetCuts(selection));
    host.settle(selection);
    const AssetCuts settled = host.assetCuts(selection);
    EXPECT_FALSE(settled == town.cpuCuts(camera));
    for (int frame = 0; frame < 8; ++frame) EXPECT_TRUE(host.assetCuts(selection) == settled);
  }
  EXPECT_GT(host.scene.stats().streaming.evictedPages, 0U);
}

TEST_F(SelectingAssemblies, AFullDrawBufferIsSelectedAgainALittleCoarser) {
  // The parts are at their roots, so only the assembly can make room.
  Host host(gpu, {.maxClusters = 1200});
  Town town(host, randomKit(1, 2));
  town.placeAtEveryDistance();
  const Selection selection = unculled(makeCamera(look({7, 1, 3}, {7, 1, 0}, 1920, 1080)), 0.01F);
  bool retried = false;
  for (int frame = 0; frame < 10; ++frame) {
    town.expectAllWhole(host.assetCuts(selection));
    retried = retried || host.stats().retries > 0;
    EXPECT_LT(host.stats().thresholdPx, 100);
  }
  EXPECT_TRUE(retried);
  EXPECT_TRUE(handsOver(town.reader.asset(), town.expectCpuCuts(selection)));
}

TEST_F(SelectingAssemblies, AnOverflowOfTheRunsAloneIsCaughtToo) {
  // The list holds 65,536 runs, and full detail has 68,000. Their parts are out of reach, and fill no other list.
  Host host(gpu, kRoomy);
  Town town(host, randomKit(1, 2));
  town.place({});
  Selection selection = unculled(makeCamera(look({0, 0, 0}, {0, 0, -1})), 0);
  host.settle(selection);
  for (uint32_t mesh = 0; mesh < 2; ++mesh) check(host.scene.setDrawDistance(town.id, mesh, 0));
  selection = unculled(makeCamera(look({3, -2, 106}, {0, 0, -1})), 0.0008F);
  ASSERT_TRUE(host.frame(selection).empty());
  for (int i = 1; i < 1700; ++i) town.place({});
  host.frame(selection);
  EXPECT_GT(host.stats().retries, 0U);
  EXPECT_FALSE(host.stats().rootsOnly);
}

TEST_F(SelectingAssemblies, WhenRootsDontFitWholeInstancesAreLeftOutWithTheirSeparateParts) {
  Host host(gpu, {.maxClusters = 200});
  Town town(host, randomKit(1, 2));
  for (int i = 0; i < 40; ++i) town.place(makeTransform({0, 0, -40. * i}));
  const Selection selection = unculled(makeCamera(look({0, 1, 200}, {0, 1, 0})), 1);
  host.settle(selection);
  const AssetCuts cuts = host.assetCuts(selection);
  EXPECT_TRUE(host.stats().rootsOnly);
  EXPECT_GT(cuts.size(), 4U);
  EXPECT_LT(cuts.size(), 40U);
  town.expectWhole(cuts);
}

}  // namespace
}  // namespace vgeo::test
