// Tomography, by the simultaneous algebraic reconstruction technique (Andersen and Kak, 1984): each pixel's residual is
// spread back over the vertices that it sees, in proportion to what they add to it.
#include "foliage/bake.h"

#include <algorithm>
#include <bit>
#include <glm/common.hpp>
#include <numeric>

#include "geometry/parallel.h"
#include "geometry/snap.h"

namespace vgeo {
namespace {

constexpr uint32_t kSubsamples = 2;  // Along each side of a pixel.
// The fewest pixels across that a stand-in is fitted with, however coarse its level.
constexpr uint32_t kMinSide = 16;
// Pictures come in powers of two. Scaling a side by about the root of a half before rounding up takes the nearest.
constexpr float kToNearestSide = 0.7F;
// Raising either fits the pictures more closely. Each round is a pass over all views.
constexpr int kOpacityRounds = 12;
constexpr int kSharpenRounds = 3;
// Where the fit starts. A vertex that no view sees keeps it.
constexpr float kFirstOpacity = 0.4F;
// Short of 1, so that the layers behind keep a say in each pixel.
constexpr float kMaxOpacity = 0.995F;
// Grass is dense from the side and thin from above. The few triangles of a small stand-in can follow that only with
// vertices of their own.
constexpr size_t kMaxUnweldedTriangles = 400;
// Far crowds draw little but levels up to this size, and vertices of their own give those five times as many to shade.
// So an opaque one stays welded if its normals are then at most so many times as wrong, as on a rock but not on a
// house.
constexpr size_t kMostCrowdTriangles = 40;
constexpr float kMostWeldedShading = 1.4F;
// Each step goes this many times as far as the residual asks. The method converges below 2.
constexpr float kRelaxation = 1.3F;
// Coverage is not linear in the opacities, so one round changes each by no more than this.
constexpr float kMaxOpacityStep = 0.25F;
// The bounds of the factor on the coverage that the fit aims at. Wider ones trade more of the picture for its mean.
constexpr float kLeastGain = 0.7F;
constexpr float kMostGain = 2;

struct Layer {
  uint32_t subsample;
  float depth;
  std::array<uint32_t, 3> vertices;
  glm::vec3 weights;
  uint32_t pixel;
  float side;      ///< 1 on a front face, -1 on a back face.
  float opacity;   ///< As of the last composite().
  float visible;   ///< The light that the layers in front let through.
  float leverage;  ///< How much its opacity changes the subsample's coverage.
};

/// The stand-in's fragments in one view, front to back along each subsample.
struct ViewFit {
  std::span<const Pixel> target;
  std::vector<Layer> layers;
};

template <class T>
inline T at(const std::vector<T>& values, const Layer& layer) {
  return values[layer.vertices[0]] * layer.weights[0] + values[layer.vertices[1]] * layer.weights[1] +
         values[layer.vertices[2]] * layer.weights[2];
}

template <class T>
void spread(std::vector<T>& sums, const Layer& layer, const T& value) {
  for (int k = 0; k < 3; ++k) sums[layer.vertices[k]] += value * layer.weights[k];
}

/// By subsample, and front to back in each.
std::vector<Layer> sortedLayers(std::span<const Layer> layers, size_t subsamples) {
  std::vector<uint32_t> next(subsamples);
  for (const Layer& layer : layers) ++next[layer.subsample];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  const std::vector<uint32_t> firsts = next;
  std::vector<Layer> sorted(layers.size());
  for (const Layer& layer : layers) {
    // A subsample has only a few, so each is moved into its place as it comes.
    uint32_t place = next[layer.subsample]++;
    for (; place > firsts[layer.subsample] && sorted[place - 1].depth > layer.depth; --place)
      sorted[place] = sorted[place - 1];
    sorted[place] = layer;
  }
  return sorted;
}

ViewFit scanView(const ReferenceView& reference, uint32_t side, const Patch& patch, const MaterialSampler& sampler) {
  OrthoView view = reference.view;
  ViewFit fit{reference.sizes[std::countr_zero(view.side / side)]};
  view.side = side;
  view.subsamples = kSubsamples;
  TriangleScanner scanner(view);
  const uint32_t across = side * kSubsamples;
  for (size_t t = 0; t < patch.triangleCount(); ++t) {
    const Corners3 corners = scanner.project(patch.triangle(t));
    const bool front = TriangleScanner::facesEye(corners);
    if (!front && !sampler.material(patch.materials[t]).doubleSided) continue;
    for (const Fragment& f : scanner.scan(corners)) {
      const uint32_t row = f.subsample / across / kSubsamples;
      const uint32_t column = f.subsample % across / kSubsamples;
      fit.layers.push_back({.subsample = f.subsample,
                            .depth = f.depth,
                            .vertices = {patch.indices[3 * t], patch.indices[3 * t + 1], patch.indices[3 * t + 2]},
                            .weights = {1 - f.weights.x - f.weights.y, f.weights.x, f.weights.y},
                            .pixel = row * side + column,
                            .side = front ? 1.F : -1.F});
    }
  }
  fit.layers = sortedLayers(fit.layers, size_t{across} * across);
  return fit;
}

struct Composited {
  float coverage = 0;
  float leverage = 0;  ///< The sum over its layers.
};

/// Returns the pixels, and brings each layer up to date with `opacities`.
std::vector<Composited> composite(ViewFit& fit, const std::vector<float>& opacities) {
  constexpr float kShare = 1.F / (kSubsamples * kSubsamples);
  std::vector<Composited> pixels(fit.target.size());
  for (auto begin = fit.layers.begin(), end = begin; begin != fit.layers.end(); begin = end) {
    float through = 1;
    for (; end != fit.layers.end() && end->subsample == begin->subsample; ++end) {
      end->opacity = std::min(at(opacities, *end), kMaxOpacity);
      end->visible = through * kShare;
      through *= 1 - end->opacity;
    }
    pixels[begin->pixel].coverage += (1 - through) * kShare;
    for (Layer& layer : std::span(begin, end)) {
      layer.leverage = through / (1 - layer.opacity) * kShare;
      pixels[layer.pixel].leverage += layer.leverage;
    }
  }
  return pixels;
}

class Fitter {
 public:
  Fitter(const StandInSource& source, float pixelSize, const Patch& patch)
      : opacities_(patch.vertexCount(), isSheer(patch.materials[0]) ? kFirstOpacity : 1) {
    const auto wanted = static_cast<uint32_t>(kToNearestSide * source.diagonal() / pixelSize);
    const uint32_t side = std::min(std::max(std::bit_ceil(wanted), kMinSide), source.finestSideToFit());
    const auto views = source.viewsToFit(side);
    views_.resize(views.size());
    parallelTasks(views_.size(),
                  [&](size_t i) { views_[i] = scanView(views[i], side, patch, source.surface().sampler); });
  }

