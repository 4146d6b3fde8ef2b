#include "renderer/shadows.h"

#include <algorithm>

namespace vgeo {
namespace {

ShaderCascade describe(const Camera& viewer, const Camera& sun) {
  ShaderCascade cascade{.texelMetres = 1 / cutCameraOf(sun).projScale};
  const auto& m = sun.clipFromRelative;
  for (size_t r = 0; r < 3; ++r) {
    const double scale = r < 2 ? SHADOW_SIDE / 2. : 1;
    double offset = m[12 + r] + (r < 2 ? 1. : 0.);
    for (size_t c = 0; c < 3; ++c) {
      cascade.rows[r][c] = static_cast<float>(m[c * 4 + r] * scale);
      offset += m[c * 4 + r] * (viewer.eye[c] - sun.eye[c]);
    }
    cascade.rows[r][3] = static_cast<float>(offset * scale);
  }
  return cascade;
}

}  // namespace

std::vector<Selection> planShadows(const FrameSettings& settings, const Bounds& world, ShaderFrame& frame) {
  const Camera& viewer = settings.selection.camera;
  const CutCamera levels = cutCameraOf(viewer);
  const float errorPerMetre = settings.selection.thresholdPx * settings.shadowThresholdFactor / levels.projScale;
  const bool slices = !levels.orthographic && !settings.frozenCamera;
  frame.cascadeCount = slices ? std::clamp(settings.shadowCascades, 1U, MAX_CASCADES) : 1;
  frame.shadowErrorPerMetre = levels.orthographic ? 0 : errorPerMetre;
  frame.shadows = settings.path == Path::Compute ? SHADOWS_FROM_VIEW : SHADOWS_FROM_IMAGE;

  Selection main = settings.selection;
  main.camera = settings.frozenCamera.value_or(viewer);
  // The last cascade is the view that a single one would have.
  const ShadedSphere last = frameShadow(world, viewer, settings.shadowRangeMetres);
  const double range = settings.shadowRangeMetres > 0 ? settings.shadowRangeMetres : 2 * last.radiusMetres;
  std::vector<Selection> selections = check(fitCascades(main, {.towardSun = settings.towardSun,
                                                               .count = frame.cascadeCount,
                                                               .rangeMetres = range,
                                                               .sidePx = SHADOW_SIDE,
                                                               .thresholdFactor = settings.shadowThresholdFactor,
                                                               .lastSphere = last}));
  for (uint32_t index = 0; index < frame.cascadeCount; ++index) {
    ShaderCascade& cascade = frame.cascades[index];
    cascade = describe(viewer, selections[index].camera);
    cascade.startMetres = cutCameraOf(selections[index].levelCamera.value_or(viewer)).nearMetres;
    if (levels.orthographic) cascade.texelMetres += errorPerMetre;
  }
  return selections;
}

}  // namespace vgeo
