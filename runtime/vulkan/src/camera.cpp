#include <algorithm>
#include <cmath>

#include "describe_camera.h"
#include "vectors.h"

namespace vgeo {
namespace {

/// A matrix row, or a plane.
using Row = std::array<double, 4>;

/// Culling allows this much jitter.
constexpr double kFrustumMarginPx = 1;
constexpr float kFarAway = 1e30F;

Double3 headOf(const Row& row) { return {row[0], row[1], row[2]}; }
Row unitRow(const Double3& a) { return {a[0] / length(a), a[1] / length(a), a[2] / length(a), 0}; }
Row scaled(double s, const Row& a) { return {s * a[0], s * a[1], s * a[2], s * a[3]}; }
Row combine(double s, const Row& a, double t, const Row& b) {
  return {s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2], s * a[3] + t * b[3]};
}
Float4 toFloats(const Row& a) {
  return {static_cast<float>(a[0]), static_cast<float>(a[1]), static_cast<float>(a[2]), static_cast<float>(a[3])};
}

constexpr Row kOne{0, 0, 0, 1};

/// What a camera's matrix implies.
struct Projection {
  std::array<Row, 4> rows{};  ///< Scaled so that w is metres along the view, or 1.
  Row nearness{};             ///< Over w, it is 1 at the near plane and falls toward 0.
  double depthScale = 1;
  double depthBias = 0;
  double farNearness = 0;
  double nearMetres = 1;
  double projScale = 0;
  bool orthographic = false;
};

Projection analyse(const Camera& camera) {
  Projection p;
  for (size_t i = 0; i < 16; ++i) p.rows[i % 4][i / 4] = camera.clipFromRelative[i];
  const double wPerMetre = length(headOf(p.rows[3]));
  p.orthographic = wPerMetre == 0;
  const double scale = 1 / (p.orthographic ? p.rows[3][3] : wPerMetre);
  for (Row& row : p.rows) row = scaled(scale, row);

  const Double3 forward = headOf(p.rows[3]);
  const Row centredY = combine(1, p.rows[1], -dot(headOf(p.rows[1]), forward), p.rows[3]);
  p.projScale = length(headOf(centredY)) * camera.heightPx / 2;
  const double nearDepth = camera.reversedDepth ? 1 : 0;
  if (p.orthographic) {
    p.depthBias = 1 - nearDepth;
    p.depthScale = nearDepth - p.depthBias;
    p.nearness = combine(p.depthScale, p.rows[2], p.depthBias, kOne);
    return p;
  }
  // Depth is depthBias + perW / w.
  p.depthBias = dot(headOf(p.rows[2]), forward);
  const double perW = p.rows[2][3] - p.depthBias * p.rows[3][3];
  p.depthScale = nearDepth - p.depthBias;
  p.nearMetres = perW / p.depthScale;
  p.nearness = scaled(p.nearMetres, kOne);
  // Rounding in the matrix must not give an infinite projection a far plane.
  constexpr double kRounding = 2e-7;
  const double farDepthFromBias = 1 - nearDepth - p.depthBias;
  if (camera.reversedDepth || std::abs(farDepthFromBias) > kRounding) {
    p.farNearness = std::max(farDepthFromBias / p.depthScale, 0.);
  }
  return p;
}

Status checkCamera(const Camera& camera, const Projection& p, const std::string& name) {
  const auto refuse = [&](const std::string& why) { return Error{ErrorCode::InvalidArgument, name + ": " + why}; };
  if (std::min(camera.widthPx, camera.heightPx) == 0 || std::max(camera.widthPx, camera.heightPx) > kMaxViewportPx) {
    return refuse("the viewport must be 1 to " + std::to_string(kMaxViewportPx) + " pixels a side");
  }
  double sum = length(camera.eye) + camera.jitterPx[0] + camera.jitterPx[1];
  for (const float value : camera.clipFromRelative) sum += value;
  if (!std::isfinite(static_cast<float>(sum))) return refuse("its eye, matrix and jitter must be finite");
  if (!(p.projScale > 0) || !std::isfinite(p.projScale)) return refuse("clipFromRelative is no projection");
  if (!(p.nearMetres > 0) || !std::isfinite(p.nearMetres) || p.farNearness >= 1 ||
      (p.depthScale > 0) != camera.reversedDepth) {
    return refuse("clipFromRelative has no near plane ahead of the eye; is reversedDepth right?");
  }
  return {};
}

/// Unit planes that face inward, for positions relative to a point at -offset from the eye.
void writeFrustum(const Camera& camera, const Projection& p, const Double3& offset, std::span<Float4, 6> out) {
  const double wide = 1 + 2 * kFrustumMarginPx / camera.widthPx;
  const double high = 1 + 2 * kFrustumMarginPx / camera.heightPx;
  const Row& w = p.rows[3];
  const std::array planes{combine(wide, w, 1, p.rows[0]), combine(wide, w, -1, p.rows[0]),
                          combine(high, w, 1, p.rows[1]), combine(high, w, -1, p.rows[1]),
                          combine(1, w, -1, p.nearness),  combine(-p.farNearness, w, 1, p.nearness)};
  for (size_t i = 0; i < planes.size(); ++i) {
    const double size = length(headOf(planes[i]));
    if (size == 0) {
      out[i] = {0, 0, 0, kFarAway};
      continue;
    }
    Row plane = scaled(1 / size, planes[i]);
    plane[3] -= dot(headOf(plane), offset);
    out[i] = toFloats(plane);
  }
}

void writeProjection(const Camera& camera, const Projection& p, VgeoView& view) {
  const Row& w = p.rows[3];
  const Row x = combine(1, p.rows[0], 2. * camera.jitterPx[0] / camera.widthPx, w);
  const double downward = camera.negativeViewport ? -1 : 1;
  const Row y = combine(downward, p.rows[1], 2. * camera.jitterPx[1] / camera.heightPx, w);
  const std::array clip{x, scaled(downward, y), p.rows[2], w};
  const std::array raster{combine(camera.widthPx / 2., x, camera.widthPx / 2., w),
                          combine(camera.heightPx / 2., y, camera.heightPx / 2., w), p.nearness, w};
  std::ranges::transform(clip, view.clipRows, toFloats);
  std::ranges::transform(raster, view.rasterRows, toFloats);
  view.width = camera.widthPx;
  view.height = camera.heightPx;
  view.depthScale = static_cast<float>(p.depthScale);
  view.depthBias = static_cast<float>(p.depthBias);
  view.farNearness = static_cast<float>(p.farNearness);
  if (p.orthographic) view.flags |= VGEO_VIEW_ORTHOGRAPHIC;
  view.ownScale = static_cast<float>(p.projScale);
  if (dot(cross(headOf(x), headOf(y)), forwardOf(camera)) < 0) view.flags |= VGEO_VIEW_FLIPS_WINDING;
}

/// The rows of depth and w, for a view along the unit row `forward`.
std::array<Row, 2> depthRows(const LookAt& look, const Row& forward) {
  const double nearest = look.nearMetres;
  const double farthest = look.farMetres;
  const bool orthographic = look.orthographicHeightMetres > 0;
  const Row& w = orthographic ? kOne : forward;
  const double nearOverFar = nearest / farthest;
  const Row reversed = orthographic
                           ? combine(-1 / (farthest - nearest), forward, farthest / (farthest - nearest), kOne)
                           : combine(-nearOverFar / (1 - nearOverFar), forward, nearest / (1 - nearOverFar), kOne);
  return {look.reversedDepth ? reversed : combine(1, w, -1, reversed), w};
}

}  // namespace

