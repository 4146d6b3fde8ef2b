// The container of KTX 2.0. Of its key-value data only the swizzle is read, so the first row counts as the top.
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
  uint32_t keysOffset;
  uint32_t keysBytes;
  std::array<uint32_t, 4> basisTables;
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

/// Basis Universal has no VkFormat. Only the data format descriptor tells it, and its channels.
void findBasis(Bytes descriptor, GpuImageLayout& layout) {
  constexpr size_t kModelAt = 12;
  constexpr size_t kSamplesAt = 28;
  constexpr size_t kSampleBytes = 16;
  constexpr size_t kChannelInSample = 3;
  constexpr uint8_t kEtc1s = 163;
  constexpr uint8_t kUastc = 166;
  // By the channel ID of the last sample. ETC1S has RGB 0, RRR 3, GGG 4 and AAA 15.
  constexpr std::array<uint8_t, 16> kEtc1sChannels{3, 3, 3, 1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4};
  // UASTC has RGB 0, RGBA 3, RRR 4, RRRG 5 and RG 6.
  constexpr std::array<uint8_t, 16> kUastcChannels{3, 3, 3, 4, 1, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3};
  if (descriptor.size() < kSamplesAt + kSampleBytes) return;
  const uint8_t model = descriptor[kModelAt];
  if (model != kEtc1s && model != kUastc) return;
  const bool hasSecondSample = model == kEtc1s && descriptor.size() >= kSamplesAt + 2 * kSampleBytes;
  const size_t channelId = descriptor[kSamplesAt + (hasSecondSample ? kSampleBytes : 0) + kChannelInSample] & 15;
  layout.header.isBasis = true;
  layout.header.formatName = "Basis Universal";
  setChannels(layout.header, (model == kEtc1s ? kEtc1sChannels : kUastcChannels)[channelId]);
  layout.refusal = "is Basis Universal, which needs a transcoder; transcode it to BC1 to BC7";
}

/// Empty if there is no such key. Each entry is its length, a key, a zero and a value, padded to four bytes.
Bytes findValue(Bytes entries, std::string_view key) {
  for (uint64_t at = 0; holds(entries, at, sizeof(uint32_t));) {
    const uint64_t length = valueAt<uint32_t>(entries, at);
    at += sizeof(uint32_t);
    if (!holds(entries, at, length)) break;
    const Bytes entry = entries.subspan(at, length);
    if (length > key.size() && entry[key.size()] == 0 && std::ranges::equal(entry.first(key.size()), key)) {
      return entry.subspan(key.size() + 1);
    }
    at += (length + 3) / 4 * 4;
  }
  return {};
}

/// Takes four letters, such as "rrr1". Returns false for anything else.
bool applySwizzle(Bytes letters, GpuImageHeader& header) {
  constexpr std::string_view kLetters = "01rgba";  // In the order of Swizzle.
  if (letters.size() < 4) return false;
  std::array<uint32_t, 4> swizzle{};
  for (size_t channel = 0; channel < swizzle.size(); ++channel) {
    const size_t place = kLetters.find(static_cast<char>(letters[channel]));
    if (place == std::string_view::npos) return false;
    swizzle[channel] = kSwizzleZero + static_cast<uint32_t>(place);
  }
  // The default, which must not turn one channel from grey to red.
  if (swizzle == std::array<uint32_t, 4>{kSwizzleRed, kSwizzleGreen, kSwizzleBlue, kSwizzleAlpha}) return true;
  for (uint32_t& source : swizzle) {
    if (source >= kSwizzleRed + header.channels) source = source == kSwizzleAlpha ? kSwizzleOne : kSwizzleZero;
  }
  header.swizzle = swizzle;
  if (swizzle[3] != kSwizzleOne) {
    header.channels = 4;
  } else if (swizzle[0] == swizzle[1] && swizzle[1] == swizzle[2]) {
    header.channels = 1;
  } else {
    header.channels = swizzle[2] == kSwizzleZero ? 2 : 3;
  }
  return true;
}

/// The densest block of Zstandard is a run: 128 KiB from four bytes. So a small file can't ask for much memory.
bool canInflate(uint64_t storedBytes, uint64_t bytes) {
  constexpr uint64_t kHighestRatio = (128 << 10) / 4;
  return bytes / kHighestRatio < storedBytes;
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
  if (header.faces != 1 && header.faces != 6) return damaged("it has neither one face nor six");
  if (!holds(file, sizeof header, uint64_t{levelCount} * sizeof(LevelEntry)) ||
      !holds(file, header.descriptorOffset, header.descriptorBytes) ||
      !holds(file, header.keysOffset, header.keysBytes)) {
    return damaged("it is cut short");
  }

  setFormat(layout, header.vkFormat, "VkFormat " + std::to_string(header.vkFormat));
  const Bytes swizzle = findValue(file.subspan(header.keysOffset, header.keysBytes), "KTXswizzle");
  if (layout.refusal.empty() && !swizzle.empty() && !applySwizzle(swizzle, layout.header)) {
    return damaged("its swizzle is not four of the letters rgba01");
  }
  if (header.vkFormat == 0) findBasis(file.subspan(header.descriptorOffset, header.descriptorBytes), layout);
  if (layout.refusal.empty() && header.supercompression != kPlain && !layout.zstandard) {
    layout.refusal = "has a supercompression other than Zstandard; save it with that, or with none";
  }
  if (const char* refusal = shapeRefusal(header)) layout.refusal = refusal;

  for (size_t level = 0; level < levelCount; ++level) {
    const auto entry = valueAt<LevelEntry>(file, sizeof header + level * sizeof(LevelEntry));
    if (!holds(file, entry.offset, entry.storedBytes)) return damaged("it is cut short");
    if (!layout.refusal.empty()) continue;
    const uint64_t bytes = levelOf(layout.header, level).bytes;
    if (layout.zstandard ? entry.bytes != bytes || !canInflate(entry.storedBytes, bytes) : entry.storedBytes != bytes) {
      return damaged("level " + std::to_string(level) + " has the wrong number of bytes");
    }
    layout.levels.push_back(file.subspan(entry.offset, entry.storedBytes));
  }
  return layout;
}

}  // namespace vgeo
