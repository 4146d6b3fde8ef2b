#include "import/gltf/field.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo::gltf {
namespace {

/// The parser needs no stack, but would build a value for every bracket before it failed.
void checkNesting(std::string_view text) {
  uint64_t depth = 0;
  bool inString = false;
  for (size_t at = 0; at < text.size() && depth <= kMaxNesting; ++at) {
    const char c = text[at];
    if (c == '"') inString = !inString;
    if (inString) {
      at += c == '\\';
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  checkLimit("the JSON", depth, kMaxNesting, "levels of nesting");
}

}  // namespace

// Some exporters write null for what they mean to leave out.
Field::Field(const nlohmann::json* value, std::string place)
    : value_(value != nullptr && value->is_null() ? nullptr : value), place_(std::move(place)) {}

void Field::fail(const std::string& cause) const {
  throw CookError((place_.empty() ? "the JSON" : place_) + ' ' + cause);
}

Field Field::operator[](std::string_view key) const {
  const nlohmann::json* member = nullptr;
  if (value_ != nullptr) {
    if (!value_->is_object()) fail("must be an object");
    if (const auto found = value_->find(key); found != value_->end()) member = &*found;
  }
  return {member, (place_.empty() ? "" : place_ + '.').append(key)};
}

std::vector<std::string> Field::keys() const {
  std::vector<std::string> result;
  if (value_ == nullptr) return result;
  if (!value_->is_object()) fail("must be an object");
  for (auto member = value_->begin(); member != value_->end(); ++member) result.push_back(member.key());
  return result;
}

size_t Field::size() const {
  if (value_ != nullptr && !value_->is_array()) fail("must be an array");
  return value_ == nullptr ? 0 : value_->size();
}

Field Field::element(size_t index) const {
  return {index < size() ? &(*value_)[index] : nullptr, place_ + '[' + std::to_string(index) + ']'};
}

uint32_t Field::indexInto(const Field& table) const {
  const uint64_t index = whole();
  if (index >= table.size()) {
    fail("is " + std::to_string(index) + ", out of range: " + table.place() + " has " + std::to_string(table.size()));
  }
  return static_cast<uint32_t>(index);
}

uint64_t Field::whole() const {
  if (value_ == nullptr) fail("is missing");
  const double value = number(0);  // glTF allows 3.0 and 3e0 for 3.
  if (value < 0 || value > 0x1p53 || value != std::floor(value)) fail("must be a whole number from 0 to 2^53");
  return static_cast<uint64_t>(value);
}

double Field::number(double fallback) const {
  if (value_ == nullptr) return fallback;
  if (!value_->is_number()) fail("must be a number");
  const auto value = value_->get<double>();
  if (std::abs(value) > std::numeric_limits<float>::max()) fail("is too large");
  return value;
}

bool Field::flag(bool fallback) const {
  if (value_ != nullptr && !value_->is_boolean()) fail("must be true or false");
  return value_ == nullptr ? fallback : value_->get<bool>();
}

std::string_view Field::text(std::string_view fallback) const {
  if (value_ != nullptr && !value_->is_string()) fail("must be a string");
  return value_ == nullptr ? fallback : std::string_view(value_->get_ref<const std::string&>());
}

std::string Field::name() const {
  constexpr size_t kLongestName = 1023;  // As Assimp's, for the other formats.
  return validUtf8((*this)["name"].text().substr(0, kLongestName));
}

std::string Field::extras() const {
  const nlohmann::json* extras = (*this)["extras"].value_;
  return extras == nullptr || (extras->is_object() && extras->empty()) ? "" : extras->dump();
}

void Field::readNumbers(std::span<double> out) const {
  if (value_ == nullptr) return;
  if (size() != out.size()) fail("must hold " + std::to_string(out.size()) + " numbers");
  for (size_t i = 0; i < out.size(); ++i) {
    const Field item = element(i);
    if (!item) item.fail("must be a number");
    out[i] = item.number(0);
  }
}

std::shared_ptr<const nlohmann::json> parseJson(std::string_view text) {
  checkNesting(text);
  try {
    return std::make_shared<const nlohmann::json>(nlohmann::json::parse(text));
  } catch (const nlohmann::json::exception& error) {
    // The text is "[code] place: cause; last read: token", and a token can be a whole buffer.
    std::string_view cause = error.what();
    cause = cause.substr(cause.find(' ') + 1);
    constexpr size_t kLongestCause = 200;
    cause = cause.substr(0, std::min(cause.find("; last read"), kLongestCause));
    throw CookError("the file is damaged, cut short or not glTF: JSON " + validUtf8(cause));
  }
}

}  // namespace vgeo::gltf
