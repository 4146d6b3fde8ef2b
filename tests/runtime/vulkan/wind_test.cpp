// Wind in a host's own shaders, on every path. The camera is orthographic, so each pixel's answer is known exactly.
#include <cmath>
#include <cstring>

#include "runtime/vulkan/host.h"

namespace vgeo::test {
namespace {

// clang-format off
constexpr uint32_t kVertexShader[] =
#include "shaders/wind.vert.inc"
;
constexpr uint32_t kRasterShader[] =
#include "shaders/wind_raster.comp.inc"
;
constexpr uint32_t kPixelShader[] =
#include "shaders/wind_pixels.comp.inc"
;
// clang-format on

/// The view shows -2 to 2 m in X and Y.
constexpr uint32_t kSidePx = 64;
constexpr double kSideMetres = 4;
/// The flag is modelled large and placed small, since wind and padding are in the world's metres.
constexpr float kFlagScale = 0.125F;
/// Its weights, in fifteenths, are exact in 8 bits, and its triangles are small for the compute rasteriser.
constexpr uint32_t kFineCells = 15;

/// Once placed, a square from -1 to 1 whose wind weight grows from 0 at its foot to 1 at its top.
std::shared_ptr<ByteSource> cookFlag(uint32_t cells) {
  SourceScene scene = makeSquare();
  SourceMesh& mesh = scene.meshes[0] = {.name = "flag", .uvSets = {{}}, .colourSets = {{}, {}}};
  for (uint32_t row = 0; row <= cells; ++row) {
    for (uint32_t column = 0; column <= cells; ++column) {
      const float u = static_cast<float>(column) / cells;
      const float v = static_cast<float>(row) / cells;
      const uint32_t corner = row * (cells + 1) + column;
      mesh.positions.push_back({(2 * u - 1) / kFlagScale, (2 * v - 1) / kFlagScale, 0});
      mesh.uvSets[0].push_back({u, v});
      mesh.colourSets[0].push_back({1, 1, 1, 1});
      mesh.colourSets[1].push_back({v, 0, 0, 1});
      if (row == cells || column == cells) continue;
      for (const uint32_t step : {0U, 1U, cells + 2, 0U, cells + 2, cells + 1}) mesh.indices.push_back(corner + step);
    }
  }
  mesh.materials.resize(mesh.indices.size() / 3);
  return cookToSource(scene, {.foliage = false});
}

/// Where a flag stands, and how far its top is blown. With an odd sway, or none, no edge nears a pixel's centre.
struct Flag {
  double x = 0;
  uint32_t swayMetres = 0;

  /// The flag's UV at a pixel, if it covers it.
  [[nodiscard]] std::optional<Float2> uvAt(uint32_t pixel) const {
    const double v = (1 - metresAt(pixel / kSidePx)) / 2;
    const double u = (1 + metresAt(pixel % kSidePx) - v * swayMetres - x) / 2;
    if (std::min(u, v) < 0 || std::max(u, v) > 1) return std::nullopt;
    return Float2{static_cast<float>(u), static_cast<float>(v)};
  }

  static double metresAt(uint32_t px) { return ((px + 0.5) / kSidePx - 0.5) * kSideMetres; }
};

class Wind : public GpuTest {
 protected:
  void TearDown() override {
    host.reset();
    GpuTest::TearDown();
  }

  void start(Path path) {
    path_ = path;
    host.emplace(gpu, ViewOptions{.path = path, .maxTriangles = 1 << 12, .maxClusters = 128});
    if (path != Path::Draw) check(host->scene.setRasterShader(0, {kRasterShader, computeLayout.get()}));
    LookAt at = look({0, 0, 10}, {0, 0, 0}, kSidePx, kSidePx);
    at.orthographicHeightMetres = kSideMetres;
    at.farMetres = 20;
    selection = {.camera = makeCamera(at), .thresholdPx = 0};
  }

  InstanceId place(const Flag& flag, float paddingMetres, uint32_t cells = kFineCells) {
    return check(host->scene.place(check(host->scene.load(cookFlag(cells))), standing(flag),
                                   {.user = flag.swayMetres, .paddingMetres = paddingMetres}));
  }

  static Transform standing(const Flag& flag) {
    return makeTransform({flag.x, 0, 0}, {kFlagScale, kFlagScale, kFlagScale});
  }

