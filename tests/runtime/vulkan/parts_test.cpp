// The parts that need no device.
#include <gtest/gtest.h>
#include <vgeo/camera.h>

#include <cmath>

#include "src/cell_map.h"
#include "src/occlusion_tuner.h"

namespace vgeo {
namespace {

TEST(Cameras, GiveBackTheirScaleAndNearPlaneInEveryConvention) {
  for (int kind = 0; kind < 4; ++kind) {
    const CutCamera cut = cutCameraOf(makeCamera({.eye = {1, 2, 3},
                                                  .target = {1, -5, 3},
                                                  .widthPx = 300,
                                                  .heightPx = 200,
                                                  .nearMetres = 0.25F,
                                                  .farMetres = kind < 2 ? 50 : INFINITY,
                                                  .reversedDepth = kind % 2 == 0}));
    EXPECT_NEAR(cut.projScale, 100 / std::tan(0.5), 1e-3);
    EXPECT_NEAR(cut.nearMetres, 0.25, 1e-6);
    EXPECT_FALSE(cut.orthographic);
  }
  const CutCamera flat =
      cutCameraOf(makeCamera({.widthPx = 300, .heightPx = 200, .orthographicHeightMetres = 8, .farMetres = 9}));
  EXPECT_TRUE(flat.orthographic);
  EXPECT_FLOAT_EQ(flat.projScale, 25);
}

TEST(Cells, StayTightAndWellFilledAndAnEditTouchesFew) {
  constexpr uint32_t kSide = 200;
  const auto memberAt = [](uint32_t slot, double lift) {
    const uint32_t row = slot / kSide;
    const Double3 centre{1. * (slot % kSide), lift, 1. * row};
    return CellMap::Member{CellMap::keyOf(centre, slot), centre, 0.5F, 10, 1};
  };
  CellMap cells;
  for (uint32_t slot = 0; slot < kSide * kSide; ++slot) cells.insert(memberAt(slot, 0));
  EXPECT_LE(cells.cellCount(), kSide * kSide / 64);
  double radii = 0;
  for (const uint32_t cell : cells.takeEdited()) radii += cells.describe(cell).radius;
  EXPECT_LT(radii / cells.cellCount(), 16) << "rows of 128 would give 64";

  cells.replace(memberAt(777, 0).key, memberAt(777, 500));
  EXPECT_LE(cells.takeEdited().size(), 4U);
  for (uint32_t slot = 0; slot < kSide * kSide; ++slot) {
    if (slot % 100 != 0) cells.erase(memberAt(slot, slot == 777 ? 500 : 0).key);
  }
  uint32_t members = 0;
  uint32_t used = 0;
  for (uint32_t cell = 0; cell < cells.cellCount(); ++cell) {
    members += cells.describe(cell).count;
    used += cells.describe(cell).count != 0 ? 1 : 0;
  }
  EXPECT_EQ(members, kSide * kSide / 100);
  EXPECT_LE(used, 12U);
}

/// How many of a period's frames had occlusion on. Times come back two frames late.
uint64_t runPeriod(OcclusionTuner& tuner, uint64_t period, double onMs, double offMs, bool offFits = true) {
  std::vector<bool> settings;
  const uint64_t start = period * OcclusionTuner::kPeriodFrames;
  for (uint64_t i = 0; i < OcclusionTuner::kPeriodFrames; ++i) {
    settings.push_back(tuner.settingFor(start + i));
    if (i < 2) continue;
    const bool on = settings[i - 2];
    tuner.report(start + i - 2, on, on ? onMs : offMs, on || offFits);
  }
  return std::ranges::count(settings, true);
}

TEST(AutoOcclusion, KeepsTheFasterSettingAndFollowsAChange) {
  OcclusionTuner tuner;
  EXPECT_GT(runPeriod(tuner, 0, 1, 2), 590U);
  EXPECT_LT(runPeriod(tuner, 1, 2, 1), 15U);
  EXPECT_GT(runPeriod(tuner, 2, 1, 2), 580U);
}

TEST(AutoOcclusion, StaysOnWhileTheCutOverflowsWithout) {
  OcclusionTuner tuner;
  EXPECT_GT(runPeriod(tuner, 0, 2, 1, false), 590U);
  EXPECT_EQ(runPeriod(tuner, 1, 2, 1, false), OcclusionTuner::kPeriodFrames);
}

}  // namespace
}  // namespace vgeo
