// What shaders and picks know of the object that a cluster belongs to.
#include <gmock/gmock.h>

#include <cmath>

#include "runtime/vulkan/host.h"

namespace vgeo::test {
namespace {

// clang-format off
constexpr uint32_t kShader[] =
#include "shaders/objects.comp.inc"
;
// clang-format on

/// As in shaders/objects.comp. Positions are in the world.
struct Object {
  Float4 pivot;
  std::array<Float4, 3> axes;
  Float4 instancePosition;
  Float4 local;
  Float4 position;
  Float4 motionPx;
  UserData userData;
  uint32_t mesh;
  uint32_t placement;
  uint32_t instance;
  uint32_t unused;
};

constexpr uint32_t kDoor = 0;

Selection from(const Double3& eye, float thresholdPx = 0) {
  return {.camera = makeCamera(look(eye, {0.6, 0.4, 0})), .thresholdPx = thresholdPx};
}

void expectColumn(const Float4& value, const Transform& transform, size_t column) {
  for (size_t r = 0; r < 3; ++r) EXPECT_NEAR(value[r], transform.rows[r][column], 1e-4) << "column " << column;
}

void expectPivot(const Object& object, const Transform& transform) {
  for (size_t axis = 0; axis < 3; ++axis) expectColumn(object.axes[axis], transform, axis);
  expectColumn(object.pivot, transform, 3);
  for (size_t r = 0; r < 3; ++r) {
    const auto& row = transform.rows[r];
    const Float4& local = object.local;
    EXPECT_NEAR(object.position[r], row[0] * local[0] + row[1] * local[1] + row[2] * local[2] + row[3], 1e-4);
  }
}

Float2 pixelOf(const Camera& camera, const Double3& position) {
  std::array<double, 4> clip{};
  for (size_t r = 0; r < 4; ++r) {
    clip[r] = camera.clipFromRelative[12 + r];
    for (size_t c = 0; c < 3; ++c) clip[r] += camera.clipFromRelative[4 * c + r] * (position[c] - camera.eye[c]);
  }
  const double downward = camera.negativeViewport ? -1 : 1;
  return {static_cast<float>((clip[0] / clip[3] + 1) * camera.widthPx / 2),
          static_cast<float>((downward * clip[1] / clip[3] + 1) * camera.heightPx / 2)};
}

class Objects : public GpuTest {
 protected:
  void TearDown() override {
    host.reset();
    GpuTest::TearDown();
  }

  /// One frame, whose cut must be as long as that of the frame before.
  std::vector<Object> read(const Selection& selection) {
    const uint32_t count = host->stats().clusters;
    const GpuBuffer buffer = makeBuffer(gpu, count * sizeof(Object), MemoryKind::Readback);
    host->frame(selection, [&](VkCommandBuffer cmd) {
      const std::array push{host->scene.address(host->view), buffer.address};
      vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.get());
      vkCmdPushConstants(cmd, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(push), push.data());
      vkCmdDispatch(cmd, count, 1, 1);
      fullBarrier(cmd);
    });
    EXPECT_EQ(host->stats().clusters, count);
    EXPECT_GT(count, 0U);
    const auto* objects = static_cast<const Object*>(buffer.mapped);
    return {objects, objects + count};
  }

  Pick pickAt(const Selection& selection, const Float2& pixel) {
    host->frame(selection, [&](VkCommandBuffer cmd) {
      check(host->scene.rasterise(cmd, host->view));
      check(host->scene.pick(cmd, host->view, static_cast<uint32_t>(pixel[0]), static_cast<uint32_t>(pixel[1])));
    });
    const std::optional<Pick> pick = host->scene.takePick(host->view);
    EXPECT_TRUE(pick && pick->frame == host->stats().frame);
    EXPECT_FALSE(host->scene.takePick(host->view));
    return pick.value_or(Pick{});
  }

  std::optional<Host> host{std::in_place, gpu,
                           ViewOptions{.path = Path::Compute, .maxTriangles = 1 << 16, .maxClusters = 1 << 10}};
  AssetId wall = check(host->scene.load(cookWall(6, 8)));
  Asset asset = host->scene.reader(wall)->asset();

