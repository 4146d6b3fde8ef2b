#include "batch/config.h"

#include <gmock/gmock.h>

#include "batch/cgroups.h"
#include "batch/compressor.h"
#include "batch/depfile.h"
#include "scene/cook_error.h"
#include "support/temp_folder.h"

namespace vgeo::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kEveryKey = R"(version = 1
root = true
precision = 0.002
lock-border = true
foliage = "off"
join-plants = false
merge = true
assemble = false
generate-tangents = false
separate-nodes = "Door*"
images = "reference"
include-nodes = "Baum*"
exclude-nodes = ["UCX_*", "Größe"]
max-size = "2 MB"
max-gpu-size = 4096
max-triangles = 1_000

[[material]]
match = "leaf*"
opacity-image = 'maps\leaf mask.png'
alpha-mode = "mask"
alpha-cutoff = 0.25
double-sided = true
vertex-colours = "tint"
)";

AssetSettings settingsOf(const TempFolder& folder, const std::string& model, const SettingsSources& sources = {}) {
  return SettingsResolver(sources).resolve(folder / model).settings;
}

void expectEveryKey(std::string_view text) {
  const TempFolder folder;
  folder.write("vgcook.toml", text);
  const AssetSettings settings = settingsOf(folder, "trees/oak.glb");
  const CookSettings expected{
      .precisionMetres = 0.002,
      .lockBorder = true,
      .foliage = false,
      .joinPlants = false,
      .merge = true,
      .embedImages = false,
      .includeNodes = {"Baum*"},
      .excludeNodes = {"UCX_*", "Größe"},
      .materials = {{"leaf*", "../maps/leaf mask.png", AlphaMode::Mask, 0.25F, true, VertexColours::Tint}},
      .assemble = false,
      .separateNodes = {"Door*"},
      .generateTangents = false};
  EXPECT_EQ(settings.cook, expected);
  EXPECT_EQ(settings.budgets, (Budgets{2'000'000, 4096, 1000}));
}

TEST(Compressors, OneForARoleOutlivesALaterOneForAll) {
  Compressors compressors;
  setCompressor("normal=cp -v {input.dds} {output.dds}", compressors);
  setCompressor("cp {input.dds} {output.dds}", compressors);
  EXPECT_EQ(compressors[static_cast<size_t>(ImageRole::Normal)].words.size(), 4);
  EXPECT_EQ(compressors[static_cast<size_t>(ImageRole::Data)].words.size(), 3);
}

TEST(GroupLimits, AreTheLeastAlongNestedGroups) {
  const TempFolder root;
  root.write("proc/self/cgroup", "0::/ci.slice/job:7\n");
  root.write("sys/fs/cgroup/ci.slice/memory.max", "4096\n");
  root.write("sys/fs/cgroup/ci.slice/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/ci.slice/job:7/memory.max", "max\n");
  root.write("sys/fs/cgroup/ci.slice/job:7/cpu.max", "150000 100000\n");
  EXPECT_EQ(readGroupLimits(root / "").memoryBytes, 4096);
  EXPECT_EQ(readGroupLimits(root / "").cores, 1.5);
}

