// What the tools' command lines share.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>

namespace vgeo {

/// For counts. CLI::PositiveNumber would state its range in floating point.
inline CLI::Validator atLeastOne() { return CLI::Range(1U, UINT32_MAX).description(""); }

}  // namespace vgeo
