#include "measure/group_error.h"

#include <algorithm>
#include <bit>

namespace vgeo {
namespace {

// The attribute term of a triangle is its size times how wrong it looks, so a wholly wrong triangle counts as an error
// of a good part of its own size. These weigh a unit change of the normal, of the colour, and a texture that slides.
constexpr float kNormalWeight = 0.2F;
constexpr float kColourWeight = 0.4F;
constexpr float kSlideWeight = 0.4F;
// Materials of one mean colour still differ in texture and gloss.
constexpr float kMaterialDifference = 0.2F;
constexpr float kMaxWrongness = 0.5F;
constexpr float kMaxOrder = 16;

/// The width of the square that a triangle would fill, or twice its height if it is a sliver.
float visibleSize(float doubleArea, float longestEdge) {
  return std::min(std::sqrt(doubleArea / 2), 2 * doubleArea / longestEdge);
}

/// Measures from the output's triangles to the source.
class Reverse {
 public:
  Reverse(const Reference& reference, const Patch& output, float error, float samplesPerTriangle)
      : reference_(reference),
        output_(output),
        error_(error),
        ordersPerStep_(std::sqrt(2 * samplesPerTriangle) / output.meanEdgeLength()),
        seen_(output.vertexCount()) {}

  [[nodiscard]] float error() const { return error_; }

  void measure(size_t t) {
    const Corners3 p = output_.triangle(t);
    const uint32_t* v = &output_.indices[3 * t];
    float longest = 0;
    uint32_t edges = 0;
    for (size_t k = 0; k < 3; ++k) {
      longest = std::max(longest, glm::distance(p[k], p[(k + 1) % 3]));
      // An edge's other triangle has it the other way round.
      edges |= v[k] < v[(k + 1) % 3] ? 1 << k : 0;
    }
    const glm::vec3 facing = areaVector(p);
    const float size = visibleSize(glm::length(facing), longest);
    const auto order = static_cast<uint32_t>(std::clamp(longest * ordersPerStep_ + 0.5F, 2.F, kMaxOrder));

    inside_.clear();
    forLattice(order, edges, [&](glm::vec2 weights, bool inside) {
      const uint32_t beneath = reach(interpolate(p, weights));
      if (inside) inside_.push_back({weights, beneath});
    });
    for (size_t k = 0; k < 3; ++k) {
      if (std::exchange(seen_[v[k]], 1) == 0) reach(p[k]);
    }
    if (size * kMaxWrongness <= error_ || attributeTerm(t, p, size) <= error_) return;

    // The quick answers may lie on a wall's far side or across a seam. Ask again before believing them.
    for (Point& point : inside_) {
      const NearestQuery query{.point = interpolate(p, point.weights), .maxDistance = 2 * error_, .facing = facing};
      if (const Nearest hit = reference_.index.nearest(query, hint_); hit.triangle != kNone)
        point.beneath = hit.triangle;
    }
    error_ = std::max(error_, attributeTerm(t, p, size));
  }

 private:
  struct Point {
    glm::vec2 weights;
    uint32_t beneath;
  };

  uint32_t reach(const glm::vec3& point) {
    const Nearest hit = reference_.index.nearest({.point = point, .closeEnough = error_}, hint_);
    error_ = std::max(error_, hit.distance);
    return hit.triangle;
  }

  [[nodiscard]] float attributeTerm(size_t t, const Corners3& p, float size) const {
    constexpr size_t kMaxPoints = 8;
    const Corners3 normals = output_.corners(t, &Patch::normal);
    float squares = 0;
    float count = 0;
    for (size_t i = 0; i < inside_.size(); i += inside_.size() / kMaxPoints + 1) {
      const float wrong = std::min(wrongness(t, p, normals, size, inside_[i]), kMaxWrongness);
      squares += wrong * wrong;
      count += 1;
    }
    return size * std::sqrt(squares / count);
  }

  [[nodiscard]] float wrongness(size_t t, const Corners3& p, const Corners3& normals, float size,
                                const Point& at) const {
    const Patch& source = reference_.source;
    const Corners3 beneath = source.triangle(at.beneath);
    const glm::vec2 weights = nearestWeights(beneath, interpolate(p, at.weights));
    const glm::vec3 normal = normalisedOr(interpolate(normals, at.weights), {});
    const glm::vec3 sourceNormal = normalisedOr(interpolate(source.corners(at.beneath, &Patch::normal), weights), {});
    float wrong = kNormalWeight * glm::distance(normal, sourceNormal);

    const MaterialTraits& traits = reference_.traits[output_.materials[t]];
    const MaterialTraits& sourceTraits = reference_.traits[source.materials[at.beneath]];
    if (&traits != &sourceTraits) {
      return std::max(
          wrong, kColourWeight * (kMaterialDifference + glm::distance(traits.meanColour, sourceTraits.meanColour)));
    }
    if (source.format.colourSets > 0) {
      const glm::vec4 colour = interpolate(output_.corners(t, &Patch::colour), at.weights);
      const glm::vec4 sourceColour = interpolate(source.corners(at.beneath, &Patch::colour), weights);
      wrong = std::max(wrong, kColourWeight * glm::distance(colour, sourceColour));
    }
    for (uint32_t set = 0; set < source.format.uvSets; ++set) {
      if ((traits.texturedUvSets >> set & 1) == 0) continue;
      const auto uvs = source.corners(at.beneath, &Patch::uv, set);
      const float span = glm::distance(uvs[0], uvs[1]) + glm::distance(uvs[1], uvs[2]);
      const float length = glm::distance(beneath[0], beneath[1]) + glm::distance(beneath[1], beneath[2]);
      const float change =
          glm::distance(interpolate(output_.corners(t, &Patch::uv, set), at.weights), interpolate(uvs, weights));
      // A triangle that maps to one texel, as with a palette, may not leave that texel.
      constexpr float kTexel = 1.F / 1024;
      wrong = std::max(wrong, kSlideWeight * std::min(change / std::max(span, kTexel) * length / size, 1.F));
    }
    return wrong;
  }

  const Reference& reference_;
  const Patch& output_;
  float error_;
  float ordersPerStep_;
  std::vector<uint8_t> seen_;
  std::vector<Point> inside_;
  uint32_t hint_ = 0;
};

}  // namespace

GroupError measureGroup(const Reference& reference, const Samples& samples, const Patch& output,
                        const MeasureOptions& options) {
  GroupError result{options.atLeast, std::vector<Fit>(samples.size())};
  const TriangleIndex index(output.positions(), output.indices);
  uint32_t hint = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    const Nearest hit = index.nearest({.point = samples[i], .closeEnough = result.error}, hint);
    result.fits[i] = {hit.triangle, hit.distance};
    result.error = std::max(result.error, hit.distance);
    if (result.error > options.giveUpAbove) return {result.error};
  }
  Reverse reverse(reference, output, result.error, options.samplesPerTriangle);
  for (size_t t = 0; t < output.triangleCount(); ++t) {
    reverse.measure(t);
    if (reverse.error() > options.giveUpAbove) return {reverse.error()};
  }
  result.error = reverse.error();
  return result;
}

}  // namespace vgeo
