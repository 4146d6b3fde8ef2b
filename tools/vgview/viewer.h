// The two ways to run vgview, and what they share.
#pragma once

#include "renderer/renderer.h"

namespace vgeo::viewer {

struct Options {
  std::vector<std::filesystem::path> files;
  std::filesystem::path screenshot;
  uint32_t widthPx = 1280;
  uint32_t heightPx = 720;
  uint32_t supersample = 1;
  std::optional<Double3> eye;
  std::optional<Double3> target;
  uint32_t grid = 1;
  std::filesystem::path layout;
  uint32_t frames = 0;  ///< 0 is as few as settle for a screenshot, and no limit for a window.
  GpuOptions gpu;
  RendererOptions renderer;
  FrameSettings frame;  ///< Without its camera.
};

/// How a run ended.
struct Outcome {
  std::string device;
  uint32_t frames = 0;
  FrameStats stats;
  std::vector<std::string> validationMessages;
  uint64_t sourceTriangles = 0;
};

/// One line on standard error.
void say(std::string_view message);

/// These throw on failure.
Outcome takeScreenshot(const Options& options);
Outcome runWindow(const Options& options);

/// The camera that the options ask for. What they leave out comes from the one that frames `bounds`.
inline LookAt firstCamera(const Options& options, const Bounds& bounds) {
  LookAt look = frameBounds(bounds, options.widthPx, options.heightPx);
  look.eye = options.eye.value_or(look.eye);
  look.target = options.target.value_or(look.target);
  if (look.eye == look.target) throw RenderError("the eye is at the target, so it looks nowhere; move one of them");
  return look;
}

}  // namespace vgeo::viewer
