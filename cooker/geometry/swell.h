#pragma once

#include "geometry/patch.h"

namespace vgeo {

/// Moves corners and open edges outward by up to `distance`, or inward if it is negative, so that the patch covers more
/// or less of a picture. Flat and hollow places stay, and a closed surface stays closed.
Patch swell(const Patch& patch, float distance);

}  // namespace vgeo
