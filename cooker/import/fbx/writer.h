#pragma once

#include "import/fbx/records.h"

namespace vgeo::fbx {

/// Writes a file of the same encoding as the records that are copied into it.
class Writer {
 public:
  explicit Writer(Encoding encoding);

  /// Of each value, its text is written, or else its id.
  void open(std::string_view key, const std::vector<Value>& values = {});
  void close();
  void add(std::string_view key, const std::vector<Value>& values);
  void copy(const Record& record);

  std::vector<uint8_t> finish();

 private:
  void start(std::string_view key, std::string_view valueBytes, uint64_t valueCount, bool hasScope);
  void end(bool hasScope);
  [[nodiscard]] std::string encode(const std::vector<Value>& values) const;
  void append(std::string_view bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }

  Encoding encoding_;
  std::vector<uint8_t> bytes_;
  std::vector<size_t> starts_;  ///< Of the records that are open.
};

}  // namespace vgeo::fbx
