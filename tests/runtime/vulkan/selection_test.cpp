// The GPU's cut against the CPU's, with culling, streaming and overflow.
#include <vgeo/cut_mesh.h>

#include <algorithm>
#include <cmath>

#include "runtime/vulkan/host.h"
#include "support/random_asset.h"

namespace vgeo::test {
namespace {

using Selecting = GpuTest;

/// Instances of one asset's meshes, and their cuts on the CPU.
struct Crowd {
  struct Member {
    uint32_t slot;
    uint32_t mesh;
    Transform transform;
  };

  Crowd(Host& owner, std::shared_ptr<ByteSource> source)
      : host(owner), id(check(host.scene.load(std::move(source)))), asset(host.scene.reader(id)->asset()) {}

  void place(const Transform& transform, uint32_t mesh = 0) {
    members.push_back({check(host.scene.place(id, transform, {.mesh = mesh})).index, mesh, transform});
  }

  [[nodiscard]] GpuCut cpuCut(const Camera& camera, const Band& band) const {
    GpuCut cut;
    for (const Member& member : members) {
      const CutView view = makeCutView(asset.meshes[member.mesh], member.transform, cutCameraOf(camera));
      cut[member.slot] = selectBlendCut(asset, member.mesh, view, band);
    }
    return cut;
  }

  void expectAllWhole(GpuCut cut) const {
    for (const Member& member : members) expectWhole(asset, member.mesh, clustersOf(cut[member.slot]));
  }