  [[nodiscard]] float opacity(size_t v) const { return opacities_[v]; }

  void improveOpacities() {
    std::vector<glm::dvec2> coverage(views_.size(), glm::dvec2(0));
    const auto steps = sumOverViews<glm::vec2>([&](size_t i, std::vector<glm::vec2>& sums) {
      const std::vector<Composited> pixels = composite(views_[i], opacities_);
      for (size_t p = 0; p < pixels.size(); ++p) {
        coverage[i] += glm::dvec2(views_[i].target[p].coverage, pixels[p].coverage);
      }
      for (const Layer& layer : views_[i].layers) {
        const Composited& pixel = pixels[layer.pixel];
        const float residual = std::min(views_[i].target[layer.pixel].coverage * gain_, 1.F) - pixel.coverage;
        spread(sums, layer, glm::vec2(residual, pixel.leverage) * layer.leverage);
      }
    });
    for (size_t v = 0; v < steps.size(); ++v) {
      if (steps[v].y > 0) {
        opacities_[v] += std::clamp(kRelaxation * steps[v].x / steps[v].y, -kMaxOpacityStep, kMaxOpacityStep);
      }
      opacities_[v] = std::clamp(opacities_[v], 0.F, 1.F);
    }
    glm::dvec2 total(0);
    for (const glm::dvec2& view : coverage) total += view;
    shortfall_ = total.y > 0 ? static_cast<float>(total.x / total.y) : 1;
  }

