#pragma once

namespace vgeo::test {

/// Whether the libraries run under AddressSanitizer. The tests' own code is compiled without it, and so can't tell.
extern const bool kSanitized;

}  // namespace vgeo::test
