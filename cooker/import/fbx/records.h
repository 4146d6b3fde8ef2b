// An FBX file, binary or text, as a tree of records whose arrays stay undecoded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vgeo::fbx {

enum class Encoding : uint8_t {
  Text,
  Binary,
  WideBinary,  ///< From FBX 7.5, with offsets of 64 bits.
};

inline constexpr std::string_view kBinaryMagic = "Kaydara FBX Binary";
inline constexpr uint32_t kFirstWideVersion = 7500;

inline size_t offsetBytes(Encoding encoding) { return encoding == Encoding::WideBinary ? 8 : 4; }

struct Value {
  std::optional<std::string_view> text;  ///< Also of a run of raw bytes.
  double number = 0;                     ///< Of an array, its length.
  uint64_t id = 0;                       ///< A whole number, with all its bits.
};

/// Its views lie in the file.
struct Record {
  std::string_view key;
  std::string_view valueBytes;
  uint64_t valueCount = 0;
  std::vector<Record> within;
  Encoding encoding = Encoding::Text;
  bool hasScope = false;  ///< It has braces, though perhaps nothing within them.

  /// The first ones, up to any of a type that we don't know.
  [[nodiscard]] std::vector<Value> values(uint64_t most) const;
  /// The first record within that has this key, or else an empty one.
  [[nodiscard]] const Record& operator[](std::string_view wanted) const;
  /// Of the first value. Empty or 0 if there is none.
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] double number() const;
};

/// A record with all of the file's within it. Throws CookError for a file that is too old, is cut short, claims more
/// than it holds, or nests too deeply.
Record readRecords(std::string_view file);

}  // namespace vgeo::fbx
