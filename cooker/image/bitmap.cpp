#include "image/bitmap.h"

#include <png.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <csetjmp>
#include <cstring>
#include <memory>

#include "image/tga.h"

namespace vgeo {
namespace {

using namespace std::string_view_literals;
using Bytes = std::span<const uint8_t>;

bool holds(Bytes file, size_t offset, std::string_view text) {
  return file.size() >= offset + text.size() && std::memcmp(file.data() + offset, text.data(), text.size()) == 0;
}

Error damaged(const char* kind, const std::string& cause) {
  return {ErrorCode::Corrupt, std::string("is a damaged ") + kind + " image (" + cause + ")"};
}

/// libpng's full interface: the simplified one applies gamma, which would bend normal maps and 16-bit masks.
class PngReader {
 public:
  explicit PngReader(Bytes file) : rest_(file) {
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {});
    info_ = png_create_info_struct(png_);
    png_set_read_fn(png_, this, supply);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Result<ImageHeader> readHeader() {
    if (setjmp(png_jmpbuf(png_))) return damaged("PNG", cause_);
    png_read_info(png_, info_);
    constexpr uint64_t kBestDeflateRatio = 1032;
    const uint32_t height = png_get_image_height(png_, info_);
    if (png_get_rowbytes(png_, info_) * height > rest_.size() * kBestDeflateRatio) {
      return damaged("PNG", "it is too short for the pixels that it claims");
    }
    const bool hasAlpha =
        (png_get_color_type(png_, info_) & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png_, info_, PNG_INFO_tRNS) != 0;
    return ImageHeader{"image/png", png_get_image_width(png_, info_), height, hasAlpha};
  }

