// The section ASMB, and the file of its own that an assembly is.
#include <gmock/gmock.h>
#include <vgeo/asset_reader.h>
#include <vgeo/asset_writer.h>
#include <vgeo/validate.h>

#include <algorithm>

#include "support/random_asset.h"
#include "support/value_of.h"

namespace vgeo {
namespace {

using test::valueOf;
using testing::HasSubstr;

Result<AssetReader> openBytes(std::vector<uint8_t> file) {
  return AssetReader::open(makeMemorySource("kit.vgeo", std::move(file)));
}

std::string faultOf(const auto& result) { return result ? "accepted" : result.error().message; }

class AssemblyFile : public testing::Test {
 protected:
  AssemblyFile() {
    for (uint32_t blob = 0; blob < asset.blobs.size(); ++blob) blobs.push_back(valueOf(reader.readBlob(blob)));
  }

  std::string faultWith(void (*damage)(Assembly&)) const {
    Asset damaged = asset;
    damage(damaged.assembly);
    return faultOf(openBytes(writeAsset(damaged, blobs)));
  }

  std::string faultInside(void (*damage)(Asset&)) const {
    Asset damaged = reader.assembly()->asset();
    damage(damaged);
    return faultOf(validateAssembly(asset, damaged));
  }

  AssetReader reader = valueOf(openBytes(test::makeRandomAssembly(1, 4)));
  const Asset& asset = reader.asset();
  std::vector<std::vector<uint8_t>> blobs;
};

TEST_F(AssemblyFile, KeepsItsRunsAndMarksThePlacementsThatTheyLeaveOut) {
  EXPECT_TRUE(valueOf(openBytes(writeAsset(asset, blobs))).asset() == asset);
  EXPECT_EQ(asset.assembly.runs.at(0).parts.count, kMaxRunParts);
  for (size_t i = 0; i < asset.placements.size(); ++i) EXPECT_EQ(asset.placements[i].separate, i % 40 == 0) << i;
}

TEST_F(AssemblyFile, OpensAsAFileOfItsOwn) {
  const AssetReader inner = valueOf(AssetReader::open(reader.assemblySource()));
  EXPECT_TRUE(inner.asset() == reader.assembly()->asset());
  for (uint32_t page = 0; page < inner.asset().pages.size(); ++page) EXPECT_TRUE(inner.readPage(page)) << page;
  std::array<uint8_t, 2> bytes{};
  EXPECT_THAT(faultOf(inner.source().read(inner.source().size() - 1, bytes)), HasSubstr("past its end"));
}

TEST_F(AssemblyFile, WithoutTheSectionNoPlacementIsSeparate) {
  Asset plain = asset;
  plain.assembly = {};
  const AssetReader reopened = valueOf(openBytes(writeAsset(plain, blobs)));
  EXPECT_EQ(reopened.assembly(), nullptr);
  EXPECT_EQ(reopened.assemblySource(), nullptr);
  EXPECT_TRUE(std::ranges::none_of(reopened.asset().placements, &Placement::separate));
}

TEST_F(AssemblyFile, IsRefusedWithDamagedRunsOrParts) {
  EXPECT_THAT(faultWith([](Assembly& a) { ++a.blob; }), HasSubstr("its blob is out of range"));
  EXPECT_THAT(faultWith([](Assembly& a) { ++a.runs[1].parts.first; }), HasSubstr("don't follow"));
  EXPECT_THAT(faultWith([](Assembly& a) { a.runs.back().parts.count = 0; }), HasSubstr("don't follow"));
  EXPECT_THAT(faultWith([](Assembly& a) { ++a.runs.back().parts.count; }), HasSubstr("don't follow"));
  EXPECT_THAT(faultWith([](Assembly& a) {
                a.runs[0].parts.count += a.runs[1].parts.count;
                a.runs.erase(a.runs.begin() + 1);
              }),
              HasSubstr("too many"));
  EXPECT_THAT(faultWith([](Assembly& a) { a.runs.pop_back(); }), HasSubstr("belong to no run"));
  EXPECT_THAT(faultWith([](Assembly& a) { a.parts[3] = a.parts[200]; }), HasSubstr("named twice"));
  EXPECT_THAT(faultWith([](Assembly& a) { a.parts[3] = kNone; }), HasSubstr("out of range"));
  EXPECT_THAT(faultWith([](Assembly& a) { a.runs[0].cluster = kNone; }), HasSubstr("one run of parts for each"));
}

TEST_F(AssemblyFile, IsRefusedByNameIfItsBlobIsNoAsset) {
  EXPECT_THAT(faultWith([](Assembly& a) { a.blob = 0; }), HasSubstr("kit.vgeo: its assembly"));
  blobs[asset.assembly.blob].pop_back();
  EXPECT_THAT(faultWith([](Assembly&) {}), HasSubstr("kit.vgeo: its assembly"));
}

TEST_F(AssemblyFile, MustFitTheAssetThatHoldsIt) {
  EXPECT_EQ(faultInside([](Asset&) {}), "accepted");
  EXPECT_THAT(faultInside([](Asset& a) { a.meshes.emplace_back(); }), HasSubstr("not one plain mesh"));
  EXPECT_THAT(faultInside([](Asset& a) { a.assembly.blob = 0; }), HasSubstr("not one plain mesh"));
  EXPECT_THAT(faultInside([](Asset& a) { a.materials.emplace_back(); }), HasSubstr("other materials"));
  EXPECT_THAT(faultInside([](Asset& a) { a.materials[0].standsFor = 0; }), HasSubstr("other materials"));
  EXPECT_THAT(faultInside([](Asset& a) { a.clusters.back().producer = kNone; }), HasSubstr("parts in its root"));
  EXPECT_THAT(faultInside([](Asset& a) { a.clusters[0].producer = 0; }), HasSubstr("one run of parts for each"));
}

}  // namespace
}  // namespace vgeo