  /// Aims the next rounds higher by what the last one lacked: coverage outside the shells can't be fitted in place.
  void makeUpShortfall() { gain_ = std::clamp(gain_ * shortfall_, kLeastGain, kMostGain); }

  /// The mean of what the source shows where each vertex is seen, and the weight of that mean.
  std::vector<glm::vec4> backProject(glm::vec3 Pixel::* value) {
    const bool isNormal = value == &Pixel::normal;
    return sumOverViews<glm::vec4>([&](size_t i, std::vector<glm::vec4>& sums) {
      composite(views_[i], opacities_);
      for (const Layer& layer : views_[i].layers) {
        const Pixel& pixel = views_[i].target[layer.pixel];
        spread(sums, layer, glm::vec4(pixel.*value * (isNormal ? layer.side : 1), pixel.coverage) * layer.visible);
      }
    });
  }

  /// Back projection blurs. This step gives back the contrast, and keeps the mean.
  void sharpen(std::vector<glm::vec3>& values, glm::vec3 Pixel::* value) {
    const bool isNormal = value == &Pixel::normal;
    const auto shown = [&](const Layer& layer) {
      return isNormal ? normalisedOr(at(values, layer), {}) * layer.side : at(values, layer);
    };
    const auto steps = sumOverViews<glm::vec4>([&](size_t i, std::vector<glm::vec4>& sums) {
      std::vector<glm::vec4> pixels(views_[i].target.size(), glm::vec4(0));
      for (const Layer& layer : views_[i].layers)
        pixels[layer.pixel] += glm::vec4(shown(layer), 1) * (layer.visible * layer.opacity);
      for (const Layer& layer : views_[i].layers) {
        const Pixel& target = views_[i].target[layer.pixel];
        const glm::vec4& pixel = pixels[layer.pixel];
        if (pixel.a <= 0) continue;
        const glm::vec3 residual =
            (target.*value - glm::vec3(pixel) / pixel.a * target.coverage) * (isNormal ? layer.side : 1);
        spread(sums, layer, glm::vec4(residual, target.coverage) * (layer.visible * layer.opacity / pixel.a));
      }
    });
    for (size_t v = 0; v < values.size(); ++v) {
      // A vertex that is hardly seen keeps its mean.
      constexpr float kDoubt = 0.5F;
      const glm::vec3 next = values[v] + glm::vec3(steps[v]) / (steps[v].a + kDoubt);
      values[v] = isNormal ? normalisedOr(next, values[v]) : glm::clamp(next, 0.F, 1.F);
    }
  }

 private:
  /// Views run side by side, and are added in order, so that rounding doesn't depend on the threads.
  template <class T>
  std::vector<T> sumOverViews(const auto& addView) {
    std::vector<std::vector<T>> sums(views_.size(), std::vector<T>(opacities_.size(), T(0)));
    parallelTasks(views_.size(), [&](size_t i) { addView(i, sums[i]); });
    for (size_t i = 1; i < sums.size(); ++i) std::ranges::transform(sums[0], sums[i], sums[0].begin(), std::plus());
    return std::move(sums[0]);
  }

