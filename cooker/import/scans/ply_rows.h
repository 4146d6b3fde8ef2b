// A PLY file as tables of numbers, whether it is text or binary.
#pragma once

#include <span>
#include <vector>

#include "import/scans/file_cursor.h"

namespace vgeo {

struct PlyType {
  enum class Kind : uint8_t { Signed, Unsigned, Real };
  Kind kind = Kind::Real;
  size_t bytes = 0;
};

struct PlyProperty {
  std::string name;  ///< In lower case.
  PlyType type;
  std::optional<PlyType> lengthType;  ///< Of a list.
};

struct PlyElement {
  std::string name;  ///< In lower case.
  uint64_t count = 0;
  std::vector<PlyProperty> properties;
};

/// Every function may throw CookError.
class PlyRows {
 public:
  /// Reads the header.
  explicit PlyRows(const ByteSource& file);

  [[nodiscard]] const std::vector<PlyElement>& elements() const { return elements_; }
  /// From the comments that name them.
  [[nodiscard]] const std::vector<std::string>& textureFiles() const { return textureFiles_; }

  /// Call it for each row of each element in turn.
  void read(const PlyElement& element, uint64_t row);
  /// The values of a property in that row. There is one, unless it is a list.
  [[nodiscard]] std::span<const double> values(size_t property) const {
    return std::span(values_).subspan(starts_[property], starts_[property + 1] - starts_[property]);
  }

  /// After the last row: whether the file holds more than its header claims.
  bool hasMore();

 private:
  enum class Format : uint8_t { Text, LittleEndian, BigEndian };

  void readFormat(const std::string& name);
  void readProperty(std::string_view rest);
  [[nodiscard]] PlyType typeNamed(std::string_view word) const;
  bool nextLine();
  bool readValues(const PlyProperty& property);
  std::optional<double> nextValue(const PlyType& type);

  FileCursor cursor_;
  std::optional<Format> format_;
  std::vector<PlyElement> elements_;
  std::vector<std::string> textureFiles_;
  std::string_view line_;  ///< What is left of a row of text.
  std::vector<double> values_;
  std::vector<size_t> starts_;
};

}  // namespace vgeo
