#include <vgeo/samples.h>

#include <cmath>
#include <random>

#include "runtime/vulkan/host.h"
#include "support/random_asset.h"

namespace vgeo::test {
namespace {

constexpr uint32_t kFrames = 2000;
constexpr uint32_t kFramesInFlight = 2;
constexpr uint32_t kMaxClusters = 1 << 12;

/// Flies, places, removes, loads and unloads in a small pool, with frames in flight and worker threads.
class Soak : public GpuTest {
 protected:
  struct Placed {
    InstanceId id;
    AssetId asset;
    std::shared_ptr<const AssetReader> reader;
    uint32_t mesh = 0;
  };
  struct Frame {
    std::shared_ptr<VkCommandBuffer_T> commands;
    GpuHandle<VkFence> fence;
    GpuBuffer cut;
    std::vector<Placed> ready;  ///< What it must have drawn.
  };

  void editAssets(Scene& scene) {
    AssetId& asset = assets[random() % assets.size()];
    scene.unload(asset);
    std::erase_if(placed, [&](const Placed& one) { return one.asset == asset; });
    const std::shared_ptr<ByteSource>& source = sources[random() % sources.size()];
    asset = random() % 2 == 0 ? scene.loadAsync(source) : check(scene.load(source));
  }

  void editInstances(Scene& scene) {
    const auto along = [&] { return static_cast<double>(random() % 400) / 10 - 20; };
    const Transform transform = makeTransform({along(), 0, along()}, {1, 1, 1}, along());
    const AssetId asset = assets[random() % assets.size()];
    if (const std::shared_ptr<const AssetReader> reader = scene.reader(asset); reader && placed.size() < 12) {
      const auto mesh = static_cast<uint32_t>(random() % reader->asset().meshes.size());
      placed.push_back({check(scene.place(asset, transform, {.mesh = mesh})), asset, reader, mesh});
    } else if (!placed.empty()) {
      std::swap(placed[random() % placed.size()], placed.back());
      check(scene.move(placed.back().id, transform));
      if (random() % 2 == 0) return;
      scene.remove(placed.back().id);
      placed.pop_back();
    }
  }

  /// One view keeps all, so that its cuts can be checked. The other is a real camera with occlusion.
  void record(Scene& scene, uint32_t number, const Frame& frame) const {
    const double angle = number * 0.01 + (number % 500 < 250 ? 0 : 3);
    const Double3 eye{12 * std::sin(angle), 1, 12 * std::cos(angle * 1.3)};
    const VkCommandBuffer cmd = frame.commands.get();
    check(scene.select(cmd, views[0], unculled(makeCamera(look(eye, {}, 1920, 1080)), 1)));
    scene.copyCut(cmd, views[0], frame.cut.buffer.get(), kMaxClusters);
    const Camera small = makeCamera(look(eye, {}, 24 + number / 100 % 3, 16));
    check(scene.select(cmd, views[1], {.camera = small, .occlusion = Occlusion::On, .twoPhases = number % 400 < 200}));
    check(scene.rasterise(cmd, views[1]));
    scene.endFrame(cmd);
  }

  static void checkCut(const Frame& frame, const ViewStats& stats) {
    GpuCut cut = sortCut({static_cast<const VgeoVisible*>(frame.cut.mapped), stats.clusters});
    EXPECT_EQ(cut.size(), frame.ready.size());
    for (const Placed& one : frame.ready) expectWhole(one.reader->asset(), one.mesh, clustersOf(cut[one.id.index]));
  }

  void runFrame(Scene& scene, uint32_t number, Frame& frame) {
    const VkFence fence = frame.fence.get();
    const VkCommandBuffer cmd = frame.commands.get();
    check(vkWaitForFences(gpu.device(), 1, &fence, VK_TRUE, UINT64_MAX), "vkWaitForFences");
    check(vkResetFences(gpu.device(), 1, &fence), "vkResetFences");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(cmd, &begin), "vkBeginCommandBuffer");
    check(scene.beginFrame(cmd));
    if (number >= kFramesInFlight) checkCut(frame, scene.stats(views[0]));
    frame.ready = placed;
    std::erase_if(frame.ready, [&](const Placed& one) { return scene.state(one.asset) != AssetState::Ready; });
    record(scene, number, frame);
    check(vkEndCommandBuffer(cmd), "vkEndCommandBuffer");
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &cmd};
    check(vkQueueSubmit(gpu.queue(), 1, &submit, fence), "vkQueueSubmit");
  }

  std::vector<std::shared_ptr<ByteSource>> sources{cookRock(), makeMemorySource("a.vgeo", makeRandomAsset(1, 40)),
                                                   makeMemorySource("b.vgeo", makeRandomAsset(2, 40))};
  std::array<AssetId, 4> assets;
  std::array<ViewId, 2> views;
  std::vector<Placed> placed;
  std::mt19937 random{1};
};

TEST_F(Soak, TwoThousandFramesShowNoHoleAndMemoryStaysFlat) {
  Scene scene = check(Scene::create({.physicalDevice = gpu.physicalDevice(),
                                     .device = gpu.device(),
                                     .features = gpu.features(),
                                     .queueFamily = gpu.queueFamily(),
                                     .framesInFlight = kFramesInFlight,
                                     .poolBytes = 24 * VGEO_PAGE_BYTES,
                                     .uploadBytesPerFrame = 2 * VGEO_PAGE_BYTES}));
  views = {check(scene.addView({.maxClusters = kMaxClusters})),
           check(scene.addView({.path = Path::Compute, .maxClusters = kMaxClusters}))};
  const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT};
  std::array<Frame, kFramesInFlight> frames;
  for (Frame& frame : frames) {
    frame = {gpu.makeCommandBuffer(), VGEO_CREATE(gpu, Fence, fence),
             makeBuffer(gpu, kMaxClusters * sizeof(VgeoVisible), MemoryKind::Readback)};
  }

  std::array<uint64_t, 2> mostBytes{};
  for (uint32_t number = 0; number < kFrames && !HasFailure(); ++number) {
    if (number % 25 == 0) editAssets(scene);
    editInstances(scene);
    runFrame(scene, number, frames[number % kFramesInFlight]);
    uint64_t& most = mostBytes[number < kFrames / 4 ? 0 : 1];
    most = std::max(most, scene.stats().deviceBytes);
  }
  check(vkQueueWaitIdle(gpu.queue()), "vkQueueWaitIdle");
  EXPECT_LE(mostBytes[1], mostBytes[0]);
  EXPECT_GT(scene.stats().streaming.evictedPages, 100U);
  EXPECT_TRUE(scene.takeErrors().empty());
}

}  // namespace
}  // namespace vgeo::test
