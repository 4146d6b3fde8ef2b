// Figures and names as people read them, the same in messages, tables and the report.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vgeo {

std::string countText(uint64_t count);    ///< 1,234,567
std::string bytesText(uint64_t bytes);    ///< 1.18 MiB
std::string metresText(double metres);    ///< 2.5 mm
std::string secondsText(double seconds);  ///< 0.42 s, 3 min 5 s
std::string numberText(double number);    ///< Three significant digits.

/// With control characters replaced, so that a name from an asset can't steer a terminal or forge a line of a log.
std::string printable(std::string_view text);

}  // namespace vgeo
