#include "image/tga.h"

#include <algorithm>
#include <array>

namespace vgeo {
namespace {

constexpr size_t kHeaderBytes = 18;
enum Kind : uint8_t { kMapped = 1, kTrueColour = 2, kGrey = 3 };
using Rgba = std::array<uint8_t, 4>;

uint32_t read16(const uint8_t* at) { return at[0] | at[1] << 8; }
size_t bytesOf(uint32_t bits) { return (bits + 7) / 8; }
bool isColourDepth(uint32_t bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

struct Header {
  explicit Header(std::span<const uint8_t> file)
      : mapType(file[1]),
        kind(file[2] & ~8U),
        runLength((file[2] & 8) != 0),
        mapFirst(read16(&file[3])),
        mapCount(read16(&file[5])),
        mapBits(file[7]),
        width(read16(&file[12])),
        height(read16(&file[14])),
        bits(file[16]),
        descriptor(file[17]),
        mapOffset(kHeaderBytes + file[0]) {}

  [[nodiscard]] size_t pixelOffset() const { return mapOffset + (mapType == 1 ? mapCount * bytesOf(mapBits) : 0); }
  [[nodiscard]] bool hasAlpha() const {
    if (kind == kGrey) return bits == 16;
    const uint32_t colourBits = kind == kMapped ? mapBits : bits;
    // Many writers of 32-bit files leave the count of alpha bits at 0.
    return colourBits == 32 || (colourBits == 16 && (descriptor & 15) == 1);
  }

  uint32_t mapType, kind;
  bool runLength;
  uint32_t mapFirst, mapCount, mapBits, width, height, bits, descriptor;
  size_t mapOffset;
};

/// Calls `run(pixel, count)` with the stored bytes of each run of equal pixels. False if the file ends early.
template <class Run>
bool forEachRun(std::span<const uint8_t> file, const Header& header, Run run) {
  const size_t pixelBytes = bytesOf(header.bits);
  size_t at = header.pixelOffset();
  for (size_t left = size_t{header.width} * header.height; left > 0;) {
    if (at >= file.size()) return false;
    const bool repeated = header.runLength && file[at] >= 128;
    const size_t count = header.runLength ? std::min<size_t>((file[at++] & 127) + 1, left) : left;
    const size_t stored = repeated ? 1 : count;
    if (stored * pixelBytes > file.size() - at) return false;
    for (size_t i = 0; i < stored; ++i, at += pixelBytes) run(&file[at], repeated ? count : 1);
    left -= count;
  }
  return true;
}

Rgba colourAt(const uint8_t* at, uint32_t bits) {
  if (bits >= 24) return {at[2], at[1], at[0], bits == 32 ? at[3] : uint8_t{255}};
  const uint32_t packed = read16(at);
  const auto widen = [&](int shift) { return static_cast<uint8_t>(((packed >> shift & 31) * 255 + 15) / 31); };
  return {widen(10), widen(5), widen(0), static_cast<uint8_t>(packed >> 15 ? 255 : 0)};
}

}  // namespace

bool looksLikeTga(std::span<const uint8_t> file) {
  if (file.size() < kHeaderBytes) return false;
  const Header header(file);
  if (header.width == 0 || header.height == 0 || header.descriptor >= 64 || header.mapType > 1) return false;
  if (header.mapType == 1 && !isColourDepth(header.mapBits)) return false;
  if (header.kind == kTrueColour) return isColourDepth(header.bits);
  return (header.bits == 8 || header.bits == 16) &&
         (header.kind == kGrey || (header.kind == kMapped && header.mapType == 1));
}

Result<ImageHeader> probeTga(std::span<const uint8_t> file) {
  const Header header(file);
  if (!forEachRun(file, header, [](const uint8_t*, size_t) {})) {
    return Error{ErrorCode::Corrupt, "is a TGA image that ends before its last pixel"};
  }
  return ImageHeader{"image/x-tga", header.width, header.height, header.hasAlpha()};
}

Status decodeTga(std::span<const uint8_t> file, Bitmap& bitmap) {
  const Header header(file);
  const bool rightToLeft = (header.descriptor & 16) != 0;
  const bool topFirst = (header.descriptor & 32) != 0;
  bool inMap = true;
  const auto colourOf = [&](const uint8_t* pixel) -> Rgba {
    if (header.kind == kTrueColour) return colourAt(pixel, header.bits);
    if (header.kind == kGrey) return {pixel[0], pixel[0], pixel[0], pixel[bytesOf(header.bits) - 1]};
    const uint32_t entry = (header.bits == 8 ? pixel[0] : read16(pixel)) - header.mapFirst;
    inMap = inMap && entry < header.mapCount;
    return inMap ? colourAt(&file[header.mapOffset + entry * bytesOf(header.mapBits)], header.mapBits) : Rgba{};
  };
  size_t next = 0;
  forEachRun(file, header, [&](const uint8_t* pixel, size_t count) {
    Rgba colour = colourOf(pixel);
    if (!bitmap.hasAlpha) colour[3] = 255;
    for (const size_t end = next + count; next < end; ++next) {
      const size_t x = rightToLeft ? header.width - 1 - next % header.width : next % header.width;
      const size_t y = topFirst ? next / header.width : header.height - 1 - next / header.width;
      std::ranges::copy(colour, &bitmap.rgba[(y * header.width + x) * 4]);
    }
  });
  if (!inMap) return Error{ErrorCode::Corrupt, "is a TGA image with a pixel outside its colour map"};
  return {};
}

}  // namespace vgeo
