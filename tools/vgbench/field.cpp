#include "field.h"

#include <cmath>
#include <numbers>
#include <random>

namespace vgeo::bench {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr float kFovRadians = 1.0472F;  // 60 degrees.
/// Looking down by this much leaves a fifth of the picture to the sky.
constexpr double kPitchRadians = 0.33;
constexpr double kSwayRadians = 0.15;
constexpr double kFramesPerSway = 400;
constexpr double kOrbitRadiansPerFrame = 0.004;
/// At 60 frames a second the camera covers its own height in about a second.
constexpr double kHeightsPerFrame = 0.015;

/// Scales a model, turns it about Y, and stands it on `foot`.
Transform standAt(const Bounds& model, const Double3& foot, double scale, double yaw) {
  const double c = std::cos(yaw) * scale;
  const double s = std::sin(yaw) * scale;
  const Double3 centre = model.centre();
  return {{{{c, 0, s, foot[0] - c * centre[0] - s * centre[2]},
            {0, scale, 0, foot[1] - scale * model.min[1]},
            {-s, 0, c, foot[2] + s * centre[0] - c * centre[2]}}}};
}

}  // namespace

Field::Field(const std::vector<Bounds>& models, const FieldOptions& options) {
  double diagonal = 0;
  for (const Bounds& model : models) diagonal = std::max(diagonal, model.diagonal());
  const auto scaleOf = [&](const Bounds& model) { return options.tiles ? 1 : diagonal / model.diagonal(); };
  for (const Bounds& model : models) {
    step_ = std::max(step_, std::max(model.max[0] - model.min[0], model.max[2] - model.min[2]) * scaleOf(model));
    eyeHeight_ = std::max(eyeHeight_, (model.max[1] - model.min[1]) * scaleOf(model) * options.height);
  }
  if (!options.tiles) step_ *= options.spacing;
  const auto side = static_cast<uint32_t>(std::ceil(std::sqrt(options.instances)));
  sideMetres_ = (side - 1) * step_;

  std::mt19937 random(1);
  const auto unit = [&] { return static_cast<double>(random()) / static_cast<double>(std::mt19937::max()); };
  for (uint32_t i = 0; i < options.instances; ++i) {
    const auto model = static_cast<uint32_t>((options.tiles ? i : random()) % models.size());
    const uint32_t row = i / side;
    Double3 foot{(i % side) * step_, 0, row * step_};
    if (options.tiles || options.instances == 1) {
      items_.push_back({model, translation(foot)});
      continue;
    }
    foot[0] += (unit() - 0.5) * step_ / 2;
    foot[2] += (unit() - 0.5) * step_ / 2;
    const double scale = scaleOf(models[model]) * (0.8 + 0.4 * unit());
    items_.push_back({model, standAt(models[model], foot, scale, 2 * kPi * unit())});
  }
  first_ = transformBounds(models[items_[0].model], items_[0].transform);
}

Camera Field::cameraAt(uint32_t frame, uint32_t widthPx, uint32_t heightPx, bool returning) const {
  LookAt look = frameBounds(first_, widthPx, heightPx);
  if (items_.size() == 1) {
    const double angle = frame * kOrbitRadiansPerFrame + (returning ? kPi : 0);
    const double radius = std::hypot(look.eye[0] - look.target[0], look.eye[2] - look.target[2]);
    look.eye[0] = look.target[0] + radius * std::sin(angle);
    look.eye[2] = look.target[2] + radius * std::cos(angle);
    return makeCamera(look);
  }
  // Across the order in which instances are stored, which then favours neither near nor far.
  const double flown = frame * kHeightsPerFrame * eyeHeight_ / std::numbers::sqrt2;
  const double along = returning ? sideMetres_ - flown : flown;
  const double yaw = (returning ? 1.75 : 0.75) * kPi + kSwayRadians * std::sin(2 * kPi * frame / kFramesPerSway);
  const Double3 start = first_.centre();
  look.eye = {start[0] + along, first_.min[1] + eyeHeight_, start[2] + sideMetres_ - along};
  look.target = {look.eye[0] + std::sin(yaw), look.eye[1] - std::tan(kPitchRadians), look.eye[2] + std::cos(yaw)};
  look.verticalFovRadians = kFovRadians;
  return makeCamera(look);
}

}  // namespace vgeo::bench
