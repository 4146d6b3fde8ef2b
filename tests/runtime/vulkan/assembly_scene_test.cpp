// Assets with assemblies through the public API: loading, culling, and placements that the host addresses.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/vulkan/host.h"
#include "support/random_asset.h"

namespace vgeo::test {
namespace {

using AssemblyScenes = GpuTest;
using testing::ContainsRegex;

// clang-format off
constexpr uint32_t kMotionShader[] =
#include "shaders/part_motion.comp.inc"
;
// clang-format on

constexpr uint32_t kColumns = 6;
constexpr uint32_t kRows = 8;
constexpr uint32_t kPlacements = kColumns * kRows + 1;
constexpr uint32_t kDoor = 0;

Selection from(double metres, float thresholdPx = 0) {
  return {.camera = makeCamera(look({0.6, 0.4, metres}, {0.6, 0.4, 0})), .thresholdPx = thresholdPx};
}

bool hasDoor(const AssetCut& cut) { return !cut.parts.empty() && cut.parts[0].placement == kDoor; }

std::string faultOf(const Status& status) { return status ? "accepted" : status.error().message; }

TEST_F(AssemblyScenes, AnInstanceIsOneSlotAndOneForEachSeparatePartButCountsAllItsMeshes) {
  Host host(gpu);
  const AssetId wall = check(host.scene.load(cookWall(kColumns, kRows)));
  for (const bool useAssembly : {true, false}) {
    const InstanceId instance = check(host.scene.place(wall, {}, {.useAssembly = useAssembly}));
    EXPECT_EQ(host.scene.stats().instances, kPlacements);
    EXPECT_EQ(host.settle(from(3)).size(), useAssembly ? 2 : kPlacements);
    EXPECT_EQ(host.assetCuts(from(3)).at(instance.index).parts.size(), kPlacements);
    EXPECT_EQ(host.assetCuts(from(3, 1000)).at(instance.index).parts.size(), useAssembly ? 1 : kPlacements);
    host.scene.remove(instance);
    EXPECT_EQ(host.scene.stats().instances, 0U);
  }
}

TEST_F(AssemblyScenes, TheSmallestSizeJudgesTheWholeInstanceAndNeverAPart) {
  Host host(gpu);
  // Placed one by one, its parts fill several cells.
  const AssetId wall = check(host.scene.load(cookWall(16, 24)));
  for (const bool useAssembly : {true, false}) {
    const InstanceId instance = check(host.scene.place(wall, {}, {.useAssembly = useAssembly}));
    host.settle(from(7));
    std::set<size_t> counts;
    for (int step = 0; step < 40; ++step) {
      Selection selection = from(7 * std::pow(1.04, step));
      selection.minInstancePx = 40;
      counts.insert(host.assetCuts(selection)[instance.index].parts.size());
    }
    EXPECT_EQ(counts, (std::set<size_t>{0, 16 * 24 + 1}));
    host.scene.remove(instance);
  }
}

TEST_F(AssemblyScenes, ADrawDistanceCutsPartsByTheirMeshAndTheAssemblyByTheLongest) {
  Host host(gpu, {.maxClusters = 1 << 15});
  const AssetId kit = check(host.scene.load(makeMemorySource("kit.vgeo", makeRandomAssembly(1, 2))));
  const Asset& asset = host.scene.reader(kit)->asset();
  const InstanceId instance = check(host.scene.place(kit, {}));
  const Camera camera = makeCamera(look({0, 0, 900}, {0, 0, 0}));
  check(host.scene.setDrawDistance(kit, 0, 100));
  host.settle(unculled(camera, 0));
  const AssetCut cut = host.assetCuts(unculled(camera, 0)).at(instance.index);
  EXPECT_EQ(std::ssize(cut.parts), std::ranges::count(asset.placements, 1U, &Placement::mesh));
  EXPECT_FALSE(host.assetCuts(unculled(camera, 1000)).at(instance.index).assembly.empty());
  check(host.scene.setDrawDistance(kit, 1, 200));
  EXPECT_TRUE(host.frame(unculled(camera, 1000)).empty());
  check(host.scene.setDrawDistance(kit, 0, 1000));
  EXPECT_FALSE(host.assetCuts(unculled(camera, 1000)).at(instance.index).assembly.empty());
}

TEST_F(AssemblyScenes, APartStopsOccludingInTheFrameThatTheAssemblyReplacesIt) {
  Host host(gpu);
  // Its parts have one level, so that only their runs can take them away.
  const AssetId kit = check(host.scene.load(makeMemorySource("kit.vgeo", makeRandomAssembly(1, 2))));
  const InstanceId instance = check(host.scene.place(kit, {}));
  const std::vector<Placement>& placements = host.scene.reader(kit)->asset().placements;
  for (uint32_t i = 0; i < placements.size(); ++i) {
    if (placements[i].separate) check(host.scene.setPlacementHidden(instance, i, true));
  }
  const AssetId square = check(host.scene.load(cookToSource(makeSquare())));
  const InstanceId behind = check(host.scene.place(square, makeTransform({5, 5, -10}, {0.1, 0.1, 0.1})));
  Selection selection{.camera = makeCamera(look({5, 5, 20}, {5, 5, 0}, 256, 256)),
                      .thresholdPx = 0.001F,
                      .minInstancePx = 0,
                      .occlusion = Occlusion::On};
  EXPECT_FALSE(host.settle(selection).contains(behind.index));
  selection.levelCamera = makeCamera(look({5, 5, 1e6}, {5, 5, 0}));
  EXPECT_TRUE(host.frame(selection).contains(behind.index));
}

TEST_F(AssemblyScenes, PaddingKeepsPartsThatMayBlowIntoView) {
  Host host(gpu);
  const AssetId wall = check(host.scene.load(cookWall(kColumns, kRows)));
  check(host.scene.place(wall, makeTransform({6, 0, 0})));
  const InstanceId windy = check(host.scene.place(wall, makeTransform({6, 0, 0}), {.paddingMetres = 5}));
  host.settle(from(3));
  const AssetCuts cuts = host.assetCuts(from(3));
  EXPECT_EQ(cuts.size(), 1U);
  EXPECT_EQ(cuts.at(windy.index).parts.size(), kPlacements);
}

TEST_F(AssemblyScenes, APlacementIsHiddenInOneInstanceAndOnlyIfItIsNotMerged) {
  Host host(gpu);
  Scene& scene = host.scene;
  const AssetId wall = check(scene.load(cookWall(kColumns, kRows)));
  const InstanceId first = check(scene.place(wall, {}));
  const InstanceId second = check(scene.place(wall, {}));
  const InstanceId loose = check(scene.place(wall, {}, {.useAssembly = false}));
  check(scene.setPlacementHidden(first, kDoor, true));
  check(scene.setPlacementHidden(loose, 9, true));
  scene.setHidden(first, true);
  EXPECT_FALSE(host.assetCuts(from(3)).contains(first.index));
  scene.setHidden(first, false);
  host.settle(from(3));
  AssetCuts cuts = host.assetCuts(from(3));
  EXPECT_FALSE(hasDoor(cuts.at(first.index)));
  EXPECT_EQ(cuts.at(first.index).parts.size(), kPlacements - 1);
  EXPECT_TRUE(hasDoor(cuts.at(second.index)));
  EXPECT_EQ(cuts.at(loose.index).parts.at(9).placement, 10U);
  check(scene.setPlacementHidden(first, kDoor, false));
  EXPECT_TRUE(hasDoor(host.assetCuts(from(3)).at(first.index)));

  EXPECT_THAT(faultOf(scene.setPlacementHidden(first, 9, true)), ContainsRegex("cooked.vgeo.*9 .brick.*merged"));
  EXPECT_THAT(faultOf(scene.movePlacement(first, 9, {})), ContainsRegex("movePlacement.*merged"));
  EXPECT_THAT(faultOf(scene.movePlacement(first, kNone, {})), ContainsRegex("no such placement"));
  EXPECT_THAT(faultOf(scene.movePlacement(first, kDoor, makeTransform({NAN, 0, 0}))), ContainsRegex("finite"));
  EXPECT_THAT(faultOf(scene.movePlacement(check(scene.place(wall, {}, {.mesh = 0})), 0, {})),
              ContainsRegex("one mesh"));
  scene.remove(first);
  EXPECT_THAT(faultOf(scene.setPlacementHidden(first, kDoor, true)), ContainsRegex("no such instance"));
}

TEST_F(AssemblyScenes, ShadersSeeEachPartsMotionForOneFrameAndASeedOfItsOwn) {
  Host host(gpu);
  const AssetId wall = check(host.scene.load(cookWall(kColumns, kRows)));
  const InstanceId instance = check(host.scene.place(wall, {}));
  const auto layout = makePipelineLayout(gpu, VK_SHADER_STAGE_COMPUTE_BIT, 16);
  const auto pipeline = makeComputePipeline(gpu, kMotionShader, layout.get());
  const GpuBuffer buffer = makeBuffer(gpu, kPlacements * sizeof(Float4), MemoryKind::Readback);
  const std::span answers(static_cast<const Float4*>(buffer.mapped), kPlacements);
  host.settle(from(9));
  ASSERT_EQ(host.stats().clusters, kPlacements);
  const auto expectMotion = [&](const Float3& door, const Float3& bricks) {
    host.frame(from(9), [&](VkCommandBuffer cmd) {
      const std::array push{host.scene.address(host.view), buffer.address};
      vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.get());
      vkCmdPushConstants(cmd, layout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(push), push.data());
      vkCmdDispatch(cmd, kPlacements, 1, 1);
      fullBarrier(cmd);
    });
    for (uint32_t i = 0; i < kPlacements; ++i) {
      for (size_t c = 0; c < 3; ++c) ASSERT_NEAR(answers[i][c], (i == kDoor ? door : bricks)[c], 1e-5) << i;
    }
  };
  Transform raised = host.scene.reader(wall)->asset().placements[kDoor].transform;
  raised.rows[1][3] += 0.5;
  check(host.scene.movePlacement(instance, kDoor, raised));
  expectMotion({0, 0.5, 0}, {});
  check(host.scene.move(instance, makeTransform({1, 0, -2})));
  expectMotion({1, 0, -2}, {1, 0, -2});
  expectMotion({}, {});

