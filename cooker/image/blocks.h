// Decodes the simple GPU formats, so that an asset whose images were compressed can still be extracted and pictured.
#pragma once

#include "image/bitmap.h"

namespace vgeo {

/// The first level of a KTX2 or DDS file in unsigned BC1 to BC5, or in 8-bit channels. An image with two channels is
/// taken for a normal map, and gets its Z. Other formats fail with Unsupported. Messages are as probeImage's.
Result<Bitmap> decodeGpuImage(std::span<const uint8_t> file);

}  // namespace vgeo
