// Maps that are packed into one, and maps that can be read in two ways.
#include "cooker/import/import_fixture.h"
#include "image/bitmap.h"
#include "import/material_maps.h"
#include "import/packed_uvs.h"

namespace vgeo::test {
namespace {

using Texels = std::vector<uint8_t>;

class PackMaps : public Import {
 protected:
  /// One row of grey texels.
  Texture grey(const Texels& values) {
    Bitmap bitmap{static_cast<uint32_t>(values.size()), 1};
    for (const uint8_t value : values) bitmap.rgba.insert(bitmap.rgba.end(), {value, value, value, 255});
    return {context.images.addEmbedded(encodePng(bitmap), "map", "the map")};
  }
  Texels texelsOf(const Texture& texture) const { return decodeImage(context.images.image(texture.image).bytes)->rgba; }

  ImportContext context{folder.write("model.obj", "unread"), settings};
};

/// Two meshes that share the first material. The second also has the second.
SourceScene tiledScene(float firstReach, float secondReach) {
  const auto tiled = [](float scale) {
    return Material{.baseColourTexture = {.image = 0, .uvTransform = {scale, 0, 0.25F, 0, scale, 0.5F}}};
  };
  return {.meshes = {{.uvSets = {{{firstReach, 0}}}, .materials = {0}},
                     {.uvSets = {{{0, secondReach}}}, .materials = {0, 1}}},
          .materials = {tiled(100), tiled(1)}};
}

TEST(PackedUvs, FillTheirRangeAndEveryTextureStillMeetsTheSameTexel) {
  SourceScene scene = tiledScene(0.01F, 0.06F);
  spreadPackedUvs(scene);
  EXPECT_EQ(scene.meshes[0].uvSets[0][0].x, 0.16F);
  EXPECT_EQ(scene.meshes[1].uvSets[0][0].y, 0.96F);
  EXPECT_THAT(scene.materials[0].baseColourTexture.uvTransform, ElementsAre(6.25, 0, 0.25, 0, 6.25, 0.5));
  EXPECT_THAT(scene.materials[1].baseColourTexture.uvTransform, ElementsAre(0.0625, 0, 0.25, 0, 0.0625, 0.5));
}

TEST(PackedUvs, AnArtistsTilingStaysAsItIs) {
  SourceScene scene = tiledScene(0.01F, 0.4F);
  spreadPackedUvs(scene);
  EXPECT_EQ(scene.meshes[0].uvSets[0][0].x, 0.01F);
  EXPECT_EQ(scene.materials, tiledScene(0, 0).materials);
}

TEST_F(PackMaps, TheSmallerMapIsStretchedAndGlossIsInverted) {
  EXPECT_EQ(texelsOf(packMetalRoughness(grey({0, 200}), grey({10, 20, 30, 40}), true, context)),
            (Texels{255, 245, 0, 255, 255, 235, 50, 255, 255, 225, 150, 255, 255, 215, 200, 255}));
}

TEST_F(PackMaps, AnAbsentMapLeavesItsFactorToHold) {
  EXPECT_EQ(texelsOf(packMetalRoughness(grey({7}), {}, true, context)), (Texels{255, 255, 7, 255}));
  EXPECT_EQ(texelsOf(packMetalRoughness({}, grey({7}), false, context)), (Texels{255, 7, 255, 255}));
  EXPECT_EQ(packMetalRoughness({}, {}, false, context), Texture());
}

TEST_F(PackMaps, OneImageForBothIsPackedAlready) {
  const Texture both = grey({7});
  EXPECT_EQ(packMetalRoughness(both, both, false, context), both);
}

TEST_F(PackMaps, AMapThatCantBeDecodedIsAWarning) {
  Texels cutShort = context.images.image(grey({1, 2, 3}).image).bytes;
  cutShort.resize(cutShort.size() - 20);
  const Texture damaged{context.images.addEmbedded(cutShort, "rust", "the map")};
  EXPECT_EQ(packMetalRoughness(damaged, grey({7}), false, context), Texture());
  EXPECT_THAT(context.log.warnings(), ElementsAre(AllOf(HasSubstr("rust"), HasSubstr("left out"))));
}

}  // namespace
}  // namespace vgeo::test
