#include "import/assimp/fbx_outline.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <optional>
#include <utility>

#include "scene/input_limits.h"

namespace vgeo {
namespace {

constexpr std::string_view kBinaryMagic = "Kaydara FBX Binary";

/// The first values of a record, which are all that the outline needs.
struct Record {
  std::string_view key;
  uint64_t owner = 0;  ///< The id of the object that it lies within, or 0.
  std::vector<FbxId> ids;
  std::vector<std::string_view> texts;
  std::vector<double> numbers;  ///< Of a property.

  [[nodiscard]] bool isProperty() const { return key == "P"; }
  [[nodiscard]] bool isFull() const { return ids.size() + texts.size() + numbers.size() >= (isProperty() ? 8 : 3); }
  [[nodiscard]] uint64_t ownerWithin() const { return owner != 0 || ids.empty() ? owner : ids[0].value; }
};

/// Its texts are a name, two types, flags, and perhaps a value. U is the flag of a user's, and H that of a hidden one.
void addProperty(const Record& record, FbxOutline& outline) {
  if (record.owner == 0 || record.texts.size() < 4) return;
  if (record.texts[0] == "Visibility" && record.numbers == std::vector{0.0}) outline.hidden.insert(record.owner);
  const std::string_view flags = record.texts[3];
  if (flags.find('U') == std::string_view::npos || flags.find('H') != std::string_view::npos) return;
  const std::string_view text = record.texts.size() > 4 ? record.texts[4] : "";
  outline.userProperties.emplace(record.owner, FbxProperty{record.texts[0], record.texts[1], text, record.numbers});
}

/// Text files write "Model::name", binary ones "name\0\1Model".
std::string_view objectName(std::string_view key, std::string_view text) {
  const std::string prefix = std::string(key) + "::";
  return text.starts_with(prefix) ? text.substr(prefix.size()) : text.substr(0, text.find('\0'));
}

void checkVersion(uint64_t version) {
  constexpr uint64_t kOldestRead = 7100;
  if (version >= kOldestRead) return;
  throw CookError("the file is FBX " + std::to_string(version / 1000) + '.' + std::to_string(version / 100 % 10) +
                  ", which is too old to be read; export it again as FBX 2011 (7.1) or later, or as glTF");
}

void add(const Record& record, FbxOutline& outline) {
  if (record.isProperty()) addProperty(record, outline);
  if (record.ids.empty()) return;
  const FbxId id = record.ids[0];
  const std::string_view text = record.texts.empty() ? "" : record.texts[0];
  if (record.key == "Model") outline.models[id.value] = objectName(record.key, text);
  if (record.key == "Model" && record.texts.size() > 1 && record.texts[1] == "LodGroup")
    outline.lodGroups.insert(id.value);
  if (record.key == "FBXVersion") checkVersion(id.value);
  if (record.key == "Material") outline.materials[id.value] = objectName(record.key, text);
  if (record.key != "C" || record.ids.size() < 2) return;
  if (text != "PP") outline.members.emplace(record.ids[1].value, id);
  if (text == "OO") outline.children.emplace(record.ids[1].value, id.value);
}

/// `bytes` run to the end of the records within it.
void addWhole(const Record& record, std::string_view bytes, FbxOutline& outline) {
  if (record.key == "Geometry" && !record.ids.empty()) outline.geometries[record.ids[0].value] = {record.ids[0], bytes};
}

class BinaryWalk {
 public:
  BinaryWalk(std::string_view file, FbxOutline& outline) : file_(file), outline_(outline) {}

  void run() {
    constexpr size_t kVersionOffset = 23;
    constexpr uint64_t kFirstWideVersion = 7500;
    take(kVersionOffset);
    const uint64_t version = number(4);
    checkVersion(version);
    outline_.offsetBytes = version >= kFirstWideVersion ? 8 : 4;
    while (at_ < file_.size() && readRecord(1, 0)) {
    }
  }

 private:
  [[noreturn]] void fail(const char* cause) const {
    throw CookError("the file is damaged or cut short: at byte " + std::to_string(at_) + ", " + cause);
  }
  std::string_view take(uint64_t bytes) {
    if (bytes > file_.size() - at_) fail("a record runs past the end");
    at_ += bytes;
    return file_.substr(at_ - bytes, bytes);
  }
  uint64_t number(size_t bytes) {
    uint64_t value = 0;
    std::memcpy(&value, take(bytes).data(), bytes);
    return value;
  }

  /// False for the empty record that ends a list.
  bool readRecord(uint64_t depth, uint64_t owner) {
    if (depth > kMaxNesting)
      checkLimit("the record at byte " + std::to_string(at_), depth, kMaxNesting, "levels of nesting");
    const size_t start = at_;
    const uint64_t end = number(outline_.offsetBytes);
    const uint64_t valueCount = number(outline_.offsetBytes);
    take(outline_.offsetBytes);
    Record record{take(number(1)), owner};
    if (end == 0) return false;
    for (uint64_t i = 0; i < valueCount; ++i) readValue(record);
    outline_.binaryRecords.push_back(start);
    add(record, outline_);
    while (at_ < end && readRecord(depth + 1, record.ownerWithin())) {
    }
    if (at_ != end) fail("a record doesn't end where it says");
    addWhole(record, file_.substr(start, end - start), outline_);
    return true;
  }