  /// Draws a frame, and counts the pixels that are covered where the flag is not, or the reverse.
  size_t countWrong(const Flag& flag) {
    host->settle(selection);
    host->frame(selection, [&](VkCommandBuffer cmd) { recordDepth(cmd); });
    std::vector<float> depths(size_t{kSidePx} * kSidePx);
    std::memcpy(depths.data(), downloadImage(gpu, depth_).data(), depths.size() * sizeof(float));
    size_t wrong = 0;
    for (uint32_t pixel = 0; pixel < depths.size(); ++pixel) {
      wrong += (depths[pixel] != 0) != flag.uvAt(pixel).has_value() ? 1 : 0;
    }
    return wrong;
  }

  GpuHandle<VkPipelineLayout> computeLayout = makePipelineLayout(gpu, VK_SHADER_STAGE_COMPUTE_BIT, 16);
  std::optional<Host> host;
  Selection selection;

 private:
  void recordDepth(VkCommandBuffer cmd) {
    constexpr VkImageLayout kAttached = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
    if (path_ == Path::Draw) {
      const VkDeviceAddress view = host->scene.address(host->view);
      beginRendering(cmd, {.depth = &depth_});
      vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, drawPipeline_.get());
      vkCmdPushConstants(cmd, drawLayout_.get(), VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(view), &view);
      host->scene.draw(cmd, host->view, 0, Variant::Plain);
      vkCmdEndRendering(cmd);
    } else {
      check(host->scene.rasterise(cmd, host->view));
      changeLayout(cmd, depth_, VK_IMAGE_LAYOUT_UNDEFINED, kAttached);
      check(host->scene.exportDepth(cmd, host->view, depth_.view.get(), kDepthFormat));
    }
    changeLayout(cmd, depth_, kAttached, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  }

