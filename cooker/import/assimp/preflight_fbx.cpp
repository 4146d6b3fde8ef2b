#include <algorithm>
#include <charconv>
#include <cstring>

#include "import/assimp/preflight.h"
#include "import/input_limits.h"
#include "import/text.h"

namespace vgeo {
namespace {

constexpr std::string_view kBinaryMagic = "Kaydara FBX Binary";

/// The first values of a record, which are all that the checks need.
struct Record {
  std::string_view key;
  std::vector<uint64_t> ids;
  std::vector<std::string_view> texts;

  [[nodiscard]] bool isFull() const { return ids.size() + texts.size() >= 3; }
};

/// Which objects there are, and which belong to which.
struct Outline {
  std::map<uint64_t, std::string> models;  ///< With their names.
  std::set<uint64_t> geometries;
  std::set<uint64_t> materials;
  std::multimap<uint64_t, uint64_t> members;  ///< By their owner, in the file's order. The root is 0.

  void add(const Record& record) {
    if (record.ids.empty()) return;
    const std::string_view text = record.texts.empty() ? "" : record.texts[0];
    if (record.key == "Model") {
      // Text files write "Model::name", binary ones "name\0\1Model".
      models[record.ids[0]] =
          text.starts_with("Model::") ? text.substr(text.find(':') + 2) : text.substr(0, text.find('\0'));
    }
    if (record.key == "Geometry") geometries.insert(record.ids[0]);
    if (record.key == "Material") materials.insert(record.ids[0]);
    if (record.key == "C" && record.ids.size() >= 2 && text != "PP") members.emplace(record.ids[1], record.ids[0]);
  }
};

class BinaryWalk {
 public:
  BinaryWalk(std::string_view file, Outline& outline) : file_(file), outline_(outline) {}

  void run() {
    constexpr size_t kVersionOffset = 23;
    constexpr uint64_t kFirstWideVersion = 7500;
    take(kVersionOffset);
    wordBytes_ = number(4) >= kFirstWideVersion ? 8 : 4;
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
    const uint64_t end = number(wordBytes_);
    const uint64_t valueCount = number(wordBytes_);
    take(wordBytes_);
    Record record{take(number(1))};
    if (end == 0) return false;
    for (uint64_t i = 0; i < valueCount; ++i) readValue(record);
    outline_.add(record);
    while (at_ < end && readRecord(depth + 1)) {
    }
    if (at_ != end) fail("a record doesn't end where it says");
    return true;
  }

  void readValue(Record& record) {
    const char type = take(1)[0];
    if (type == 'L') {
      const uint64_t id = number(8);
      if (!record.isFull()) record.ids.push_back(id);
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
  Outline& outline_;
  size_t at_ = 0;
  size_t wordBytes_ = 4;
  uint64_t decodedBytes_ = 0;
};

void addTextValue(std::string_view word, Record& record) {
  if (word.empty() || record.isFull()) return;
  if (word.size() >= 2 && word.starts_with('"')) {
    record.texts.push_back(word.substr(1, word.size() - 2));
  } else if (uint64_t id = 0; std::from_chars(word.data(), word.data() + word.size(), id).ec == std::errc{}) {
    record.ids.push_back(id);
  }
}

/// A record is `Key: value, value { records }`, and a semicolon starts a comment.
void walkText(std::string_view file, Outline& outline) {
  constexpr std::string_view kSeparators = " \t\r\n,:;{}";
  Record record;
  std::string_view word;  // The last one: a value, unless a colon follows.
  uint64_t depth = 0;
  for (size_t at = 0; at < file.size();) {
    const char c = file[at];
    size_t end = at + 1;
    if (c == ';') {
      end = file.find_first_of("\r\n", at);
    } else if (c == ':') {
      outline.add(std::exchange(record, {std::exchange(word, {})}));
    } else if (c == '{') {
      if (++depth > kMaxNesting)
        checkLimit("the record at byte " + std::to_string(at), depth, kMaxNesting, "levels of nesting");
    } else if (c == '}') {
      depth -= depth > 0;
    } else if (kSeparators.find(c) == std::string_view::npos) {
      addTextValue(word, record);
      end = c == '"' ? std::min(file.find('"', at + 1), file.size()) + 1 : file.find_first_of(kSeparators, at);
      word = file.substr(at, end - at);
    }
    at = end;
  }
  if (depth > 0) throw CookError("the file is cut short: its last record is not closed");
  if (record.key.empty()) throw CookError("the file is not an FBX file");
  addTextValue(word, record);
  outline.add(record);
}

/// Assimp recurses through the nodes, and makes a copy of a node for each path that leads to it.
void checkHierarchy(const Outline& outline) {
  constexpr uint64_t kMostPathsPerNode = 100;
  const uint64_t allowed = std::min(kMaxSourceNodes, outline.models.size() * kMostPathsPerNode);
  std::vector<std::pair<uint64_t, size_t>> waiting{{0, 0}};  // Each with its depth.
  std::vector<uint64_t> path;
  for (uint64_t nodes = 0; !waiting.empty();) {
    const auto [id, depth] = waiting.back();
    waiting.pop_back();
    path.resize(depth);
    const std::string place = depth == 0 ? "the root" : "node " + inQuotes(outline.models.at(id));
    if (std::ranges::find(path, id) != path.end()) throw CookError(place + " is in a cycle of nodes");
    checkLimit(place, depth, kMaxNesting, "levels of nesting");
    path.push_back(id);
    for (auto [member, end] = outline.members.equal_range(id); member != end; ++member) {
      if (!outline.models.contains(member->second)) continue;
      if (++nodes > allowed) checkLimit("the hierarchy", nodes, allowed, "nodes");
      waiting.emplace_back(member->second, depth + 1);
    }
  }
}

/// Assimp gives every instance of a mesh the materials of the first.
void warnOfInstanceMaterials(const Outline& outline, ImportLog& log) {
  std::map<uint64_t, std::pair<std::vector<uint64_t>, const std::string*>> firstUsers;
  for (const auto& [model, name] : outline.models) {
    std::vector<uint64_t> materials;
    std::optional<uint64_t> geometry;
    for (auto [member, end] = outline.members.equal_range(model); member != end; ++member) {
      if (outline.materials.contains(member->second)) materials.push_back(member->second);
      if (outline.geometries.contains(member->second)) geometry = member->second;
    }
    if (!geometry) continue;
    const auto& [firstMaterials, firstName] = firstUsers.try_emplace(*geometry, materials, &name).first->second;
    if (firstMaterials == materials) continue;
    for (const std::string& user : {*firstName, name}) {
      log.warn(
          "instances of one mesh have different materials, but all get those of the first: {}; make them separate "
          "meshes, or export as glTF",
          user);
    }
  }
}

}  // namespace

void preflightFbx(std::string_view file, ImportLog& log) {
  Outline outline;
  if (file.starts_with(kBinaryMagic)) {
    BinaryWalk(file, outline).run();
  } else {
    walkText(file, outline);
  }
  checkHierarchy(outline);
  warnOfInstanceMaterials(outline, log);
}

}  // namespace vgeo
