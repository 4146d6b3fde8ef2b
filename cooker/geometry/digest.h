#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <string>

namespace vgeo {

/// The two halves of a hash as 32 hexadecimal digits.
std::string hashText(uint64_t high, uint64_t low);

/// A 128-bit hash of a series of values, by which stored work is found again.
class Digest {
 public:
  /// Each is plain data without padding, or a vector, span or string of such.
  void add(const auto&... values) { (addOne(values), ...); }

  /// 32 hexadecimal digits.
  [[nodiscard]] std::string text() const;

 private:
  template <class T>
  void addOne(const T& value) {
    if constexpr (std::ranges::contiguous_range<T>) {
      addOne(std::ranges::size(value));
      addBytes(std::as_bytes(std::span(value)));
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      addBytes(std::as_bytes(std::span(&value, 1)));
    }
  }

  void addBytes(std::span<const std::byte> bytes);

  std::string gathered_;  ///< Short values as they are, and the hashes of the runs of long ones.
};

}  // namespace vgeo
