#include "import/scans/file_cursor.h"

#include <algorithm>
#include <utility>

#include "import/model_files.h"
#include "scene/cook_error.h"

namespace vgeo {

FileCursor::FileCursor(const ByteSource& file, std::string subject) : file_(file), subject_(std::move(subject)) {}

std::optional<std::string_view> FileCursor::line() {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr char kControlZ = '\x1a';
  skipLineFeed();
  if (bytesLeft() == 0) return std::nullopt;
  ++lineNumber_;
  size_t length = 0;
  do {
    const std::string_view rest = std::string_view(block_).substr(at_ + length);
    length += std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
  } while (at_ + length == block_.size() && loadMore());
  std::string_view text = std::string_view(block_).substr(at_, length);
  at_ += length;
  if (at_ < block_.size()) afterReturn_ = block_[at_++] == '\r';
  // Some programs pad a file with zero bytes.
  while (bytesLeft() == 0 && (text.ends_with(kControlZ) || text.ends_with('\0'))) text.remove_suffix(1);
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (text.find('\0') != std::string_view::npos) {
    fail("the text is not UTF-8, or the file is damaged; save it as UTF-8, and not as UTF-16 or \"Unicode\"");
  }
  return text;
}

std::optional<std::string_view> FileCursor::bytes(size_t count) {
  // After a header whose lines end in a lone CR, a byte of 10 is data.
  if (afterReturn_ && endsLinesInPairs_) skipLineFeed();
  afterReturn_ = false;
  if (count > bytesLeft()) return std::nullopt;
  while (block_.size() - at_ < count) loadMore();
  at_ += count;
  return std::string_view(block_).substr(at_ - count, count);
}

void FileCursor::failAt(uint64_t line, const std::string& cause) const {
  throw CookError("line " + std::to_string(line) + (subject_.empty() ? "" : " of " + subject_) + ": " + cause);
}

bool FileCursor::loadMore() {
  constexpr uint64_t kBlockBytes = 1 << 20;
  const size_t count = std::min(kBlockBytes, file_.size() - loaded_);
  if (count == 0) return false;
  block_.erase(0, std::exchange(at_, 0));
  block_.resize(block_.size() + count);
  readBytes(file_, loaded_, {reinterpret_cast<uint8_t*>(block_.data()) + block_.size() - count, count});
  loaded_ += count;
  return true;
}

void FileCursor::skipLineFeed() {
  if (!std::exchange(afterReturn_, false) || (at_ == block_.size() && !loadMore()) || block_[at_] != '\n') return;
  ++at_;
  endsLinesInPairs_ = true;
}

}  // namespace vgeo
