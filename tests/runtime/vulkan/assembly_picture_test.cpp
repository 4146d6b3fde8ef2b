// What the parts and clusters of an assembly put in the pixels.
#include <cmath>
#include <set>

#include "runtime/vulkan/twins.h"

namespace vgeo::test {
namespace {

class AssemblyPictures : public GpuTest {
 protected:
  AssemblyPictures() {
    renderer.emplace(gpu, RendererOptions{.poolBytes = 8 << 20, .workerThreads = 0});
    wall = renderer->load(cookWall());
  }
  void TearDown() override {
    renderer.reset();
    GpuTest::TearDown();
  }

  Bitmap shoot(const LookAt& at, Path path = Path::Compute) {
    settings.selection.camera = makeCamera(at);
    settings.path = path;
    renderer->renderUntilSettled(settings);
    return renderer->readImage();
  }

  /// The flags that any cluster of the last frame had.
  uint32_t drawnFlags() {
    uint32_t flags = 0;
    for (const VgeoVisible& entry : renderer->readCut()) flags |= entry.bits;
    return flags;
  }

  std::optional<Renderer> renderer;
  AssetId wall;
  FrameSettings settings{.maxTriangles = 1 << 18, .maxClusters = 1 << 13, .mode = Mode::Parts, .keepsCut = true};
};

size_t countColours(const Bitmap& picture) {
  std::set<std::array<uint8_t, 3>> colours;
  for (size_t i = 0; i < picture.rgba.size(); i += 4) {
    if (picture.rgba[i + 3] != 0) colours.insert({picture.rgba[i], picture.rgba[i + 1], picture.rgba[i + 2]});
  }
  return colours.size();
}

TEST_F(AssemblyPictures, PartsLookAsIfEachWerePlacedByItselfOnBothPathsAndFarFromTheOrigin) {
  constexpr double kFar = 1e6;
  const Transform transform = makeTransform({kFar + 2, 0, 0}, {-1.2, 0.9, 1.5}, 0.4);
  const InstanceId assembled = renderer->place(wall, transform);
  const InstanceId loose = renderer->place(wall, transform, {.useAssembly = false});
  // It sees one end of the wall, so that parts are culled too.
  const LookAt at = look({kFar + 2.3, 1.3, 1.9}, {kFar + 1.6, 1.1, 0});
  settings.selection.thresholdPx = 0;
  settings.shadows = true;
  for (const auto& [mode, path] :
       {std::pair{Mode::Parts, Path::Draw}, {Mode::Shaded, Path::Draw}, {Mode::Shaded, Path::Compute}}) {
    settings.mode = mode;
    renderer->scene().setHidden(assembled, true);
    renderer->scene().setHidden(loose, false);
    const Bitmap expected = shoot(at, path);
    renderer->scene().setHidden(assembled, false);
    renderer->scene().setHidden(loose, true);
    EXPECT_LE(countDifferent(shoot(at, path), expected), countCovered(expected) / 200);
    EXPECT_GT(countCovered(expected), 4000U);
    EXPECT_NE(drawnFlags() & VGEO_VISIBLE_PART, 0U);
    EXPECT_LT(renderer->stats().view.clusters, 16U * 24);
  }
}

TEST_F(AssemblyPictures, ThePathsAgreeAndNothingOpensWhereTheAssemblyTakesOver) {
  renderer->place(wall);
  const LookAt at = look({1.2, 1.2, 0.9}, {1.4, 1.2, 0}, 64, 64);
  settings.selection.blend = 4;
  int handovers = 0;
  for (int step = 0; step < 8; ++step) {
    settings.selection.thresholdPx = 0.25F * std::pow(2.F, static_cast<float>(step));
    const Bitmap drawn = shoot(at, Path::Draw);
    EXPECT_EQ(countCovered(drawn), 64U * 64) << step;
    EXPECT_LE(countDifferent(drawn, shoot(at, Path::Compute)), 40U) << step;
    constexpr uint32_t kBoth = VGEO_VISIBLE_PART | VGEO_VISIBLE_ASSEMBLY;
    handovers += (drawnFlags() & kBoth) == kBoth ? 1 : 0;
  }
  EXPECT_GT(handovers, 0);
}

TEST_F(AssemblyPictures, AMovedPlacementFollowsItsInstance) {
  const Placement door = renderer->scene().reader(wall)->asset().placements[0];
  const Transform opened = makeTransform({-0.5, 1, 0.3}, {-0.3, 0.4, 1}, 0.5);
  const Transform turned = makeTransform({0.2, 0.1, 0}, {1, 1.1, 1}, -0.3);
  const InstanceId instance = renderer->place(wall);
  check(renderer->scene().movePlacement(instance, 0, opened));
  check(renderer->scene().move(instance, turned));
  settings.mode = Mode::Shaded;
  const LookAt at = look({1, 1.2, 3}, {1, 1.2, 0});
  const Bitmap moved = shoot(at);
  check(renderer->scene().setPlacementHidden(instance, 0, true));
  EXPECT_GT(countDifferent(shoot(at), moved), 200U);
  renderer->place(wall, compose(turned, opened), {.mesh = door.mesh});
  EXPECT_EQ(countDifferent(shoot(at), moved), 0U);
}

TEST_F(AssemblyPictures, TheDebugModesTellPartsApartButGiveAnInstanceOneColour) {
  renderer->place(wall);
  const LookAt at = look({1.6, 1.2, 3}, {1.6, 1.2, 0});
  settings.selection.thresholdPx = 0;
  EXPECT_GT(countColours(shoot(at)), 300U);
  settings.mode = Mode::Clusters;
  EXPECT_GT(countColours(shoot(at)), 300U);
  settings.mode = Mode::Instances;
  EXPECT_EQ(countColours(shoot(at)), 1U);
  settings.selection.thresholdPx = 1000;
  EXPECT_EQ(countColours(shoot(at)), 1U);
}

TEST_F(AssemblyPictures, OcclusionByPartsChangesNoPixel) {
  Twins twins(gpu);
  const auto source = cookWall();
  const InstanceId front = twins.place(source, makeTransform({}, {2, 2, 2}));
  for (int i = 1; i < 4; ++i) twins.place(source, makeTransform({1. * i, 1, -1. * i}));
  const LookAt near = look({3, 2.4, 2}, {3, 2.4, 0}, 256, 192);
  for (int frame = 0; frame < 5; ++frame) twins.step(near);
  EXPECT_GT(twins.step(near), 0.2);
  // Away, until the assembly has taken over, and back at once.
  for (int i = 0; i < 8; ++i) twins.step(look({3 + 0.5 * i, 2.4, 2 * std::pow(2., i)}, {3, 2.4, 0}, 256, 192));
  twins.step(near);
  twins.edit([&](Scene& scene) { check(scene.move(front, makeTransform({3, 0, 0}, {2, 2, 2}))); });
  twins.step(near);
  twins.edit([&](Scene& scene) { scene.remove(front); });
  twins.step(near);
}

}  // namespace
}  // namespace vgeo::test
