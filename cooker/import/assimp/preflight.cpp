#include "import/assimp/preflight.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "import/assimp/fbx_instances.h"
#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

/// Removes the next word from `text`, and gives it. Empty at the end.
std::string_view takeWord(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(kSpaces));
  text.remove_prefix(word.size());
  return word;
}

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

std::optional<uint64_t> wholeNumber(std::string_view word) {
  uint64_t value = 0;
  const bool read = std::from_chars(word.data(), word.data() + word.size(), value).ec == std::errc{};
  return read ? std::optional(value) : std::nullopt;
}

struct PlyProperty {
  size_t lengthBytes = 0;  ///< 0 unless it is a list.
  size_t valueBytes = 0;
};

struct PlyElement {
  std::string_view name;
  uint64_t count = 0;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  std::string_view format;
  std::vector<PlyElement> elements;
  bool hasCornerUvs = false;
};

size_t plyTypeBytes(std::string_view type) {
  if (type.ends_with("char") || type.ends_with("int8")) return 1;
  if (type.ends_with("short") || type.ends_with("int16")) return 2;
  if (type.ends_with("int") || type.ends_with("32") || type == "float") return 4;
  if (type == "double" || type == "float64") return 8;
  throw CookError("the PLY header has the unknown type " + inQuotes(type));
}

PlyHeader takePlyHeader(std::string_view& file) {
  if (lowerCase(takeLine(file)).find("ply") == std::string::npos) throw CookError("the file is not a PLY file");
  PlyHeader header;
  while (!file.empty()) {
    std::string_view line = takeLine(file);
    const std::string_view keyword = takeWord(line);
    const std::string_view word = takeWord(line);
    if (keyword == "end_header") return header;
    if (keyword == "format") header.format = word;
    if (keyword == "element") {
      const std::optional<uint64_t> count = wholeNumber(takeWord(line));
      if (!count) throw CookError("the PLY header gives no count for " + inQuotes(word));
      header.elements.push_back({word, *count});
    }
    if (keyword == "property" && !header.elements.empty()) {
      const size_t lengthBytes = word == "list" ? plyTypeBytes(takeWord(line)) : 0;
      header.elements.back().properties.push_back({lengthBytes, plyTypeBytes(word == "list" ? takeWord(line) : word)});
      header.hasCornerUvs |= word == "list" && takeWord(line) == "texcoord";
    }
  }
  throw CookError("the file is cut short within its PLY header");
}

bool takeTextRow(std::string_view& body, const PlyElement& element) {
  std::string_view line;
  while (!body.empty() && line.find_first_not_of(kSpaces) == std::string_view::npos) line = takeLine(body);
  for (const PlyProperty& property : element.properties) {
    const std::optional<uint64_t> length = property.lengthBytes == 0 ? 1 : wholeNumber(takeWord(line));
    if (!length) return false;
    for (uint64_t i = 0; i < *length; ++i) {
      if (takeWord(line).empty()) return false;
    }
  }
  return true;
}

bool takeBinaryRow(std::string_view& body, const PlyElement& element, bool bigEndian) {
  for (const PlyProperty& property : element.properties) {
    if (body.size() < property.lengthBytes) return false;
    uint64_t length = property.lengthBytes == 0 ? 1 : 0;
    for (size_t i = 0; i < property.lengthBytes; ++i) {
      length = length << 8 | static_cast<uint8_t>(body[bigEndian ? i : property.lengthBytes - 1 - i]);
    }
    body.remove_prefix(property.lengthBytes);
    if (length > body.size() / property.valueBytes) return false;
    body.remove_prefix(length * property.valueBytes);
  }
  return true;
}

void preflightPly(std::string_view file, ImportLog& log) {
  const PlyHeader header = takePlyHeader(file);
  if (header.hasCornerUvs) {
    log.warn("the faces carry UVs, but a PLY vertex keeps only one, so seams will smear; export as OBJ or glTF");
  }
  for (const PlyElement& element : header.elements) {
    for (uint64_t row = 0; row < element.count; ++row) {
      const bool whole = header.format == "ascii" ? takeTextRow(file, element)
                                                  : takeBinaryRow(file, element, header.format == "binary_big_endian");
      if (whole && !element.properties.empty()) continue;
      throw CookError("the file is damaged or cut short at " + inQuotes(element.name) + ' ' + std::to_string(row) +
                      " of the " + std::to_string(element.count) + " that its header claims");
    }
  }
}

void preflightStl(const ByteSource& file) {
  constexpr uint64_t kCountOffset = 80;
  constexpr uint64_t kHeaderBytes = 84;
  constexpr uint64_t kTriangleBytes = 50;
  const std::string start = readStart(file, kHeaderBytes);
  uint32_t triangles = 0;
  if (start.size() == kHeaderBytes) std::memcpy(&triangles, &start[kCountOffset], sizeof(triangles));
  const uint64_t binarySize = kHeaderBytes + triangles * kTriangleBytes;
  if (binarySize == file.size()) return;
  // Binary files may start with "solid" too, but no text has a zero byte.
  if (start.find("solid") == std::string::npos || start.find('\0') != std::string::npos) {
    throw CookError("the file is damaged, cut short or not STL: " + std::to_string(triangles) + " triangles take " +
                    std::to_string(binarySize) + " bytes, and it has " + std::to_string(file.size()));
  }
  constexpr uint64_t kEndBytes = 1024;
  std::string end(std::min(kEndBytes, file.size()), '\0');
  readBytes(file, file.size() - end.size(), {reinterpret_cast<uint8_t*>(end.data()), end.size()});
  const size_t last = end.rfind("endsolid");
  const size_t lastFacet = end.rfind("endfacet");
  if (last == std::string::npos || (lastFacet != std::string::npos && lastFacet > last)) {
    throw CookError("the file is cut short: it doesn't end with \"endsolid\"");
  }
}

/// Assimp recurses through the nodes, and makes a copy of a node for each path that leads to it.
void checkHierarchy(const FbxOutline& outline) {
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
      if (!outline.models.contains(member->second.value)) continue;
      if (++nodes > allowed) checkLimit("the hierarchy", nodes, allowed, "nodes");
      waiting.emplace_back(member->second.value, depth + 1);
    }
  }
}

CheckedModel preflightFbx(std::shared_ptr<ByteSource> file, ImportLog& log) {
  const std::string bytes = readStart(*file, file->size());
  const FbxOutline outline = readFbxOutline(bytes);
  checkHierarchy(outline);
  const std::optional<std::string> separated = separateInstances(bytes, outline);
  if (!separated) return {std::move(file), findExtras(outline, log)};
  // Records in odd places are copied too, so this is a file that has not been checked.
  checkHierarchy(readFbxOutline(*separated));
  return {makeMemorySource(file->name(), {separated->begin(), separated->end()}), findExtras(outline, log)};
}

}  // namespace

CheckedModel preflight(ModelFormat format, std::shared_ptr<ByteSource> file, ImportLog& log) {
  if (format == ModelFormat::Fbx) return preflightFbx(std::move(file), log);
  if (format == ModelFormat::Ply) preflightPly(readStart(*file, file->size()), log);
  if (format == ModelFormat::Stl) preflightStl(*file);
  return {std::move(file)};
}

}  // namespace vgeo