  std::set<float> seeds;
  for (const Float4& answer : answers) seeds.insert(answer[3]);
  EXPECT_EQ(seeds.size(), kPlacements);
}

TEST_F(AssemblyScenes, AnAsyncLoadOpensWithItsAssemblyAndAnUnloadAtAnyTimeFreesBoth) {
  Host host(gpu);
  Scene& scene = host.scene;
  const auto source = cookWall(kColumns, kRows);
  for (int frames = 0; frames < 3; ++frames) {
    const AssetId wall = scene.loadAsync(source);
    for (int frame = 0; frame < frames; ++frame) host.frame(from(3));
    EXPECT_EQ(scene.state(wall), frames < 2 ? AssetState::Opening : AssetState::Ready);
    EXPECT_EQ(scene.reader(wall) != nullptr, frames == 2);
    const Result<InstanceId> instance = scene.place(wall, {});
    ASSERT_EQ(static_cast<bool>(instance), frames == 2);
    if (instance) {
      host.settle(from(3));
      EXPECT_EQ(host.assetCuts(from(3)).at(instance->index).parts.size(), kPlacements);
    }
    scene.unload(wall);
    EXPECT_TRUE(host.frame(from(3)).empty());
    EXPECT_EQ(scene.stats().streaming.residentBytes, 0U);
    EXPECT_EQ(scene.stats().streaming.loadingAssets, 0U);
  }
}

TEST_F(AssemblyScenes, NoHandleReachesTheAssemblyItself) {
  Host host(gpu);
  const AssetId wall = check(host.scene.load(cookWall(kColumns, kRows)));
  check(host.scene.place(wall, {}));
  const AssetId next{wall.index + 1, 0};
  EXPECT_EQ(host.scene.state(next), AssetState::Unloaded);
  EXPECT_FALSE(host.scene.place(next, {}, {.mesh = 0}));
  host.scene.unload(next);
  EXPECT_EQ(host.settle(from(3)).size(), 2U);
}

TEST_F(AssemblyScenes, ALoadFailsAndHoldsNothingIfTheAssemblysRootIsDamaged) {
  std::vector<uint8_t> bytes = makeRandomAssembly(1, 2);
  const AssetReader reader = check(AssetReader::open(makeMemorySource("kit.vgeo", bytes)));
  // The assembly ends the file, and its root page is its first blob.
  const Blob& last = reader.assembly()->asset().blobs.back();
  bytes[bytes.size() - last.offset - last.bytes] ^= 1;
  const auto damaged = makeMemorySource("damaged.vgeo", bytes);

  Host host(gpu);
  const Result<AssetId> loaded = host.scene.load(damaged);
  ASSERT_FALSE(loaded);
  EXPECT_THAT(loaded.error().message, ContainsRegex("damaged.vgeo: its assembly"));
  const AssetId id = host.scene.loadAsync(damaged);
  for (int frame = 0; frame < 2; ++frame) host.frame(from(3));
  EXPECT_EQ(host.scene.state(id), AssetState::Failed);
  EXPECT_FALSE(host.scene.place(id, {}, {.mesh = 0}));
  EXPECT_EQ(host.scene.takeErrors().size(), 1U);
  host.scene.unload(id);
  EXPECT_EQ(host.scene.stats().streaming.residentBytes, 0U);
}

}  // namespace
}  // namespace vgeo::test
