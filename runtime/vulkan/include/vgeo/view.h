// A view is one selection a frame: a camera, or one shadow cascade.
#pragma once

#include <vgeo/camera.h>
#include <vulkan/vulkan_core.h>

namespace vgeo {

/// How a view's cut becomes pixels.
enum class Path {
  Draw,          ///< Scene::draw: indexed indirect draws, in the host's pass and pipelines.
  Compute,       ///< Scene::rasterise: a visibility buffer, read through <vgeo/pixel.glsl>.
  ComputeDepth,  ///< Scene::rasterise: depth alone, for shadows. It needs no optional feature.
  Mesh,          ///< Scene::draw, with the host's mesh shaders: see <vgeo/mesh.glsl>. It needs no index buffer.
  Prefetch,      ///< Nothing is drawn. Selecting loads the pages that the camera would need, and keeps them.
};

enum class Occlusion {
  Off,
  On,
  Auto,  ///< Now and then times both settings on the GPU, and keeps the faster. On if the queue has no timestamps.
};

/// The two draws of a bucket.
enum class Variant {
  Plain,     ///< Every pixel of these clusters is drawn, so their shader needs no discard.
  Dithered,  ///< Clusters in a blend band, and stand-ins that aren't opaque: discard where vgeoKeepsPixel is false.
};

/// Fixed for a view's life.
struct ViewOptions {
  Path path = Path::Draw;
  /// A cut that exceeds either is selected again, coarser, in the same frame. Path::Draw costs 12 bytes per triangle,
  /// and every path about 140 per cluster, up to 4,194,304 clusters.
  uint32_t maxTriangles = 8 << 20;
  uint32_t maxClusters = 1 << 19;
  /// Its buffers start small, and grow towards those limits ahead of the need. A cut that more than doubles within
  /// framesInFlight frames can outrun them, and is then whole but coarser for about as long. Clear this to allocate all
  /// at once.
  bool grows = true;
  bool operator==(const ViewOptions&) const = default;
};

/// The host's own depth, drawn this frame with the view's camera and size, which hides what lies behind it.
struct HostDepth {
  VkImageView view = VK_NULL_HANDLE;  ///< The depth aspect of a single-sampled 24- or 32-bit image with SAMPLED usage.
  VkImageLayout layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
};

/// What a view selects. Any of it may change from frame to frame.
struct Selection {
  Camera camera;
  float thresholdPx = 1;  ///< The largest error that may show. 0 is full detail.
  /// Levels blend over the thresholds from t to t * blend. The band opens as t, the threshold in effect, goes from
  /// 1.2 px to 2.5 px. 1 switches blending off.
  float blend = 1.5F;
  uint32_t ditherFrame = 0;  ///< Change it every frame under temporal anti-aliasing, and dithering averages out.
  /// If not 0, the threshold rises by up to 3% a frame until the cut has no more triangles, and falls back likewise.
  uint32_t triangleBudget = 0;
  uint32_t mask = 0xffffffff;  ///< An instance is drawn if its mask shares a bit with this.
  float minInstancePx = 0.5F;  ///< An instance whose bounds, around all its parts, are narrower on screen is left out.
  Occlusion occlusion = Occlusion::Off;
  HostDepth hostDepth;  ///< Used only with occlusion. In two phases of draws, Scene::selectRest takes it instead.

  /// Another view's camera, which then decides levels, sizes on screen and draw distances. For a shadow view, give the
  /// main camera and a threshold a few times the main view's.
  std::optional<Camera> levelCamera;
  /// With levelCamera: keeps only what that camera sees, or would see if moved along some part of this vector. For a
  /// shadow view, give the direction that light travels times the longest shadow, in metres.
  std::optional<Float3> sweep;

  /// Occlusion then goes by the depth that was really drawn, so that leaves, stand-ins and wind occlude, and nothing is
  /// drawn twice. Scene::select chooses only what showed last frame. On the compute paths, Scene::rasterise does the
  /// rest. On Path::Draw and Path::Mesh, the host must also call Scene::selectRest and Scene::drawRest.
  /// Set it on every compute view of a call, with occlusion or without, so that all share their passes.
  bool twoPhases = false;
};

/// GPU time in milliseconds. All 0 if the queue has no timestamps.
struct PassTimes {
  double occluders = 0;  ///< Choosing them, drawing them again if there is one phase, and the depth pyramid.
  double selection = 0;  ///< The cell, instance, part, tree and cluster passes, with any retries.
  double expand = 0;     ///< Sorting the cut into its draws, and on Path::Draw writing their indices.
  double raster = 0;     ///< Scene::rasterise.
};

/// One finished frame of a view.
struct ViewStats {
  uint64_t frame = 0;  ///< Which beginFrame it was, counted from 1. 0 until one has come back.
  uint32_t triangles = 0;
  uint32_t clusters = 0;
  uint32_t instances = 0;  ///< Placed meshes that passed culling. An assembly with all its parts counts as one.
  float thresholdPx = 0;   ///< In effect: above the one asked for if the cut didn't fit or was over budget.
  float blend = 1;         ///< In effect.
  uint32_t retries = 0;    ///< How often the cut didn't fit and was selected again.
  /// Even the coarsest cut tried didn't fit, so the frame holds root clusters alone. If those are too many, whole
  /// instances are left out, the smallest on screen first.
  bool rootsOnly = false;
  uint32_t droppedInstances = 0;
  bool thresholdMoving = false;  ///< The next frame will use another threshold.
  bool occlusion = false;        ///< Whether it was on.
  PassTimes gpuMs;
  /// More frames like it would bring no more detail: it lacked no page that the pool can hold, no asset was loading,
  /// and its threshold was at rest.
  bool settled = false;
  uint64_t deviceBytes = 0;  ///< What the view's buffers took.
};

}  // namespace vgeo
