#pragma once

#include "runtime/vulkan/host.h"

namespace vgeo::test {

/// One renderer with occlusion and one without, given the same edits.
class Twins {
 public:
  explicit Twins(Gpu& gpu, bool twoPhases = false) : twoPhases_(twoPhases), on_(gpu, kOptions), off_(gpu, kOptions) {}

  InstanceId place(const std::shared_ptr<ByteSource>& source, const Transform& transform,
                   const InstanceOptions& options = {}) {
    off_.place(off_.load(source), transform, options);
    return on_.place(on_.load(source), transform, options);
  }
  void edit(const std::function<void(Scene&)>& change) {
    change(on_.scene());
    change(off_.scene());
  }

  /// Expects the same picture, and returns the share of triangles that occlusion removed.
  double step(const LookAt& at, Path path = Path::Compute) {
    settings.selection = {
        .camera = makeCamera(at), .thresholdPx = settings.selection.thresholdPx, .twoPhases = twoPhases_};
    settings.path = path;
    off_.render(settings);
    settings.selection.occlusion = Occlusion::On;
    on_.render(settings);
    EXPECT_EQ(countDifferent(on_.readImage(), off_.readImage()), 0U) << "in frame " << on_.stats().view.frame;
    return 1 - static_cast<double>(on_.stats().view.triangles) / off_.stats().view.triangles;
  }

  /// A first frame has no occluders, and two phases draw all of it once more before they leave anything out.
  double settle(const LookAt& at, Path path = Path::Compute) {
    for (int frame = 0; frame < (twoPhases_ ? 2 : 1); ++frame) step(at, path);
    return step(at, path);
  }

  /// Streams in, for both, all that a camera wants without occlusion.
  void loadAll(const LookAt& at) {
    settings.selection = {.camera = makeCamera(at), .thresholdPx = settings.selection.thresholdPx};
    on_.renderUntilSettled(settings);
    off_.renderUntilSettled(settings);
  }

  [[nodiscard]] Renderer& occluding() { return on_; }

  FrameSettings settings{.maxTriangles = 1 << 18, .mode = Mode::Clusters};

 private:
  static constexpr RendererOptions kOptions{.poolBytes = 8 << 20, .workerThreads = 0};
  bool twoPhases_;
  Renderer on_;
  Renderer off_;
};

}  // namespace vgeo::test
