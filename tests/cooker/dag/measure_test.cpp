// The instruments that the other tests trust.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "geometry/bisect.h"
#include "geometry/parallel.h"
#include "geometry/snap.h"
#include "geometry/surface_walk.h"
#include "geometry/weld.h"
#include "measure/deviation.h"
#include "measure/largest_distances.h"
#include "measure/visibility.h"
#include "shapes.h"

namespace vgeo::test {
namespace {

double distanceToEdge(glm::dvec3 p, glm::dvec3 a, glm::dvec3 b) {
  const double along = a == b ? 0 : std::clamp(glm::dot(p - a, b - a) / glm::dot(b - a, b - a), 0.0, 1.0);
  return glm::distance(p, a + along * (b - a));
}

double distanceToTriangle(glm::dvec3 p, const SourceMesh& mesh, size_t triangle) {
  const auto at = [&](size_t k) { return glm::dvec3(mesh.positions[3 * triangle + k % 3]); };
  const glm::dvec3 normal = glm::cross(at(1) - at(0), at(2) - at(0));
  bool inside = normal != glm::dvec3(0);
  double distance = INFINITY;
  for (size_t k = 0; k < 3; ++k) {
    inside = inside && glm::dot(glm::cross(at(k + 1) - at(k), p - at(k)), normal) >= 0;
    distance = std::min(distance, distanceToEdge(p, at(k), at(k + 1)));
  }
  return inside ? std::abs(glm::dot(p - at(0), glm::normalize(normal))) : distance;
}

/// Ordinary triangles, slivers, lines and points.
SourceMesh makeSoup(Dice& dice, int triangles) {
  SourceMesh mesh;
  for (int t = 0; t < triangles; ++t) {
    const glm::vec3 a = dice.inCube(1);
    const glm::vec3 b = t % 11 == 10 ? a : a + dice.inCube(0.5F);
    addTriangle(mesh, {a, b, t % 7 == 6 ? b : b + dice.inCube(t % 3 == 2 ? 0.005F : 0.5F)});
  }
  return mesh;
}

TEST(TriangleIndex, AgreesWithBruteForce) {
  constexpr float kRounding = 1e-4F;
  Dice dice(1);
  for (const int triangles : {1, 4, 5, 17, 64, 65, 150}) {
    const SourceMesh mesh = makeSoup(dice, triangles);
    const TriangleIndex index(mesh.positions, mesh.indices);
    uint32_t hint = 0;
    for (int query = 0; query < 60; ++query) {
      const glm::vec3 point = dice.inCube(query % 4 == 0 ? 5 : 1);
      double nearest = INFINITY;
      for (int t = 0; t < triangles; ++t) nearest = std::min(nearest, distanceToTriangle(point, mesh, t));
      const auto expected = static_cast<float>(nearest);

      const Nearest hit = index.nearest({.point = point}, hint);
      ASSERT_NEAR(hit.distance, expected, kRounding) << triangles;
      ASSERT_NEAR(distanceToTriangle(point, mesh, hit.triangle), expected, kRounding);
      const float quick = index.nearest({.point = point, .closeEnough = 0.3F}, hint).distance;
      ASSERT_TRUE(quick >= expected - kRounding && quick <= std::max(expected, 0.3F) + kRounding);
      ASSERT_EQ(index.nearest({.point = point, .maxDistance = expected / 2}, hint).triangle, kNone);
    }
  }
}

TEST(SurfaceWalk, FindsATriangleThatIsCloseEnoughOrElseTheNearest) {
  Dice dice(1);
  for (const SourceMesh& mesh : {lumpyRing(dice), sheetWithHoles(dice), makeSoup(dice, 200)}) {
    Patch patch = tidy(snapMesh(mesh, {.exponent = -12}).patch);
    sortByPlace(patch);
    const TriangleIndex index(patch.positions(), patch.indices);
    SurfaceWalk walk(patch);
    uint32_t hint = 0;
    constexpr float kRounding = 0.5F;
    for (size_t t = 0; t < patch.triangleCount(); t += 3) {
      const glm::vec3 point = patch.triangle(t)[0] + dice.inCube(200);
      const float closeEnough = dice.between(0, 200);
      const Nearest hit = walk.nearest({.point = point, .closeEnough = closeEnough});
      ASSERT_GE(hit.distance, vgeo::distanceToTriangle(patch.triangle(hit.triangle), point) - kRounding);
      ASSERT_LE(hit.distance, std::max(closeEnough, index.nearest({.point = point}, hint).distance) + kRounding);
    }
  }
}

TEST(Bisect, SplitsALongListAtTheRankAndLosesNoItem) {
  Dice dice(1);
  std::vector<Item> items(1'100'000);
  for (uint32_t i = 0; i < items.size(); ++i) items[i] = {{i % 3 == 0 ? i : dice.below(items.size()), 0, 0}, i};
  constexpr size_t kLeft = 400'000;
  bisect(items, kLeft);
  float highestLeft = 0;
  float lowestRight = INFINITY;
  std::vector<bool> seen(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    if (i < kLeft) highestLeft = std::max(highestLeft, items[i].point.x);
    if (i >= kLeft) lowestRight = std::min(lowestRight, items[i].point.x);
    seen[items[i].id] = true;
  }
  EXPECT_LE(highestLeft, lowestRight);
  EXPECT_EQ(std::ranges::count(seen, false), 0);
}

TEST(Twins, AreTheTrianglesAtTheSamePlaces) {
  const std::vector<uint32_t> places{0, 1, 2, 3, 1};
  const Twins twins = findTwins(std::vector<uint32_t>{3, 1, 2, 0, 1, 2, 2, 0, 4, 1, 3, 2, 0, 1, 3}, places);
  EXPECT_EQ(twins.first, (std::vector<uint32_t>{0, 1, 1, 0, 4}));
  EXPECT_TRUE(twins.exist && twins.winding[1] == twins.winding[2] && twins.winding[0] != twins.winding[3]);
  EXPECT_FALSE(findTwins(std::vector<uint32_t>{0, 1, 2, 0, 1, 3}, places).exist);
}

SourceMesh makeSquare(float z) {
  SourceMesh mesh;
  addGrid(mesh, 1, 1, [&](float u, float v) { return glm::vec3(v - 0.5F, u - 0.5F, z); });
  mesh.normals.assign(mesh.positions.size(), {0, 0, 1});
  return mesh;
}

TEST(TriangleIndex, PassesOverTrianglesThatFaceAway) {
  SourceMesh box;
  addBox(box, {0, 0, 0}, {10, 10, 0.1F});
  const TriangleIndex index(box.positions, box.indices);
  uint32_t hint = 0;
  EXPECT_NEAR(index.nearest({.point = {0, 0, 1}, .facing = {0, 0, 1}}, hint).distance, 0.9F, 1e-5F);
  EXPECT_NEAR(index.nearest({.point = {0, 0, 1}, .facing = {0, 0, -1}}, hint).distance, 1.1F, 1e-5F);
}

TEST(Rasteriser, GivesEachSubsampleOfATiledPlaneToOneTriangle) {
  const OrthoView view{.side = 8, .subsamples = 2};
  Dice dice(1);
  // Corners lie on subsamples' centres, so edges of every slope run through them.
  for (const uint32_t jitter : {1, 2}) {
    std::array<std::array<glm::vec3, 7>, 7> corners{};
    for (int i = 0; i < 49; ++i) {
      const glm::ivec2 place{i / 7 * 4 + dice.below(jitter), i % 7 * 4 + dice.below(jitter)};
      corners[i / 7][i % 7] = glm::vec3((glm::vec2(place) - 11.5F) / 8.F, 0);
    }
    SourceMesh mesh;
    addGrid(mesh, 6, 6, [&](float u, float v) { return corners[std::lround(6 * u)][std::lround(6 * v)]; });
    TriangleScanner scanner(view);
    std::vector<int> hits(256);
    for (size_t i = 0; i < mesh.positions.size(); i += 3) {
      const size_t flip = dice.below(2);
      for (const Fragment& fragment : scanner.scan(scanner.project(
               Corners3{mesh.positions[i], mesh.positions[i + 1 + flip], mesh.positions[i + 2 - flip]}))) {
        ++hits.at(fragment.subsample);
      }
    }
    EXPECT_EQ(hits, std::vector<int>(256, 1));
  }
}

TEST(Rasteriser, OrdersTheLayersOfSheetsThatCrossAtEachSubsample) {
  SourceMesh mesh;
  for (const float slope : {0.3F, -0.3F}) {
    addGrid(mesh, 1, 1, [&](float u, float v) { return glm::vec3(2 * v - 1, 2 * u - 1, slope * (2 * v - 1)); });
  }
  mesh.materials = {0, 0, 1, 1};
  for (const float blueOpacity : {0.5F, 1.F}) {
    const MaterialSampler sampler({{.baseColour = {1, 0, 0, 0.5F}, .alphaMode = AlphaMode::Blend},
                                   {.baseColour = {0, 0, 1, blueOpacity}, .alphaMode = AlphaMode::Blend}},
                                  {});
    const std::vector<Pixel> pixels = rasterise(mesh, sampler, {.side = 2});
    EXPECT_EQ(pixels[0].albedo, glm::vec3(0.5F * (1 - blueOpacity), 0, blueOpacity)) << "blue is in front on the left";
    EXPECT_EQ(pixels[1].albedo, glm::vec3(0.5F, 0, 0.5F * blueOpacity));
  }
}

TEST(Rasteriser, CoversByAreaOpacityAndSide) {
  const auto covered = [](const Material& material, float eyeZ) {
    const MaterialSampler sampler({material}, {});
    float sum = 0;
    for (const Pixel& pixel : rasterise(makeSquare(0), sampler, {.toEye = {0, 0, eyeZ}, .side = 16})) {
      sum += pixel.coverage / (16 * 16);
    }
    return sum;
  };
  EXPECT_NEAR(covered({}, 1), 0.25F, 1e-3F);
  EXPECT_EQ(covered({}, -1), 0);
  EXPECT_NEAR(covered({.doubleSided = true}, -1), 0.25F, 1e-3F);
  EXPECT_NEAR(covered({.baseColour = {1, 1, 1, 0.4F}, .alphaMode = AlphaMode::Blend}, 1), 0.1F, 0.01F);
  EXPECT_EQ(covered({.baseColour = {1, 1, 1, 0.4F}, .alphaMode = AlphaMode::Mask}, 1), 0);
}

TEST(Rasteriser, GivesTheSameBitsInAnyNumberOfBands) {
  Dice dice(GTEST_FLAG_GET(random_seed));
  const SourceMesh mesh = sceneOf(ringWithRopesAndSpecks(dice)).meshes[0];
  const MaterialSampler sampler(
      {{.baseColour = {0.9F, 0.3F, 0.1F, 0.4F}, .alphaMode = AlphaMode::Blend, .doubleSided = true}}, {});
  OrthoView view = frame(mesh);
  view.toEye = viewDirection(1);
  view.side = 50;
  view.subsamples = 3;
  const SparsePicture whole = rasteriseInBands(mesh, sampler, view, Normals::Drawn, 1);
  ASSERT_GT(whole.pixels.size(), 50);
  const auto isSame = [](const Pixel& a, const Pixel& b) {
    return a.albedo == b.albedo && a.coverage == b.coverage && a.normal == b.normal;
  };
  for (const uint32_t bands : {2, 7, 50}) {
    const SparsePicture banded = rasteriseInBands(mesh, sampler, view, Normals::Drawn, bands);
    EXPECT_EQ(banded.offsets, whole.offsets) << bands;
    EXPECT_TRUE(std::ranges::equal(banded.pixels, whole.pixels, isSame)) << bands;
  }
}

TEST(LargestDistances, AreTheLargestOfAllOrElseTheFloor) {
  Dice dice(GTEST_FLAG_GET(random_seed));
  const SourceMesh ring = lumpyRing(dice);
  const TriangleIndex index(ring.positions, ring.indices);
  std::vector<glm::vec3> points;
  std::vector<float> all;
  uint32_t hint = 0;
  for (size_t i = 0; i < 5000; ++i) {
    points.push_back(ring.positions[i * ring.positions.size() / 5000] * dice.between(0.8F, 1.2F));
    all.push_back(index.nearest({.point = points.back()}, hint).distance);
  }
  std::ranges::sort(all, std::greater());
  for (const float floor : {0.F, all[20], 2 * all[0]}) {
    const std::vector<float> largest = largestDistances(points, index, 40, floor);
    ASSERT_EQ(largest.size(), 40);
    for (size_t i = 0; i < largest.size(); ++i) EXPECT_NEAR(largest[i], std::max(all[i], floor), 1e-5F * all[0]) << i;
  }
  EXPECT_EQ(largestDistances({}, index, 2, 3), (std::vector{3.F, 3.F}));
}

TEST(Exposure, IsOneOnABoxNothingInsideItAndTwoOnASheetWithTwoSides) {
  const MaterialSampler sampler({{.doubleSided = true}}, {});
  const auto meanExposure = [&](const SourceMesh& mesh, uint32_t fromTriangle, uint32_t toTriangle) {
    const Surface surface{mesh, sampler};
    std::vector<SurfacePoint> points = sampleSurface(surface, 1000);
    std::erase_if(points, [&](const SurfacePoint& p) { return p.triangle < fromTriangle || p.triangle >= toTriangle; });
    const std::vector<float> exposures = OutsideViews(surface).exposures(surface, points);
    return std::accumulate(exposures.begin(), exposures.end(), 0.F) / static_cast<float>(exposures.size());
  };
  SourceMesh boxes;
  addBox(boxes, {0, 0, 0}, {1, 1, 1});
  const auto outer = static_cast<uint32_t>(boxes.triangleCount());
  addBox(boxes, {0, 0, 0}, {0.7F, 0.7F, 0.7F});
  EXPECT_NEAR(meanExposure(boxes, 0, outer), 1, 0.1);
  EXPECT_EQ(meanExposure(boxes, outer, 2 * outer), 0);
  EXPECT_NEAR(meanExposure(makeSquare(0), 0, 2), 2, 0.1);
}

TEST(Patch, AppendsTrianglesWithOrWithoutBakedChannels) {
  const Patch plain = snapMesh(makeSquare(0), {.exponent = -8}).patch;
  Patch baked(plain.format, true);
  baked.append(plain);
  baked.append(plain);
  ASSERT_EQ(baked.triangleCount(), 2 * plain.triangleCount());
  for (size_t t = 0; t < baked.triangleCount(); ++t) {
    EXPECT_EQ(baked.triangle(t), plain.triangle(t % plain.triangleCount()));
    EXPECT_EQ(baked.bakedColour(baked.indices[3 * t]), glm::vec4(1));
  }
}

TEST(SideTask, DoesItsWorkOnAnyNumberOfThreadsAndPassesOnWhatItThrows) {
  for (const unsigned threads : {1, 2}) {
    withThreads(threads, [] {
      std::vector<int> done;
      SideTask task;
      task.start([&] { done.push_back(1); });
      task.start([&] { done.push_back(2); });
      task.wait();
      EXPECT_EQ(done, (std::vector{1, 2}));
      task.start([] { throw std::runtime_error("failed"); });
      EXPECT_THROW(task.wait(), std::runtime_error);
      task.start([] { throw std::runtime_error("never waited for"); });
    });
  }
}

TEST(Deviation, IsTheDistanceBothWays) {
  const MaterialSampler sampler({Material{}}, {});
  const SourceMesh square = makeSquare(0);
  SourceMesh withExtra = makeSquare(0.25F);
  EXPECT_NEAR(measureDeviation({square, sampler}, {withExtra, sampler}, 1000).p99, 0.25F, 1e-5F);
  addTriangle(withExtra, {{{0, 0, 2}, {0.4F, 0, 2}, {0, 0.4F, 2}}});
  EXPECT_NEAR(measureDeviation({square, sampler}, {withExtra, sampler}, 1000).max, 2, 1e-5F);
  EXPECT_NEAR(measureDeviation({withExtra, sampler}, {square, sampler}, 1000).max, 2, 1e-5F);
}

}  // namespace
}  // namespace vgeo::test