  Status readPixels(Bitmap& bitmap) {
    if (setjmp(png_jmpbuf(png_))) return damaged("PNG", cause_);
    png_read_info(png_, info_);
    png_set_expand(png_);
    png_set_scale_16(png_);
    png_set_gray_to_rgb(png_);
    png_set_add_alpha(png_, 255, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    for (size_t row = 0; row < size_t{bitmap.height} * passes; ++row) {
      png_read_row(png_, &bitmap.rgba[row % bitmap.height * bitmap.width * 4], nullptr);
    }
    return {};
  }

 private:
  static void fail(png_structp png, png_const_charp cause) {
    static_cast<PngReader*>(png_get_error_ptr(png))->cause_ = cause;
    png_longjmp(png, 1);
  }
  static void supply(png_structp png, png_bytep out, size_t bytes) {
    Bytes& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (bytes > rest.size()) png_error(png, "it is cut short");
    std::copy_n(rest.begin(), bytes, out);
    rest = rest.subspan(bytes);
  }

  Bytes rest_;
  std::string cause_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
};

using JpegHandle = std::unique_ptr<void, decltype(&tj3Destroy)>;

Result<ImageHeader> probeJpeg(Bytes file) {
  const JpegHandle jpeg(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  const bool failed = tj3DecompressHeader(jpeg.get(), file.data(), file.size()) != 0;
  const int width = tj3Get(jpeg.get(), TJPARAM_JPEGWIDTH);
  const int height = tj3Get(jpeg.get(), TJPARAM_JPEGHEIGHT);
  if (width < 1 || height < 1) return damaged("JPEG", failed ? tj3GetErrorStr(jpeg.get()) : "it has no pixels");
  constexpr int64_t kMostPixelsPerByte = 4096;  // An 8 by 8 block takes a bit at least; this leaves a wide margin.
  if (int64_t{width} * height / kMostPixelsPerByte > std::ssize(file)) {
    return damaged("JPEG", "it is too short for the pixels that it claims");
  }
  return ImageHeader{"image/jpeg", static_cast<uint32_t>(width), static_cast<uint32_t>(height), false};
}

Status decodeJpeg(Bytes file, Bitmap& bitmap) {
  const JpegHandle jpeg(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  constexpr int kMostScans = 500;  // Real progressive files have about ten, and each costs a pass over the image.
  tj3Set(jpeg.get(), TJPARAM_SCANLIMIT, kMostScans);
  if (tj3Decompress8(jpeg.get(), file.data(), file.size(), bitmap.rgba.data(), 0, TJPF_RGBA) != 0 &&
      tj3GetErrorCode(jpeg.get()) == TJERR_FATAL) {
    return damaged("JPEG", tj3GetErrorStr(jpeg.get()));
  }
  return {};
}

Result<ImageHeader> probeWebp(Bytes file) {
  WebPBitstreamFeatures features;
  if (WebPGetFeatures(file.data(), file.size(), &features) != VP8_STATUS_OK) return damaged("WebP", "bad header");
  return ImageHeader{"image/webp", static_cast<uint32_t>(features.width), static_cast<uint32_t>(features.height),
                     features.has_alpha != 0};
}

Status decodeWebp(Bytes file, Bitmap& bitmap) {
  const int stride = static_cast<int>(bitmap.width) * 4;
  if (WebPDecodeRGBAInto(file.data(), file.size(), bitmap.rgba.data(), bitmap.rgba.size(), stride) == nullptr) {
    return damaged("WebP", "its pixels can't be decoded");
  }
  return {};
}

struct Codec {
  bool (*matches)(Bytes);
  Result<ImageHeader> (*probe)(Bytes);
  Status (*decode)(Bytes, Bitmap&);
};

constexpr std::array<Codec, 4> kCodecs{{
    {[](Bytes file) { return holds(file, 0, "\x89PNG"); }, [](Bytes file) { return PngReader(file).readHeader(); },
     [](Bytes file, Bitmap& bitmap) { return PngReader(file).readPixels(bitmap); }},
    {[](Bytes file) { return holds(file, 0, "\xff\xd8\xff"); }, probeJpeg, decodeJpeg},
    {[](Bytes file) { return holds(file, 0, "RIFF") && holds(file, 8, "WEBP"); }, probeWebp, decodeWebp},
    {looksLikeTga, probeTga, decodeTga},
}};

const Codec* codecOf(Bytes file) {
  for (const Codec& codec : kCodecs) {
    if (codec.matches(file)) return &codec;
  }
  return nullptr;
}

Error refusal(Bytes file) {
  constexpr std::array<std::pair<std::string_view, const char*>, 10> kOtherKinds{{{"\xabKTX", "a KTX"},
                                                                                  {"DDS ", "a DDS"},
                                                                                  {"II*\0"sv, "a TIFF"},
                                                                                  {"MM\0*"sv, "a TIFF"},
                                                                                  {"8BPS", "a Photoshop"},
                                                                                  {"BM", "a BMP"},
                                                                                  {"GIF8", "a GIF"},
                                                                                  {"v/1\x01", "an OpenEXR"},
                                                                                  {"#?RADIANCE", "a Radiance"},
                                                                                  {"\x01\xda", "an SGI"}}};
  for (const auto& [signature, kind] : kOtherKinds) {
    if (holds(file, 0, signature)) return {ErrorCode::Unsupported, std::string("is ") + kind + " image"};
  }
  if (holds(file, 4, "ftypavif")) return {ErrorCode::Unsupported, "is an AVIF image"};
  return {ErrorCode::Corrupt, "is not a PNG, JPEG, WebP or TGA image"};
}

}  // namespace

Result<ImageHeader> probeImage(Bytes file) {
  const Codec* codec = codecOf(file);
  if (codec == nullptr) return refusal(file);
  Result<ImageHeader> header = codec->probe(file);
  if (header && std::max(header->width, header->height) > kMaxImageSide) {
    return Error{ErrorCode::OutOfMemory, "is " + std::to_string(header->width) + " by " +
                                             std::to_string(header->height) + " pixels, above the limit of " +
                                             std::to_string(kMaxImageSide) + " a side"};
  }
  return header;
}

Result<Bitmap> decodeImage(Bytes file) {
  const Result<ImageHeader> header = probeImage(file);
  if (!header) return header.error();
  Bitmap bitmap{header->width, header->height, header->hasAlpha};
  bitmap.rgba.resize(size_t{bitmap.width} * bitmap.height * 4);
  if (const Status decoded = codecOf(file)->decode(file, bitmap); !decoded) return decoded.error();
  return bitmap;
}

std::vector<uint8_t> encodePng(const Bitmap& bitmap) {
  assert(!bitmap.rgba.empty() && bitmap.rgba.size() == size_t{bitmap.width} * bitmap.height * 4);
  std::vector<uint8_t> rgb;
  if (!bitmap.hasAlpha) {
    rgb.resize(bitmap.rgba.size() / 4 * 3);
    for (size_t pixel = 0; pixel < rgb.size() / 3; ++pixel) std::copy_n(&bitmap.rgba[pixel * 4], 3, &rgb[pixel * 3]);
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = bitmap.width;
  image.height = bitmap.height;
  image.format = bitmap.hasAlpha ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;
  png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<uint8_t> file(bytes);
  const uint8_t* pixels = bitmap.hasAlpha ? bitmap.rgba.data() : rgb.data();
  [[maybe_unused]] const int written = png_image_write_to_memory(&image, file.data(), &bytes, 0, pixels, 0, nullptr);
  assert(written);
  file.resize(bytes);
  file.shrink_to_fit();
  return file;
}

}  // namespace vgeo
