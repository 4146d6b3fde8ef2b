#include "inspect/text.h"

#include <array>
#include <cmath>
#include <cstdio>

namespace vgeo {

std::string numberText(double number) {
  std::array<char, 32> text{};
  const bool whole = std::abs(number) >= 100 && std::abs(number) < 1e9;
  std::snprintf(text.data(), text.size(), whole ? "%.0f" : "%.3g", number);
  return text.data();
}

std::string countText(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string bytesText(uint64_t bytes) {
  constexpr std::array kUnits{" B", " KiB", " MiB", " GiB", " TiB"};
  auto size = static_cast<double>(bytes);
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return numberText(size) + kUnits[unit];
}

std::string metresText(double metres) {
  if (metres == 0) return "0";
  return metres < 1 ? numberText(metres * 1000) + " mm" : numberText(metres) + " m";
}

std::string secondsText(double seconds) {
  if (seconds < 60) return numberText(std::round(seconds * 100) / 100) + " s";
  const auto whole = static_cast<uint64_t>(seconds);
  if (whole < 3600) return std::to_string(whole / 60) + " min " + std::to_string(whole % 60) + " s";
  return std::to_string(whole / 3600) + " h " + std::to_string(whole / 60 % 60) + " min";
}

std::string printable(std::string_view text) {
  std::string clean(text);
  for (size_t at = 0; at < clean.size(); ++at) {
    if (static_cast<unsigned char>(clean[at]) < ' ' || clean[at] == '\x7f') clean[at] = '?';
    // U+0080 to U+009F are controls too.
    if (clean[at] == '\xc2' && (clean[at + 1] & 0xe0) == 0x80) clean.replace(at, 2, "?");
  }
  return clean;
}

}  // namespace vgeo
