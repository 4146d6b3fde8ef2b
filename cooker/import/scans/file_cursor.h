// Reads a file from start to end, as lines or as bytes, holding only a block of it.
#pragma once

#include <vgeo/byte_source.h>

#include <optional>
#include <string>
#include <string_view>

namespace vgeo {

/// What it gives is valid until its next call. Every function may throw CookError.
class FileCursor {
 public:
  /// `subject` names the file in messages. It is empty for the model itself.
  explicit FileCursor(const ByteSource& file, std::string subject = "");

  /// The next line, whichever of LF, CR and CRLF ends it. A byte-order mark and a closing Ctrl-Z are left out.
  std::optional<std::string_view> line();

  /// The next `count` bytes, or nothing if the file has fewer.
  std::optional<std::string_view> bytes(size_t count);

  [[nodiscard]] uint64_t bytesLeft() const { return file_.size() - loaded_ + (block_.size() - at_); }
  [[nodiscard]] uint64_t lineNumber() const { return lineNumber_; }

  /// Names the line that was read last, or the one given.
  [[noreturn]] void fail(const std::string& cause) const { failAt(lineNumber_, cause); }
  [[noreturn]] void failAt(uint64_t line, const std::string& cause) const;

 private:
  /// False at the end of the file.
  bool loadMore();
  void skipLineFeed();

  const ByteSource& file_;
  std::string subject_;
  std::string block_;
  size_t at_ = 0;
  uint64_t loaded_ = 0;
  uint64_t lineNumber_ = 0;
  bool afterReturn_ = false;  ///< The last line ended in a CR, which an LF may follow.
  bool endsLinesInPairs_ = false;
};

}  // namespace vgeo
