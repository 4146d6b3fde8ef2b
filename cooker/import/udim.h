// UDIM: a texture as one image for each whole square of UV space, numbered from 1001 in rows of ten.
#pragma once

#include "import/loose_material.h"

namespace vgeo {

/// The first map whose name holds <UDIM>, or ends in tile 1001 as "skin.1001.png" does. Null if there is none.
const LooseMap* findTiledMap(const LooseMaterial& material);

/// The number of the tile that the middle of a triangle lies on. One beyond all tiles counts as on the first.
uint32_t tileOf(const SourceMesh& mesh, size_t triangle, const LooseMap& map);

/// The material with the images of that tile, and with its number after the name unless it is the first. Textures
/// repeat, so the UVs need no change.
LooseMaterial onTile(const LooseMaterial& material, uint32_t tile, ImportContext& context);

/// The name of the material that `onTile` made one of this name from.
std::string_view withoutTile(std::string_view name);

}  // namespace vgeo
