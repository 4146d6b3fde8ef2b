#include "renderer/shadows.h"

#include <algorithm>
#include <cmath>

namespace vgeo {
namespace {

/// `receivers` is the camera that sees all that the view must shade.
Selection selectionOf(const FrameSettings& settings, const LookAt& sun, const Camera& receivers) {
  const Selection& main = settings.selection;
  Selection selection{.camera = makeCamera(sun),
                      .thresholdPx = main.thresholdPx * settings.shadowThresholdFactor,
                      .blend = 1,
                      .mask = main.mask,
                      .minInstancePx = main.minInstancePx * settings.shadowThresholdFactor,
                      .levelCamera = receivers,
                      .twoPhases = main.twoPhases};
  const Double3 along = forwardOf(selection.camera);
  selection.sweep.emplace();
  for (size_t i = 0; i < 3; ++i) (*selection.sweep)[i] = static_cast<float>(along[i] * sun.farMetres);
  return selection;
}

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

  // The last cascade is the view that a single one would have. Each before it ends at a third of the next one's end.
  constexpr double kEndRatio = 3;
  const double range = settings.shadowRangeMetres > 0 ? settings.shadowRangeMetres : world.diagonal();
  std::vector<Selection> selections;
  double start = levels.nearMetres;
  for (uint32_t index = 0; index < frame.cascadeCount; ++index) {
    const uint32_t after = frame.cascadeCount - 1 - index;
    const double end =
        after == 0 ? std::numeric_limits<double>::infinity() : std::max(range / std::pow(kEndRatio, after), 2 * start);
    const LookAt sun = after == 0
                           ? frameShadow(world, viewer, settings.towardSun, settings.shadowRangeMetres, SHADOW_SIDE)
                           : frameCascade(viewer, settings.towardSun, start, end, range, SHADOW_SIDE);
    const Camera receivers =
        frame.cascadeCount == 1 ? settings.frozenCamera.value_or(viewer) : sliceOf(viewer, start, end);
    ShaderCascade& cascade = frame.cascades[index];
    cascade = describe(viewer, selections.emplace_back(selectionOf(settings, sun, receivers)).camera);
    cascade.startMetres = static_cast<float>(start);
    if (levels.orthographic) cascade.texelMetres += errorPerMetre;
    start = end;
  }
  return selections;
}

}  // namespace vgeo
