#pragma once

#include <vgeo/asset_reader.h>

#include "plan/layers.h"

namespace vgeo {

/// One message for each overlay that sinks into its base in some cut. `contacts` count into the asset's meshes.
std::vector<std::string> findSunkOverlays(const AssetReader& reader, std::span<const Contact> contacts);

}  // namespace vgeo
