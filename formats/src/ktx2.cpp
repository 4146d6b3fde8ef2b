// The container of KTX 2.0. Its key-value data, such as an orientation or a swizzle, is not read.
#include <algorithm>

#include "gpu_image_layout.h"

namespace vgeo {
namespace {

using Bytes = std::span<const uint8_t>;

constexpr std::array<uint8_t, 12> kIdentifier{0xab, 'K', 'T', 'X', ' ', '2', '0', 0xbb, '\r', '\n', 0x1a, '\n'};

enum Supercompression : uint32_t { kPlain, kBasisLz, kZstandard };

struct Ktx2Header {
  std::array<uint8_t, 12> identifier;
  uint32_t vkFormat;
  uint32_t typeBytes;
  uint32_t width;
  uint32_t height;
  uint32_t depth;
  uint32_t layers;
  uint32_t faces;
  uint32_t levels;
  uint32_t supercompression;
  uint32_t descriptorOffset;
  uint32_t descriptorBytes;
  std::array<uint32_t, 6> otherSections;
};
static_assert(sizeof(Ktx2Header) == 80);

struct LevelEntry {
  uint64_t offset;
  uint64_t storedBytes;
  uint64_t bytes;
};

Error damaged(const std::string& cause) { return damagedGpuImage(kKtx2MimeType, cause); }

bool holds(Bytes file, uint64_t offset, uint64_t bytes) {
  return offset <= file.size() && bytes <= file.size() - offset;
}

/// Basis Universal has no VkFormat. Only the data format descriptor tells it, and whether it has alpha.
void findBasis(Bytes descriptor, GpuImageLayout& layout) {
  constexpr size_t kModelAt = 12;
  constexpr size_t kSamplesAt = 28;
  constexpr size_t kSampleBytes = 16;
  constexpr size_t kChannelInSample = 3;
  constexpr uint8_t kEtc1s = 163;
  constexpr uint8_t kUastc = 166;
  constexpr uint8_t kUastcRgba = 3;
  if (descriptor.size() < kSamplesAt + kSampleBytes) return;
  const uint8_t model = descriptor[kModelAt];
  if (model != kEtc1s && model != kUastc) return;
  const bool hasAlpha = model == kEtc1s ? descriptor.size() >= kSamplesAt + 2 * kSampleBytes
                                        : (descriptor[kSamplesAt + kChannelInSample] & 15) == kUastcRgba;
  layout.header.isBasis = true;
  layout.header.formatName = "Basis Universal";
  setChannels(layout.header, hasAlpha ? 4 : 3);
  layout.refusal = "is Basis Universal, which needs a transcoder; transcode it to BC1 to BC7";
}

const char* shapeRefusal(const Ktx2Header& header) {
  if (header.faces > 1) return "is a cube map, not a 2D image";
  if (header.depth > 1) return "is a volume, not a 2D image";
  if (header.layers > 1) return "is an array, not a single 2D image";
  return nullptr;
}

}  // namespace

bool startsAsKtx2(Bytes file) {
  return file.size() >= kIdentifier.size() && std::ranges::equal(file.first(kIdentifier.size()), kIdentifier);
}

Result<GpuImageLayout> readKtx2Layout(Bytes file) {
  if (file.size() < sizeof(Ktx2Header)) return damaged("it is cut short");
  const auto header = valueAt<Ktx2Header>(file, 0);
  // A row of texels has a height of 0, and a file that leaves the smaller levels to its reader has a count of 0.
  GpuImageLayout layout{.header = {kKtx2MimeType, header.width, std::max(header.height, 1U)},
                        .zstandard = header.supercompression == kZstandard};
  const uint32_t levelCount = std::max(header.levels, 1U);
  if (const char* fault = sizeFault(layout.header, header.depth > 1 ? 1 : levelCount)) return damaged(fault);
  if (!holds(file, sizeof header, uint64_t{levelCount} * sizeof(LevelEntry)) ||
      !holds(file, header.descriptorOffset, header.descriptorBytes)) {
    return damaged("it is cut short");
  }

  setFormat(layout, header.vkFormat);
  if (header.vkFormat == 0) findBasis(file.subspan(header.descriptorOffset, header.descriptorBytes), layout);
  if (layout.refusal.empty() && header.supercompression != kPlain && !layout.zstandard) {
    layout.refusal = "has a supercompression other than Zstandard; save it with that, or with none";
  }
  if (const char* refusal = shapeRefusal(header)) layout.refusal = refusal;

  for (size_t level = 0; level < levelCount; ++level) {
    const auto entry = valueAt<LevelEntry>(file, sizeof header + level * sizeof(LevelEntry));
    if (!holds(file, entry.offset, entry.storedBytes)) return damaged("it is cut short");
    if (!layout.refusal.empty()) continue;
    if ((layout.zstandard ? entry.bytes : entry.storedBytes) != levelOf(layout.header, level).bytes) {
      return damaged("level " + std::to_string(level) + " has the wrong number of bytes");
    }
    layout.levels.push_back(file.subspan(entry.offset, entry.storedBytes));
  }
  return layout;
}

}  // namespace vgeo
