// The words and numbers of a line of OBJ, MTL, PLY or STL.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace vgeo {

/// Removes the next word from `text`, and gives it. It is empty at the end.
std::string_view takeWord(std::string_view& text);

/// Without the spaces and tabs at its ends.
std::string_view trimmed(std::string_view text);

/// As programs print one: with a plus sign, a decimal comma, or in Windows' spellings of NaN and infinity.
std::optional<double> parseNumber(std::string_view word);

std::optional<int64_t> parseWhole(std::string_view word);

/// Removes the next word if it is a number, and gives that.
std::optional<double> takeNumber(std::string_view& text);

/// The rest of a line as a name. It may hold spaces, and a # unless that stands alone and so starts a comment.
std::string nameIn(std::string_view text);

/// The same, without any quotes around it.
std::string fileNameIn(std::string_view text);

}  // namespace vgeo
