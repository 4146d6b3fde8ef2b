// Dense comparison of two surfaces, for `vgcook verify --source` and the tests.
#pragma once

#include "measure/palette.h"

namespace vgeo {

/// The two-way distance between opaque surfaces, by area, in the meshes' units.
struct Deviation {
  float max = 0;
  float p999 = 0;
  float p99 = 0;
};

struct Surface {
  const SourceMesh& mesh;
  const Palette& palette;
};

/// Seeded: the same meshes give the same figures.
Deviation measureDeviation(const Surface& source, const Surface& cut, size_t samplesEachWay = 100000);

/// How two surfaces' pictures differ, over several directions.
struct PictureDifference {
  float coverage = 1;  ///< The cut's covered area over the source's.
  float mismatch = 0;  ///< The sum of per-pixel coverage differences over the source's covered area.
  float colour = 0;    ///< The distance between the mean colours over the length of the source's.
};

PictureDifference comparePictures(const Surface& source, const Surface& cut, float pixelSize);

}  // namespace vgeo