  Path path_ = Path::Draw;
  GpuImage depth_ = makeImage(gpu, {kSidePx, kSidePx}, kDepthFormat,
                              VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  GpuHandle<VkPipelineLayout> drawLayout_ = makePipelineLayout(gpu, VK_SHADER_STAGE_VERTEX_BIT, 8);
  GpuHandle<VkPipeline> drawPipeline_ =
      makeGraphicsPipeline(gpu, {.vertex = kVertexShader, .layout = drawLayout_.get(), .colour = false});
};

TEST_F(Wind, BendsSmallAndLargeTrianglesByTheirWeightsOnEveryPath) {
  const Flag flag{.x = -0.5, .swayMetres = 1};
  for (const Path path : {Path::Draw, Path::Compute, Path::ComputeDepth}) {
    start(path);
    for (const uint32_t cells : {1U, kFineCells}) {
      const InstanceId instance = place(flag, 1, cells);
      EXPECT_EQ(countWrong(flag), 0U) << "path " << static_cast<int>(path) << ", " << cells << " cells";
      host->scene.remove(instance);
    }
  }
}

TEST_F(Wind, StopsWhenTheRasterShaderIsTakenAway) {
  start(Path::Compute);
  place({.swayMetres = 1}, 1);
  EXPECT_EQ(countWrong({.swayMetres = 1}), 0U);
  check(host->scene.setRasterShader(0, {}));
  EXPECT_EQ(countWrong({}), 0U);
}

TEST_F(Wind, ShadingSeesTheBentSurfaceAndAPreviousPositionWithoutWind) {
  start(Path::Compute);
  const Flag flag{.x = -0.5, .swayMetres = 1};
  place(flag, 1);
  host->settle(selection);
  const auto pipeline = makeComputePipeline(gpu, kPixelShader, computeLayout.get());
  const GpuBuffer answers = makeBuffer(gpu, sizeof(Float4) * kSidePx * kSidePx, MemoryKind::Readback);
  host->frame(selection, [&](VkCommandBuffer cmd) {
    check(host->scene.rasterise(cmd, host->view));
    const std::array push{host->scene.address(host->view), answers.address};
    vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.get());
    vkCmdPushConstants(cmd, computeLayout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(push), push.data());
    vkCmdDispatch(cmd, kSidePx, kSidePx, 1);
    fullBarrier(cmd);
  });
  for (uint32_t pixel = 0; pixel < kSidePx * kSidePx; ++pixel) {
    std::array<double, 4> expected{};
    if (const std::optional<Float2> uv = flag.uvAt(pixel)) {
      expected = {(*uv)[0], (*uv)[1], Flag::metresAt(pixel % kSidePx), flag.x + 2 * (*uv)[0] - 1};
    }
    const Float4& answer = static_cast<const Float4*>(answers.mapped)[pixel];
    for (size_t i = 0; i < 4; ++i) ASSERT_NEAR(answer[i], expected[i], 0.005) << "value " << i << " at " << pixel;
  }
}

TEST_F(Wind, PaddingKeepsWhatBlowsIntoViewFromOutside) {
  const Flag flag{.x = -6, .swayMetres = 7};
  for (const Path path : {Path::Draw, Path::Compute}) {
    start(path);
    const InstanceId unpadded = place(flag, 0);
    EXPECT_TRUE(host->settle(selection).empty());
    EXPECT_GT(countWrong(flag), 300U);
    host->scene.remove(unpadded);

    const InstanceId padded = place(flag, 7);
    EXPECT_EQ(countWrong(flag), 0U);
    const Flag moved{.x = -7, .swayMetres = 7};
    check(host->scene.move(padded, standing(moved)));
    EXPECT_EQ(countWrong(moved), 0U) << "a move keeps the padding";
  }
}

TEST_F(Wind, PaddingKeepsWhatBlowsOutFromBehindAnOccluder) {
  start(Path::Draw);
  selection.occlusion = Occlusion::On;
  // The wall hides all that is left of X = 1.
  const AssetId wall = check(host->scene.load(cookToSource(makeSquare())));
  check(host->scene.place(wall, makeTransform({-2, 0, 8}, {3, 3, 1})));
  const Flag flag{.x = -2, .swayMetres = 3};
  const InstanceId unpadded = place(flag, 0);
  const InstanceId padded = place(flag, 3);
  const GpuCut cut = host->settle(selection);
  EXPECT_FALSE(cut.contains(unpadded.index));
  EXPECT_TRUE(cut.contains(padded.index));
}

TEST_F(Wind, AMaterialsPaddingActsOnInstancesThatWerePlacedBeforeAndAfterIt) {
  start(Path::Compute);
  const Flag flag{.x = -6, .swayMetres = 7};
  const AssetId asset = check(host->scene.load(cookFlag(kFineCells)));
  const InstanceId early = check(host->scene.place(asset, standing(flag), {.user = flag.swayMetres}));
  EXPECT_TRUE(host->settle(selection).empty());
  check(host->scene.bindMaterial(asset, 0, {.paddingMetres = 7}));
  EXPECT_EQ(countWrong(flag), 0U);
  host->scene.remove(early);
  check(host->scene.place(asset, standing(flag), {.user = flag.swayMetres}));
  EXPECT_EQ(countWrong(flag), 0U);
  check(host->scene.bindMaterial(asset, 0, {}));
  EXPECT_TRUE(host->settle(selection).empty());
  EXPECT_FALSE(host->scene.bindMaterial(asset, 0, {.paddingMetres = -1}));
  EXPECT_FALSE(host->scene.bindMaterial(asset, 0, {.paddingMetres = NAN}));
}

TEST_F(Wind, AMaterialsPaddingLeavesTheOtherPartsOfAnAssemblyCulledAndOccluding) {
  constexpr uint32_t kSquares = 60;
  constexpr uint32_t kBanner = 1;
  // A row of squares that leaves the view after the first. One far along it is of another material.
  SourceScene scene = makeSquare();
  scene.materials.push_back({.name = "banner"});
  scene.meshes.push_back(scene.meshes[0]);
  std::ranges::fill(scene.meshes[kBanner].materials, kBanner);
  for (uint32_t i = 1; i < kSquares; ++i) {
    scene.placements.push_back({"square", i == 4 ? kBanner : 0, makeTransform({4. * i, 0, 0})});
  }
  start(Path::Draw);
  const AssetId row = check(host->scene.load(cookToSource(scene)));
  ASSERT_NE(host->scene.reader(row)->assembly(), nullptr);
  const InstanceId instance = check(host->scene.place(row, {}));
  const auto drawnParts = [&] {
    host->settle(selection);
    std::vector<uint32_t> placements;
    const AssetCuts cuts = host->assetCuts(selection);
    for (const auto& part : cuts.at(instance.index).parts) placements.push_back(part.placement);
    return placements;
  };
  EXPECT_EQ(drawnParts(), (std::vector<uint32_t>{0}));
  check(host->scene.bindMaterial(row, kBanner, {.id = kBanner, .paddingMetres = 20}));
  EXPECT_EQ(drawnParts(), (std::vector<uint32_t>{0, 4}));

  selection.occlusion = Occlusion::On;
  const InstanceId behind = check(host->scene.place(row, makeTransform({0, 0, -3}, {0.1, 0.1, 0.1}), {.mesh = 0}));
  EXPECT_FALSE(host->settle(selection).contains(behind.index));
}

}  // namespace
}  // namespace vgeo::test
