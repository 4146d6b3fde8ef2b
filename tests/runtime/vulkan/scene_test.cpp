// Assets, instances and views through the public API, with bad calls and bad files.
#include <gmock/gmock.h>
#include <vgeo/asset_writer.h>
#include <zstd.h>

#include <cmath>
#include <random>
#include <set>

#include "runtime/vulkan/host.h"
#include "support/random_asset.h"

namespace vgeo::test {
namespace {

using Scenes = GpuTest;

// clang-format off
constexpr uint32_t kMotionShader[] =
#include "shaders/motion.comp.inc"
;
// clang-format on

Selection ahead() { return {.camera = makeCamera(look({0, 0, 10}, {0, 0, 0}))}; }

std::set<uint32_t> slotsOf(const GpuCut& cut) {
  std::set<uint32_t> slots;
  for (const auto& [slot, clusters] : cut) slots.insert(slot);
  return slots;
}

TEST_F(Scenes, TheTestsValidationCatchesAMissingBarrier) {
  const GpuBuffer buffer = makeBuffer(gpu, 16, MemoryKind::Device);
  gpu.run([&](VkCommandBuffer cmd) {
    for (uint32_t value = 0; value < 2; ++value) vkCmdFillBuffer(cmd, buffer.buffer.get(), 0, 16, value);
  });
  EXPECT_FALSE(gpu.takeMessages().empty());
}

TEST_F(Scenes, InstancesAreCulledByHidingMaskSizeAndDistanceButNotWithinTheirPadding) {
  Host host(gpu);
  Scene& scene = host.scene;
  const AssetId square = check(scene.load(cookToSource(makeSquare())));
  const InstanceId plain = check(scene.place(square, {}));
  const InstanceId masked = check(scene.place(square, {}, {.mask = 2}));
  const InstanceId far = check(scene.place(square, makeTransform({0, 0, -100})));
  check(scene.place(square, makeTransform({0, 0, 0}, {0.005, 0.005, 0.005})));
  check(scene.place(square, makeTransform({14, 0, 0})));
  const InstanceId windy = check(scene.place(square, makeTransform({14, 0, 0}), {.paddingMetres = 4}));
  Selection selection = ahead();
  EXPECT_EQ(slotsOf(host.frame(selection)), (std::set{plain.index, masked.index, far.index, windy.index}));

  selection.mask = 1;
  scene.setHidden(plain, true);
  check(scene.setDrawDistance(square, 0, 50));
  EXPECT_EQ(slotsOf(host.frame(selection)), std::set{windy.index});

  scene.setHidden(plain, false);
  scene.setMask(masked, 3);
  scene.remove(windy);
  check(scene.setDrawDistance(square, 0, INFINITY));
  EXPECT_EQ(slotsOf(host.frame(selection)), (std::set{plain.index, masked.index, far.index}));
}

TEST_F(Scenes, ThousandsOfEditsLeaveExactlyTheInstancesInView) {
  Host host(gpu);
  const AssetId square = check(host.scene.load(cookToSource(makeSquare())));
  std::mt19937 random(1);
  // Whole metres, and a view whose sides pass well clear of every square's bounds.
  const auto somewhere = [&] { return Double3{random() % 200 - 100., random() % 200 - 100., random() % 50 * -1.}; };
  const auto squareAt = [](const Double3& place) { return makeTransform(place, {0.05, 0.05, 0.05}); };
  LookAt window = look({0, 0, 10}, {0, 0, 0}, 4040, 4040);
  window.orthographicHeightMetres = window.farMetres = 101;
  std::vector<std::pair<InstanceId, Double3>> alive;
  for (int frame = 0; frame < 8; ++frame) {
    for (int edit = 0; edit < 1500; ++edit) {
      const uint32_t kind = alive.empty() ? 9 : random() % 10;
      const Double3 place = somewhere();
      if (kind >= (frame < 5 ? 4U : 9U)) {
        alive.emplace_back(check(host.scene.place(square, squareAt(place))), place);
        continue;
      }
      std::swap(alive[random() % alive.size()], alive.back());
      if (kind < 3) {
        check(host.scene.move(alive.back().first, squareAt(alive.back().second = place)));
      } else {
        host.scene.remove(alive.back().first);
        alive.pop_back();
      }
    }
    std::set<uint32_t> expected;
    for (const auto& [id, place] : alive) {
      if (std::abs(place[0]) <= 50 && std::abs(place[1]) <= 50) expected.insert(id.index);
    }
    EXPECT_EQ(slotsOf(host.frame({.camera = makeCamera(window)})), expected);
    EXPECT_EQ(host.scene.stats().instances, alive.size());
  }
}

TEST_F(Scenes, ShadersSeeTheUserWordAndForOneFrameThePreviousTransform) {
  Host host(gpu);
  const AssetId square = check(host.scene.load(cookToSource(makeSquare())));
  const InstanceId instance = check(host.scene.place(square, {}, {.user = 7}));
  const auto layout = makePipelineLayout(gpu, VK_SHADER_STAGE_COMPUTE_BIT, 16);
  const auto pipeline = makeComputePipeline(gpu, kMotionShader, layout.get());
  const GpuBuffer answer = makeBuffer(gpu, sizeof(Float4), MemoryKind::Readback);
  const auto motion = [&] {
    host.frame(ahead(), [&](VkCommandBuffer cmd) {
      const std::array push{host.scene.address(host.view), answer.address};
      vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.get());
      vkCmdPushConstants(cmd, layout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(push), push.data());
      vkCmdDispatch(cmd, 1, 1, 1);
      fullBarrier(cmd);
    });
    return *static_cast<const Float4*>(answer.mapped);
  };
  check(host.scene.move(instance, makeTransform({1, 0, 0})));
  EXPECT_EQ(motion(), (Float4{0, 0, 0, 7})) << "it was nowhere before";
  check(host.scene.move(instance, makeTransform({5, 5, 5})));
  check(host.scene.move(instance, makeTransform({1, 2, -1})));
  host.scene.setUser(instance, 9);
  EXPECT_EQ(motion(), (Float4{0, 2, -1, 9}));
  EXPECT_EQ(motion(), (Float4{0, 0, 0, 9}));
}

/// Takes its buffers from the renderer's helper, and counts them.
struct CountingAllocator : BufferAllocator {
  explicit CountingAllocator(const Gpu& device) : gpu(device) {}
  Result<AllocatedBuffer> allocate(const VkBufferCreateInfo& info, MemoryKind kind) override {
    if (refuses) return Error{ErrorCode::OutOfMemory, "the budget is spent"};
    const GpuBuffer& made = buffers[++count] = makeBuffer(gpu, info.size, kind, info.usage);
    return AllocatedBuffer{made.buffer.get(), made.mapped, count};
  }
  void free(const AllocatedBuffer& buffer) override { EXPECT_EQ(buffers.erase(buffer.allocation), 1U); }

