// How the libraries report a lack of memory by value. They may be built without exceptions, so they ask first.
#pragma once

#include <vgeo/result.h>

#include <cstdint>
#include <string_view>

namespace vgeo {

/// Fails with ErrorCode::OutOfMemory, and a message that starts with `what`, unless operator new can give this much
/// now. Up to 64 KiB is taken for granted.
Status checkMemory(uint64_t bytes, std::string_view what);

}  // namespace vgeo
