// A short, repeatable pass over every fuzz target that needs no libFuzzer.
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "fuzz/targets.h"

namespace vgeo::fuzz {
namespace {

void mutate(std::string& input, std::mt19937& random) {
  using namespace std::string_view_literals;
  constexpr std::array kWords{"\0\0\0\0"sv, "\xff\xff\xff\xff"sv, "\xff\xff\xff\x7f"sv, "\0\0\xc0\x7f"sv,
                              "\xff\xff\x7f\x7f"sv};
  constexpr std::array kNumbers{"0",     "1",          "2",    "3",   "7",    "-1", "255",
                                "65536", "4294967295", "1e30", "0.5", "null", "[]"};
  if (input.empty()) return;
  const size_t at = random() % input.size();
  const size_t length = 1 + random() % 8;
  const size_t digit = input.find_first_of("0123456789", at);
  switch (random() % 8) {
    case 0:
      input.erase(at, length);
      break;
    case 1:
      input.insert(at, input.substr(random() % input.size(), length));
      break;
    case 2:
      input.replace(at, 4, kWords[random() % kWords.size()]);
      break;
    case 3:
    case 4:
      if (digit == std::string::npos) break;
      input.replace(digit, input.find_first_not_of("0123456789", digit) - digit, kNumbers[random() % kNumbers.size()]);
      break;
    default:
      input[at] = static_cast<char>(input[at] ^ 1 << random() % 8);
  }
}

void runSeededPass(const Target& target) {
  constexpr int kRuns = 3000;
  const std::vector<std::string> seeds = target.seeds();
  for (size_t i = 0; i < seeds.size(); ++i) ASSERT_TRUE(target.run(seeds[i])) << "seed " << i;
  std::mt19937 random(1);
  int accepted = 0;
  for (int run = 0; run < kRuns; ++run) {
    std::string input = seeds[run % seeds.size()];
    for (auto count = 1 + random() % 2; count > 0; --count) mutate(input, random);
    accepted += target.run(input);
  }
  EXPECT_GT(accepted, kRuns / 50) << "the mutations stop at the first checks";
  EXPECT_LT(accepted, kRuns * 19 / 20) << "the mutations break nothing";
}

TEST(SeededFuzz, TheReaderSurvives) { runSeededPass(kReader); }
TEST(SeededFuzz, ThePageDecoderSurvives) { runSeededPass(kPage); }
TEST(SeededFuzz, TheGltfNormaliserSurvives) { runSeededPass(kGltf); }
TEST(SeededFuzz, TheTgaDecoderSurvives) { runSeededPass(kTga); }
TEST(SeededFuzz, TheFbxNormaliserSurvives) { runSeededPass(kFbx); }
TEST(SeededFuzz, TheObjReaderSurvives) { runSeededPass(kObj); }
TEST(SeededFuzz, TheMtlReaderSurvives) { runSeededPass(kMtl); }
TEST(SeededFuzz, ThePlyReaderSurvives) { runSeededPass(kPly); }
TEST(SeededFuzz, TheStlReaderSurvives) { runSeededPass(kStl); }

TEST(SeededFuzz, AnInputThatQuotesAssimpsRefusalIsNoFinding) {
  EXPECT_FALSE(kGltf.run(R"({"asset": {"version": "cut short or of another format"}})"));
}

}  // namespace
}  // namespace vgeo::fuzz
