// The six rules on structures that are large enough to be sampled sparsely, or to need groups with an inside.
#include "cooker/dag/rules.h"
#include "cooker/dag/structures.h"
#include "measure/samples.h"

namespace vgeo::test {
namespace {

constexpr std::array kKinds{
    Kind{"Railings", manyRailings, true},
    Kind{"RailingsOnTerrain", railingsOnLargeTerrain, false},
    Kind{"Bricks", [](Dice& dice) { return blockOfBricks(dice, 13); }, true},
    Kind{"Scaffold", [](Dice& dice) { return latticeOfPoles(dice, 9); }, true},
};

class LargeRules : public testing::TestWithParam<Kind> {};

TEST_P(LargeRules, Hold) { expectRulesHold(GetParam()); }

INSTANTIATE_TEST_SUITE_P(, LargeRules, testing::ValuesIn(kKinds), testing::PrintToStringParamName());

TEST(LargeRailings, HaveAFirstLevelThatIsSampledSparsely) {
  Dice dice(1);
  EXPECT_LT(samplesPerTriangle(manyRailings(dice).triangleCount() / 2), kSparseSamples);
  EXPECT_LT(samplesPerTriangle(railingsOnLargeTerrain(dice).triangleCount() / 2), kSparseSamples);
}

}  // namespace
}  // namespace vgeo::test
