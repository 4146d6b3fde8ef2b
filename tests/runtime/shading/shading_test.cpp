// The CPU's side of vgeo::shading. The sample game and vgview draw with it.
#include <gtest/gtest.h>
#include <vgeo/cascades.h>
#include <vgeo/surface.h>
#include <vgeo/surface_layout.h>

#include <algorithm>
#include <cmath>

#include "support/value_of.h"

namespace vgeo::test {
namespace {

constexpr CascadeOptions kSun{.towardSun = {3, 4, 1}, .count = 3, .rangeMetres = 90, .sidePx = 512};

Selection lookFrom(const Double3& eye, double yaw) {
  const Double3 target{eye[0] + std::sin(yaw), eye[1], eye[2] - std::cos(yaw)};
  return {.camera = makeCamera({.eye = eye, .target = target, .widthPx = 1600, .heightPx = 900})};
}

/// Of an orthographic camera.
Double3 clipOf(const Camera& camera, const Double3& point) {
  Double3 clip{};
  for (size_t row = 0; row < 3; ++row) {
    clip[row] = camera.clipFromRelative[12 + row];
    for (size_t c = 0; c < 3; ++c) clip[row] += camera.clipFromRelative[4 * c + row] * (point[c] - camera.eye[c]);
  }
  return clip;
}

TEST(Cascades, EachHoldsTheCornersOfItsSlice) {
  const Double3 eye{1e6, 2, 30};
  const std::vector<Selection> cascades = valueOf(fitCascades(lookFrom(eye, 0), kSun));
  ASSERT_EQ(cascades.size(), 3);
  constexpr std::array kEnds{0.05, 10.0, 30.0, 90.0};
  for (size_t i = 0; i < cascades.size(); ++i) {
    EXPECT_NEAR(cutCameraOf(cascades[i].levelCamera.value_or(Camera())).nearMetres, kEnds[i], 1e-3);
    for (uint32_t corner = 0; corner < 8; ++corner) {
      const double ahead = kEnds[i + corner / 4];
      const double half = ahead * std::tan(0.5);
      const auto [x, y, depth] = clipOf(cascades[i].camera, {eye[0] + (corner % 2 == 0 ? half : -half) * 16 / 9,
                                                             eye[1] + (corner % 4 < 2 ? half : -half), eye[2] - ahead});
      EXPECT_LE(std::max({std::abs(x), std::abs(y), std::abs(2 * depth - 1)}), 1) << i << ' ' << corner;
    }
  }
}

TEST(Cascades, KeepAPointAtOnePlaceWithinItsTexelAsTheCameraMovesAndTurns) {
  const auto texelOf = [](const Selection& main) {
    return clipOf(valueOf(fitCascades(main, kSun))[1].camera, {1, 0, -5})[0] * kSun.sidePx / 2;
  };
  const double first = texelOf(lookFrom({0, 2, 0}, 0));
  for (int step = 1; step < 50; ++step) {
    EXPECT_NEAR(std::remainder(texelOf(lookFrom({0.013 * step, 2, 0}, 0.1 * step)) - first, 1.0), 0, 1e-2) << step;
  }
}

TEST(Cascades, WrongOptionsAreRefused) {
  for (const CascadeOptions& options :
       {CascadeOptions{.towardSun = {}}, CascadeOptions{.count = 0}, CascadeOptions{.rangeMetres = NAN},
        CascadeOptions{.sidePx = 2}, CascadeOptions{.lastSphere = ShadedSphere()}}) {
    EXPECT_FALSE(fitCascades(lookFrom({}, 0), options));
  }
}

TEST(Surfaces, BindEachTextureOnceAndOnlyColoursAsSrgb) {
  Asset asset;
  asset.materials = {{.baseColourTexture = {.image = 3}, .normalTexture = {.image = 4, .uvSet = 1}}};
  std::vector<std::pair<uint32_t, bool>> asked;
  const SurfaceMaterial surface = describeSurface(asset, 0, [&](const Texture& texture, bool isSrgb) {
    asked.emplace_back(texture.image, isSrgb);
    return BoundTexture{.index = 10 * texture.image, .channels = 2};
  });
  EXPECT_EQ(asked, (std::vector<std::pair<uint32_t, bool>>{{3, true}, {4, false}}));
  const auto word = [&](uint32_t slot, uint32_t number) {
    return surface.words[VGEO_SURFACE_TEXTURES + slot * VGEO_SURFACE_TEXTURE_WORDS + number - surface.user.size()];
  };
  EXPECT_EQ(word(VGEO_SLOT_NORMAL, 3), 40);
  EXPECT_EQ(word(VGEO_SLOT_NORMAL, 7), 1 | VGEO_TEXTURE_LACKS_BLUE);
  EXPECT_EQ(word(VGEO_SLOT_OPACITY, 3), kNone);
}

TEST(Surfaces, OnlyASourcesMaskOrBlendNeedsTheAlphaTest) {
  EXPECT_TRUE(needsAlphaTest({.alphaMode = AlphaMode::Mask}));
  EXPECT_TRUE(needsAlphaTest({.alphaMode = AlphaMode::Blend}));
  EXPECT_FALSE(needsAlphaTest({}));
  Material standIn{.alphaMode = AlphaMode::Blend};
  standIn.standsFor = 0;
  EXPECT_FALSE(needsAlphaTest(standIn));
}

}  // namespace
}  // namespace vgeo::test
