// A cooked mesh's triangles against its error.
#pragma once

#include <vgeo/asset.h>

namespace vgeo {

/// From this error up to the next step's, a mesh's cut has so many triangles.
struct CurveStep {
  float error = 0;  ///< Metres in mesh space.
  uint64_t triangles = 0;
};

/// Ascending in error, from full detail at 0 to the root.
using TriangleCurve = std::vector<CurveStep>;

TriangleCurve triangleCurve(const Asset& asset, uint32_t mesh);

}  // namespace vgeo
