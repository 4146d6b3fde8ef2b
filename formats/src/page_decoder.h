#pragma once

#include <vgeo/asset.h>
#include <vgeo/result.h>

#include <span>

namespace vgeo {

/// Decodes the blob of a page that holds `clusters` into exactly `words`. The tables must be valid.
Status decodePageBlob(const Asset& asset, std::span<const uint32_t> clusters, std::span<const uint8_t> blob,
                      std::span<uint32_t> words);

}  // namespace vgeo
