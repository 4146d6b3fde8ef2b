#include "camera_control.h"

#include <imgui.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

namespace vgeo::viewer {
namespace {

constexpr double kRadiansPerPx = 0.005;
constexpr double kMaxPitchRadians = 1.55;
constexpr double kZoomPerNotch = 0.85;
/// Flying covers this share of the distance to the target each second, so the wheel sets its speed too.
constexpr double kFlightPerSecond = 0.6;
constexpr double kFastFactor = 5;
/// A frame that stalls must not throw the camera far away.
constexpr float kLongestStepSeconds = 0.25F;
constexpr glm::dvec3 kUp{0, 1, 0};

glm::dvec3 turned(glm::dvec3 forward, ImVec2 dragPx) {
  const double yaw = std::atan2(forward.z, forward.x) + dragPx.x * kRadiansPerPx;
  const double pitch = std::clamp(std::asin(std::clamp(forward.y, -1., 1.)) - dragPx.y * kRadiansPerPx,
                                  -kMaxPitchRadians, kMaxPitchRadians);
  return {std::cos(yaw) * std::cos(pitch), std::sin(pitch), std::sin(yaw) * std::cos(pitch)};
}

double keyAxis(ImGuiKey positive, ImGuiKey negative) {
  return (ImGui::IsKeyDown(positive) ? 1 : 0) - (ImGui::IsKeyDown(negative) ? 1 : 0);
}

}  // namespace

void steerCamera(LookAt& look) {
  const ImGuiIO& io = ImGui::GetIO();
  auto eye = std::bit_cast<glm::dvec3>(look.eye);
  auto target = std::bit_cast<glm::dvec3>(look.target);
  const double distance = glm::distance(eye, target);
  const glm::dvec3 forward = (target - eye) / distance;
  const glm::dvec3 right = glm::normalize(glm::cross(turned(forward, {}), kUp));

  glm::dvec3 shift(0);
  if (!io.WantCaptureMouse) {
    if (io.MouseDown[ImGuiMouseButton_Left]) {
      eye = target - turned(forward, io.MouseDelta) * distance;
    } else if (io.MouseDown[ImGuiMouseButton_Right]) {
      target = eye + turned(forward, io.MouseDelta) * distance;
    } else if (io.MouseDown[ImGuiMouseButton_Middle]) {
      const double metresPerPx = 2 * distance * std::tan(look.verticalFovRadians / 2) / io.DisplaySize.y;
      shift = (glm::cross(right, forward) * double{io.MouseDelta.y} - right * double{io.MouseDelta.x}) * metresPerPx;
    } else if (io.MouseWheel != 0) {
      eye = target - forward * std::max(distance * std::pow(kZoomPerNotch, io.MouseWheel), 2. * look.nearMetres);
    }
  }
  if (!io.WantCaptureKeyboard) {
    const glm::dvec3 flight = forward * keyAxis(ImGuiKey_W, ImGuiKey_S) + right * keyAxis(ImGuiKey_D, ImGuiKey_A) +
                              kUp * keyAxis(ImGuiKey_E, ImGuiKey_Q);
    const double speed = distance * kFlightPerSecond * (io.KeyShift ? kFastFactor : 1);
    shift += flight * speed * double{std::min(io.DeltaTime, kLongestStepSeconds)};
  }
  look.eye = std::bit_cast<Double3>(eye + shift);
  look.target = std::bit_cast<Double3>(target + shift);
}

}  // namespace vgeo::viewer