  const Gpu& gpu;
  std::map<uint64_t, GpuBuffer> buffers;
  uint64_t count = 0;
  bool refuses = false;
};

TEST_F(Scenes, UsesTheHostsAllocatorLoaderAndJobsAndGivesAllBack) {
  static int lookups = 0;
  const auto loader = [](VkInstance instance, const char* name) {
    ++lookups;
    return vkGetInstanceProcAddr(instance, name);
  };
  CountingAllocator allocator(gpu);
  std::vector<std::function<void()>> jobs;
  {
    Host host(gpu, {.maxClusters = 1000},
              {.poolBytes = 4 << 20,
               .jobs = [&](const std::function<void()>& job) { jobs.emplace_back(job)(); },
               .allocator = &allocator,
               .instance = gpu.instance(),
               .getInstanceProcAddr = loader});
    const AssetId rock = host.scene.loadAsync(cookRock());
    EXPECT_FALSE(host.scene.place(rock, {}));
    host.frame(ahead());
    ASSERT_EQ(host.scene.state(rock), AssetState::Ready);
    check(host.scene.place(rock, {}));
    EXPECT_EQ(host.settle({.camera = ahead().camera, .thresholdPx = 0}).size(), 1U);
    EXPECT_GT(jobs.size(), 1U);
    EXPECT_GT(lookups, 0);

    const size_t loaded = allocator.buffers.size();
    host.scene.unload(rock);
    EXPECT_TRUE(host.frame(ahead()).empty());
    EXPECT_EQ(host.scene.stats().streaming.residentBytes, 0U);
    EXPECT_EQ(host.scene.stats().instances, 0U);
    EXPECT_LT(allocator.buffers.size(), loaded);

    allocator.refuses = true;
    EXPECT_EQ(host.scene.addView().error().code, ErrorCode::OutOfMemory);
    EXPECT_EQ(host.scene.load(cookRock(500)).error().code, ErrorCode::OutOfMemory);
    host.frame(ahead());
  }
  EXPECT_TRUE(allocator.buffers.empty());
}

TEST_F(Scenes, WrongCallsFailByValueAndHarmNothing) {
  EXPECT_FALSE(Scene::create({}));
  Host host(gpu);
  Scene& scene = host.scene;
  EXPECT_NE(scene.load("absent.vgeo").error().message.find("absent.vgeo"), std::string::npos);
  const AssetId absent = scene.loadAsync("absent.vgeo");
  const AssetId stale = check(scene.load(cookToSource(makeSquare())));
  const InstanceId gone = check(scene.place(stale, {}));
  scene.unload(stale);
  const AssetId square = check(scene.load(cookToSource(makeSquare())));
  host.frame(ahead());
  check(scene.place(square, {}));

  scene.unload(stale);
  scene.remove(gone);
  scene.setHidden(gone, true);
  scene.removeView({});
  EXPECT_FALSE(scene.move(gone, {}));
  EXPECT_FALSE(scene.place(stale, {}));
  EXPECT_FALSE(scene.place(square, makeTransform({NAN, 0, 0})));
  EXPECT_FALSE(scene.place(square, {}, {.mesh = 1}));
  EXPECT_FALSE(scene.bindMaterial(square, 0, {.bucket = 1}));
  EXPECT_FALSE(scene.bindMaterial(square, 1, {}));
  EXPECT_FALSE(scene.addView({.maxTriangles = 0}));
  EXPECT_EQ(scene.state(absent), AssetState::Failed);
  EXPECT_EQ(scene.takeErrors().size(), 1U);

  const ViewId other = check(scene.addView({.maxTriangles = 100}));
  const GpuCut cut = host.frame(ahead(), [&](VkCommandBuffer cmd) {
    Selection wrongDepth = ahead();
    wrongDepth.camera.reversedDepth = false;
    EXPECT_FALSE(scene.select(cmd, other, wrongDepth));
    EXPECT_FALSE(scene.select(cmd, other, {}));
    EXPECT_FALSE(scene.select(cmd, other, {.camera = ahead().camera, .thresholdPx = NAN}));
    EXPECT_FALSE(scene.select(cmd, host.view, ahead()));
    EXPECT_FALSE(scene.rasterise(cmd, host.view));
    EXPECT_FALSE(scene.beginFrame(cmd));
    scene.draw(cmd, other, 0, Variant::Plain);
  });
  EXPECT_EQ(cut.size(), 1U);
}

TEST_F(Scenes, ADamagedPageIsReportedAndLeavesItsPartCoarse) {
  std::vector<uint8_t> bytes = makeRandomAsset(6);
  bytes[bytes.size() - 20] ^= 1;
  Host host(gpu);
  const AssetId id = check(host.scene.load(makeMemorySource("damaged.vgeo", bytes)));
  const Asset& asset = host.scene.reader(id)->asset();
  const InstanceId instance = check(host.scene.place(id, {}, {.mesh = 1}));
  const Cut cut = clustersOf(host.settle(unculled(ahead().camera, 0)).at(instance.index));
  expectWhole(asset, 1, cut);
  EXPECT_NE(cut, selectCut(asset, 1, makeErrorView({}), 0));
  const std::vector<Error> errors = host.scene.takeErrors();
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_NE(errors[0].message.find("damaged.vgeo"), std::string::npos);
}

/// A file with valid checksums whose tables and page streams hold nonsense.
std::vector<uint8_t> makeHostile(const AssetReader& reader, std::mt19937& random) {
  constexpr std::array kNumbers{0.F, 1e-38F, 1e-9F, 1e9F, 1e19F, 3e38F};
  const auto wild = [&] { return kNumbers[random() % kNumbers.size()]; };
  Asset asset = reader.asset();
  Mesh& mesh = asset.meshes[0];
  mesh.gridExponent += static_cast<int32_t>(random() % 3 == 0 ? random() % 60 : 0);
  if (random() % 2 == 0) mesh.cullBounds.radius = std::max(mesh.cullBounds.radius, wild());
  if (random() % 2 == 0) mesh.lodBounds.radius = std::max(mesh.lodBounds.radius, wild());
  if (random() % 4 == 0) mesh.origin[0] = 1e300;
  if (random() % 2 == 0) asset.placements[0].transform.rows[random() % 3][random() % 4] = double{wild()} * wild();

  std::vector<std::vector<uint8_t>> blobs;
  blobs.reserve(asset.blobs.size());
  for (uint32_t blob = 0; blob < asset.blobs.size(); ++blob) blobs.push_back(check(reader.readBlob(blob)));
  for (uint32_t page = 0; page < asset.pages.size(); ++page) {
    std::vector<uint8_t>& blob = blobs[asset.pages[page].blob];
    std::vector<uint8_t> streams(4 * VGEO_PAGE_BYTES);
    streams.resize(ZSTD_decompress(streams.data(), streams.size(), blob.data(), blob.size()));
    std::vector<uint32_t> words(asset.pages[page].decodedBytes / 4);
    // Only damage that the decoder lets through reaches a shader.
    for (int attempt = 0; attempt < 20; ++attempt) {
      std::vector<uint8_t> changed = streams;
      changed[random() % changed.size()] = random();
      std::vector<uint8_t> packed(ZSTD_compressBound(changed.size()));
      packed.resize(ZSTD_compress(packed.data(), packed.size(), changed.data(), changed.size(), 1));
      if (!reader.decodePage(page, packed, words)) continue;
      streams = changed;
      blob = packed;
    }
  }
  return writeAsset(asset, blobs);
}

TEST_F(Scenes, HostileFilesDrawWithoutACrashOrAHangAndSpoilNoOtherAsset) {
  const AssetReader rock = check(AssetReader::open(cookRock(3000, 8)));
  Renderer renderer(gpu, {.poolBytes = 4 << 20, .workerThreads = 0});
  const InstanceId square = renderer.place(renderer.load(cookToSource(makeSquare())));
  FrameSettings settings{.selection = {.camera = makeCamera(look({0, 1, 3}, {0, 1, 0}, 33, 25)), .thresholdPx = 0},
                         .maxTriangles = 1 << 16,
                         .keepsCut = true};
  const auto cutWith = [&](Occlusion occlusion) {
    settings.selection.occlusion = occlusion;
    renderer.renderUntilSettled(settings);
    return sortCut(renderer.readCut());
  };
  const std::vector<BlendedCluster> alone = cutWith(Occlusion::Off).at(square.index);
  const Bitmap pictureAlone = renderer.readImage();
  std::mt19937 random(1);
  int drawn = 0;
  for (int file = 0; file < 30; ++file) {
    const Result<AssetReader> hostile = AssetReader::open(makeMemorySource("hostile.vgeo", makeHostile(rock, random)));
    if (!hostile) continue;
    std::vector<uint8_t> bytes(hostile->source().size());
    check(hostile->source().read(0, bytes));
    const AssetId id = renderer.load(makeMemorySource("hostile.vgeo", bytes));
    check(renderer.scene().place(id, makeTransform({0, 0, -2})));
    settings.path = file < 20 ? Path::Compute : Path::Draw;
    GpuCut cut = cutWith(Occlusion::On);
    // Wild triangles may really stand before the square and hide it.
    if (!cut.contains(square.index)) cut = cutWith(Occlusion::Off);
    drawn += cut.size() > 1 ? 1 : 0;
    EXPECT_EQ(cut[square.index], alone) << "file " << file;

    renderer.unload(id);
    renderer.render(settings);
    EXPECT_EQ(countDifferent(renderer.readImage(), pictureAlone), 0U) << "after file " << file;
  }
  EXPECT_GT(drawn, 5);
}

uint32_t heightOf(const Asset& asset, uint32_t index) {
  const Node& node = asset.nodes[index];
  uint32_t below = 0;
  for (uint32_t child = node.children.first; !node.leaf && child < node.children.end(); ++child) {
    below = std::max(below, heightOf(asset, child));
  }
  return below + 1;
}

/// The same file with a chain of single children above each level's tree, which makes it `depth` nodes deep.
std::shared_ptr<ByteSource> deepen(const AssetReader& reader, uint32_t depth) {
  const Asset& old = reader.asset();
  Asset asset = old;
  uint32_t added = 0;
  for (const Level& level : old.levels) added += depth - heightOf(old, level.treeRoot);
  // The chains go first, since a child comes after its parent.
  asset.nodes.clear();
  for (Level& level : asset.levels) {
    const uint32_t oldRoot = std::exchange(level.treeRoot, static_cast<uint32_t>(asset.nodes.size()));
    const Node& root = old.nodes[oldRoot];
    for (uint32_t left = depth - heightOf(old, oldRoot); left > 0; --left) {
      const uint32_t child = left > 1 ? static_cast<uint32_t>(asset.nodes.size()) + 1 : added + oldRoot;
      asset.nodes.push_back({root.lodBounds, root.maxError, root.cullBounds, {child, 1}, false});
    }
  }
  for (Node node : old.nodes) {
    if (!node.leaf) node.children.first += added;
    asset.nodes.push_back(node);
  }
  std::vector<std::vector<uint8_t>> blobs;
  blobs.reserve(old.blobs.size());
  for (uint32_t blob = 0; blob < old.blobs.size(); ++blob) blobs.push_back(check(reader.readBlob(blob)));
  return makeMemorySource("deep.vgeo", writeAsset(asset, blobs));
}

TEST_F(Scenes, ThePassesReachTheLeavesOfTheDeepestValidTreeAndADeeperOneIsRefusedByName) {
  // With enough groups that selection walks the trees, and doesn't test each group in turn.
  const AssetReader reader = check(AssetReader::open(makeMemorySource("random.vgeo", makeRandomAsset(1, 200))));
  Host host(gpu, {.maxTriangles = 1 << 20, .maxClusters = 1 << 15}, {.poolBytes = 64 << 20});
  const InstanceId instance =
      check(host.scene.place(check(host.scene.load(deepen(reader, kMaxTreeDepth))), {}, {.mesh = 0}));
  EXPECT_EQ(clustersOf(host.settle(unculled(ahead().camera, 0))[instance.index]),
            selectCut(reader.asset(), 0, makeErrorView({}), 0));

  const Result<AssetId> deeper = host.scene.load(deepen(reader, kMaxTreeDepth + 1));
  ASSERT_FALSE(deeper);
  EXPECT_THAT(deeper.error().message, testing::ContainsRegex("deep.vgeo.*too deep"));
}

}  // namespace
}  // namespace vgeo::test
