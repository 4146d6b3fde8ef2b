// Several views in one call, views that grow, and prefetching.
#include <algorithm>

#include "runtime/vulkan/host.h"

namespace vgeo::test {
namespace {

using Views = GpuTest;

void placeRow(Scene& scene, AssetId asset, int count) {
  for (int i = 0; i < count; ++i) check(scene.place(asset, makeTransform({3. * i, 0, 0})));
}

Selection fullDetail() { return unculled(makeCamera(look({0, 1, 5}, {})), 0); }

TEST_F(Views, SelectedTogetherGetWhatEachGetsAloneThoughSomeRetry) {
  constexpr uint32_t kCount = VGEO_BATCH_VIEWS + 2;
  constexpr uint32_t kMaxClusters = 4096;
  Host host(gpu);
  placeRow(host.scene, check(host.scene.load(cookRock())), 5);
  placeRow(host.scene, check(host.scene.load(cookWall(8, 12))), 2);
  host.settle(fullDetail());
  std::array<std::vector<ViewSelection>, 2> sets;
  std::vector<GpuBuffer> cuts;
  for (uint32_t i = 0; i < 2 * kCount; ++i) {
    const uint32_t number = i % kCount;
    const ViewOptions options{number % 2 == 0 ? Path::Draw : Path::ComputeDepth, number % 3 == 1 ? 3000U : 1 << 18,
                              kMaxClusters};
    const LookAt at = look({2. * number, 1, 3. + number}, {6, 1, 0}, 100 + 30 * number, 80);
    sets[i / kCount].push_back(
        {check(host.scene.addView(options)), {.camera = makeCamera(at), .thresholdPx = 0.1F * number}});
    cuts.push_back(makeBuffer(gpu, kMaxClusters * sizeof(VgeoVisible), MemoryKind::Readback));
  }
  host.frame(fullDetail(), [&](VkCommandBuffer cmd) {
    check(host.scene.selectViews(cmd, sets[0]));
    for (const auto& [view, selection] : sets[1]) check(host.scene.select(cmd, view, selection));
    for (uint32_t i = 0; i < 2 * kCount; ++i) {
      host.scene.copyCut(cmd, sets[i / kCount][i % kCount].view, cuts[i].buffer.get(), kMaxClusters);
    }
  });
  const auto cutOf = [&](uint32_t i) {
    const ViewStats stats = host.scene.stats(sets[i / kCount][i % kCount].view);
    return std::pair(stats.retries, sortCut({static_cast<const VgeoVisible*>(cuts[i].mapped), stats.clusters}));
  };
  for (uint32_t i = 0; i < kCount; ++i) {
    EXPECT_FALSE(cutOf(i).second.empty());
    EXPECT_EQ(cutOf(i), cutOf(kCount + i)) << i;
  }
  EXPECT_EQ(cutOf(0).first, 0U);
  EXPECT_GT(cutOf(1).first, 0U);
}

TEST_F(Views, ShadowsThatShareThePassesOfTheCameraGiveTheSamePicture) {
  Renderer renderer(gpu, {.poolBytes = 8 << 20, .workerThreads = 0});
  renderer.placeGrid(renderer.load(cookRock(1500)), 4);
  FrameSettings settings{.selection = {.camera = makeCamera(look({-2, 3, -2}, {5, 0, 5}))},
                         .path = Path::Compute,
                         .shadows = true,
                         .shadowCascades = 2,
                         .shadowsApart = true};
  renderer.renderUntilSettled(settings);
  const Bitmap apart = renderer.readImage();
  settings.shadowsApart = false;
  settings.selection.twoPhases = true;
  for (const Occlusion occlusion : {Occlusion::Off, Occlusion::On}) {
    settings.selection.occlusion = occlusion;
    renderer.renderUntilSettled(settings);
    EXPECT_EQ(countDifferent(renderer.readImage(), apart), 0U);
    EXPECT_GT(renderer.stats().shadowViews.at(1).triangles, 0U);
  }
}

/// What a device with waves of 64 threads would say of itself.
PFN_vkVoidFunction loadWithWideWaves(VkInstance instance, const char* name) {
  if (std::string_view(name) != "vkGetPhysicalDeviceProperties2") return vkGetInstanceProcAddr(instance, name);
  const PFN_vkGetPhysicalDeviceProperties2 widened = [](VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
    vkGetPhysicalDeviceProperties2(device, all);
    for (auto* next = static_cast<VkBaseOutStructure*>(all->pNext); next != nullptr; next = next->pNext) {
      if (next->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES) continue;
      reinterpret_cast<VkPhysicalDeviceVulkan11Properties*>(next)->subgroupSize = 64;
    }
  };
  return reinterpret_cast<PFN_vkVoidFunction>(widened);
}

TEST_F(Views, AreRasterisedAlikeByWorkgroupsOf32And64Threads) {
  const GpuImage depth = makeImage(gpu, {161, 97}, kDepthFormat,
                                   VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  const std::array sources{cookRock(1500), cookWall(8, 12)};
  const auto draw = [&](PFN_vkGetInstanceProcAddr loader) {
    Host host(gpu, {.path = Path::Compute, .maxClusters = 1 << 14},
              {.poolBytes = 4 << 20, .instance = gpu.instance(), .getInstanceProcAddr = loader});
    for (const auto& source : sources) placeRow(host.scene, check(host.scene.load(source)), 37);
    const Selection selection{.camera = makeCamera(look({0, 1, 2}, {9, 1, 0}))};
    host.settle(selection);
    host.frame(selection, [&](VkCommandBuffer cmd) {
      constexpr VkImageLayout kAttached = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
      check(host.scene.rasterise(cmd, host.view));
      changeLayout(cmd, depth, VK_IMAGE_LAYOUT_UNDEFINED, kAttached);
      check(host.scene.exportDepth(cmd, host.view, depth.view.get(), kDepthFormat));
      changeLayout(cmd, depth, kAttached, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    });
    return downloadImage(gpu, depth);
  };
  const std::vector<uint8_t> narrow = draw(vkGetInstanceProcAddr);
  EXPECT_LT(std::ranges::count(narrow, 0), 0.9 * narrow.size());
  EXPECT_TRUE(draw(loadWithWideWaves) == narrow);
}

TEST_F(Views, IfOneIsWrongNoneIsSelected) {
  Host host(gpu);
  const ViewSelection good{check(host.scene.addView({.path = Path::ComputeDepth})), fullDetail()};
  const ViewId other = check(host.scene.addView());
  host.frame(fullDetail(), [&](VkCommandBuffer cmd) {
    EXPECT_FALSE(host.scene.selectViews(cmd, std::array{good, good}));
    EXPECT_FALSE(host.scene.selectViews(cmd, std::array{good, ViewSelection{other, {}}}));
    EXPECT_TRUE(host.scene.selectViews(cmd, {}));
    EXPECT_TRUE(host.scene.selectViews(cmd, std::array{good}));
    EXPECT_FALSE(host.scene.rasteriseViews(cmd, std::array{good.view, good.view}));
    EXPECT_FALSE(host.scene.rasteriseViews(cmd, std::array{good.view, host.view}));
    EXPECT_TRUE(host.scene.rasterise(cmd, good.view));
  });
}

TEST_F(Views, GrowAheadOfANeedThatRisesAndAreWholeWhenItLeaps) {
  Host host(gpu, {}, {.poolGrows = true});
  const AssetId rock = check(host.scene.load(cookRock()));
  const Asset& asset = host.scene.reader(rock)->asset();
  placeRow(host.scene, rock, 30);
  host.settle(fullDetail());
  const uint64_t perRock = host.stats().triangles / 30;
  const uint64_t smallBytes = host.stats().deviceBytes;
  EXPECT_LT(smallBytes, 24U << 20);
  EXPECT_LT(host.scene.stats().deviceBytes, 56U << 20) << "of a pool of 256 MiB";

  uint32_t rocks = 30;
  const auto growTo = [&](uint32_t count) {
    placeRow(host.scene, rock, static_cast<int>(count - std::exchange(rocks, count)));
    return host.frame(fullDetail());
  };
  for (const uint32_t count : {55, 100}) {
    growTo(count);
    EXPECT_EQ(host.stats().triangles, count * perRock);
  }
  EXPECT_GT(host.stats().deviceBytes, smallBytes);

  const GpuCut leapt = growTo(400);
  EXPECT_GT(host.stats().retries, 0U);
  EXPECT_FALSE(host.stats().settled);
  ASSERT_EQ(leapt.size(), rocks);
  expectWhole(asset, 0, clustersOf(leapt.begin()->second));
  host.frame(fullDetail());
  EXPECT_EQ(host.stats().triangles, rocks * perRock);
}

TEST_F(Views, KeepTheirOccludersWhileTheyGrowAndMakeRoomBeforeOcclusionStops) {
  Host host(gpu, {.path = Path::Compute});
  const AssetId rock = check(host.scene.load(cookRock()));
  const AssetId square = check(host.scene.load(cookToSource(makeSquare())));
  check(host.scene.place(square, makeTransform({0, 0, 3}, {9, 9, 1})));
  check(host.scene.place(rock, makeTransform({0, -0.2, 4}, {0.2, 0.2, 0.2})));
  for (int i = 0; i < 150; ++i) check(host.scene.place(rock, makeTransform({0, -1, -0.01 * i})));
  Selection selection{.camera = makeCamera(look({0, 0, 5}, {}, 32, 32)), .thresholdPx = 0, .occlusion = Occlusion::On};
  host.settle(selection);
  ASSERT_EQ(host.stats().instances, 2U);
  const uint64_t bytes = host.stats().deviceBytes;

  for (int i = 0; i < 20000; ++i) check(host.scene.place(square, makeTransform({0, 0, 50})));
  EXPECT_EQ(host.frame(selection).size(), 2U);
  EXPECT_GT(host.stats().deviceBytes, bytes);

  selection.occlusion = Occlusion::Off;
  host.frame(selection);
  EXPECT_GT(host.stats().triangles, 1U << 20);
  EXPECT_EQ(host.stats().retries, 0U);
}

TEST_F(Views, AreNeverShortForTheRootsOrInAFirstFrameOrIfTheyDontGrow) {
  Host host(gpu, {.path = Path::Prefetch});
  const AssetId square = check(host.scene.load(cookToSource(makeSquare())));
  for (int i = 0; i < 40000; ++i) check(host.scene.place(square, makeTransform({0.01 * i, 0, 0})));
  host.frame(fullDetail());
  EXPECT_EQ(host.stats().clusters, 40000U);

  host.scene.unload(square);
  placeRow(host.scene, check(host.scene.load(cookRock())), 120);
  while (!host.scene.hasSettled(host.view)) host.frame(fullDetail());
  const uint32_t triangles = host.stats().triangles;
  ASSERT_GT(triangles, 1U << 20);
  host.view = check(host.scene.addView({.path = Path::Mesh}));
  host.frame(fullDetail());
  EXPECT_EQ(host.stats().triangles, triangles);
  const uint64_t firstBytes = host.stats().deviceBytes;
  host.frame(fullDetail());
  EXPECT_LT(host.stats().deviceBytes, firstBytes / 4);

  host.view = check(host.scene.addView({.path = Path::Mesh, .grows = false}));
  for (int frame = 0; frame < 2; ++frame) host.frame(fullDetail());
  EXPECT_EQ(host.stats().deviceBytes, firstBytes);
}

TEST_F(Views, PrefetchingMakesTheFirstFrameAfterATeleportTheSettledOne) {
  Renderer renderer(gpu, {.poolBytes = 8 << 20, .uploadBytesPerFrame = VGEO_PAGE_BYTES, .workerThreads = 0});
  renderer.place(renderer.load(cookRock()));
  const Camera goal = makeCamera(look({0, 1, 2.5}, {0, 1, 0}, 320, 240));
  FrameSettings settings{.selection = {.camera = makeCamera(look({0, 1, 900}, {})), .thresholdPx = 0.2F},
                         .path = Path::Compute};
  renderer.renderUntilSettled(settings);
  EXPECT_FALSE(renderer.hasPrefetched());
  settings.prefetchCamera = goal;
  int frames = 0;
  for (; frames < 100 && !renderer.hasPrefetched(); ++frames) renderer.render(settings);
  EXPECT_GT(frames, 4);
  EXPECT_LT(frames, 100);

  settings.selection.camera = goal;
  settings.prefetchCamera.reset();
  renderer.render(settings);
  const Bitmap first = renderer.readImage();
  EXPECT_TRUE(renderer.stats().view.settled);
  renderer.renderUntilSettled(settings, 10);
  EXPECT_EQ(countDifferent(first, renderer.readImage()), 0U);
}

TEST_F(Views, HaveSettledOnlyForTheirPresentCameraAndSceneAndAlsoInASmallPool) {
  Host host(gpu, {.maxClusters = 1 << 15}, {.poolBytes = 3 * VGEO_PAGE_BYTES});
  const AssetId rock = check(host.scene.load(cookRock(40000)));
  check(host.scene.place(rock, {}));
  Selection far{.camera = makeCamera(look({0, 1, 100}, {}))};
  host.settle(far);
  EXPECT_TRUE(host.scene.hasSettled(host.view));
  far.camera.jitterPx = {0.3F, 0};
  host.frame(far, [&](VkCommandBuffer) { EXPECT_TRUE(host.scene.hasSettled(host.view)); });
  const ViewId resting = std::exchange(host.view, check(host.scene.addView()));
  host.frame(far);
  host.view = resting;
  host.frame(far, [&](VkCommandBuffer) { EXPECT_FALSE(host.scene.hasSettled(host.view)) << "after a gap"; });
  check(host.scene.place(rock, {}));
  EXPECT_FALSE(host.scene.hasSettled(host.view));
  host.settle(far);

  host.frame(fullDetail(), [&](VkCommandBuffer) { EXPECT_FALSE(host.scene.hasSettled(host.view)); });
  int frames = 0;
  for (; frames < 50 && !host.scene.hasSettled(host.view); ++frames) host.frame(fullDetail());
  EXPECT_LT(frames, 50);
  EXPECT_GT(host.scene.stats().streaming.refusedPages, 0U);
  EXPECT_EQ(host.frame(fullDetail()), host.settle(fullDetail()));
}

}  // namespace
}  // namespace vgeo::test
