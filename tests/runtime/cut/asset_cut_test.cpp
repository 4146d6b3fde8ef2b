// The cut of a whole asset through its assembly, and its checkers.
#include <gtest/gtest.h>
#include <vgeo/asset_cut.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "support/random_asset.h"
#include "support/value_of.h"

namespace vgeo {
namespace {

using Placements = std::vector<uint32_t>;

AssetReader openKit(uint32_t seed) {
  return test::valueOf(AssetReader::open(makeMemorySource("kit.vgeo", test::makeRandomAssembly(seed, 12))));
}

/// As streaming leaves them: the roots are there, and a group only if all that consume its output are.
std::vector<uint8_t> randomResidency(const Asset& asset, std::mt19937& random) {
  std::vector<uint8_t> resident(asset.groups.size(), 1);
  for (size_t index = asset.groups.size(); index-- > 0;) {
    const Group& group = asset.groups[index];
    if (group.method != Method::Root && random() % 8 == 0) resident[index] = 0;
    for (uint32_t cluster = group.clusters.first; cluster < group.clusters.end() && resident[index] == 0; ++cluster) {
      if (asset.clusters[cluster].producer != kNone) resident[asset.clusters[cluster].producer] = 0;
    }
  }
  return resident;
}

size_t countSeparate(const Asset& asset) { return std::ranges::count_if(asset.placements, &Placement::separate); }

TEST(AssetCuts, AreWholeInEveryStepForAnyEyeBandAndResidency) {
  int mixed = 0;
  int blended = 0;
  for (uint32_t seed = 1; seed <= 4; ++seed) {
    const AssetReader reader = openKit(seed);
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) { return low + (high - low) * (random() % 4096) / 4096; };
    for (int trial = 0; trial < 30; ++trial) {
      Transform transform;
      for (auto& row : transform.rows) std::ranges::generate(row, [&] { return between(-2, 2); });
      const CutCamera camera{.eye = {between(-30, 30), between(-30, 30), between(-30, 30)}, .projScale = 1000};
      const Band band{static_cast<float>(std::exp2(between(-4, 3))), trial % 3 == 0 ? 1.F : 3.F};
      const std::vector<uint8_t> meshes = randomResidency(reader.asset(), random);
      const std::vector<uint8_t> assembly = randomResidency(reader.assembly()->asset(), random);
      const AssetResidency resident = trial % 2 == 0 ? AssetResidency{} : AssetResidency{meshes, assembly};
      const AssetCut cut = selectAssetCut(reader, transform, camera, band, resident);
      for (uint32_t step = 0; step < kBlendSteps; step += 9) {
        ASSERT_EQ(findHoles(reader, cut, step), Placements{}) << seed << ", " << trial << ", " << step;
        ASSERT_EQ(findOverlaps(reader, cut, step), Placements{}) << seed << ", " << trial << ", " << step;
      }
      mixed += !cut.assembly.empty() && cut.parts.size() > countSeparate(reader.asset()) ? 1 : 0;
      blended += clustersInStep(cut.assembly, 0) != clustersInStep(cut.assembly, kBlendSteps - 1) ? 1 : 0;
    }
  }
  EXPECT_GT(mixed, 20) << "too few cuts had both parts and clusters of the assembly";
  EXPECT_GT(blended, 20);
}

TEST(AssetCuts, RunFromEveryPartToTheRootAndTheSeparatePartsAlone) {
  const AssetReader reader = openKit(1);
  const AssetCut finest = selectAssetCut(reader, {}, kErrorCamera, {0});
  EXPECT_TRUE(finest.assembly.empty());
  EXPECT_EQ(finest.parts.size(), reader.asset().placements.size());
  const AssetCut coarsest = selectAssetCut(reader, {}, kErrorCamera, {1e9F});
  EXPECT_EQ(coarsest.assembly.size(), reader.assembly()->asset().groups.back().clusters.count);
  EXPECT_EQ(coarsest.parts.size(), countSeparate(reader.asset()));
  EXPECT_LT(countTriangles(reader, coarsest) * 50, countTriangles(reader, finest));
}

TEST(AssetCuts, TheCheckersNameAPartThatIsMissingTornOrDoubled) {
  const AssetReader reader = openKit(1);
  const AssetCut whole = selectAssetCut(reader, {}, kErrorCamera, {0});
  AssetCut cut = whole;
  cut.parts[7].clusters.pop_back();
  cut.parts[8].clusters[0].endStep = 10;
  cut.parts.erase(cut.parts.begin());
  EXPECT_EQ(findHoles(reader, cut, 9), (Placements{0, 7}));
  EXPECT_EQ(findHoles(reader, cut, 10), (Placements{0, 7, 8}));
  EXPECT_EQ(findOverlaps(reader, cut), Placements{});

  cut = whole;
  cut.parts.push_back(whole.parts[3]);
  const Mesh& mesh = reader.asset().meshes[reader.asset().placements[5].mesh];
  cut.parts[5].clusters.push_back({mesh.clusters.end() - 1, 0, kBlendSteps});
  EXPECT_EQ(findOverlaps(reader, cut), (Placements{3, 5}));
  EXPECT_EQ(findHoles(reader, cut), Placements{});
}

TEST(AssetCuts, TheCheckersNameThePartsThatAnAssemblyMissesOrCoversAgain) {
  const AssetReader reader = openKit(1);
  const AssetCut finest = selectAssetCut(reader, {}, kErrorCamera, {0});
  const AssetCut coarsest = selectAssetCut(reader, {}, kErrorCamera, {1e9F});
  Placements merged = reader.asset().assembly.parts;
  std::ranges::sort(merged);
  EXPECT_EQ(findHoles(reader, {coarsest.parts, {}}), merged);
  EXPECT_EQ(findOverlaps(reader, {finest.parts, coarsest.assembly}), merged);

  AssetCut cut = coarsest;
  cut.parts.push_back(finest.parts[1]);
  EXPECT_EQ(findOverlaps(reader, cut), Placements{1});
  cut = coarsest;
  cut.assembly.push_back(cut.assembly[0]);
  EXPECT_FALSE(findOverlaps(reader, cut).empty());

  // A source cluster of the assembly is no picture of its parts.
  const PartRun& run = reader.asset().assembly.runs.back();
  Placements inRun(partsOf(reader.asset(), run.cluster).begin(), partsOf(reader.asset(), run.cluster).end());
  std::ranges::sort(inRun);
  cut = {finest.parts, {{run.cluster, 0, kBlendSteps}}};
  std::erase_if(cut.parts, [&](const PartCut& part) { return std::ranges::binary_search(inRun, part.placement); });
  EXPECT_EQ(findHoles(reader, cut), inRun);
}

}  // namespace
}  // namespace vgeo
