#include "import/assimp/fbx_outline.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <utility>

#include "scene/input_limits.h"

namespace vgeo {
namespace {

constexpr std::string_view kBinaryMagic = "Kaydara FBX Binary";

/// The first values of a record, which are all that the checks need.
struct Record {
  std::string_view key;
  std::vector<FbxId> ids;
  std::vector<std::string_view> texts;

  [[nodiscard]] bool isFull() const { return ids.size() + texts.size() >= 3; }
};

void add(const Record& record, FbxOutline& outline) {
  if (record.ids.empty()) return;
  const FbxId id = record.ids[0];
  const std::string_view text = record.texts.empty() ? "" : record.texts[0];
  if (record.key == "Model") {
    // Text files write "Model::name", binary ones "name\0\1Model".
    outline.models[id.value] =
        text.starts_with("Model::") ? text.substr(text.find(':') + 2) : text.substr(0, text.find('\0'));
  }
  if (record.key == "Material") outline.materials.insert(id.value);
  if (record.key == "C" && record.ids.size() >= 2 && text != "PP") outline.members.emplace(record.ids[1].value, id);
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
    outline_.offsetBytes = number(4) >= kFirstWideVersion ? 8 : 4;
    while (at_ < file_.size() && readRecord(1)) {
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
  bool readRecord(uint64_t depth) {
    if (depth > kMaxNesting)
      checkLimit("the record at byte " + std::to_string(at_), depth, kMaxNesting, "levels of nesting");
    const size_t start = at_;
    const uint64_t end = number(outline_.offsetBytes);
    const uint64_t valueCount = number(outline_.offsetBytes);
    take(outline_.offsetBytes);
    Record record{take(number(1))};
    if (end == 0) return false;
    for (uint64_t i = 0; i < valueCount; ++i) readValue(record);
    outline_.binaryRecords.push_back(start);
    add(record, outline_);
    while (at_ < end && readRecord(depth + 1)) {
    }
    if (at_ != end) fail("a record doesn't end where it says");
    addWhole(record, file_.substr(start, end - start), outline_);
    return true;
  }

  void readValue(Record& record) {
    const char type = take(1)[0];
    if (type == 'L') {
      const uint64_t id = number(8);
      if (!record.isFull()) record.ids.push_back({id, file_.substr(at_ - 8, 8)});
    } else if (type == 'S' || type == 'R') {
      const std::string_view text = take(number(4));
      if (!record.isFull()) record.texts.push_back(text);
    } else if (const size_t scalar = std::string_view("CYIFD").find(type); scalar != std::string_view::npos) {
      take(std::array{1, 2, 4, 4, 8}[scalar]);
    } else if (const size_t array = std::string_view("bcifld").find(type); array != std::string_view::npos) {
      readArray(std::array{1, 1, 4, 4, 8, 8}[array]);
    } else {
      fail("a value has an unknown type");
    }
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
      add(std::exchange(record, {std::exchange(word, {})}), outline);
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
