// Checked reading of a glTF's JSON.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vgeo::gltf {

/// A value that may be absent, with its place in the file. A value of the wrong type throws a CookError that names the
/// place. Functions with a fallback give it for an absent value; the others throw.
class Field {
 public:
  Field() = default;
  Field(const nlohmann::json* value, std::string place);

  explicit operator bool() const { return value_ != nullptr; }
  [[nodiscard]] const std::string& place() const { return place_; }
  /// `cause` continues a sentence that starts with the place.
  [[noreturn]] void fail(const std::string& cause) const;

  /// An object's member; absent if this is.
  Field operator[](std::string_view key) const;
  [[nodiscard]] Field extension(std::string_view name) const { return (*this)["extensions"][name]; }
  [[nodiscard]] std::vector<std::string> keys() const;

  /// An array's length; 0 if it is absent.
  [[nodiscard]] size_t size() const;
  [[nodiscard]] Field element(size_t index) const;
  /// This value as an index into the array `table`.
  [[nodiscard]] uint32_t indexInto(const Field& table) const;
  [[nodiscard]] Field targetIn(const Field& table) const { return table.element(indexInto(table)); }

  /// A whole number from 0 to 2^53, so that sums of a few can't overflow.
  [[nodiscard]] uint64_t whole() const;
  [[nodiscard]] uint64_t whole(uint64_t fallback) const { return *this ? whole() : fallback; }
  [[nodiscard]] double number(double fallback) const;
  [[nodiscard]] bool flag(bool fallback) const;
  [[nodiscard]] std::string_view text(std::string_view fallback = "") const;
  /// The object's "name", cut to a length that every instance can have a copy of.
  [[nodiscard]] std::string name() const;
  /// The object's "extras" as compact JSON. Empty if it has none, or an empty object.
  [[nodiscard]] std::string extras() const;

  template <size_t N>
  [[nodiscard]] std::array<double, N> numbers(std::array<double, N> fallback) const {
    readNumbers(fallback);
    return fallback;
  }

 private:
  void readNumbers(std::span<double> out) const;

  const nlohmann::json* value_ = nullptr;
  std::string place_;
};

/// Accepts a byte-order mark. Throws CookError with the line and column of a fault.
std::shared_ptr<const nlohmann::json> parseJson(std::string_view text);

}  // namespace vgeo::gltf
