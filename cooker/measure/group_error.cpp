#include "measure/group_error.h"

#include <algorithm>
#include <glm/common.hpp>
#include <unordered_set>

#include "geometry/hash.h"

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
constexpr float kMaxInnerOrder = 24;
constexpr float kMaxEdgeParts = 48;
// A point of the level below that lies this share of the error from the output may stand for one that lies farther.
constexpr float kSuspectShare = 0.7F;
// A triangle that is this much wider than the error can't have gone.
constexpr float kMaxWidthPerError = 3;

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
        spacing_(sampleSpacing(output, error, samplesPerTriangle)),
        sparse_(samplesPerTriangle < kSparseSamples),
        normalsOnly_(output.format.uvSets == 0 && output.format.colourSets == 0),
        seen_(output.vertexCount()) {}

  [[nodiscard]] float error() const { return error_; }

  void measure(size_t t) {
    const Corners3 p = output_.triangle(t);
    const uint32_t* v = &output_.indices[3 * t];
    const std::array lengths{glm::distance(p[0], p[1]), glm::distance(p[1], p[2]), glm::distance(p[2], p[0])};
    const size_t longest = std::ranges::max_element(lengths) - lengths.begin();
    const glm::vec3 facing = areaVector(p);
    const float doubleArea = glm::length(facing);
    const float size = visibleSize(doubleArea, lengths[longest]);
    const bool probeOnce = sparse_ && lengths[longest] < 2 * spacing_;

    bool probedEdge = false;
    for (size_t k = 0; k < 3; ++k) {
      // An edge's other triangle has it the other way round, and probes between these points.
      const size_t next = (k + 1) % 3;
      if (probeOnce && (k != longest || v[k] > v[next])) continue;
      const float points = std::floor(std::min(lengths[k] / (2 * spacing_) + 1, kMaxEdgeParts));
      const float first = probeOnce || (points == 1 && v[k] < v[next]) ? 0.5F : 0.25F;
      for (int i = 0; i < static_cast<int>(points); ++i) {
        reach(p[k] + (p[next] - p[k]) * ((static_cast<float>(i) + first) / points));
      }
      probedEdge = true;
    }
    const bool edgeAlone = probeOnce && probedEdge && normalsOnly_;
    inside_.clear();
    if (!edgeAlone) {
      forInnerPoints(static_cast<uint32_t>(std::min(std::sqrt(doubleArea) / spacing_ + 2, kMaxInnerOrder)),
                     [&](glm::vec2 weights) { inside_.push_back({weights, reach(interpolate(p, weights))}); });
    }
    for (size_t k = 0; k < 3 && !probeOnce; ++k) {
      if (std::exchange(seen_[v[k]], 1) == 0) reach(p[k]);
    }
    // Normals change smoothly, so where triangles are many, some of them tell enough.
    if (edgeAlone || (probeOnce && normalsOnly_ && t % 4 != 0)) return;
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
      if ((traits.guidingUvSets >> set & 1) == 0) continue;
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
  float spacing_;
  bool sparse_;
  bool normalsOnly_;
  std::vector<uint8_t> seen_;
  std::vector<Point> inside_;
  uint32_t hint_ = 0;
};

/// Returns each triangle's new number.
std::vector<uint32_t> sortTriangles(Patch& patch, std::span<const uint32_t> order) {
  const std::vector<uint32_t> indices = patch.indices;
  const std::vector<uint32_t> materials = patch.materials;
  std::vector<uint32_t> numbers(order.size());
  for (size_t t = 0; t < order.size(); ++t) {
    for (size_t k = 0; k < 3; ++k) patch.indices[3 * t + k] = indices[size_t{3} * order[t] + k];
    patch.materials[t] = materials[order[t]];
    numbers[order[t]] = t;
  }
  return numbers;
}

/// Measures from source points to the output, and keeps them as samples.
class Forward {
 public:
  Forward(const Reference& reference, const Replaced& replaced, const Patch& output, GroupError& result)
      : reference_(reference), replaced_(replaced), output_(output), index_(*result.index), result_(result) {}

  void add(const Sample& sample) {
    const Nearest hit = index_.nearest({.point = sample.point, .closeEnough = result_.error}, hint_);
    result_.samples.push_back(sample);
    result_.fits.push_back({numberOf(hit.triangle), hit.distance});
    result_.error = std::max(result_.error, hit.distance);
  }

  /// Adds the source point that is nearest to a point of the level below.
  void addBeneath(Sample sample) {
    if (!replaced_.isSource) {
      const Nearest hit = reference_.index.nearest({.point = sample.point}, sourceHint_);
      const Corners3 beneath = reference_.source.triangle(hit.triangle);
      sample.point = interpolate(beneath, nearestWeights(beneath, sample.point));
    }
    add(sample);
  }

  /// A corner or a tip fits perfectly until it is cut off, so thinning may have dropped its sample. The level below
  /// still has a vertex there, which leads back to the source.
  void addCutOffCorners() {
    for (size_t v = 0; v < replaced_.patch.vertexCount(); ++v) {
      const NearestQuery query{.point = replaced_.patch.position(v), .closeEnough = kSuspectShare * result_.error};
      if (index_.nearest(query, hint_).distance > query.closeEnough) addBeneath({query.point});
    }
  }