Camera makeCamera(const LookAt& look) {
  const Row forward = unitRow(minus(look.target, look.eye));
  Double3 side = cross(headOf(forward), look.up);
  constexpr double kParallel = 1e-9;
  if (length(side) <= kParallel * length(look.up)) {
    side = cross(headOf(forward), std::abs(forward[2]) < 0.5 ? Double3{0, 0, -1} : Double3{0, 1, 0});
  }
  const Row right = unitRow(side);
  const Row down = unitRow(cross(headOf(forward), side));
  const double scaleY = look.orthographicHeightMetres > 0 ? 2. / look.orthographicHeightMetres
                                                          : 1 / std::tan(look.verticalFovRadians / 2.);
  const auto [depth, w] = depthRows(look, forward);
  const std::array rows{scaled(scaleY * look.heightPx / look.widthPx, right),
                        scaled(look.negativeViewport ? -scaleY : scaleY, down), depth, w};

  Camera camera{.eye = look.eye,
                .reversedDepth = look.reversedDepth,
                .widthPx = look.widthPx,
                .heightPx = look.heightPx,
                .negativeViewport = look.negativeViewport};
  for (size_t i = 0; i < 16; ++i) camera.clipFromRelative[i] = static_cast<float>(rows[i % 4][i / 4]);
  return camera;
}

