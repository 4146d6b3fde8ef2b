// What reaches the pixels: both paths, the fill rule, occlusion, masks and dithering.
#include <vgeo/asset_writer.h>
#include <vgeo/samples.h>

#include <cmath>
#include <cstring>

#include "runtime/vulkan/twins.h"

namespace vgeo::test {
namespace {

class Pictures : public GpuTest {
 protected:
  Pictures() { renderer.emplace(gpu, RendererOptions{.poolBytes = 8 << 20, .workerThreads = 0}); }
  void TearDown() override {
    renderer.reset();
    GpuTest::TearDown();
  }

  Bitmap shoot(const LookAt& at, Path path) {
    settings.selection.camera = makeCamera(at);
    settings.path = path;
    renderer->renderUntilSettled(settings);
    return renderer->readImage();
  }

  /// Returns the compute path's picture.
  Bitmap expectPathsAgree(const LookAt& at, double share = 0.005) {
    const Bitmap drawn = shoot(at, Path::Draw);
    Bitmap computed = shoot(at, Path::Compute);
    if (withMeshPath) {
      EXPECT_EQ(countDifferent(drawn, shoot(at, Path::Mesh)), 0U);
    }
    EXPECT_GT(countCovered(drawn), size_t{at.widthPx} * at.heightPx / 20);
    EXPECT_LE(countDifferent(drawn, computed), share * countCovered(drawn));
    return computed;
  }