  /// Only each new farthest point is followed back to the source. That is enough to compare candidates.
  void addFarthestOfThinPieces(float giveUpAbove) {
    float farthest = result_.error;
    for (uint32_t i = 0; i < replaced_.thin.size() && result_.error <= giveUpAbove; ++i) {
      if (isKept(replaced_.thin[i], farthest)) continue;
      const Probes probes = probesOf(replaced_.thin[i], farthest / 2, i);
      for (const glm::vec3& point : probes.all()) {
        const float distance = index_.nearest({.point = point, .closeEnough = farthest}, hint_).distance;
        if (distance <= farthest) continue;
        addBeneath({point});
        farthest = std::max(distance, result_.error);
      }
    }
  }

  void addOrphans() {
    const float error = result_.error;
    const float spacing = std::max(kOrphanSpacingPerError * error, 1.F);
    std::unordered_set<uint64_t> probedCells;
    for (uint32_t i = 0; i < replaced_.thin.size(); ++i) {
      const ThinTriangle& triangle = replaced_.thin[i];
      const float tolerated = std::max(spacing, std::min(triangle.width, kSuspectShare * error));
      if (triangle.width > kMaxWidthPerError * error || isKept(triangle, tolerated)) continue;
      const Probes probes = probesOf(triangle, 2 * spacing, i);
      for (const glm::vec3& point : probes.all()) {
        const glm::ivec3 cell = glm::floor(point / spacing);
        if (!probedCells.insert(hashCodes(std::array{cell.x, cell.y, cell.z})).second) continue;
        if (within(point, tolerated).triangle == kNone) addBeneath({point, triangle.width < error});
      }
    }
  }

 private:
  [[nodiscard]] uint32_t numberOf(uint32_t triangle) const { return result_.sortedNumbers[triangle]; }

  Nearest within(const glm::vec3& point, float distance) {
    return index_.nearest({.point = point, .closeEnough = distance, .maxDistance = distance}, hint_);
  }

  /// True only if all of the triangle lies within `distance` of the output.
  bool isKept(const ThinTriangle& triangle, float distance) {
    const Nearest hit = within(triangle.middle(), distance);
    if (hit.triangle == kNone) return false;
    return hit.distance + 2 * triangle.length / 3 <= distance ||
           liesWithin(triangle, distance, output_.triangle(numberOf(hit.triangle)));
  }

  const Reference& reference_;
  const Replaced& replaced_;
  const Patch& output_;
  const TriangleIndex& index_;
  GroupError& result_;
  uint32_t hint_ = 0;
  uint32_t sourceHint_ = 0;
};

}  // namespace

void addOrphans(const Reference& reference, const Replaced& replaced, const Patch& output, GroupError& measured) {
  Forward(reference, replaced, output, measured).addOrphans();
}

GroupError measureGroup(const Reference& reference, const Replaced& replaced, Patch& output,
                        const MeasureOptions& options) {
  GroupError result{options.atLeast};
  result.samples.reserve(replaced.samples.size());
  result.fits.reserve(replaced.samples.size());
  result.index.emplace(output.positions(), output.indices);
  result.sortedNumbers = sortTriangles(output, result.index->order());
  Forward forward(reference, replaced, output, result);
  for (const Sample& sample : replaced.samples) {
    forward.add(sample);
    if (result.error > options.giveUpAbove) return {result.error};
  }
  if (!replaced.isSource && options.samplesPerTriangle >= kSparseSamples) forward.addCutOffCorners();
  forward.addFarthestOfThinPieces(options.giveUpAbove);
  if (result.error > options.giveUpAbove) return {result.error};

  Reverse reverse(reference, output, result.error, options.samplesPerTriangle);
  for (size_t t = 0; t < output.triangleCount(); ++t) {
    reverse.measure(t);
    if (reverse.error() > options.giveUpAbove) return {reverse.error()};
  }
  result.error = reverse.error();
  return result;
}

std::vector<Outlier> findOutliers(const Samples& samples, std::span<const Fit> fits, const Patch& output,
                                  float tolerated, size_t most) {
  constexpr float kOverTypical = 1.5F;
  constexpr size_t kTypicalRank = 16;  // One sample in this many is farther.
  const TriangleIndex index(output.positions(), output.indices);
  std::vector<Outlier> far;
  uint32_t hint = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    // A fit is the first triangle that was close enough, not the nearest.
    if (fits[i].distance <= tolerated) continue;
    const float distance = index.nearest({.point = samples[i].point, .closeEnough = tolerated}, hint).distance;
    if (distance > tolerated) far.push_back({samples[i].point, distance});
  }
  std::ranges::stable_sort(far, std::greater(), &Outlier::distance);
  const size_t typical = samples.size() / kTypicalRank;
  const float limit = typical < far.size() ? kOverTypical * far[typical].distance : 0;

  std::vector<Outlier> outliers;
  for (const Outlier& next : far) {
    if (next.distance <= limit || outliers.size() == most) break;
    const auto covers = [&](const Outlier& other) { return glm::distance(other.point, next.point) < next.distance; };
    if (std::ranges::none_of(outliers, covers)) outliers.push_back(next);
  }
  return outliers;
}

}  // namespace vgeo
