// The runtime's benchmarks: GPU time, streaming, and CPU time.
#include <vgeo/files.h>

#include <chrono>
#include <iostream>
#include <thread>

#include "plain_draws.h"
#include "renderer/source_triangles.h"

namespace vgeo::bench {
namespace {

/// About ten seconds a frame on fast raster hardware.
constexpr uint64_t kMostPlainTriangles = 20'000'000'000;
constexpr uint32_t kPlainFrames = 3;
/// Shadows reach this many instances ahead.
constexpr double kShadowSteps = 30;
constexpr std::chrono::microseconds kFramePeriod{16667};
constexpr std::chrono::milliseconds kWarmUp{300};

std::vector<Bounds> boundsOfAll(const std::vector<Model>& models) {
  std::vector<Bounds> bounds;
  bounds.reserve(models.size());
  for (const Model& model : models) bounds.push_back(boundsOf(check(AssetReader::open(model.source)).asset()));
  return bounds;
}

Path pathNamed(const std::string& name) {
  return name == "compute" ? Path::Compute : (name == "mesh" ? Path::Mesh : Path::Draw);
}

/// A field of models, loaded and placed.
struct Stage {
  Stage(Gpu& gpu, const std::vector<Model>& models, const DrawOptions& drawOptions)
      : options(drawOptions),
        field(boundsOfAll(models), options.field),
        renderer(gpu, {.poolBytes = options.poolMib << 20, .workerThreads = 4}),
        settings(options.frame) {
    std::vector<AssetId> assets;
    std::vector<uint64_t> triangles;
    for (const Model& model : models) {
      assets.push_back(renderer.load(model.source));
      const SourceTriangles source = countSourceTriangles(renderer.scene().reader(assets.back())->asset());
      triangles.push_back(source.placed);
      uniqueTriangles += source.unique;
    }
    for (const Field::Item& item : field.items()) {
      renderer.place(assets[item.model], item.transform);
      placedTriangles += triangles[item.model];
    }
    settings.shadowRangeMetres = static_cast<float>(field.stepMetres() * kShadowSteps);
    settings.sky = true;
    settings.path = pathNamed(options.paths.at(0));
    settings.shadowCascades = options.cascades.at(0);
    settings.selection.occlusion = options.occlusions.at(0);
  }

  const FrameSettings& at(uint32_t frame, bool returning = false) {
    settings.selection.camera = field.cameraAt(frame, options.widthPx, options.heightPx, returning);
    return settings;
  }

