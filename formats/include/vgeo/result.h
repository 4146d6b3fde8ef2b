// Failure by value: the formats and runtime libraries never throw, print or exit.
#pragma once

#include <cassert>
#include <optional>
#include <string>
#include <utility>

namespace vgeo {

enum class ErrorCode {
  InvalidArgument,  ///< The caller asked for something that can't be done.
  Io,               ///< A file could not be read or written.
  Corrupt,          ///< The bytes are not what they claim to be.
  Unsupported,      ///< A newer format, or a device without a needed feature.
  OutOfMemory,      ///< A pool, a limit or the device's memory is used up.
  Device,           ///< A Vulkan call failed.
  Cancelled,        ///< The caller asked to stop.
};

struct Error {
  ErrorCode code = ErrorCode::InvalidArgument;
  std::string message;  ///< UTF-8, for people: the file, the place and the cause.
};

/// A value, or the error that stands in its place. Test it before use.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return value_.has_value(); }
  T& operator*() & { return *operator->(); }
  const T& operator*() const& { return *operator->(); }
  T&& operator*() && { return std::move(*operator->()); }
  T* operator->() {
    assert(value_);
    return &*value_;
  }
  const T* operator->() const {
    assert(value_);
    return &*value_;
  }
  /// Meaningful only on failure.
  [[nodiscard]] const Error& error() const { return error_; }

 private:
  std::optional<T> value_;
  Error error_;
};

/// Success (`return {};`), or an error.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : failed_(true), error_(std::move(error)) {}

  explicit operator bool() const { return !failed_; }
  /// Meaningful only on failure.
  [[nodiscard]] const Error& error() const { return error_; }

 private:
  bool failed_ = false;
  Error error_;
};

}  // namespace vgeo
