#include <gmock/gmock.h>
#include <png.h>
#include <turbojpeg.h>
#include <webp/encode.h>

#include "image/bitmap.h"

namespace vgeo {
namespace {

using Bytes = std::vector<uint8_t>;
using testing::HasSubstr;

const Bytes kPixels{255, 0, 0, 255, 0, 255, 0, 128, 0, 0, 255, 1, 9, 8, 7, 255};

Bitmap decoded(const Bytes& file) {
  Result<Bitmap> bitmap = decodeImage(file);
  if (!bitmap) throw std::runtime_error(bitmap.error().message);
  return *std::move(bitmap);
}

/// `rest` is the colour map, if any, and then the pixels.
Bytes tga(uint8_t type, uint16_t width, uint8_t bits, uint8_t descriptor, const Bytes& rest, uint8_t mapCount = 0) {
  Bytes file{0, mapCount > 0, type,      0, 0, mapCount, 0, 24, 0, 0, 0, 0, uint8_t(width), uint8_t(width >> 8), 2,
             0, bits,         descriptor};
  file.insert(file.end(), rest.begin(), rest.end());
  return file;
}

Bytes greyJpeg() {
  const tjhandle jpeg = tj3Init(TJINIT_COMPRESS);
  tj3Set(jpeg, TJPARAM_QUALITY, 100);
  tj3Set(jpeg, TJPARAM_SUBSAMP, TJSAMP_GRAY);
  const Bytes pixels(6, 200);
  uint8_t* out = nullptr;
  size_t size = 0;
  tj3Compress8(jpeg, pixels.data(), 3, 0, 2, TJPF_GRAY, &out, &size);
  Bytes file(out, out + size);
  tj3Free(out);
  tj3Destroy(jpeg);
  return file;
}

TEST(Image, PngKeepsPixelsAndWhetherItHadAlpha) {
  const Bitmap withAlpha = decoded(encodePng({2, 2, true, kPixels}));
  EXPECT_EQ(withAlpha.rgba, kPixels);
  EXPECT_TRUE(withAlpha.hasAlpha);
  const Bitmap without = decoded(encodePng({1, 1, false, {1, 2, 3, 4}}));
  EXPECT_EQ(without.rgba, (Bytes{1, 2, 3, 255}));
  EXPECT_FALSE(without.hasAlpha);
}

TEST(Image, ASixteenBitPngGetsNoGamma) {
  png_image image{.version = PNG_IMAGE_VERSION, .width = 1, .height = 1, .format = PNG_FORMAT_LINEAR_Y};
  const uint16_t half = 0x8080;
  Bytes file(1000);
  png_alloc_size_t size = file.size();
  ASSERT_TRUE(png_image_write_to_memory(&image, file.data(), &size, 0, &half, 0, nullptr));
  EXPECT_EQ(decoded(file).rgba, (Bytes{128, 128, 128, 255}));
}

TEST(Image, JpegAndWebpAreDecoded) {
  const Bitmap jpeg = decoded(greyJpeg());
  EXPECT_EQ(jpeg.width, 3);
  EXPECT_EQ(Bytes(jpeg.rgba.end() - 4, jpeg.rgba.end()), (Bytes{200, 200, 200, 255}));
  uint8_t* out = nullptr;
  const size_t size = WebPEncodeLosslessRGBA(kPixels.data(), 2, 2, 8, &out);
  const Bytes webp(out, out + size);
  WebPFree(out);
  EXPECT_EQ(decoded(webp).rgba, kPixels);
  EXPECT_EQ(probeImage(webp)->mimeType, "image/webp");
}

TEST(Image, EveryKindOfTgaIsDecodedTopRowFirst) {
  const Bytes redOverBlue{255, 0, 0, 255, 0, 0, 255, 255};
  EXPECT_EQ(decoded(tga(2, 1, 24, 0, {255, 0, 0, 0, 0, 255})).rgba, redOverBlue);
  EXPECT_EQ(decoded(tga(2, 1, 16, 32, {0, 0x7c, 0x1f, 0})).rgba, redOverBlue);
  EXPECT_EQ(decoded(tga(1, 1, 8, 32, {255, 0, 0, 0, 0, 255, 1, 0}, 2)).rgba, redOverBlue);
  EXPECT_EQ(decoded(tga(3, 1, 16, 40, {5, 6, 7, 8})).rgba, (Bytes{5, 5, 5, 6, 7, 7, 7, 8}));
  // Right to left, with a run that crosses a row.
  EXPECT_EQ(decoded(tga(10, 2, 32, 56, {0, 3, 2, 1, 4, 130, 7, 6, 5, 8})).rgba,
            (Bytes{5, 6, 7, 8, 1, 2, 3, 4, 5, 6, 7, 8, 5, 6, 7, 8}));
  EXPECT_FALSE(decodeImage(tga(1, 1, 8, 32, {255, 0, 0, 0, 1}, 1))) << "a pixel outside the map";
}

TEST(Image, AFileCutShortOfItsPixelsIsRefused) {
  constexpr size_t kPngTrailerBytes = 16;
  Bytes png = encodePng({2, 2, true, kPixels});
  png.resize(png.size() - kPngTrailerBytes);
  for (const Bytes& file : {png, tga(10, 2, 24, 0, {0, 1, 2, 3, 130, 4, 5, 6})}) {
    for (size_t size = 0; size < file.size(); ++size) EXPECT_FALSE(decodeImage({file.data(), size})) << size;
  }
}

TEST(Image, SizesAreCheckedBeforeAnyPixelIsAllocated) {
  Bytes runs;
  for (uint32_t pixel = 0; pixel < 2 * (kMaxImageSide + 1); pixel += 128) runs.insert(runs.end(), {255, 0});
  EXPECT_TRUE(probeImage(tga(11, kMaxImageSide, 8, 0, runs)));
  EXPECT_THAT(probeImage(tga(11, kMaxImageSide + 1, 8, 0, runs)).error().message, HasSubstr("above the limit"));

  Bytes png = encodePng({1024, 1024, true, Bytes(4 << 20)});
  png.resize(100);
  EXPECT_THAT(probeImage(png).error().message, HasSubstr("too short"));

  Bytes jpeg = greyJpeg();
  const auto frame = std::ranges::search(jpeg, Bytes{0xff, 0xc0}).begin();
  frame[5] = frame[7] = 0x70;  // The high bytes of the height and the width.
  EXPECT_THAT(probeImage(jpeg).error().message, HasSubstr("too short"));
}

TEST(Image, OtherKindsAreToldFromWhatIsNoImage) {
  EXPECT_EQ(probeImage(Bytes{'I', 'I', '*', 0}).error().code, ErrorCode::Unsupported);
  EXPECT_EQ(probeImage(Bytes(100, 'a')).error().code, ErrorCode::Corrupt);
}

}  // namespace
}  // namespace vgeo
