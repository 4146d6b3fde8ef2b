// Camera::jitterPx moves what is drawn, by exactly that much, and nothing else.
#include <cmath>

#include "runtime/vulkan/host.h"

namespace vgeo::test {
namespace {

/// The first and last column and row that a picture covers.
using PixelBox = std::array<uint32_t, 4>;

PixelBox boxOf(const Bitmap& picture) {
  PixelBox box{kNone, 0, kNone, 0};
  for (uint32_t y = 0; y < picture.height; ++y) {
    for (uint32_t x = 0; x < picture.width; ++x) {
      if (picture.rgba[(y * picture.width + x) * 4 + 3] == 0) continue;
      box = {std::min(box[0], x), std::max(box[1], x), std::min(box[2], y), std::max(box[3], y)};
    }
  }
  return box;
}

/// 64 by 32 pixels, in which a metre of the plane Z = 0 is one pixel. The origin is at the centre.
LookAt metrePerPixel(bool orthographic) {
  LookAt at = look({0, 0, 100}, {0, 0, 0}, 64, 32);
  at.verticalFovRadians = 2 * std::atan(16.F / 100);
  at.orthographicHeightMetres = orthographic ? 32 : 0;
  at.farMetres = 200;
  return at;
}

class Jitter : public GpuTest {
 protected:
  Jitter() { renderer.emplace(gpu, RendererOptions{.poolBytes = 8 << 20, .workerThreads = 0}); }
  void TearDown() override {
    renderer.reset();
    GpuTest::TearDown();
  }

  Bitmap shoot(const LookAt& at, const Float2& jitterPx, Path path) {
    settings.selection.camera = makeCamera(at);
    settings.selection.camera.jitterPx = jitterPx;
    settings.path = path;
    renderer->renderUntilSettled(settings);
    return renderer->readImage();
  }

  std::optional<Renderer> renderer;
  FrameSettings settings{.maxTriangles = 1 << 16, .maxClusters = 1 << 10, .mode = Mode::Clusters};
};

TEST_F(Jitter, MovesThePictureRightAndDownByFractionsOfAPixel) {
  renderer->place(renderer->load(cookToSource(makeSquare())), makeTransform({}, {8.2, 8.2, 1}));
  // The left and top edges lie 0.3 px past a pixel's centre, and the right and bottom edges 0.3 px short of one.
  const std::array<std::pair<Float2, PixelBox>, 6> cases{{{{0.25F, 0.25F}, {24, 39, 8, 23}},
                                                          {{-0.25F, -0.25F}, {24, 39, 8, 23}},
                                                          {{0.35F, 0}, {24, 40, 8, 23}},
                                                          {{0, 0.35F}, {24, 39, 8, 24}},
                                                          {{-0.35F, 0.75F}, {23, 39, 9, 24}},
                                                          {{0.75F, -0.35F}, {25, 40, 7, 23}}}};
  for (const Path path : {Path::Draw, Path::Compute}) {
    for (const bool orthographic : {false, true}) {
      for (const auto& [jitterPx, box] : cases) {
        EXPECT_EQ(boxOf(shoot(metrePerPixel(orthographic), jitterPx, path)), box)
            << "by " << jitterPx[0] << ", " << jitterPx[1] << " on path " << static_cast<int>(path)
            << (orthographic ? ", orthographic" : "");
      }
    }
  }
}

TEST_F(Jitter, BringsInWhatLiesJustOutsideEachSideOfTheView) {
  const AssetId square = renderer->load(cookToSource(makeSquare()));
  // Specks whose whole bounds are outside, and which 0.9 px of jitter puts on a pixel's centre.
  for (const Double3& place : {Double3{-32.4, -0.5, 0}, {32.4, -0.5, 0}, {0.5, 16.4, 0}, {0.5, -16.4, 0}}) {
    renderer->place(square, makeTransform(place, {0.2, 0.2, 0.2}));
  }
  const LookAt at = metrePerPixel(false);
  for (const Path path : {Path::Draw, Path::Compute}) {
    EXPECT_EQ(countCovered(shoot(at, {}, path)), 0U);
    EXPECT_EQ(boxOf(shoot(at, {0.9F, 0}, path)), (PixelBox{0, 0, 16, 16}));
    EXPECT_EQ(boxOf(shoot(at, {-0.9F, 0}, path)), (PixelBox{63, 63, 16, 16}));
    EXPECT_EQ(boxOf(shoot(at, {0, 0.9F}, path)), (PixelBox{32, 32, 0, 0}));
    EXPECT_EQ(boxOf(shoot(at, {0, -0.9F}, path)), (PixelBox{32, 32, 31, 31}));
  }
}

TEST_F(Jitter, ChangesNoLevelAndNoBlendStep) {
  Host host(gpu);
  const AssetId rock = check(host.scene.load(cookRock(3000)));
  // At so many distances that some cluster is always about to change its step.
  for (int i = 0; i < 40; ++i) check(host.scene.place(rock, makeTransform({0, -1, -0.25 * i})));
  Selection selection{.camera = makeCamera(look({0, 0, 3}, {0, 0, 0}, 161, 161)), .thresholdPx = 3};
  const GpuCut still = host.settle(selection);
  ASSERT_EQ(still.size(), 40U);
  ASSERT_NE(still.begin()->second, still.rbegin()->second);
  for (const Float2& jitterPx : {Float2{1, 1}, {-1, 0.5F}, {0.25F, -1}}) {
    selection.camera.jitterPx = jitterPx;
    EXPECT_EQ(host.settle(selection), still);
  }
}

TEST_F(Jitter, MustBeFinite) {
  Host host(gpu);
  const ViewId other = check(host.scene.addView({.maxTriangles = 100, .maxClusters = 100}));
  Selection selection{.camera = makeCamera(metrePerPixel(false))};
  host.frame(selection, [&](VkCommandBuffer cmd) {
    for (const Float2& jitterPx : {Float2{NAN, 0}, {0, INFINITY}}) {
      selection.camera.jitterPx = jitterPx;
      const Status selected = host.scene.select(cmd, other, selection);
      ASSERT_FALSE(selected);
      EXPECT_NE(selected.error().message.find("jitter"), std::string::npos);
    }
  });
}

}  // namespace
}  // namespace vgeo::test
