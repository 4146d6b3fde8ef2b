#pragma once

#include <vgeo/asset_writer.h>

namespace vgeo {

/// Gives every cluster a page, and fills the page tables. Page n is blob n.
/// Root pages come first, then each mesh from coarse to fine, so a page depends on lower-numbered ones alone.
void assignPages(Asset& asset, std::span<const EncodedCluster* const> geometry);

}  // namespace vgeo