  Host& host;
  AssetId id;
  const Asset& asset;
  std::vector<Member> members;
};

/// From beside the camera, through the tree and the short ranges, to the fast path.
void placeAtEveryDistance(Crowd& crowd, uint32_t mesh = 0) {
  for (int i = 0; i < 24; ++i) {
    const double mirror = i % 3 == 0 ? -1 : 1;
    Transform transform = makeTransform({0.3 * i, 0, -std::pow(1.32, i)}, {mirror, 1 + 0.2 * (i % 4), 1}, i);
    if (i % 5 == 0) transform.rows[0][1] = 0.4;
    crowd.place(transform, mesh);
  }
}

TEST_F(Selecting, EqualsTheCpuCutForAnyCameraAndTransform) {
  Host host(gpu);
  Crowd crowd(host, cookRock(60000));
  placeAtEveryDistance(crowd);
  for (int i = 0; i < 8; ++i) {
    LookAt at = look({0.4 * i, 1, 3. - i}, {0, 1, -20}, 1920, 1080);
    at.reversedDepth = i % 2 == 0;
    if (i % 3 == 2) at.farMetres = 900;
    if (i == 5) at.orthographicHeightMetres = 60;
    const Camera camera = makeCamera(at);
    const float threshold = i == 7 ? 0 : 0.7F * static_cast<float>(i + 1);
    if (i == 7) host.scene.removeView(std::exchange(host.view, check(host.scene.addView({.maxClusters = 1 << 15}))));
    EXPECT_TRUE(host.settle(unculled(camera, threshold)) == crowd.cpuCut(camera, {threshold})) << "camera " << i;
    EXPECT_EQ(host.stats().thresholdPx, threshold);
  }
}

TEST_F(Selecting, BlendsAsTheCpuDoesAndOnlyAboveAPixel) {
  Host host(gpu);
  Crowd crowd(host, cookRock());
  placeAtEveryDistance(crowd);
  const Camera camera = makeCamera(look({0, 1, 3}, {0, 1, -20}, 1920, 1080));
  for (const auto& [threshold, blend] : {std::pair{1.F, 1.F}, {1.85F, 1.5F}, {4.F, 2.F}}) {
    Selection selection = unculled(camera, threshold);
    selection.blend = 2;
    const GpuCut cut = host.settle(selection);
    EXPECT_NEAR(host.stats().blend, blend, 1e-5);
    EXPECT_TRUE(cut == crowd.cpuCut(camera, {threshold, host.stats().blend})) << threshold;
    const auto isBlended = [](const auto& instance) {
      return std::ranges::any_of(instance.second, [](const BlendedCluster& c) { return c.firstStep != 0; });
    };
    EXPECT_EQ(std::ranges::any_of(cut, isBlended), blend > 1);
  }
}

TEST_F(Selecting, IrregularDagsAreWholeInEveryFrameOfStreamingAndEndAsOnTheCpu) {
  for (uint32_t seed = 1; seed <= 3; ++seed) {
    Host host(gpu, {.maxClusters = 1 << 15}, {.poolBytes = 32 << 20, .uploadBytesPerFrame = VGEO_PAGE_BYTES});
    Crowd crowd(host, makeMemorySource("random.vgeo", makeRandomAsset(seed, 300)));
    for (uint32_t mesh = 0; mesh < 2; ++mesh) placeAtEveryDistance(crowd, mesh);
    const Camera camera = makeCamera(look({8, -2, 12}, {0, 0, -20}, 1920, 1080));
    const Selection selection = unculled(camera, 0.5F);
    for (int frame = 0; frame < 10; ++frame) crowd.expectAllWhole(host.frame(selection));
    EXPECT_TRUE(host.settle(selection) == crowd.cpuCut(camera, {0.5F})) << "seed " << seed;
  }
}

TEST_F(Selecting, ASmallPoolGivesAWholeCoarserCutThatSettles) {
  Host host(gpu, {.maxClusters = 1 << 15}, {.poolBytes = 36 * VGEO_PAGE_BYTES});
  Crowd crowd(host, makeMemorySource("random.vgeo", makeRandomAsset(4, 200)));
  crowd.place({});
  for (int stop = 0; stop < 3; ++stop) {
    const Camera camera = makeCamera(look({3. + 5 * stop, -2, 7.5}, {0, 0, -20}, 1920, 1080));
    const Selection selection = unculled(camera, 0.1F);
    for (int frame = 0; frame < 12; ++frame) crowd.expectAllWhole(host.frame(selection));
    const GpuCut settled = host.settle(selection);
    EXPECT_LT(settled.at(0).size(), crowd.cpuCut(camera, {0.1F}).at(0).size());
    const uint64_t uploads = host.scene.stats().streaming.uploadedPages;
    for (int frame = 0; frame < 10; ++frame) EXPECT_TRUE(host.frame(selection) == settled);
    EXPECT_EQ(host.scene.stats().streaming.uploadedPages, uploads);
  }
  EXPECT_GT(host.scene.stats().streaming.evictedPages, 0U);
}

TEST_F(Selecting, ReadsPagesBeyondTheLargestStorageBinding) {
  // Vulkan guarantees a binding of 128 MiB, and lavapipe allows no more.
  Host host(gpu, {.maxClusters = 1 << 15}, {.poolBytes = 192 << 20, .uploadBytesPerFrame = 64 << 20});
  Crowd crowd(host, makeMemorySource("random.vgeo", makeRandomAsset(5, 2700)));
  for (uint32_t mesh = 0; mesh < 2; ++mesh) crowd.place({}, mesh);
  const Camera camera = makeCamera(look({0, 0, 30}, {0, 0, 0}));
  EXPECT_TRUE(host.settle(unculled(camera, 0)) == crowd.cpuCut(camera, {0}));
  EXPECT_GT(host.scene.stats().streaming.residentBytes, 128U << 20);
}

bool isInFrustum(const Camera& camera, const Double3& point) {
  std::array<double, 4> clip{};
  for (size_t r = 0; r < 4; ++r) {
    clip[r] = camera.clipFromRelative[12 + r];
    for (size_t c = 0; c < 3; ++c) clip[r] += camera.clipFromRelative[c * 4 + r] * (point[c] - camera.eye[c]);
  }
  return std::abs(clip[0]) <= clip[3] && std::abs(clip[1]) <= clip[3] && clip[2] >= 0 && clip[2] <= clip[3];
}

TEST_F(Selecting, TurningChangesNoLevelAndCullsOnlyWhatIsOutOfView) {
  Host host(gpu);
  Crowd crowd(host, cookRock());
  crowd.place({});
  const Double3 origin = crowd.asset.meshes[0].origin;
  for (int i = 0; i < 6; ++i) {
    LookAt at = look({0, 1, 1.6}, {0.7 * (i - 3), 0.4 * i, 0}, 640, 360);
    at.reversedDepth = i % 2 == 0;
    if (i >= 4) at.farMetres = 1.3F;
    const Camera camera = makeCamera(at);
    const Cut drawn = clustersOf(host.settle({.camera = camera})[0]);
    const Cut all = clustersOf(crowd.cpuCut(camera, {1}).at(0));
    EXPECT_TRUE(std::ranges::includes(all, drawn));
    EXPECT_LT(drawn.size(), all.size());
    check(visitClusters(*host.scene.reader(crowd.id), all, [&](uint32_t cluster, const ClusterView& view) {
      for (uint32_t v = 0; v < view.vertexCount() && !std::ranges::binary_search(drawn, cluster); ++v) {
        const Float3 p = view.position(v);
        ASSERT_FALSE(isInFrustum(camera, {origin[0] + p[0], origin[1] + p[1], origin[2] + p[2]}));
      }
    }));
  }
}

TEST_F(Selecting, AShadowViewKeepsOnlyCastersThatCanReachTheCamerasView) {
  Host host(gpu);
  Crowd crowd(host, cookRock(500));
  for (const Double3& offset : {Double3{0, 0, -10}, {0, 30, -10}, {0, -30, -10}, {0, 0, 10}, {0, 90, -10}}) {
    crowd.place(makeTransform(offset));
  }
  Selection shadow = unculled(makeCamera(look({0, 0, 0}, {0, 0, -1})), 3);
  shadow.sweep = Float3{0, -50, 0};
  const GpuCut cut = host.settle(shadow);
  EXPECT_EQ(cut.size(), 2U);
  EXPECT_TRUE(cut.contains(0) && cut.contains(1));
}

TEST_F(Selecting, AnOverflowIsSelectedAgainInTheSameFrameAndGlidesBack) {
  for (const ViewOptions& small : {ViewOptions{.maxTriangles = 9000, .maxClusters = 9000}, {.maxClusters = 80}}) {
    Host host(gpu, small);
    Crowd crowd(host, cookRock());
    for (int i = 0; i < 6; ++i) crowd.place(makeTransform({3. * i, 0, 0}));
    const Camera near = makeCamera(look({7, 1, 3}, {7, 1, 0}, 1920, 1080));
    bool retried = false;
    for (int frame = 0; frame < 8; ++frame) {
      crowd.expectAllWhole(host.frame(unculled(near, 0.5F)));
      retried = retried || host.stats().retries > 0;
      EXPECT_LE(host.stats().triangles, small.maxTriangles);
      EXPECT_LE(host.stats().retries, 1U) << "the histogram should find a fitting threshold at once";
    }
    EXPECT_TRUE(retried);
    const GpuCut cut = host.settle(unculled(near, 0.5F));
    EXPECT_TRUE(cut == crowd.cpuCut(near, {host.stats().thresholdPx}));
    EXPECT_TRUE(2 * host.stats().triangles > small.maxTriangles || 2 * host.stats().clusters > small.maxClusters);

    const Camera far = makeCamera(look({7, 1, 900}, {7, 1, 0}, 1920, 1080));
    float before = host.stats().thresholdPx;
    for (int frame = 0; frame < 60 && before > 0.5F; ++frame) {
      host.frame(unculled(far, 0.5F));
      EXPECT_GT(host.stats().thresholdPx, before * 0.85F);
      before = host.stats().thresholdPx;
    }
    EXPECT_EQ(before, 0.5F);
  }
}

TEST_F(Selecting, AnOverflowOfTheQueuesBeforeTheCutIsCaughtToo) {
  // Its queue of candidates holds 65,536, and full detail has over 90,000.
  Host host(gpu, {.path = Path::ComputeDepth, .maxClusters = 16000});
  Crowd crowd(host, cookRock());
  for (int i = 0; i < 1000; ++i) crowd.place(makeTransform({i % 30 * 3., 0, -0.1 * i}));
  const Camera camera = makeCamera(look({0, 1, 3}, {0, 1, 0}, 1920, 1080));
  host.settle(unculled(camera, 0));
  EXPECT_GT(host.stats().thresholdPx, 0);
  EXPECT_FALSE(host.stats().rootsOnly);
  crowd.expectAllWhole(host.frame(unculled(camera, 0)));
}

TEST_F(Selecting, WhenRootsDontFitTheSmallestInstancesAreLeftOutWhole) {
  Host host(gpu, {.maxClusters = 60});
  Crowd crowd(host, cookRock(500));
  for (int i = 0; i < 200; ++i) crowd.place(makeTransform({0, 0, -4. * i}));
  const Selection selection = unculled(makeCamera(look({0, 1, 3}, {0, 1, 0})), 1);
  const GpuCut cut = host.settle(selection);
  EXPECT_TRUE(host.stats().rootsOnly);
  EXPECT_GT(cut.size(), 40U);
  EXPECT_EQ(cut.size() + host.stats().droppedInstances, 200U);
  EXPECT_TRUE(cut.contains(0) && !cut.contains(199));
  for (const auto& [slot, clusters] : cut) expectWhole(crowd.asset, 0, clustersOf(clusters));
  EXPECT_TRUE(host.frame(selection) == cut);
}

TEST_F(Selecting, ATriangleBudgetMovesTheThresholdByAFewPercentAFrame) {
  Host host(gpu);
  Crowd crowd(host, cookRock());
  placeAtEveryDistance(crowd);
  Selection selection = unculled(makeCamera(look({0, 1, 3}, {0, 1, 0}, 640, 360)), 1);
  host.settle(selection);
  const uint32_t full = host.stats().triangles;
  for (const uint32_t budget : {full * 2 / 3, full * 2}) {
    selection.triangleBudget = budget;
    for (int frame = 0; frame < 30; ++frame) {
      const float before = host.stats().thresholdPx;
      host.frame(selection);
      EXPECT_NEAR(host.stats().thresholdPx / before, 1, 0.031);
    }
    EXPECT_LE(host.stats().triangles, budget);
    EXPECT_GT(host.stats().triangles, std::min(budget, full) * 0.8);
  }
  EXPECT_EQ(host.stats().thresholdPx, 1);
}

}  // namespace
}  // namespace vgeo::test
