// The CPU rasteriser: orthographic, antialiased pictures for measuring coverage and for reports.
#pragma once

#include "measure/palette.h"

namespace vgeo {

/// A square view of a sphere.
struct OrthoView {
  glm::vec3 centre{0};
  float radius = 1;
  glm::vec3 toEye{0, 0, 1};  ///< A unit vector.
  uint32_t side = 64;        ///< In pixels.
  uint32_t subsamples = 4;   ///< Along each side of a pixel.
};

struct Pixel {
  glm::vec3 albedo{0};  ///< Linear, times coverage.
  float coverage = 0;
  glm::vec3 normal{0};  ///< In the mesh's space, turned to the eye on back faces, times coverage.
};

/// Top row first, with +Y up. Single-sided back faces are culled, and partly opaque layers are composited.
std::vector<Pixel> rasterise(const SourceMesh& mesh, const Palette& palette, const OrthoView& view);

}  // namespace vgeo