  void readValue(Record& record) {
    const char type = take(1)[0];
    if (type == 'L' && !record.isProperty()) {
      const uint64_t id = number(8);
      if (!record.isFull()) record.ids.push_back({id, file_.substr(at_ - 8, 8)});
    } else if (type == 'S' || type == 'R') {
      const std::string_view text = take(number(4));
      if (!record.isFull()) record.texts.push_back(text);
    } else if (const std::optional<double> scalar = readScalar(type)) {
      if (record.isProperty() && !record.isFull()) record.numbers.push_back(*scalar);
    } else if (const size_t array = std::string_view("bcifld").find(type); array != std::string_view::npos) {
      readArray(std::array{1, 1, 4, 4, 8, 8}[array]);
    } else {
      fail("a value has an unknown type");
    }
  }

  /// Nothing, and no byte is taken, for a type that is no single number.
  std::optional<double> readScalar(char type) {
    if (type == 'C') return static_cast<double>(number(1) % 2);  // Some write true as 'Y', and false as 'T'.
    if (type == 'Y') return static_cast<int16_t>(number(2));
    if (type == 'I') return static_cast<int32_t>(number(4));
    if (type == 'L') return static_cast<double>(static_cast<int64_t>(number(8)));
    if (type == 'F') return std::bit_cast<float>(static_cast<uint32_t>(number(4)));
    if (type == 'D') return std::bit_cast<double>(number(8));
    return std::nullopt;
  }

  void readArray(uint64_t elementBytes) {
    constexpr uint64_t kBestDeflateRatio = 1032;
    const uint64_t bytes = number(4) * elementBytes;
    const bool deflated = number(4) != 0;
    const uint64_t stored = take(number(4)).size();
    if (bytes > stored * (deflated ? kBestDeflateRatio : 1)) fail("an array claims more than it holds");
    checkLimit("the model", decodedBytes_ += bytes, decodedBytesAllowed(file_.size()), "decoded bytes");
  }

  std::string_view file_;
  FbxOutline& outline_;
  size_t at_ = 0;
  uint64_t decodedBytes_ = 0;
};

void addTextValue(std::string_view word, Record& record) {
  if (word.empty() || record.isFull()) return;
  if (word.size() >= 2 && word.starts_with('"')) {
    record.texts.push_back(word.substr(1, word.size() - 2));
  } else if (record.isProperty()) {
    double number = 0;
    if (std::from_chars(word.data(), word.data() + word.size(), number).ec == std::errc{})
      record.numbers.push_back(number);
  } else if (uint64_t id = 0; std::from_chars(word.data(), word.data() + word.size(), id).ec == std::errc{}) {
    record.ids.push_back({id, word});
  }
}

/// A record is `Key: value, value { records }`, and a semicolon starts a comment.
void walkText(std::string_view file, FbxOutline& outline) {
  constexpr std::string_view kSeparators = " \t\r\n,:;{}";
  Record record;
  std::string_view word;  // The last one: a value, unless a colon follows.
  std::vector<Record> open;
  for (size_t at = 0; at < file.size();) {
    const char c = file[at];
    size_t end = at + 1;
    if (c == ';') {
      end = file.find_first_of("\r\n", at);
    } else if (c == ':') {
      add(std::exchange(record, {std::exchange(word, {}), open.empty() ? 0 : open.back().ownerWithin()}), outline);
    } else if (c == '{') {
      addTextValue(std::exchange(word, {}), record);
      open.push_back(record);
      if (open.size() > kMaxNesting)
        checkLimit("the record at byte " + std::to_string(at), open.size(), kMaxNesting, "levels of nesting");
    } else if (c == '}') {
      if (!open.empty()) {
        if (const std::string_view key = open.back().key; !key.empty()) {
          const auto start = static_cast<size_t>(key.data() - file.data());
          addWhole(open.back(), file.substr(start, end - start), outline);
        }
        open.pop_back();
      }
    } else if (kSeparators.find(c) == std::string_view::npos) {
      addTextValue(word, record);
      end = c == '"' ? std::min(file.find('"', at + 1), file.size()) + 1 : file.find_first_of(kSeparators, at);
      word = file.substr(at, end - at);
    }
    at = end;
  }
  if (!open.empty()) throw CookError("the file is cut short: its last record is not closed");
  if (record.key.empty()) throw CookError("the file is not an FBX file");
  addTextValue(word, record);
  add(record, outline);
}

}  // namespace

FbxOutline readFbxOutline(std::string_view file) {
  FbxOutline outline;
  if (file.starts_with(kBinaryMagic)) {
    BinaryWalk(file, outline).run();
  } else {
    walkText(file, outline);
  }
  return outline;
}

}  // namespace vgeo