TEST(GroupLimits, AreReadFromVersion1InAContainer) {
  const TempFolder root;
  root.write("proc/self/cgroup", "5:memory:/docker/1f3a\n4:cpu,cpuacct:/docker/1f3a\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "8192\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(readGroupLimits(root / "").memoryBytes, 8192);
  EXPECT_EQ(readGroupLimits(root / "").cores, GroupLimits().cores);
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
  EXPECT_EQ(readGroupLimits(root / "").cores, 3);
}

TEST(Config, ReadsEveryKey) { expectEveryKey(kEveryKey); }

TEST(Config, ReadsTheSameAsSavedOnWindows) {
  std::string text = "\xef\xbb\xbf";
  for (const char letter : kEveryKey) text += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  expectEveryKey(text);
}

TEST(Config, LayersFoldersThenRulesThenFlags) {
  const TempFolder folder;
  folder.write("vgcook.toml", "merge = true\n");
  folder.write("art/vgcook.toml",
               "root = true\nprecision = 1\nfoliage = false\n[[rule]]\nmatch = 'tiles/*.glb'\nprecision = 2\n");
  folder.write("art/tiles/vgcook.toml", "[[rule]]\nmatch = 'b.*'\nprecision = 3\n");
  EXPECT_EQ(settingsOf(folder, "art/a.glb").cook, (CookSettings{.precisionMetres = 1, .foliage = false}));
  EXPECT_EQ(settingsOf(folder, "art/tiles/a.glb").cook.precisionMetres, 2);
  EXPECT_EQ(settingsOf(folder, "art/tiles/b.glb").cook.precisionMetres, 3);
  EXPECT_EQ(settingsOf(folder, "art/tiles/b.glb", {.flags = {.precisionMetres = 4}}).cook.precisionMetres, 4);
  EXPECT_EQ(settingsOf(folder, "art/tiles/b.glb", {.searchConfigs = false}).cook, CookSettings{});
  EXPECT_EQ(settingsOf(folder, "art/a.glb", {.config = folder / "vgcook.toml"}).cook, CookSettings{.merge = true});
}

TEST(Config, NamesTheLineAndTheCureForAMistake) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"\npercision = 1", ":2: unknown key \"percision\"; did you mean \"precision\"?"},
      {"lock_border = true", "did you mean \"lock-border\"?"},
      {"[[rules]]\nmatch = '*'", "did you mean \"rule\"?"},
      {"[[rule]]\nmacth = '*'", ":2: unknown key \"macth\"; did you mean \"match\"?"},
      {"[[material]]\nmatch = '*'\ndoubleSided = true",
       ":3: unknown key \"doubleSided\"; did you mean \"double-sided\"?"},
      {"zebra = 1", "the keys here are version, root, precision"},
      {"[rule]\nmatch = '*'", "begin each with [[rule]]"},
      {"[[rule]]\nmerge = true", ":1: this table needs a \"match\""},
      {"precision = -1", "must be a length in metres"},
      {"precision = nan", "must be a length in metres"},
      {"precision = '0.1'", "not the text \"0.1\""},
      {"precision = true", "must be a length in metres"},
      {"max-triangles = -5", "must be a whole number"},
      {"max-size = '5 parsecs'", "must be a size"},
      {"[[material]]\nmatch = '*'\nvertex-colours = 'wind'", R"(must be "colour", "tint" or "data")"},
      {"images = true", R"(must be "embed", "reference" or "shared")"},
      {"[[material]]\nmatch = '*'\nopacity-image = \"maps\\tree.png\"", ":3: in double quotes a backslash"},
      {"[[material]]\nmatch = '*'\nopacity-image = \"maps\\leaf.png\"", "use single quotes"},
      {std::string("\xff\xfem\0e\0", 6), "save it as UTF-8"},
      {"version = 2", "needs a newer vgcook"}};
  const TempFolder folder;
  for (const auto& [text, message] : mistakes) {
    const std::filesystem::path path = folder.write("vgcook.toml", text);
    EXPECT_THAT([&] { readConfig(path); },
                ThrowsMessage<CookError>(AllOf(HasSubstr("vgcook.toml"), HasSubstr(message))))
        << text;
  }
}

TEST(Config, MatchesPathsLikeAnIgnoreFile) {
  for (const char* pattern :
       {"*.fbx", "oak?.FBX", "trees/", "big", "trees/*/*.fbx", "**/oak*", R"(trees\big\*)", "/trees", "./trees/**"}) {
    EXPECT_TRUE(matchesPath(pattern, "trees/big/Oak1.fbx")) << pattern;
  }
  for (const char* pattern : {"", "*.glb", "oak", "trees/*.fbx", "big/*", "/big", "tree"}) {
    EXPECT_FALSE(matchesPath(pattern, "trees/big/Oak1.fbx")) << pattern;
  }
}

TEST(Settings, ReadsSizes) {
  EXPECT_EQ(parseBytes("1500"), 1500U);
  EXPECT_EQ(parseBytes("20 MB"), 20'000'000U);
  EXPECT_EQ(parseBytes("1.5GiB"), 3U << 29);
  EXPECT_EQ(parseBytes("4k"), 4096U);
  for (const char* bad : {"", "MB", "-1", "1,5 MB", "nan", "1e30", "3 Mx"}) EXPECT_FALSE(parseBytes(bad)) << bad;
}

TEST(Settings, DescribesEachChangeDifferently) {
  const std::vector<CookSettings> all{{},
                                      {.precisionMetres = 1},
                                      {.lockBorder = true},
                                      {.foliage = false},
                                      {.joinPlants = false},
                                      {.merge = true},
                                      {.assemble = false},
                                      {.generateTangents = false},
                                      {.separateNodes = {"ab"}},
                                      {.embedImages = false},
                                      {.includeNodes = {"ab"}},
                                      {.includeNodes = {"a", "b"}},
                                      {.excludeNodes = {"ab"}},
                                      {.materials = {{"ab"}}},
                                      {.materials = {{"a", "b"}}},
                                      {.materials = {{.pattern = "ab", .alphaMode = AlphaMode::Opaque}}},
                                      {.materials = {{.pattern = "ab", .alphaCutoff = 0}}},
                                      {.materials = {{.pattern = "ab", .doubleSided = false}}},
                                      {.materials = {{.pattern = "ab", .vertexColours = VertexColours::Colour}}},
                                      {.materials = {{.pattern = "ab", .vertexColours = VertexColours::Data}}}};
  std::set<std::string> texts;
  for (const CookSettings& settings : all) texts.insert(describeSettings(settings));
  EXPECT_EQ(texts.size(), all.size());
}

TEST(Depfile, EscapesWhatMakeAndNinjaWouldRead) {
  EXPECT_EQ(escapeForDepfile(R"(a b#c$d:e\ f\g)"), R"(a\ b\#c$$d\:e\\\ f\g)");
  EXPECT_THROW(escapeForDepfile("a\nb: c"), CookError);
}

}  // namespace
}  // namespace vgeo::test
