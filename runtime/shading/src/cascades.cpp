#include <vgeo/cascades.h>

#include <algorithm>
#include <limits>

#include "vectors.h"

namespace vgeo {
namespace {

constexpr double kEndRatio = 3;
constexpr uint32_t kMostCascades = 16;
/// Casters this many ranges toward the sun still count, which allows for a low one.
constexpr double kReachPerRange = 1.8;

Double3 rowOf(const Camera& camera, size_t row) {
  const auto& m = camera.clipFromRelative;
  return {m[row], m[4 + row], m[8 + row]};
}

/// The smallest around a slice of a perspective camera's view, or for a lopsided view around that of an even one.
ShadedSphere sphereAround(const Camera& camera, double nearMetres, double farMetres) {
  const Double3 forward = forwardOf(camera);
  const double wPerMetre = length(rowOf(camera, 3));
  const auto edgeSlope = [&](const Double3& row) {
    const double offCentre = dot(row, forward);
    return (wPerMetre + std::abs(offCentre)) / length(movedAlong(row, forward, -offCentre));
  };
  const double cornerSlope = std::hypot(edgeSlope(rowOf(camera, 0)), edgeSlope(rowOf(camera, 1)));
  // As far from the near corners as from the far ones, unless that is beyond the slice.
  const double ahead = std::min((nearMetres + farMetres) / 2 * (1 + cornerSlope * cornerSlope), farMetres);
  // Rounded up to 8 bits, since the matrix's own rounding changes as the camera turns, and the texels must not.
  const double radius = std::hypot(farMetres - ahead, farMetres * cornerSlope);
  const double step = std::ldexp(1, std::ilogb(radius) - 7);
  return {movedAlong(camera.eye, forward, ahead), std::ceil(radius / step) * step};
}

/// A perspective camera with other near and far planes. The far one may be infinite.
Camera sliceOf(Camera camera, double nearMetres, double farMetres) {
  // Reversed depth is (near / w - near / far) / (1 - near / far).
  const double nearOverFar = nearMetres / farMetres;
  const double wPerMetre = length(rowOf(camera, 3));
  auto& m = camera.clipFromRelative;
  for (size_t column = 0; column < 4; ++column) {
    const double constant = column == 3 ? nearMetres * wPerMetre : 0;
    m[4 * column + 2] = static_cast<float>((constant - nearOverFar * m[4 * column + 3]) / (1 - nearOverFar));
  }
  camera.reversedDepth = true;
  return camera;
}

LookAt lookFromSun(const ShadedSphere& sphere, const CascadeOptions& options) {
  const Double3 sun = unit({options.towardSun[0], options.towardSun[1], options.towardSun[2]});
  const Double3 up = std::abs(sun[1]) < 0.99 ? Double3{0, 1, 0} : Double3{0, 0, -1};
  const Double3 across = unit(cross(up, sun));
  // With a texel to spare on each side, for the move to whole ones.
  const auto sideMetres = static_cast<float>(2 * sphere.radiusMetres * options.sidePx / (options.sidePx - 2));
  Double3 centre = sphere.centre;
  for (const Double3& axis : {across, cross(sun, across)}) {
    centre = movedAlong(centre, axis, -std::fmod(dot(centre, axis), double{sideMetres} / options.sidePx));
  }
  const double reach = std::max(sideMetres / 2., options.rangeMetres * kReachPerRange);
  return {.eye = movedAlong(centre, sun, reach),
          .target = centre,
          .up = up,
          .widthPx = options.sidePx,
          .heightPx = options.sidePx,
          .orthographicHeightMetres = sideMetres,
          .nearMetres = 0,
          .farMetres = static_cast<float>(reach + sideMetres / 2.)};
}

/// `receivers` is the camera that sees all that the view must shade.
Selection selectionOf(const Selection& main, const LookAt& sun, const Camera& receivers, float thresholdFactor) {
  const Double3 sweep = movedAlong({}, unit(minus(sun.target, sun.eye)), sun.farMetres);
  return {.camera = makeCamera(sun),
          .thresholdPx = main.thresholdPx * thresholdFactor,
          .blend = 1,
          .mask = main.mask,
          .minInstancePx = main.minInstancePx * thresholdFactor,
          .levelCamera = receivers,
          .sweep = Float3{static_cast<float>(sweep[0]), static_cast<float>(sweep[1]), static_cast<float>(sweep[2])},
          .twoPhases = main.twoPhases};
}

bool isPositive(double value) { return value > 0 && std::isfinite(value); }

const char* faultOf(const CascadeOptions& options, bool orthographic) {
  const auto& [x, y, z] = options.towardSun;
  if (!isPositive(length({x, y, z}))) return "towardSun must be a direction";
  if (options.count == 0 || options.count > kMostCascades) return "count must be 1 to 16";
  if (options.sidePx < 4 || options.sidePx > kMaxViewportPx) return "sidePx must be 4 to 8192";
  if (!isPositive(options.rangeMetres) || !isPositive(options.thresholdFactor)) {
    return "rangeMetres and thresholdFactor must be finite and above 0";
  }
  if (options.lastSphere && !isPositive(options.lastSphere->radiusMetres)) return "lastSphere must have a radius";
  if (orthographic && (options.count > 1 || !options.lastSphere)) {
    return "an orthographic camera takes one cascade, with a lastSphere";
  }
  return nullptr;
}

}  // namespace

Result<std::vector<Selection>> fitCascades(const Selection& main, const CascadeOptions& options) {
  const CutCamera viewer = cutCameraOf(main.camera);
  if (const char* fault = faultOf(options, viewer.orthographic)) {
    return Error{ErrorCode::InvalidArgument, std::string("fitCascades: ") + fault};
  }
  std::vector<Selection> selections;
  double start = viewer.nearMetres;
  for (uint32_t after = options.count; after-- > 0;) {
    const bool endless = after == 0 && options.lastSphere;
    const double end = endless ? std::numeric_limits<double>::infinity()
                               : std::max(options.rangeMetres / std::pow(kEndRatio, after), 2 * start);
    const LookAt sun = lookFromSun(endless ? *options.lastSphere : sphereAround(main.camera, start, end), options);
    const Camera receivers = endless && options.count == 1 ? main.camera : sliceOf(main.camera, start, end);
    selections.push_back(selectionOf(main, sun, receivers, options.thresholdFactor));
    start = end;
  }
  return selections;
}

}  // namespace vgeo