Double3 forwardOf(const Camera& camera) {
  const Projection p = analyse(camera);
  return unit(headOf(p.orthographic ? scaled(-1, p.nearness) : p.rows[3]));
}

Float2 jitterOfFrame(uint64_t frame) {
  // The R2 sequence, whose steps are the inverse of the plastic number and its square, in 32-bit fixed point.
  constexpr std::array<uint32_t, 2> kSteps{0xc13fa9a9, 0x91e10da5};
  const auto along = [&](uint32_t step) {
    return std::ldexp(static_cast<float>(static_cast<int32_t>(step * static_cast<uint32_t>(frame))), -32);
  };
  return {along(kSteps[0]), along(kSteps[1])};
}

CutCamera cutCameraOf(const Camera& camera) {
  const Projection p = analyse(camera);
  return {camera.eye, static_cast<float>(p.projScale), static_cast<float>(p.nearMetres), p.orthographic};
}

SplitPosition split(const Double3& position) {
  SplitPosition parts;
  for (size_t i = 0; i < 3; ++i) {
    parts.high[i] = static_cast<float>(position[i]);
    parts.low[i] = static_cast<float>(position[i] - parts.high[i]);
  }
  return parts;
}

void describeMotion(const Camera& camera, const Camera& previous, VgeoView& view) {
  const Projection p = analyse(previous);
  const Row& w = p.rows[3];
  const double downward = previous.negativeViewport ? -1 : 1;
  std::array rows{combine(camera.widthPx / 2., p.rows[0], camera.widthPx / 2., w),
                  combine(downward * camera.heightPx / 2., p.rows[1], camera.heightPx / 2., w), w};
  for (Row& row : rows) row[3] += dot(headOf(row), minus(camera.eye, previous.eye));
  std::ranges::transform(rows, view.previousRows, toFloats);
  std::ranges::copy(camera.jitterPx, view.jitterPx);
}

Result<VgeoView> describeCameras(const Selection& selection) {
  const Camera& camera = selection.camera;
  const Camera& levelCamera = selection.levelCamera ? *selection.levelCamera : camera;
  const Projection own = analyse(camera);
  const Projection levels = analyse(levelCamera);
  if (Status status = checkCamera(camera, own, "Selection::camera"); !status) return status.error();
  if (Status status = checkCamera(levelCamera, levels, "Selection::levelCamera"); !status) return status.error();

  VgeoView view{};
  writeProjection(camera, own, view);
  writeFrustum(camera, own, {}, view.planes);
  const SplitPosition eye = split(camera.eye);
  view.eyeHigh = eye.high;
  view.eyeLow = eye.low;

  const Double3 levelEye = minus(levelCamera.eye, camera.eye);
  view.levelEye = split(levelEye).high;
  view.levelScale = static_cast<float>(levels.projScale);
  view.levelNear = static_cast<float>(levels.nearMetres);
  if (levels.orthographic) view.flags |= VGEO_VIEW_LEVELS_ORTHOGRAPHIC;
  if (selection.levelCamera && selection.sweep) {
    view.sweep = *selection.sweep;
    if (!std::isfinite(view.sweep[0] + view.sweep[1] + view.sweep[2])) {
      return Error{ErrorCode::InvalidArgument, "Selection::sweep must be finite"};
    }
    view.flags |= VGEO_VIEW_SWEEPS;
    writeFrustum(levelCamera, levels, levelEye, view.sweepPlanes);
  }
  return view;
}

}  // namespace vgeo