  DrawOptions options;
  Field field;
  Renderer renderer;
  FrameSettings settings;
  uint64_t uniqueTriangles = 0;
  uint64_t placedTriangles = 0;
};

std::string nameOf(Occlusion occlusion) {
  return occlusion == Occlusion::Auto ? "auto" : (occlusion == Occlusion::On ? "on" : "off");
}

void savePicture(const DrawOptions& options, const std::string& name, const Bitmap& picture) {
  check(writeFileAtomically(options.pictures / (name + ".png"), encodePng(picture)));
}

void reportProblems(Gpu& gpu, Renderer& renderer) {
  for (const std::string& warning : renderer.takeWarnings()) std::cerr << "vgbench: " << warning << '\n';
  for (const std::string& message : gpu.takeMessages()) throw std::runtime_error("validation: " + message);
}

uint64_t countShadowTriangles(const FrameStats& frame) {
  uint64_t triangles = 0;
  for (const ViewStats& cascade : frame.shadowViews) triangles += cascade.triangles;
  return triangles;
}

/// Medians over the frames, but the highest threshold, so that a coarsened frame can't pass for a fast one.
void describeFrames(const std::vector<FrameStats>& frames, Row& row) {
  const auto over = [&](double share, const auto& figure) {
    std::vector<double> values;
    values.reserve(frames.size());
    for (const FrameStats& frame : frames) values.push_back(static_cast<double>(figure(frame)));
    return percentile(values, share);
  };
  const auto count = [&](const auto& figure) { return static_cast<uint64_t>(over(0.5, figure)); };
  row.push_back({"threshold_px", over(1, [](const FrameStats& f) { return f.view.thresholdPx; })});
  row.push_back({"drawn_instances", count([](const FrameStats& f) { return f.view.instances; })});
  row.push_back({"drawn_clusters", count([](const FrameStats& f) { return f.view.clusters; })});
  row.push_back({"drawn_triangles", count([](const FrameStats& f) { return f.view.triangles; })});
  row.push_back({"dropped_instances",
                 static_cast<uint64_t>(over(1, [](const FrameStats& f) { return f.view.droppedInstances; }))});
  row.push_back({"shadow_triangles", count(countShadowTriangles)});
  row.push_back({"device_bytes", count([](const FrameStats& f) { return f.scene.deviceBytes; })});
  row.push_back({"resident_bytes", count([](const FrameStats& f) { return f.scene.streaming.residentBytes; })});
  row.push_back({"refused_pages",
                 static_cast<uint64_t>(over(1, [](const FrameStats& f) { return f.scene.streaming.refusedPages; }))});
  row.push_back({"cpu_ms", over(0.5, [](const FrameStats& f) { return f.cpuMs; })});
  for (size_t pass = 0; pass < frames[0].gpuMs.size(); ++pass) {
    row.push_back(
        {frames[0].gpuMs[pass].name + "_ms", over(0.5, [&](const FrameStats& f) { return f.gpuMs[pass].ms; })});
  }
  row.push_back({"total_p95_ms", over(0.95, [](const FrameStats& f) { return f.gpuMs.back().ms; })});
}

/// It flies twice. The first flight loads the pages, so that the timed one draws all that it wants.
std::vector<FrameStats> timeFlight(Stage& stage) {
  Renderer& renderer = stage.renderer;
  for (uint32_t frame = 0; frame < stage.options.frames; ++frame) {
    renderer.render(stage.at(frame));
    renderer.finish();
  }
  renderer.renderUntilSettled(stage.at(0));
  // A GPU that has idled takes a while to reach its full clock.
  for (const auto start = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() < start + kWarmUp;)
    renderer.render(stage.at(0));
  std::vector<FrameStats> frames;
  for (uint32_t frame = 0; frame < stage.options.frames + Renderer::kFramesInFlight; ++frame) {
    renderer.render(stage.at(std::min(frame, stage.options.frames - 1)));
    if (frame >= Renderer::kFramesInFlight) frames.push_back(renderer.stats());
  }
  return frames;
}

void timePlainDraws(const Gpu& gpu, const std::vector<Model>& models, Stage& stage, Row& row) {
  row.push_back({"threshold_px", 0.});
  row.push_back({"drawn_triangles", stage.placedTriangles});
  if (stage.placedTriangles > kMostPlainTriangles) {
    row.push_back({"note", "too many triangles to draw"});
    return;
  }
  const PlainDraws draws(gpu, models, stage.field, {stage.options.widthPx, stage.options.heightPx});
  std::vector<double> times;
  times.reserve(kPlainFrames);
  for (uint32_t frame = 0; frame < kPlainFrames; ++frame) {
    times.push_back(draws.render(stage.at(frame * (stage.options.frames - 1) / (kPlainFrames - 1)).selection.camera));
  }
  row.push_back({"total_ms", median(times)});
  if (!stage.options.pictures.empty()) savePicture(stage.options, "plain", draws.readImage());
}

/// Renders at 60 frames a second, as streaming's reads take real time.
class Pacer {
 public:
  FrameStats render(Renderer& renderer, const FrameSettings& settings) {
    std::this_thread::sleep_until(next_);
    next_ = std::chrono::steady_clock::now() + kFramePeriod;
    renderer.render(settings);
    return renderer.stats();
  }

  /// The number of the last frame in which streaming changed or waited for anything.
  uint64_t framesToSettle(Renderer& renderer, const FrameSettings& settings) {
    constexpr uint64_t kQuietFrames = 30;
    uint64_t last = 0;
    for (uint64_t frame = 1; frame <= std::min(last + kQuietFrames, kMostFrames); ++frame) {
      if (!render(renderer, settings).scene.streaming.settled) last = frame;
    }
    return last;
  }

  uint64_t framesToPrefetch(Renderer& renderer, const FrameSettings& settings) {
    uint64_t frames = 0;
    for (; frames < kMostFrames && !renderer.hasPrefetched(); ++frames) render(renderer, settings);
    return frames;
  }

