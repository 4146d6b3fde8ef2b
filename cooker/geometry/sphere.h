#pragma once

#include <vgeo/asset.h>

#include <span>

namespace vgeo {

/// A small sphere that holds all of `spheres`, with room for rounding in any float arithmetic that compares them.
Sphere enclosingSphere(std::span<const Sphere> spheres);

}  // namespace vgeo