  std::optional<Renderer> renderer;
  bool withMeshPath = false;
  FrameSettings settings{.maxTriangles = 1 << 20, .maxClusters = 1 << 14, .mode = Mode::Clusters};
};

TEST_F(Pictures, ThePathsAgreeForEveryKindOfCamera) {
  withMeshPath = true;
  const AssetId rock = renderer->load(cookRock(3000, 64));
  renderer->place(rock);
  renderer->place(rock, makeTransform({2.5, 0, 0}, {-1, 1.5, 0.6}, 1));
  // A floor of two triangles that cross the near plane and the guard band.
  renderer->place(renderer->load(cookToSource(makeSquare())), {{{{500, 0, 0, 0}, {0, 0, 1, 0}, {0, -500, 0, 0}}}});
  LookAt at = look({1, 1.5, 3.5}, {1, 0.7, 0});
  expectPathsAgree(at);
  settings.mode = Mode::Shaded;
  expectPathsAgree(at, 0.01);
  settings.mode = Mode::Clusters;
  settings.selection.thresholdPx = 3;
  at.reversedDepth = false;
  at.nearMetres = 2.7F;
  at.farMetres = 9;
  expectPathsAgree(at);
  at.orthographicHeightMetres = 3;
  expectPathsAgree(at);
}

TEST_F(Pictures, ShadowsFallAlikeOnBothPaths) {
  const AssetId square = renderer->load(cookToSource(makeSquare()));
  renderer->place(square);
  renderer->place(square, makeTransform({0, 0, 30}, {0.4, 0.4, 1}));
  settings.mode = Mode::Shaded;
  settings.towardSun = {0, 0, 1};
  const LookAt at = look({0, 0, 2}, {0, 0, 0});
  const Bitmap unshadowed = shoot(at, Path::Draw);
  settings.shadows = true;
  // The caster is behind the camera, and shades 16% of the receiver.
  const double shaded = static_cast<double>(countDifferent(unshadowed, expectPathsAgree(at, 0.01)));
  EXPECT_NEAR(shaded / countCovered(unshadowed), 0.16, 0.03);
}

TEST_F(Pictures, CascadesCastTheShadowsOfASingleView) {
  const AssetId square = renderer->load(cookToSource(makeSquare()));
  renderer->place(square, {{{{500, 0, 0, 0}, {0, 0, 1, 0}, {0, -500, 0, 0}}}});
  for (const double distance : {1.3, 3., 8., 22.}) {
    const double size = distance / 6;
    renderer->place(square, {{{{size, 0, 0, 0}, {0, 0, 1, 12}, {0, -size, 0, -distance}}}});
  }
  settings = {.mode = Mode::Shaded, .towardSun = {0, 1, 0}, .shadowRangeMetres = 40};
  const LookAt at = look({0, 0.7, 0}, {0, 0, -4});
  const Bitmap unshadowed = shoot(at, Path::Compute);
  settings.shadows = true;
  const Bitmap single = shoot(at, Path::Compute);
  ASSERT_GT(countDifferent(single, unshadowed), 600U);
  settings.shadowCascades = 4;
  withMeshPath = true;
  EXPECT_LT(countDifferent(expectPathsAgree(at, 0.01), single), countDifferent(single, unshadowed) / 2);
  EXPECT_LT(renderer->stats().shadowViews.at(0).instances, 5U) << "the nearest needs few of the casters";
}

TEST_F(Pictures, SmallClustersThatShareAWorkgroupAreDrawnAsInHardwareAtEverySize) {
  withMeshPath = true;
  const std::array assets{renderer->load(cookToSource(makeSquare())), renderer->load(cookRock(300)),
                          renderer->load(cookToSource(makeStripes(2), {.foliage = false}))};
  // More than a row of a mesh-shader draw, from under a pixel wide to several tiles.
  for (int i = 0; i < 603; ++i) {
    const double size = 0.004 * std::pow(1.009, i);
    const Double3 place{2 * std::sin(i), std::cos(1.7 * i), -0.002 * i};
    renderer->place(assets[i % 3], makeTransform(place, {i % 2 == 0 ? size : -size, size, size}, 0.1 * (i % 7)));
  }
  expectPathsAgree(look({0, 0, 3}, {0, 0, 0}, 201, 121));
}

TEST_F(Pictures, NeighboursLeaveNoGapAtAnySizeOrBlendStep) {
  SourceScene shell = samples::makeRock({.triangles = 12000, .textureSide = 0});
  shell.materials[0].doubleSided = true;
  renderer->place(renderer->load(cookToSource(shell)));
  const Double3 centre = renderer->bounds().centre();
  for (int i = 0; i < 6; ++i) {
    settings.selection.thresholdPx = std::array{0.F, 1.F, 6.F}[i % 3];
    settings.selection.ditherFrame = i;
    LookAt at = look(centre, {centre[0] + std::sin(i), centre[1] + 0.3 * (i - 3), centre[2] + std::cos(i)});
    at.verticalFovRadians = i < 3 ? 2.6F : 0.1F;
    at.nearMetres = 0.001F;
    EXPECT_EQ(countCovered(shoot(at, Path::Compute)), size_t{at.widthPx} * at.heightPx) << i;
  }
}

TEST_F(Pictures, AnEdgeThroughPixelCentresBelongsToOneSideAsInHardware) {
  const AssetId square = renderer->load(cookToSource(makeSquare()));
  // Squares of 4 and of 40 pixels, for both kinds of triangle, with all edges on pixel centres.
  for (int i = 0; i < 4; ++i) {
    const int row = i / 2;
    renderer->place(square, makeTransform({0.5 + 4 * (i % 2), 50.5 + 4 * row, 0}, {2, 2, 1}));
    renderer->place(square, makeTransform({-19.5 + 40 * (i % 2), -39.5 + 40 * row, 0}, {20, 20, 1}));
  }
  LookAt at = look({0, 0, 1}, {0, 0, 0}, 128, 128);
  at.orthographicHeightMetres = at.farMetres = 128;
  EXPECT_EQ(countCovered(expectPathsAgree(at, 0)), 4U * (4 * 4 + 40 * 40));
}

TEST_F(Pictures, MoreLargeTrianglesThanTheTileQueueHoldsAreAllDrawn) {
  const AssetId square = renderer->load(cookToSource(makeSquare()));
  // Each is a thin diagonal whose two triangles ask for some 300 tiles apiece, against 262,144 in all.
  for (int i = 0; i < 600; ++i) {
    renderer->place(square, {{{{1, -0.002, 0, 0.001 * i - 0.3}, {1, 0.002, 0, 0}, {0, 0, 1, 0.0001 * i}}}});
  }
  expectPathsAgree(look({0, 0, 2}, {0, 0, 0}, 600, 600), 0.01);
}

TEST_F(Pictures, AThousandKilometresAwayLooksTheSame) {
  const AssetId rock = renderer->load(cookRock(3000, 64));
  const InstanceId instance = renderer->place(rock, makeTransform({0.1, 0, 0.2}));
  settings.mode = Mode::Shaded;
  for (const Path path : {Path::Draw, Path::Compute}) {
    check(renderer->scene().move(instance, makeTransform({0.1, 0, 0.2})));
    const Bitmap here = shoot(look({0.3, 1.1, 2.7}, {0, 1, 0}), path);
    check(renderer->scene().move(instance, makeTransform({1e6 + 0.1, -1e6, 1e6 + 0.2})));
    EXPECT_LE(countDifferent(here, shoot(look({1e6 + 0.3, -1e6 + 1.1, 1e6 + 2.7}, {1e6, -1e6 + 1, 1e6}), path)), 2U);
    EXPECT_GT(countCovered(here), 2000U);
  }
}

TEST_F(Pictures, AMirroredInstanceIsTheMirrorImage) {
  const InstanceId instance = renderer->place(renderer->load(cookRock(3000, 64)), makeTransform({}, {1, 1.5, 0.5}));
  settings.mode = Mode::Shaded;
  settings.towardSun = {0, 1, 1};
  const LookAt at = look({0, 1.3, 3}, {0, 1.3, 0});
  Bitmap flipped = shoot(at, Path::Draw);
  for (size_t y = 0; y < flipped.height; ++y) {
    for (size_t x = 0; x < flipped.width / 2; ++x) {
      uint8_t* row = &flipped.rgba[y * flipped.width * 4];
      std::swap_ranges(row + x * 4, row + x * 4 + 4, row + (flipped.width - 1 - x) * 4);
    }
  }
  check(renderer->scene().move(instance, makeTransform({}, {-1, 1.5, 0.5})));
  EXPECT_LE(countDifferent(flipped, expectPathsAgree(at, 0.01)), countCovered(flipped) / 50);
}

TEST_F(Pictures, AMaskKeepsItsCoverageAtEveryMipLevel) {
  renderer->place(renderer->load(cookToSource(makeStripes(), {.foliage = false})));
  settings.selection.thresholdPx = 0;
  for (const uint32_t side : {512, 256, 100, 64, 32}) {
    LookAt at = look({0, 0, 1}, {0, 0, 0}, side, side);
    at.orthographicHeightMetres = at.farMetres = 2;
    EXPECT_NEAR(countCovered(expectPathsAgree(at, 0.1)) / std::pow(side, 2), 0.125, 0.025) << side;
  }
}

/// One stand-in cluster of two squares, one behind the other, each of this colour and opacity.
std::shared_ptr<ByteSource> makeStandIn(const std::array<int32_t, 4>& baked, AlphaMode alphaMode = AlphaMode::Blend) {
  std::vector<int32_t> codes;
  for (int32_t vertex = 0; vertex < 8; ++vertex) {
    codes.insert(codes.end(), {vertex % 2 * 2 - 1, (vertex & 2) - 1, -(vertex / 4), 0, 0});
    codes.insert(codes.end(), baked.begin(), baked.end());
  }
  const std::vector<uint8_t> corners{0, 1, 3, 0, 3, 2, 4, 5, 7, 4, 7, 6};
  const EncodedCluster cluster = encodeCluster({.baked = true, .codes = codes, .corners = corners});
  const Sphere bounds{{}, 4};
  const Asset asset{
      .meshes = {{.name = "crown",
                  .boundsMin = {-1, -1, -1},
                  .boundsMax = {1, 1, 0},
                  .lodBounds = bounds,
                  .cullBounds = bounds,
                  .levels = {0, 1},
                  .groups = {0, 1},
                  .clusters = {0, 1}}},
      .placements = {{.name = "crown"}},
      .materials = {{.name = "leaf"}, {.name = "stand-in", .metallic = 0, .alphaMode = alphaMode, .standsFor = 0}},
      .levels = {{{0, 1}, {0, 1}, 0, 4, 0, 0, kRootError, kRootError}},
      .groups = {{bounds, kRootError, bounds, {0, 1}, 0, Method::Root}},
      .clusters = {{.material = 1, .triangleCount = 4, .vertexCount = 8}},
      .nodes = {{bounds, kRootError, bounds, {0, 1}, true}},
      .pages = {{.decodedBytes = decodedPageBytes(cluster.decodedBytes)}},
      .rootPageCount = 1};
  const std::array page{&cluster};
  const std::array blobs{encodePage(page)};
  return makeMemorySource("stand-in.vgeo", writeAsset(asset, blobs));
}

TEST_F(Pictures, AStandInShowsItsBakedColourAndItsLayersDitherIndependently) {
  const AssetId crown = renderer->load(makeStandIn({0, 200, 0, 102}));
  settings.mode = Mode::Shaded;
  LookAt at = look({0, 0, 1}, {0, 0, 0}, 100, 100);
  at.orthographicHeightMetres = 2;
  at.farMetres = 10;
  for (int layers = 2; layers <= 4; layers += 2) {
    renderer->place(crown, makeTransform({0, 0, 2. - layers}));
    const Bitmap picture = expectPathsAgree(at, 0);
    EXPECT_NEAR(countCovered(picture) / 1e4, 1 - std::pow(0.6, layers), 0.02);
    for (size_t i = 0; i < picture.rgba.size(); i += 4) {
      if (picture.rgba[i + 3] == 0) continue;
      ASSERT_GT(picture.rgba[i + 1], 2 * picture.rgba[i]);
    }
  }
}

TEST_F(Pictures, OnlyAnOpaqueStandInDrawsPlainAndOccludes) {
  for (const AlphaMode mode : {AlphaMode::Opaque, AlphaMode::Blend}) {
    const bool opaque = mode == AlphaMode::Opaque;
    const auto standIn = makeStandIn({0, 200, 0, 102}, mode);
    const AssetId id = renderer->load(standIn);
    renderer->place(id);
    settings.keepsCut = true;
    const Bitmap picture = expectPathsAgree(look({0, 0, 1}, {0, 0, 0}, 32, 32), 0);
    EXPECT_EQ(countCovered(picture) == 32 * 32, opaque);
    EXPECT_EQ(renderer->readCut().at(0).draw % 2 == 0, opaque);
    renderer->unload(id);

    Twins twins(gpu);
    twins.place(cookRock(400), makeTransform({0, -1, -6}));
    twins.place(standIn, makeTransform({}, {3, 3, 1}));
    twins.step(look({0, 0, 4}, {0, 0, 0}));
    EXPECT_EQ(twins.step(look({0, 0, 4}, {0, 0, 0})) > 0, opaque);
  }
}

TEST_F(Pictures, AStandInsDitherAveragesToItsOpacityAtEachPixelOverTheFrames) {
  renderer->place(renderer->load(makeStandIn({0, 200, 0, 102})));
  LookAt at = look({0, 0, 1}, {0, 0, 0}, 8, 8);
  at.orthographicHeightMetres = 2;
  at.farMetres = 10;
  settings.selection.camera = makeCamera(at);
  constexpr uint32_t kFrames = 64;
  for (const Path path : {Path::Draw, Path::Compute}) {
    settings.path = path;
    std::vector<double> shares(size_t{at.widthPx} * at.heightPx);
    for (uint32_t frame = 0; frame < kFrames; ++frame) {
      settings.selection.ditherFrame = frame;
      renderer->render(settings);
      const Bitmap picture = renderer->readImage();
      for (size_t i = 0; i < shares.size(); ++i) shares[i] += picture.rgba[i * 4 + 3] != 0 ? 1. / kFrames : 0;
    }
    // Two layers of opacity 0.4. The margin is four standard deviations of 64 independent draws.
    for (const double share : shares) ASSERT_NEAR(share, 1 - 0.6 * 0.6, 0.24);
  }
}

TEST_F(Pictures, ExportedDepthIsTheCamerasAndCanOccludeAsTheHostsOwn) {
  for (const bool reversed : {true, false}) {
    LookAt at = look({0, 0, 4}, {0, 0, 0}, 65, 37);
    at.reversedDepth = reversed;
    at.negativeViewport = !reversed;
    const Camera camera = makeCamera(at);
    const GpuImage depth = makeImage(
        gpu, {at.widthPx, at.heightPx}, kDepthFormat,
        VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    Host host(gpu, {.path = reversed ? Path::Compute : Path::ComputeDepth, .maxClusters = 100});
    const AssetId square = check(host.scene.load(cookToSource(makeSquare())));
    const InstanceId wall = check(host.scene.place(square, makeTransform({0, 0.3, 0}, {2, 2, 1})));
    host.frame({.camera = camera}, [&](VkCommandBuffer cmd) {
      constexpr VkImageLayout kAttached = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
      check(host.scene.rasterise(cmd, host.view));
      changeLayout(cmd, depth, VK_IMAGE_LAYOUT_UNDEFINED, kAttached);
      check(host.scene.exportDepth(cmd, host.view, depth.view.get(), kDepthFormat));
      changeLayout(cmd, depth, kAttached, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    });
    std::vector<float> values(size_t{at.widthPx} * at.heightPx);
    std::memcpy(values.data(), downloadImage(gpu, depth).data(), values.size() * sizeof(float));
    EXPECT_EQ(values[values.size() - at.widthPx / 2], reversed ? 0 : 1) << "the wall is at the top";
    EXPECT_EQ(values[at.widthPx / 2], values[values.size() / 2]);
    EXPECT_NEAR(values[values.size() / 2], reversed ? 0.05 / 4 : 1 - 0.05 / 4, 1e-6);

    gpu.run([&](VkCommandBuffer cmd) {
      changeLayout(cmd, depth, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    });
    host.scene.remove(wall);
    const InstanceId before = check(host.scene.place(square, makeTransform({0, 0, 1}, {0.1, 0.1, 1})));
    const InstanceId behind = check(host.scene.place(square, makeTransform({0, 0, -5}, {0.5, 0.5, 0.5})));
    const InstanceId beside = check(host.scene.place(square, makeTransform({5, 0, -5}, {0.5, 0.5, 0.5})));
    const GpuCut cut = host.frame({.camera = camera, .occlusion = Occlusion::On, .hostDepth = {depth.view.get()}});
    EXPECT_TRUE(cut.contains(before.index) && !cut.contains(behind.index) && cut.contains(beside.index));
  }
}

TEST(PlainDevice, DrawsWithOcclusionAndRefusesTheOtherPaths) {
  Gpu gpu({.validation = true, .optionalFeatures = false});
  {
    Renderer renderer(gpu, {.poolBytes = 1 << 20});
    const AssetId square = renderer.load(cookToSource(makeSquare()));
    renderer.place(square);
    renderer.place(square, makeTransform({0, 0, -3}, {0.2, 0.2, 0.2}));
    FrameSettings settings{
        .selection = {.camera = makeCamera(look({0, 0, 3}, {0, 0, 0})), .occlusion = Occlusion::Auto}};
    renderer.renderUntilSettled(settings);
    EXPECT_EQ(renderer.stats().view.instances, 1U);
    EXPECT_GT(countCovered(renderer.readImage()), 3000U);
    for (const Path path : {Path::Compute, Path::Mesh}) {
      settings.path = path;
      EXPECT_THROW(renderer.render(settings), RenderError);
    }
  }
  EXPECT_EQ(gpu.takeMessages(), std::vector<std::string>{});
}

}  // namespace
}  // namespace vgeo::test
