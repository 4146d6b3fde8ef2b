// Each check is shown a file that breaks its rule alone, with checksums that hold.
#include "inspect/verify.h"

#include <gmock/gmock.h>

#include "cooker/inspect/rewrite.h"
#include "cooker/inspect/shapes.h"
#include "support/cooking.h"

namespace vgeo::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr uint32_t kSide = 48;

void flipFirstTriangle(ClusterData& data) { std::swap(data.corners[0], data.corners[1]); }

uint32_t firstCoarseCluster(const Asset& asset) { return asset.levels[1].clusters.first; }

TEST(Verify, PassesClosedOpenAndLockedMeshes) {
  EXPECT_THAT(verifyAsset(cookToReader(makeRing(kSide))), IsEmpty());
  EXPECT_THAT(verifyAsset(cookToReader(makeSheet(kSide))), IsEmpty());
  EXPECT_THAT(verifyAsset(cookToReader(makeSheet(kSide), {.lockBorder = true})), IsEmpty());
}

TEST(Verify, PassesARewriteThatChangesNothing) {
  const AssetReader good = cookToReader(makeRing(kSide));
  EXPECT_THAT(verifyAsset(rewrite(good, good.asset(), firstCoarseCluster(good.asset()), [](ClusterData&) {})),
              IsEmpty());
}

TEST(Verify, FindsAFlippedBitInAnyBlob) {
  SourceScene scene = makeSheet(kSide);
  scene.images.push_back({"unread.png", "image/png", {1, 2, 3, 4}});
  scene.materials[0].normalTexture.image = 0;
  const std::vector<uint8_t> good = cookSource(scene).bytes;
  const std::vector<Blob> blobs = open(good).asset().blobs;
  ASSERT_GE(blobs.size(), 2U);
  for (const Blob& blob : blobs) {
    std::vector<uint8_t> bytes = good;
    bytes[good.size() - blobs.back().offset - blobs.back().bytes + blob.offset] ^= 1;
    EXPECT_THAT(verifyAsset(open(bytes)), Contains(AllOf(HasSubstr("bad.vgeo"), HasSubstr("checksum"))));
  }
  Asset asset = open(good).asset();
  ++asset.images[0].hash;
  EXPECT_THAT(verifyAsset(rewrite(open(good), asset)), Contains(HasSubstr("unread.png")));
}

TEST(Verify, FindsAHoleInACoarseLevelOfAClosedMesh) {
  const AssetReader good = cookToReader(makeRing(kSide));
  EXPECT_THAT(verifyAsset(rewrite(good, good.asset(), firstCoarseCluster(good.asset()), flipFirstTriangle)),
              Contains(HasSubstr("can crack")));
}

TEST(Verify, FindsASharedEdgeThatMovedInAnOpenMesh) {
  const AssetReader good = cookToReader(makeSheet(2 * kSide));
  const Asset& asset = good.asset();
  // Some coarse clusters touch no other group, and may move as far as this check can tell.
  size_t found = 0;
  for (uint32_t victim = firstCoarseCluster(asset); victim < firstCoarseCluster(asset) + 6; ++victim) {
    const auto lift = [&](ClusterData& data) { liftAll(data, 1); };
    found += testing::Value(verifyAsset(rewrite(good, asset, victim, lift)), Contains(HasSubstr("which it shares")));
  }
  EXPECT_GE(found, 3U);
}

TEST(Verify, HoldsALockedMeshToItsBorder) {
  const AssetReader free = cookToReader(makeSheet(kSide));
  Asset asset = free.asset();
  asset.meshes[0].borderLocked = true;
  EXPECT_THAT(verifyAsset(rewrite(free, asset)), Contains(HasSubstr("the border is locked")));
}

TEST(Verify, FindsALargeRoot) {
  const AssetReader locked = cookToReader(makeSheet(kSide), {.lockBorder = true});
  Asset asset = locked.asset();
  asset.meshes[0].borderLocked = false;
  EXPECT_THAT(verifyAsset(rewrite(locked, asset)), Contains(HasSubstr("its root has")));
}

