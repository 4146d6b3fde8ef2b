// What the readers of KTX2 and DDS share.
#pragma once

#include <vgeo/gpu_image.h>

#include <cstring>

namespace vgeo {

/// Keeps the bytes of any level within 64 bits.
inline constexpr uint32_t kMaxGpuImageSide = 1 << 16;

/// The values of VkComponentSwizzle.
enum Swizzle : uint32_t {
  kSwizzleSame,
  kSwizzleZero,
  kSwizzleOne,
  kSwizzleRed,
  kSwizzleGreen,
  kSwizzleBlue,
  kSwizzleAlpha
};

struct TexelFormat {
  std::string_view name;
  uint32_t vkFormat = 0;
  uint32_t srgbFormat = 0;  ///< 0 if it has no such twin.
  uint32_t channels = 0;
  uint32_t blockBytes = 0;
  uint32_t blockWidth = 1;
  uint32_t blockHeight = 1;
  bool isSigned = false;
};

/// Null for a format that we don't know.
const TexelFormat* findTexelFormat(uint32_t vkFormat);

/// What a container says, checked against the file's size.
struct GpuImageLayout {
  GpuImageHeader header;
  std::string refusal;  ///< Why its levels can't be handed out. If it is empty, there are some.
  std::vector<std::span<const uint8_t>> levels;
  bool zstandard = false;
};

/// Fills in all that follows from the format, or the refusal of one that we don't know.
/// `asWritten` is what the file calls it.
void setFormat(GpuImageLayout& layout, uint32_t vkFormat, const std::string& asWritten);
void setChannels(GpuImageHeader& header, uint32_t channels);

/// Why an image can't have this size and so many levels, or null.
const char* sizeFault(const GpuImageHeader& header, uint32_t levelCount);

/// Without its offset. The header's format must be a known one.
GpuImageLevel levelOf(const GpuImageHeader& header, size_t level);

Error damagedGpuImage(std::string_view mimeType, const std::string& cause);

/// The caller has checked the file's size.
template <class Value>
Value valueAt(std::span<const uint8_t> file, size_t offset) {
  Value value;
  std::memcpy(&value, file.subspan(offset, sizeof value).data(), sizeof value);
  return value;
}

bool startsAsDds(std::span<const uint8_t> file);
bool startsAsKtx2(std::span<const uint8_t> file);
Result<GpuImageLayout> readDdsLayout(std::span<const uint8_t> file);
Result<GpuImageLayout> readKtx2Layout(std::span<const uint8_t> file);

}  // namespace vgeo
