#pragma once

#include "scene/source_scene.h"

namespace vgeo {

/// Many exporters split a plant into one mesh for each material. Cooked apart, each would keep its own root and be
/// matched to its own picture, so this joins them again: meshes that are placed once, share no material and
/// overlap, where some are foliage and the others lie beneath it. Returns a note for each plant.
std::vector<std::string> joinSplitPlants(SourceScene& scene);

}  // namespace vgeo