TEST(Verify, FindsBoundsThatMissAVertex) {
  const AssetReader good = cookToReader(makeRing(kSide));
  const auto faultsWith = [&](const std::function<void(Asset&)>& change) {
    Asset asset = good.asset();
    change(asset);
    return verifyAsset(rewrite(good, asset));
  };
  EXPECT_THAT(faultsWith([](Asset& a) { a.groups[0].cullBounds.radius /= 2; }), Contains(HasSubstr("group's culling")));
  EXPECT_THAT(faultsWith([](Asset& a) { a.groups[0].lodBounds.radius /= 2; }), Contains(HasSubstr("LOD sphere")));
  EXPECT_THAT(faultsWith([](Asset& a) { a.meshes[0].cullBounds.radius /= 2; }), Contains(HasSubstr("mesh's culling")));
  EXPECT_THAT(faultsWith([](Asset& a) { a.meshes[0].boundsMax[1] -= 0.1F; }), Contains(HasSubstr("mesh's box")));
}

TEST(VerifyAgainstSource, MeasuresSeveralCutsAndPassesTheTrueSource) {
  const Verification verdict = verifyAgainstSource(cookToReader(makeRing(kSide)), makeRing(kSide));
  EXPECT_THAT(verdict.faults, IsEmpty());
  ASSERT_GE(verdict.measurements.size(), 3U);
  EXPECT_EQ(verdict.measurements.front().error, 0);
  EXPECT_EQ(verdict.measurements.front().triangles, 2 * kSide * kSide);
  EXPECT_GT(verdict.measurements.back().p999, 0.001);
  EXPECT_NEAR(verdict.measurements.back().coverage, 1, 0.3);
}

TEST(VerifyAgainstSource, FindsAnErrorThatIsStatedTooLow) {
  const AssetReader good = cookToReader(makeRing(kSide));
  Asset asset = withErrorsDividedBy(good.asset(), 8);
  const AssetReader boastful = rewrite(good, asset);
  EXPECT_THAT(verifyAsset(boastful), IsEmpty());
  EXPECT_THAT(verifyAgainstSource(boastful, makeRing(kSide)).faults, Contains(HasSubstr("99.9% of it")));

  for (Group& group : asset.groups) group.bound = Bound::Loose;
  EXPECT_THAT(verifyAgainstSource(rewrite(good, asset), makeRing(kSide)).faults, Contains(HasSubstr("99% of it")));
}

TEST(VerifyAgainstSource, FindsAnAssemblyWhoseErrorIsStatedTooLow) {
  SourceScene scene = makeRing(8);
  scene.placements.resize(6, scene.placements[0]);
  for (size_t i = 0; i < scene.placements.size(); ++i) scene.placements[i].transform.rows[1][3] = 0.4 * i;
  const AssetReader good = cookToReader(scene);
  const AssetReader boastful = rewrite(*good.assembly(), withErrorsDividedBy(good.assembly()->asset(), 8));
  std::vector<std::vector<uint8_t>> blobs(good.asset().blobs.size());
  for (uint32_t blob = 0; blob < blobs.size(); ++blob) blobs[blob] = valueOf(good.readBlob(blob));
  std::vector<uint8_t>& inner = blobs[good.asset().assembly.blob];
  inner.resize(boastful.source().size());
  ASSERT_TRUE(boastful.source().read(0, inner));
  EXPECT_THAT(verifyAgainstSource(open(writeAsset(good.asset(), blobs)), scene).faults,
              Contains(HasSubstr("its assembly at error")));
}

TEST(VerifyAgainstSource, RefusesAnotherModel) {
  const AssetReader ring = cookToReader(makeRing(16));
  EXPECT_THAT(verifyAgainstSource(ring, makeSheet(16)).faults, Contains(HasSubstr("must lie within")));
  SourceScene moved = makeRing(16);
  moved.placements[0].transform.rows[0][3] = 1;
  EXPECT_THAT(verifyAgainstSource(ring, moved).faults, Contains(HasSubstr("is not where the source has it")));
}

TEST(VerifyAgainstSource, PassesOverAMeshWithoutArea) {
  SourceScene scene = makeRing(16);
  scene.meshes.push_back({.name = "dot", .positions = {{1, 1, 1}}, .indices = {0, 0, 0}, .materials = {0}});
  scene.placements.insert(scene.placements.begin(), {.name = "dot", .mesh = 1});
  EXPECT_THAT(verifyAgainstSource(cookToReader(scene), scene).faults, IsEmpty());
}

}  // namespace
}  // namespace vgeo::test