 private:
  GpuHandle<VkPipelineLayout> layout_ = makePipelineLayout(gpu, VK_SHADER_STAGE_COMPUTE_BIT, 16);
  GpuHandle<VkPipeline> pipeline_ = makeComputePipeline(gpu, kShader, layout_.get());
};

TEST_F(Objects, AClusterGivesItsMeshItsPivotAndItsInstancesPosition) {
  const Transform placed = makeTransform({0.5, -0.25, 1}, {1.5, 0.75, -1}, 0.4);
  for (const bool useAssembly : {true, false}) {
    const InstanceId instance = check(host->scene.place(wall, placed, {.useAssembly = useAssembly}));
    size_t ofAssembly = 0;
    for (const float thresholdPx : {0.F, 1000.F}) {
      host->settle(from({0, 0, 9}, thresholdPx));
      for (const Object& object : read(from({0, 0, 9}, thresholdPx))) {
        expectColumn(object.instancePosition, placed, 3);
        if (object.placement == kNone) {
          ++ofAssembly;
          EXPECT_EQ(object.mesh, kNone);
          expectPivot(object, placed);
        } else {
          EXPECT_EQ(object.mesh, asset.placements[object.placement].mesh);
          expectPivot(object, compose(placed, asset.placements[object.placement].transform));
        }
      }
    }
    EXPECT_EQ(ofAssembly > 0, useAssembly);
    host->scene.remove(instance);
  }
}

TEST_F(Objects, ThePivotIsWhereTheArtistPutItHoweverFarTheMeshLiesFromIt) {
  SourceScene scene = makeSquare();
  for (glm::vec3& position : scene.meshes[0].positions) position.y += 12;
  const AssetId crown = check(host->scene.load(cookToSource(scene)));
  ASSERT_NE(host->scene.reader(crown)->asset().meshes[0].origin, Double3{});
  const InstanceId instance = check(host->scene.place(crown, makeTransform({0, -12, 0}), {.mesh = 0}));
  host->settle(from({0, 0, 9}));
  const Transform turned = makeTransform({1, -6, 0}, {1, 0.5, 1}, 0.5);
  check(host->scene.move(instance, turned));
  const Object object = read(from({0, 0, 9}))[0];
  expectPivot(object, turned);
  expectColumn(object.instancePosition, turned, 3);
  EXPECT_THAT(object.local[1], testing::AnyOf(11, 13));
  EXPECT_EQ(object.mesh, 0U);
}

TEST_F(Objects, EveryClusterOfAnInstanceSeesItsUserData) {
  const InstanceId first = check(host->scene.place(wall, {}, {.userData = {1, 2, 3, 4}}));
  const InstanceId second = check(host->scene.place(wall, makeTransform({0, 1, 0})));
  host->settle(from({0, 0, 9}));
  const auto expectData = [&](const UserData& ofFirst, const UserData& ofSecond) {
    for (const Object& object : read(from({0, 0, 9}))) {
      EXPECT_EQ(object.userData, object.instance == first.index ? ofFirst : ofSecond);
    }
  };
  expectData({1, 2, 3, 4}, {});
  host->scene.setUserData(second, {5, 6, 7, 0xffffffff});
  check(host->scene.move(first, makeTransform({0.1, 0, 0}, {1, 1, 1}, 0.1)));
  expectData({1, 2, 3, 4}, {5, 6, 7, 0xffffffff});
}

TEST_F(Objects, MotionLeadsToThePixelOfTheFrameBeforeWithoutJitter) {
  const InstanceId instance = check(host->scene.place(wall, {}));
  for (const bool negativeViewport : {false, true}) {
    const auto selectionAt = [&](const Double3& eye, uint64_t frame) {
      LookAt at = look(eye, {0.6, 0.4, 0});
      at.negativeViewport = negativeViewport;
      Selection selection{.camera = makeCamera(at), .thresholdPx = 0};
      selection.camera.jitterPx = jitterOfFrame(frame);
      return selection;
    };
    const Selection before = selectionAt({0, 0, 9}, 1);
    const Selection now = selectionAt({2, 1, 7}, 2);
    check(host->scene.move(instance, {}));
    host->settle(before);
    check(host->scene.move(instance, makeTransform({0.25, 0.5, 0})));
    for (const Object& object : read(now)) {
      const Double3 position{object.position[0], object.position[1], object.position[2]};
      const Float2 pixel = pixelOf(now.camera, position);
      const Float2 earlier = pixelOf(before.camera, {position[0] - 0.25, position[1] - 0.5, position[2]});
      for (size_t axis = 0; axis < 2; ++axis) EXPECT_NEAR(object.motionPx[axis], earlier[axis] - pixel[axis], 1e-2);
    }
  }
}

TEST(Jitters, AnyTwelveInARowReachEveryQuarterOfThePixel) {
  for (uint64_t first = 0; first < 1000; ++first) {
    std::set<int> quarters;
    for (uint64_t frame = first; frame < first + 12; ++frame) {
      const auto [x, y] = jitterOfFrame(frame);
      ASSERT_LE(std::max(std::abs(x), std::abs(y)), 0.5F);
      quarters.insert((x < 0 ? 1 : 0) + (y < 0 ? 2 : 0));
    }
    ASSERT_EQ(quarters.size(), 4U) << first;
  }
}

TEST_F(Objects, APickNamesWhatAPixelShowsAndWhereItLies) {
  constexpr double kFarMetres = 1e6;
  const uint32_t material = asset.clusters[asset.meshes[asset.placements[kDoor].mesh].clusters.first].material;
  check(host->scene.bindMaterial(wall, material, {.id = 77}));
  const InstanceId instance = check(host->scene.place(wall, makeTransform({kFarMetres, 0, 0})));
  const auto& rows = asset.placements[kDoor].transform.rows;
  const Double3 door{kFarMetres + rows[0][3], rows[1][3], rows[2][3]};
  const Selection selection{.camera = makeCamera(look({kFarMetres + 1, 1, 2}, door)), .thresholdPx = 0};
  host->settle(selection);

  const Pick pick = pickAt(selection, pixelOf(selection.camera, door));
  EXPECT_EQ(pick.instance, instance);
  EXPECT_EQ(pick.placement, kDoor);
  EXPECT_EQ(pick.mesh, asset.placements[kDoor].mesh);
  EXPECT_EQ(pick.materialId, 77U);
  for (size_t axis = 0; axis < 3; ++axis) EXPECT_NEAR(pick.position[axis], door[axis], 1e-3);

  const Double3 brick{kFarMetres + 0.1, 0.05, 0};
  const Pick part = pickAt(selection, pixelOf(selection.camera, brick));
  ASSERT_LT(part.placement, asset.placements.size());
  EXPECT_FALSE(asset.placements[part.placement].separate);
  EXPECT_EQ(pickAt(selection, {0, 0}).instance.index, kNone);
  EXPECT_EQ(pickAt(selection, {65536 + 80, 48}).instance.index, kNone);
}

TEST_F(Objects, APickNeverNamesAnInstanceThatCameAfterIt) {
  const Selection selection = from({0.6, 0.4, 2});
  const InstanceId instance = check(host->scene.place(wall, {}, {.mesh = asset.placements[kDoor].mesh}));
  host->settle(selection);
  const Float2 middle = pixelOf(selection.camera, {0, 0, 0});
  ASSERT_EQ(pickAt(selection, middle).instance, instance);
  host->frame(selection, [&](VkCommandBuffer cmd) {
    EXPECT_FALSE(host->scene.pick(cmd, host->view, 0, 0)) << "it has not been rasterised";
    check(host->scene.rasterise(cmd, host->view));
    check(host->scene.pick(cmd, host->view, static_cast<uint32_t>(middle[0]), static_cast<uint32_t>(middle[1])));
    EXPECT_FALSE(host->scene.pick(cmd, host->view, 0, 0)) << "one a frame";
  });
  host->scene.remove(instance);
  host->frame(selection);
  ASSERT_EQ(check(host->scene.place(wall, {}, {.mesh = 0})).index, instance.index);
  EXPECT_EQ(host->scene.takePick(host->view).value_or(Pick{.instance = instance}).instance.index, kNone);
}

}  // namespace
}  // namespace vgeo::test
