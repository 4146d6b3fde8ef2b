// Shadow cascades for a sun. Select and draw them as any view, and read them with <vgeo/shadow.glsl>.
#pragma once

#include <vgeo/result.h>
#include <vgeo/view.h>

namespace vgeo {

/// A part of the world that lies in a shadow view.
struct ShadedSphere {
  Double3 centre{};
  double radiusMetres = 0;
};

struct CascadeOptions {
  Float3 towardSun{0, 1, 0};  ///< Of any length.
  uint32_t count = 3;
  double rangeMetres = 200;  ///< Along the camera's view. Each cascade ends at a third of the next one's end.
  uint32_t sidePx = 2048;
  /// Times the camera's threshold and smallest instance. A shadow hides more error than a silhouette does.
  float thresholdFactor = 3;
  /// The last cascade then has no end, and shades this sphere, such as one around a small level. A single cascade of
  /// this kind also serves an orthographic camera.
  std::optional<ShadedSphere> lastSphere;
};

/// A selection for each cascade of the camera that `main` selects with, the nearest first. They move by whole texels
/// and keep their size as the camera turns, so that shadows' edges don't crawl. Casters count up to about twice the
/// range toward the sun. It fails if an option is out of range.
Result<std::vector<Selection>> fitCascades(const Selection& main, const CascadeOptions& options);

}  // namespace vgeo