 private:
  static constexpr uint64_t kMostFrames = 1000;
  std::chrono::steady_clock::time_point next_;
};

Row startRow(const Gpu& gpu, const Stage& stage) {
  return {{"device", gpu.name()},
          {"size", std::to_string(stage.options.widthPx) + "x" + std::to_string(stage.options.heightPx)},
          {"instances", uint64_t{stage.field.items().size()}},
          {"unique_triangles", stage.uniqueTriangles},
          {"source_triangles", stage.placedTriangles}};
}

/// Frames of the two take turns, so that both meet the same noise.
Row compareCpuTimes(Gpu& gpu, const std::string& name, std::array<Stage*, 2> stages, bool flying) {
  std::array<std::vector<double>, 2> times;
  for (Stage* stage : stages) stage->renderer.renderUntilSettled(stage->at(0));
  const uint64_t uploadedBefore = stages[1]->renderer.stats().scene.streaming.uploadedPages;
  for (uint32_t frame = 0; frame < stages[0]->options.frames; ++frame) {
    for (size_t i = 0; i < stages.size(); ++i) {
      stages[i]->renderer.render(stages[i]->at(flying ? frame : 0));
      // Not finish(), which would take the frame's wants outside the timed part.
      check(vkQueueWaitIdle(gpu.queue()), "vkQueueWaitIdle");
      times[i].push_back(stages[i]->renderer.stats().cpuMs);
    }
  }
  for (Stage* stage : stages) reportProblems(gpu, stage->renderer);
  const StreamingStats after = stages[1]->renderer.stats().scene.streaming;
  return {{"device", gpu.name()},
          {"case", name},
          {"camera", flying ? "flying" : "still"},
          {"few_cpu_ms", median(times[0])},
          {"many_cpu_ms", median(times[1])},
          {"ratio", median(times[1]) / median(times[0])},
          {"many_resident_bytes", after.residentBytes},
          {"many_uploaded_pages", after.uploadedPages - uploadedBefore}};
}

}  // namespace

std::vector<Row> benchDraw(const Inputs& inputs, const DrawOptions& options) {
  const std::vector<Model> models = cookModels(inputs);
  Gpu gpu(options.gpu);
  Stage stage(gpu, models, options);
  std::vector<Row> rows;
  for (const std::string& path : options.paths) {
    Row start = startRow(gpu, stage);
    start.push_back({"path", path});
    if (path == "plain") {
      timePlainDraws(gpu, models, stage, rows.emplace_back(start));
      continue;
    }
    for (const Occlusion occlusion : options.occlusions) {
      for (const uint32_t cascades : options.cascades) {
        stage.settings.path = pathNamed(path);
        stage.settings.selection.occlusion = occlusion;
        stage.settings.shadowCascades = cascades;
        rows.emplace_back(start).push_back({"occlusion", nameOf(occlusion)});
        rows.back().push_back({"cascades", uint64_t{stage.settings.shadows ? cascades : 0}});
        describeFrames(timeFlight(stage), rows.back());
        const std::string name = path + "-" + nameOf(occlusion) + (cascades > 1 ? "-" + std::to_string(cascades) : "");
        if (!options.pictures.empty()) savePicture(options, name, stage.renderer.readImage());
      }
    }
  }
  reportProblems(gpu, stage.renderer);
  return rows;
}

std::vector<Row> benchStreaming(const Inputs& inputs, const DrawOptions& options) {
  const std::vector<Model> models = cookModels(inputs);
  Gpu gpu(options.gpu);
  Stage stage(gpu, models, options);
  Pacer pacer;
  Row row = startRow(gpu, stage);
  row.push_back({"pool_bytes", options.poolMib << 20});
  row.push_back({"frames_to_settle_cold", pacer.framesToSettle(stage.renderer, stage.at(0))});
  std::vector<FrameStats> frames;
  frames.reserve(options.frames);
  for (uint32_t frame = 0; frame < options.frames; ++frame)
    frames.push_back(pacer.render(stage.renderer, stage.at(frame)));
  const uint64_t before = stage.renderer.stats().scene.streaming.uploadedPages;
  if (options.prefetch) {
    stage.settings.prefetchCamera = stage.at(0, true).selection.camera;
    row.push_back({"frames_to_prefetch", pacer.framesToPrefetch(stage.renderer, stage.at(options.frames - 1))});
    stage.settings.prefetchCamera.reset();
  }
  row.push_back({"frames_to_settle_teleport", pacer.framesToSettle(stage.renderer, stage.at(0, true))});
  const StreamingStats after = stage.renderer.stats().scene.streaming;
  row.push_back({"teleport_pages", after.uploadedPages - before});
  row.push_back({"uploaded_pages", after.uploadedPages});
  row.push_back({"evicted_pages", after.evictedPages});
  describeFrames(frames, row);
  if (!options.pictures.empty()) savePicture(options, "teleport", stage.renderer.readImage());
  reportProblems(gpu, stage.renderer);
  return {row};
}

std::vector<Row> benchCpu(const DrawOptions& options) {
  constexpr uint64_t kPropTriangles = 5000;
  const Model prop = cookModels({.triangles = kPropTriangles}).at(0);
  Gpu gpu(options.gpu);
  // Each load is a mesh of its own, with its own tables and pages.
  const auto makeStage = [&](uint32_t meshes, uint32_t instances) {
    DrawOptions sized = options;
    sized.field.instances = instances;
    return std::make_unique<Stage>(gpu, std::vector(meshes, prop), sized);
  };
  std::vector<Row> rows;
  // In flight the many meshes also stream, while the few have long been whole.
  const auto compare = [&](const std::string& name, const auto& few, const auto& many) {
    for (const bool flying : {false, true}) rows.push_back(compareCpuTimes(gpu, name, {few.get(), many.get()}, flying));
  };
  constexpr uint32_t kInstances = 100'000;
  compare("10 and 10,000 meshes", makeStage(10, kInstances), makeStage(10'000, kInstances));
  compare("1,000 and 1,000,000 instances", makeStage(10, 1000), makeStage(10, 1'000'000));
  return rows;
}

}  // namespace vgeo::bench
