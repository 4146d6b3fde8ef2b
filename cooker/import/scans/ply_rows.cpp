#include "import/scans/ply_rows.h"

#include <bit>
#include <cmath>

#include "import/scans/words.h"
#include "scene/cook_error.h"
#include "scene/text.h"

namespace vgeo {
namespace {

double decode(std::string_view bytes, PlyType::Kind kind, bool bigEndian) {
  uint64_t bits = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    bits = bits << 8 | static_cast<uint8_t>(bytes[bigEndian ? i : bytes.size() - 1 - i]);
  }
  if (kind == PlyType::Kind::Unsigned) return static_cast<double>(bits);
  if (kind == PlyType::Kind::Real) {
    return bytes.size() == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
  }
  const size_t unused = (64 - 8 * bytes.size()) % 64;
  return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

}  // namespace

PlyRows::PlyRows(const ByteSource& file) : cursor_(file) {
  if (!nextLine() || lowerCase(takeWord(line_)) != "ply") throw CookError("the file is not a PLY file");
  while (nextLine()) {
    const std::string keyword = lowerCase(takeWord(line_));
    if (keyword == "end_header") {
      if (!format_) cursor_.fail("the PLY header names no format");
      return;
    }
    if (keyword == "property") readProperty(line_);
    const std::string word = lowerCase(takeWord(line_));
    if (keyword == "format") readFormat(word);
    if (keyword == "comment" && word == "texturefile") textureFiles_.push_back(fileNameIn(line_));
    if (keyword == "element") {
      const int64_t count = parseWhole(takeWord(line_)).value_or(-1);
      if (count < 0) cursor_.fail("the PLY header gives no count for " + inQuotes(word));
      elements_.push_back({word, static_cast<uint64_t>(count)});
    }
  }
  throw CookError("the file is cut short within its PLY header");
}

void PlyRows::read(const PlyElement& element, uint64_t row) {
  values_.clear();
  starts_.assign(1, 0);
  bool isWhole = !element.properties.empty() && (format_ != Format::Text || nextLine());
  for (const PlyProperty& property : element.properties) {
    isWhole = isWhole && readValues(property);
    starts_.push_back(values_.size());
  }
  if (isWhole) return;
  const std::string cause = "the file is damaged or cut short at " + inQuotes(element.name) + ' ' +
                            std::to_string(row) + " of the " + std::to_string(element.count) +
                            " that its header claims";
  if (format_ == Format::Text) cursor_.fail(cause);
  throw CookError(cause);
}

bool PlyRows::hasMore() {
  constexpr uint64_t kSpareBytes = 4;  // A line's end or two.
  return format_ == Format::Text ? nextLine() : cursor_.bytesLeft() > kSpareBytes;
}

void PlyRows::readFormat(const std::string& name) {
  if (name == "ascii") {
    format_ = Format::Text;
  } else if (name == "binary_little_endian") {
    format_ = Format::LittleEndian;
  } else if (name == "binary_big_endian") {
    format_ = Format::BigEndian;
  } else {
    cursor_.fail("the PLY header has the unknown format " + inQuotes(name));
  }
}

void PlyRows::readProperty(std::string_view rest) {
  if (elements_.empty()) cursor_.fail("the PLY header has a property before any element");
  PlyProperty& property = elements_.back().properties.emplace_back();
  std::string_view type = takeWord(rest);
  if (lowerCase(type) == "list") {
    property.lengthType = typeNamed(takeWord(rest));
    type = takeWord(rest);
  }
  property.type = typeNamed(type);
  property.name = lowerCase(takeWord(rest));
}

PlyType PlyRows::typeNamed(std::string_view word) const {
  std::string name = lowerCase(word);
  if (name == "float" || name == "float32") return {PlyType::Kind::Real, 4};
  if (name == "double" || name == "float64") return {PlyType::Kind::Real, 8};
  const PlyType::Kind kind = name.starts_with('u') ? PlyType::Kind::Unsigned : PlyType::Kind::Signed;
  if (kind == PlyType::Kind::Unsigned) name.erase(0, 1);
  if (name == "char" || name == "int8") return {kind, 1};
  if (name == "short" || name == "int16") return {kind, 2};
  if (name == "int" || name == "int32") return {kind, 4};
  if (name == "int64") return {kind, 8};
  cursor_.fail("the PLY header has the unknown type " + inQuotes(word));
}

bool PlyRows::nextLine() {
  while (const std::optional<std::string_view> line = cursor_.line()) {
    line_ = trimmed(*line);
    if (!line_.empty()) return true;
  }
  return false;
}

bool PlyRows::readValues(const PlyProperty& property) {
  constexpr double kLongestList = 0x1p53;
  const double length = property.lengthType ? nextValue(*property.lengthType).value_or(-1) : 1;
  if (!(length >= 0 && length <= kLongestList) || length != std::floor(length)) return false;
  for (auto left = static_cast<uint64_t>(length); left > 0; --left) {
    const std::optional<double> value = nextValue(property.type);
    if (!value) return false;
    values_.push_back(*value);
  }
  return true;
}

std::optional<double> PlyRows::nextValue(const PlyType& type) {
  if (format_ == Format::Text) return takeNumber(line_);
  const std::optional<std::string_view> bytes = cursor_.bytes(type.bytes);
  if (!bytes) return std::nullopt;
  return decode(*bytes, type.kind, format_ == Format::BigEndian);
}

}  // namespace vgeo
