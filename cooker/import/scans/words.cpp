#include "import/scans/words.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace vgeo {
namespace {

bool isSpace(char c) { return c == ' ' || c == '\t' || c == '\v' || c == '\f'; }

}  // namespace

std::string_view takeWord(std::string_view& text) {
  const auto first = std::ranges::find_if_not(text, isSpace);
  const auto end = std::find_if(first, text.end(), isSpace);
  text = {end, text.end()};
  return {first, end};
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<double> parseNumber(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  const std::string_view rest(end, word.data() + word.size());
  if (rest.starts_with(',') && word.find('.') == std::string_view::npos) {
    std::string withPoint(word);
    withPoint[word.size() - rest.size()] = '.';
    return parseNumber(withPoint);
  }
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (rest.starts_with("#I") || rest.starts_with("#Q") || rest.starts_with("#S")) {  // 1.#IND, 1.#INF, 1.#QNAN
    return std::numeric_limits<double>::quiet_NaN();
  }
  if (!rest.empty() && !rest.starts_with('#')) return std::nullopt;
  if (error == std::errc{}) return number;
  const bool isTiny = word.find('-', 1) != std::string_view::npos;
  return isTiny ? 0 : std::numeric_limits<double>::infinity();
}

std::optional<int64_t> parseWhole(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

std::optional<double> takeNumber(std::string_view& text) {
  std::string_view rest = text;
  const std::optional<double> number = parseNumber(takeWord(rest));
  if (number) text = rest;
  return number;
}

std::string nameIn(std::string_view text) {
  std::string_view rest = text;
  for (std::string_view word = takeWord(rest); !word.empty(); word = takeWord(rest)) {
    if (word == "#") return std::string(trimmed(text.substr(0, text.size() - rest.size() - 1)));
  }
  return std::string(trimmed(text));
}

std::string fileNameIn(std::string_view text) {
  const std::string name = nameIn(text);
  const bool isQuoted = name.starts_with('"') && name.find('"', 1) == name.size() - 1;
  return isQuoted ? name.substr(1, name.size() - 2) : name;
}

}  // namespace vgeo
