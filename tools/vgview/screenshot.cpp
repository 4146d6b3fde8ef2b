#include <vgeo/files.h>

#include <cmath>

#include "models.h"
#include "shortfalls.h"
#include "viewer.h"

namespace vgeo::viewer {
namespace {

/// Averages the squares of the colours, which is nearly linear light, weighted by alpha.
Bitmap shrink(const Bitmap& large, uint32_t factor) {
  Bitmap small{.width = large.width / factor, .height = large.height / factor, .hasAlpha = large.hasAlpha};
  std::vector<Float4> sums(size_t{small.width} * small.height);
  for (size_t y = 0; y < large.height; ++y) {
    for (size_t x = 0; x < large.width; ++x) {
      const uint8_t* pixel = &large.rgba[4 * (y * large.width + x)];
      Float4& sum = sums[y / factor * small.width + x / factor];
      for (size_t i = 0; i < 3; ++i) sum[i] += pixel[i] * pixel[i] * pixel[3];
      sum[3] += pixel[3];
    }
  }
  for (const Float4& sum : sums) {
    for (size_t i = 0; i < 3; ++i) small.rgba.push_back(sum[3] > 0 ? std::lround(std::sqrt(sum[i] / sum[3])) : 0);
    small.rgba.push_back(std::lround(sum[3] / (factor * factor)));
  }
  return small;
}

}  // namespace

Outcome takeScreenshot(const Options& options) {
  Gpu gpu(options.gpu);
  Renderer renderer(gpu, options.renderer);
  Models models(renderer, options.grid, readLayout(options.layout));
  models.open(options.files);

  LookAt look = firstCamera(options, renderer.bounds());
  look.widthPx *= options.supersample;
  look.heightPx *= options.supersample;
  FrameSettings frame = options.frame;
  frame.selection.camera = makeCamera(look);
  const uint32_t frames = renderer.renderUntilSettled(frame, std::max(options.frames, 1U));
  for (const std::string& warning : renderer.takeWarnings()) say("warning: " + warning);
  for (const std::string& line : explainShortfalls(frame, renderer.stats())) say("warning: " + line);

  check(writeFileAtomically(options.screenshot, encodePng(shrink(renderer.readImage(), options.supersample))));
  return {gpu.name(), frames, renderer.stats(), gpu.takeMessages(), models.sourceTriangles()};
}

}  // namespace vgeo::viewer
