// Cameras as selection takes them: a position in doubles, and a matrix that is relative to it.
#pragma once

#include <vgeo/cut.h>

namespace vgeo {

/// The widest and highest viewport, set by the compute rasteriser's 32-bit edge functions.
inline constexpr uint32_t kMaxViewportPx = 8192;

struct Camera {
  Double3 eye{};  ///< In world space. Shaders see every position relative to it.
  /// Column-major, from (world position - eye) to Vulkan's clip space, without jitter. Perspective or orthographic,
  /// with or without a far plane. The near plane must not be oblique.
  std::array<float, 16> clipFromRelative{};
  bool reversedDepth = true;  ///< Whether the matrix puts the near plane at depth 1.
  uint32_t widthPx = 0;       ///< Of the viewport.
  uint32_t heightPx = 0;
  Float2 jitterPx{};  ///< For temporal anti-aliasing, within a pixel. It moves what is drawn, and changes no level.
  /// Set it if the host draws with a viewport of negative height, so that Y points up in its clip space. Pixels then
  /// still count from the top, in HostDepth, the visibility buffer, exportDepth and the jitter.
  bool negativeViewport = false;
  bool operator==(const Camera&) const = default;
};

/// A camera in everyday terms.
struct LookAt {
  Double3 eye{};
  Double3 target{0, 0, -1};
  Double3 up{0, 1, 0};  ///< If it lies along the view, another axis is taken.
  uint32_t widthPx = 0;
  uint32_t heightPx = 0;
  float verticalFovRadians = 1;
  float orthographicHeightMetres = 0;  ///< Above 0, the camera is orthographic, and needs a finite far plane.
  float nearMetres = 0.05F;
  float farMetres = std::numeric_limits<float>::infinity();
  bool reversedDepth = true;      ///< 1 at the near plane and 0 far away: clear to 0 and test with GREATER.
  bool negativeViewport = false;  ///< As in Camera.
};

/// The picture is upright, and front faces are VK_FRONT_FACE_COUNTER_CLOCKWISE, with either kind of viewport.
Camera makeCamera(const LookAt& look);

/// The unit direction in which a camera looks.
Double3 forwardOf(const Camera& camera);

/// A value of Camera::jitterPx for each frame. Any few in a row are spread evenly over the pixel.
Float2 jitterOfFrame(uint64_t frame);

/// What makeCutView needs to choose, on the CPU, the clusters that the GPU chooses for this camera.
CutCamera cutCameraOf(const Camera& camera);

}  // namespace vgeo
