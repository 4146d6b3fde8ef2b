#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>

#include "import/scans/file_cursor.h"
#include "import/scans/readers.h"
#include "import/scans/words.h"
#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo {
namespace {

constexpr uint64_t kCountOffset = 80;
constexpr uint64_t kHeaderBytes = 84;
constexpr uint64_t kFacetBytes = 50;

/// STL repeats a vertex for each of its facets, about six times. This keeps one.
class Facets {
 public:
  Scan scan{.materials = {LooseMaterial()}};

  void addCorner(const glm::dvec3& position) {
    const auto [known, isNew] = indices_.try_emplace({position.x, position.y, position.z}, scan.positions.size());
    if (isNew) scan.positions.push_back(position);
    scan.objects.back().positions.push_back(known->second);
    ++openCorners_;
  }

  /// False if it has one corner or two.
  bool endFacet() {
    if (openCorners_ < 3) return openCorners_ == 0;
    scan.objects.back().cornerCounts.push_back(openCorners_);
    scan.objects.back().materials.push_back(0);
    openCorners_ = 0;
    return true;
  }

 private:
  boost::unordered_flat_map<std::array<double, 3>, uint32_t> indices_;
  uint32_t openCorners_ = 0;
};

glm::dvec3 takePosition(std::string_view& rest, const FileCursor& cursor) {
  glm::dvec3 position(0);
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<double> number = takeNumber(rest);
    if (!number) cursor.fail("a vertex lacks its three numbers; the file is damaged or cut short");
    position[axis] = *number;
  }
  if (!isUsablePosition(position)) cursor.fail(kUnusablePosition);
  return position;
}

Scan readText(const ByteSource& file) {
  FileCursor cursor(file);
  Facets facets;
  bool isOpen = false;
  while (const std::optional<std::string_view> line = cursor.line()) {
    for (std::string_view rest = *line; !rest.empty();) {
      std::string word = lowerCase(takeWord(rest));
      if (word == "end") word += lowerCase(takeWord(rest));
      if (word == "vertex") {
        if (!isOpen) cursor.fail("a vertex lies outside any solid");
        facets.addCorner(takePosition(rest, cursor));
      } else if ((word.starts_with("end") || word == "facet" || word.starts_with("solid")) && !facets.endFacet()) {
        cursor.fail("a facet has fewer than three vertices");
      }
      if (word.starts_with("solid")) facets.scan.objects.push_back({nameIn(rest)});
      if (word.starts_with("solid") || word.starts_with("endsolid")) {
        isOpen = word.starts_with("solid");
        break;
      }
    }
  }
  if (isOpen) throw CookError("the file is cut short: it doesn't end with \"endsolid\"");
  return std::move(facets.scan);
}

/// Two conventions put a colour of 15 bits into a facet's last two bytes. Materialise's names itself in the header.
class FacetColours {
 public:
  explicit FacetColours(std::string_view header) {
    constexpr std::string_view kMark = "COLOR=";
    const size_t at = header.find(kMark);
    if (at == std::string_view::npos || at + kMark.size() + 3 > header.size()) return;
    const auto channel = [&](size_t c) { return static_cast<uint8_t>(header[at + kMark.size() + c]); };
    wholeModel_ = glm::vec3(channel(0), channel(1), channel(2)) / 255.F;
  }

  [[nodiscard]] std::optional<glm::vec3> of(uint16_t bits) const {
    const glm::vec3 own = glm::vec3(bits & 31, bits >> 5 & 31, bits >> 10 & 31) / 31.F;
    const bool isFlagged = (bits & 0x8000) != 0;
    if (wholeModel_) return isFlagged || bits == 0 ? wholeModel_ : own;
    return isFlagged ? std::optional(glm::vec3(own.z, own.y, own.x)) : std::nullopt;
  }

 private:
  std::optional<glm::vec3> wholeModel_;
};

Scan readBinary(const ByteSource& file, std::string_view header, uint32_t count) {
  checkLimit("the model", count, kMaxSourceTriangles, "triangles");
  FileCursor cursor(file);
  cursor.bytes(kHeaderBytes);
  const FacetColours colours(header);
  Facets facets;
  ScanObject& object = facets.scan.objects.emplace_back();
  std::vector<glm::vec4>& palette = facets.scan.colours.values;
  for (uint32_t facet = 0; facet < count; ++facet) {
    const std::string_view bytes = cursor.bytes(kFacetBytes).value_or("");
    std::array<glm::vec3, 4> vectors{};  // The normal, and the corners.
    uint16_t bits = 0;
    bytes.copy(reinterpret_cast<char*>(vectors.data()), sizeof vectors);
    bytes.copy(reinterpret_cast<char*>(&bits), sizeof bits, sizeof vectors);
    const std::optional<glm::vec3> colour = colours.of(bits);
    if (colour && (palette.empty() || glm::vec3(palette.back()) != *colour)) palette.emplace_back(*colour, 1);
    for (const glm::vec3& corner : std::span(vectors).last<3>()) {
      if (!isUsablePosition(corner)) throw CookError("at triangle " + std::to_string(facet) + ", " + kUnusablePosition);
      facets.addCorner(corner);
      if (colour) object.setLast(object.colours, palette.size() - 1);
    }
    facets.endFacet();
  }
  return std::move(facets.scan);
}

/// Binary files may start with "solid" too, but no text has a zero byte.
bool looksLikeText(std::string_view start) {
  const size_t word = start.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  return word != std::string_view::npos && lowerCase(start.substr(word)).starts_with("solid") &&
         start.find('\0') == std::string_view::npos;
}

}  // namespace

Scan readStl(const ByteSource& file, ImportLog& log) {
  const std::string start = readStart(file, kHeaderBytes + kFacetBytes);
  uint32_t count = 0;
  if (start.size() >= kHeaderBytes) std::memcpy(&count, &start[kCountOffset], sizeof count);
  const uint64_t binarySize = kHeaderBytes + count * kFacetBytes;
  if (binarySize != file.size() && looksLikeText(start)) return readText(file);
  // Whole triangles beyond the count are no padding: the count is wrong.
  const bool holdsMore = binarySize < file.size() && (file.size() - binarySize) % kFacetBytes == 0;
  if (binarySize > file.size() || (holdsMore && count == 0)) {
    throw CookError("the file is damaged, cut short, or text that is not UTF-8: as binary STL its " +
                    std::to_string(count) + " triangles take " + std::to_string(binarySize) + " bytes, and it has " +
                    std::to_string(file.size()));
  }
  if (holdsMore) log.warn("the file goes on after the triangles that it counts, and the rest is left out");
  return readBinary(file, std::string_view(start).substr(0, kCountOffset), count);
}

}  // namespace vgeo
