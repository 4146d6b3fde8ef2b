// Occlusion, in one phase and in two.
#include <random>
#include <set>

#include "runtime/vulkan/twins.h"

namespace vgeo::test {
namespace {

using Occluding = GpuTest;

class InEitherWay : public GpuTest, public testing::WithParamInterface<bool> {};

TEST_P(InEitherWay, OcclusionNeverRemovesWhatShows) {
  Twins twins(gpu, GetParam());
  const auto rock = cookRock(400);
  for (int i = 0; i < 12; ++i) twins.place(rock, makeTransform({1.5 * (i % 4) - 2, -1, -4. - 0.7 * i}, {1, 1, 1}, i));
  const InstanceId wall = twins.place(cookToSource(makeSquare()), makeTransform({}, {2, 2, 1}));
  LookAt at = look({0, 0, 4}, {0, 0, 0}, 131, 67);
  EXPECT_GT(twins.settle(at), 0.5);
  for (int i = 0; i < 8; ++i) twins.step(look({0.7 * i, 0.2 * i, 4}, {0, 0, -3}, 131 + i, 67), Path::Draw);
  twins.step(at);
  twins.step(look({0, 0, -20}, {0, 0, 0}, 33, 129));

  const std::array<std::function<void(Scene&)>, 4> changes{
      [&](Scene& scene) { check(scene.move(wall, makeTransform({30, 0, 0}))); },
      [&](Scene& scene) { check(scene.move(wall, makeTransform({}, {2, 2, -1}))); },
      [&](Scene& scene) { scene.setHidden(wall, true); }, [&](Scene& scene) { scene.remove(wall); }};
  for (const auto& change : changes) {
    twins.edit([&](Scene& scene) {
      check(scene.move(wall, makeTransform({}, {2, 2, 1})));
      scene.setHidden(wall, false);
    });
    EXPECT_GT(twins.settle(at), 0.5);
    LookAt clipping = at;
    clipping.nearMetres = 4.5F;
    EXPECT_LT(twins.step(clipping), 0.5) << "the near plane removes the wall";
    twins.step(at);
    twins.edit(change);
    EXPECT_LT(twins.step(at), 0.5);
  }
}

TEST_P(InEitherWay, ANegativeViewportGivesTheSamePictureAndHidesTheSame) {
  Twins twins(gpu, GetParam());
  // The wall covers the upper half alone, so depth that is upside down hides the wrong squares.
  const auto square = cookToSource(makeSquare());
  twins.place(square, makeTransform({0, 2, 0}, {4, 2, 1}));
  for (const double y : {-2., 2.}) twins.place(square, makeTransform({0, y, -4}, {0.5, 0.5, 0.5}));
  for (const Path path : {Path::Draw, Path::Compute}) {
    LookAt at = look({0, 0, 4}, {0, 0, 0});
    twins.settle(at, path);
    const Bitmap plain = twins.occluding().readImage();
    at.negativeViewport = true;
    EXPECT_NEAR(twins.step(at, path), 1. / 3, 1e-6);
    EXPECT_EQ(countDifferent(twins.occluding().readImage(), plain), 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(, InEitherWay, testing::Bool(),
                         [](const auto& twoPhases) { return twoPhases.param ? "TwoPhases" : "OnePhase"; });

TEST_F(Occluding, InOnePhaseMaskedAndPaddedSurfacesHideNothing) {
  Twins twins(gpu);
  twins.place(cookRock(400), makeTransform({0, -1, -6}));
  twins.place(cookToSource(makeStripes()), makeTransform({}, {2, 2, 1}));
  twins.place(cookToSource(makeSquare()), makeTransform({0, 0, -1}, {2, 2, 1}), {.paddingMetres = 0.1F});
  for (int frame = 0; frame < 3; ++frame) EXPECT_EQ(twins.step(look({0, 0, 4}, {0, 0, 0})), 0);
}

TEST_F(Occluding, InTwoPhasesMaskedAndPaddedSurfacesHideWhatTheyReallyCover) {
  Twins twins(gpu, true);
  twins.place(cookRock(400), makeTransform({0, -1, -6}));
  const Transform inFront = makeTransform({}, {2, 2, 1});
  const std::array walls{twins.place(cookToSource(makeStripes(1), {.foliage = false}), inFront),
                         twins.place(cookToSource(makeSquare()), inFront, {.paddingMetres = 0.1F}),
                         twins.place(cookToSource(makeStripes(), {.foliage = false}), inFront)};
  for (const Path path : {Path::Draw, Path::Compute, Path::Mesh}) {
    for (const InstanceId shown : walls) {
      twins.edit([&](Scene& scene) {
        for (const InstanceId wall : walls) scene.setHidden(wall, wall != shown);
      });
      const double removed = twins.settle(look({0, 0, 4}, {0, 0, 0}), path);
      EXPECT_EQ(removed > 0.5, shown != walls.back()) << "only the stripes have gaps";
    }
  }
}

TEST_F(Occluding, TwoPhasesChangeNoPixelAndDrawNothingTwiceUnderJumpsAndBlending) {
  Twins twins(gpu, true);
  const auto rock = cookRock(1500);
  const auto wall = cookWall(8, 12);
  for (int i = 0; i < 12; ++i) {
    twins.place(i % 3 == 0 ? wall : rock, makeTransform({2.5 * (i % 4), 0, 0.9 * i}, {i % 2 == 0 ? 1. : -1., 1, 1}, i));
  }
  twins.place(cookToSource(makeSquare()), makeTransform({3, 1, 0}, {5, 3, -1}));
  twins.place(cookToSource(makeSquare()), makeTransform({3, 1, 10}, {5, 3, 1}));
  // With every page resident in both, so that they draw the same levels.
  twins.settings.selection.thresholdPx = 0;
  twins.loadAll(look({4, 40, 5}, {4, 0, 5}));
  twins.settings.keepsCut = true;
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  std::uniform_real_distribution<double> within(-1, 1);
  LookAt at = look({}, {4, 1, 5});
  double mostRemoved = 0;
  for (int frame = 0; frame < 36; ++frame) {
    if (frame % 4 == 0) at.eye = {4 + 8 * within(random), 1, within(random) < 0 ? -2.5 : 13};
    at.eye[0] += 0.3 * within(random);
    twins.settings.selection.thresholdPx = frame % 8 < 4 ? 1 : 2.5F;
    mostRemoved = std::max(mostRemoved, twins.step(at, std::array{Path::Compute, Path::Draw, Path::Mesh}[frame / 12]));
    std::set<std::pair<uint32_t, VgeoAddress>> drawn;
    for (const VgeoVisible& visible : twins.occluding().readCut()) {
      EXPECT_TRUE((visible.bits & VGEO_VISIBLE_PART) != 0 || drawn.emplace(visible.instance, visible.header).second);
    }
  }
  EXPECT_GT(mostRemoved, 0.1);
}

TEST_F(Occluding, InTwoPhasesAFullViewCoarsensAndStaysWhole) {
  Renderer renderer(gpu, {.poolBytes = 8 << 20, .workerThreads = 0});
  renderer.placeGrid(renderer.load(cookRock()), 3);
  FrameSettings settings{.selection = {.camera = makeCamera(frameBounds(renderer.bounds(), 161, 97))},
                         .path = Path::Compute,
                         .mode = Mode::Instances};
  renderer.renderUntilSettled(settings);
  const Bitmap whole = renderer.readImage();
  settings.selection.occlusion = Occlusion::On;
  settings.selection.twoPhases = true;
  settings.maxTriangles = 3 * renderer.stats().view.triangles;
  uint32_t retries = 0;
  for (int frame = 0; frame < 12; ++frame) {
    settings.selection.thresholdPx = frame < 3 ? 1 : 0;
    renderer.render(settings);
    EXPECT_LT(countDifferent(renderer.readImage(), whole), countCovered(whole) / 8) << frame;
    EXPECT_LE(renderer.stats().view.triangles, settings.maxTriangles);
    retries += renderer.stats().view.retries;
  }
  EXPECT_GT(retries, 0U);
}

TEST_F(Occluding, TheMarginOfOnePhaseIsInThePixelsOfTheCameraThatDecidesLevels) {
  Host host(gpu);
  const AssetId square = check(host.scene.load(cookToSource(makeSquare())));
  check(host.scene.place(square, makeTransform({}, {2, 2, 1})));
  const InstanceId behind = check(host.scene.place(square, makeTransform({0, 0, -0.5}, {0.1, 0.1, 0.1})));
  Selection selection{.camera = makeCamera(look({0, 0, 4}, {0, 0, 0})), .minInstancePx = 0, .occlusion = Occlusion::On};
  host.frame(selection);
  EXPECT_FALSE(host.frame(selection).contains(behind.index));
  // From there a pixel is a metre, so the wall might stand in for a surface that far behind it.
  selection.levelCamera = makeCamera(look({0, 0, 90}, {0, 0, 0}));
  EXPECT_TRUE(host.frame(selection).contains(behind.index));
}

TEST_F(Occluding, SelectRestRefusesWrongCalls) {
  Host host(gpu);
  const GpuImage depth = makeImage(gpu, {161, 97}, kDepthFormat, VK_IMAGE_USAGE_SAMPLED_BIT);
  const Selection selection{.camera = makeCamera(look({0, 0, 4}, {})), .occlusion = Occlusion::On, .twoPhases = true};
  host.frame(selection, [&](VkCommandBuffer cmd) {
    changeLayout(cmd, depth, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    EXPECT_FALSE(host.scene.selectRest(cmd, host.view, {}));
    EXPECT_FALSE(host.scene.selectRest(cmd, {}, {depth.view.get()}));
    EXPECT_TRUE(host.scene.selectRest(cmd, host.view, {depth.view.get()}));
    EXPECT_FALSE(host.scene.selectRest(cmd, host.view, {depth.view.get()}));
  });
  EXPECT_EQ(host.stats().frame, 1U);
  host.frame(selection);
  EXPECT_EQ(host.stats().frame, 1U) << "half a frame has no figures";
}

}  // namespace
}  // namespace vgeo::test
