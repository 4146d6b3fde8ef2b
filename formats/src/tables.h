// An Asset as tagged sections, before compression.
#pragma once

#include <vgeo/asset.h>
#include <vgeo/result.h>

#include <span>

namespace vgeo {

std::vector<uint8_t> serialiseTables(const Asset& asset);

/// Checks the framing alone. validateTables checks the content.
Result<Asset> parseTables(std::span<const uint8_t> bytes);

}  // namespace vgeo