  std::vector<ViewFit> views_;
  std::vector<float> opacities_;
  float gain_ = 1;
  float shortfall_ = 1;
};

std::vector<glm::vec3> surfaceNormals(const Patch& patch) {
  std::vector<glm::vec3> normals(patch.vertexCount(), glm::vec3(0));
  for (size_t i = 0; i < patch.indices.size(); ++i) normals[patch.indices[i]] += areaVector(patch.triangle(i / 3));
  return normals;
}

Patch unweld(const Patch& patch) {
  Patch apart(patch.format, patch.baked());
  apart.materials = patch.materials;
  for (const uint32_t v : patch.indices) {
    apart.indices.push_back(apart.indices.size());
    apart.codes.insert(apart.codes.end(), patch.vertex(v).begin(), patch.vertex(v).end());
  }
  return apart;
}

void fitOpacities(Fitter& fitter) {
  for (int round = 0; round < kOpacityRounds; ++round) {
    fitter.improveOpacities();
    // In the first rounds, a shortfall only means that the fit has not settled yet.
    if (round >= kOpacityRounds / 2) fitter.makeUpShortfall();
  }
}

std::vector<glm::vec3> fitColours(Fitter& fitter) {
  // The mean of all counts this much at each vertex, which gives a colour to those that no view sees.
  constexpr float kMeanWeight = 1e-3F;
  const std::vector<glm::vec4> seen = fitter.backProject(&Pixel::albedo);
  glm::dvec4 all(0);
  for (const glm::vec4& sum : seen) all += sum;
  const glm::vec3 mean = all.a > 0 ? glm::dvec3(all) / all.a : glm::dvec3(0);
  std::vector<glm::vec3> colours(seen.size());
  for (size_t v = 0; v < seen.size(); ++v) {
    colours[v] = (glm::vec3(seen[v]) + mean * kMeanWeight) / (seen[v].a + kMeanWeight);
  }
  for (int round = 0; round < kSharpenRounds; ++round) fitter.sharpen(colours, &Pixel::albedo);
  return colours;
}

/// A vertex that no view sees keeps the normal of the stand-in's own surface.
std::vector<glm::vec3> fitNormals(Fitter& fitter, const Patch& standIn) {
  const std::vector<glm::vec4> seen = fitter.backProject(&Pixel::normal);
  std::vector<glm::vec3> normals = surfaceNormals(standIn);
  for (size_t v = 0; v < seen.size(); ++v) normals[v] = normalisedOr(seen[v], normalisedOr(normals[v], {}));
  for (int round = 0; round < kSharpenRounds; ++round) fitter.sharpen(normals, &Pixel::normal);
  return normals;
}

Patch fitVertices(const StandInSource& source, float pixelSize, Patch standIn) {
  Fitter fitter(source, pixelSize, standIn);
  if (isSheer(standIn.materials[0])) fitOpacities(fitter);
  const std::vector<glm::vec3> colours = fitColours(fitter);
  const std::vector<glm::vec3> normals = fitNormals(fitter, standIn);
  for (size_t v = 0; v < standIn.vertexCount(); ++v) {
    standIn.setNormal(v, normals[v]);
    standIn.setBakedColour(v, {colours[v], fitter.opacity(v)});
  }
  return standIn;
}

}  // namespace

Patch bake(const StandInSource& source, float pixelSize, Patch standIn) {
  const size_t triangles = standIn.triangleCount();
  if (triangles > kMaxUnweldedTriangles) return fitVertices(source, pixelSize, std::move(standIn));
  Patch unwelded = fitVertices(source, pixelSize, unweld(standIn));
  if (triangles > kMostCrowdTriangles || isSheer(standIn.materials[0])) return unwelded;

  Patch welded = fitVertices(source, pixelSize, std::move(standIn));
  const auto shadingOf = [&](const Patch& patch) {
    return source.compare(toSourceMesh(patch), source.diagonal()).whole().shading;
  };
  return shadingOf(welded) <= kMostWeldedShading * shadingOf(unwelded) ? std::move(welded) : std::move(unwelded);
}

}  // namespace vgeo
