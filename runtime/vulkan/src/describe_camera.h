#pragma once

#include <vgeo/gpu_layout.h>
#include <vgeo/result.h>
#include <vgeo/view.h>

namespace vgeo {

/// A double as the sum of two floats, which holds a thousand kilometres to a few nanometres.
struct SplitPosition {
  Float3 high{};
  Float3 low{};
};
SplitPosition split(const Double3& position);

/// A VgeoView with all that follows from the selection's cameras, or why they are no cameras.
Result<VgeoView> describeCameras(const Selection& selection);
/// Adds what motion vectors need. Both cameras must have passed describeCameras.
void describeMotion(const Camera& camera, const Camera& previous, VgeoView& view);

}  // namespace vgeo
