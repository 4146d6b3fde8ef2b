// Writes KTX2 and DDS files as their specifications lay them out, with no code in common with the readers.
#pragma once

#include <zstd.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace vgeo::test {

using FileBytes = std::vector<uint8_t>;

/// Overwrites, and grows the file if it must.
template <class Value>
void put(FileBytes& file, size_t offset, const Value& value) {
  if (file.size() < offset + sizeof value) file.resize(offset + sizeof value);
  std::memcpy(&file[offset], &value, sizeof value);
}

struct DdsFile {
  uint32_t width = 4;
  uint32_t height = 4;
  std::string_view code;    ///< Such as DXT1.
  uint32_t dxgiFormat = 0;  ///< In place of a code.
  uint32_t formatFlags = 0;
  uint32_t texelBits = 0;
  std::array<uint32_t, 4> masks{};
  std::vector<FileBytes> levels;
};

inline FileBytes writeDds(const DdsFile& dds) {
  const std::string_view code = dds.dxgiFormat != 0 ? "DX10" : dds.code;
  FileBytes file{'D', 'D', 'S', ' '};
  put(file, 4, std::array<uint32_t, 7>{124, 0x21007, dds.height, dds.width, 0, 0, uint32_t(dds.levels.size())});
  put(file, 76, std::array<uint32_t, 4>{32, dds.formatFlags | (code.empty() ? 0 : 4), 0, dds.texelBits});
  for (size_t i = 0; i < code.size(); ++i) file[84 + i] = code[i];
  put(file, 92, dds.masks);
  put(file, 108, std::array<uint32_t, 5>{0x1000});
  if (dds.dxgiFormat != 0) put(file, 128, std::array<uint32_t, 5>{dds.dxgiFormat, 3, 0, 1, 0});
  for (const FileBytes& level : dds.levels) file.insert(file.end(), level.begin(), level.end());
  return file;
}

struct Ktx2File {
  uint32_t width = 4;
  uint32_t height = 4;
  uint32_t vkFormat = 0;
  bool zstandard = false;
  uint8_t colourModel = 1;
  std::vector<uint8_t> channelIds{0};  ///< One for each sample of the descriptor.
  std::string swizzle;
  std::vector<FileBytes> levels;
};

inline FileBytes writeKtx2(const Ktx2File& ktx) {
  const auto levelCount = static_cast<uint32_t>(ktx.levels.size());
  FileBytes file{0xab, 'K', 'T', 'X', ' ', '2', '0', 0xbb, '\r', '\n', 0x1a, '\n'};
  put(file, 12,
      std::array<uint32_t, 9>{ktx.vkFormat, 1, ktx.width, ktx.height, 0, 0, 1, levelCount, ktx.zstandard ? 2U : 0U});

  const uint32_t descriptorAt = 80 + 24 * levelCount;
  const auto descriptorBytes = static_cast<uint32_t>(28 + 16 * ktx.channelIds.size());
  const uint32_t keysAt = descriptorAt + descriptorBytes;
  file.resize(keysAt);
  put(file, descriptorAt,
      std::array<uint32_t, 4>{descriptorBytes, 0, 2 | (descriptorBytes - 4) << 16, ktx.colourModel});
  for (size_t i = 0; i < ktx.channelIds.size(); ++i) file[descriptorAt + 31 + 16 * i] = ktx.channelIds[i];

  const auto addKey = [&file](const std::string& key, const std::string& value) {
    const std::string entry = key + '\0' + value + '\0';
    put(file, file.size(), static_cast<uint32_t>(entry.size()));
    file.insert(file.end(), entry.begin(), entry.end());
    file.resize((file.size() + 3) / 4 * 4);
  };
  addKey("KTXorientation", "rd");
  if (!ktx.swizzle.empty()) addKey("KTXswizzle", ktx.swizzle);
  put(file, 48, std::array<uint32_t, 4>{descriptorAt, descriptorBytes, keysAt, uint32_t(file.size() - keysAt)});

  // The smallest level comes first.
  for (size_t number = levelCount; number-- > 0;) {
    const FileBytes& level = ktx.levels[number];
    FileBytes stored = level;
    if (ktx.zstandard) {
      stored.resize(ZSTD_compressBound(level.size()));
      stored.resize(ZSTD_compress(stored.data(), stored.size(), level.data(), level.size(), 3));
    } else {
      constexpr size_t kMultipleOfEveryBlock = 48;
      file.resize((file.size() + kMultipleOfEveryBlock - 1) / kMultipleOfEveryBlock * kMultipleOfEveryBlock);
    }
    put(file, 80 + 24 * number, std::array<uint64_t, 3>{file.size(), stored.size(), level.size()});
    file.insert(file.end(), stored.begin(), stored.end());
  }
  return file;
}

}  // namespace vgeo::test
