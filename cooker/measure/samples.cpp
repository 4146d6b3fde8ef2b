#include "measure/samples.h"

#include <algorithm>
#include <glm/common.hpp>
#include <numeric>

#include "geometry/weld.h"

namespace vgeo {
namespace {

std::vector<uint32_t> thinOrphans(const Samples& samples, std::span<const Fit> fits, std::span<const uint32_t> order,
                                  float spacing) {
  std::vector<uint32_t> orphans;
  std::vector<glm::ivec3> cells;
  for (const uint32_t sample : order) {
    if (!samples[sample].orphan) continue;
    orphans.push_back(sample);
    cells.emplace_back(glm::floor(samples[sample].point / std::max(spacing, 1.F)));
  }
  if (orphans.empty()) return {};
  const std::vector<uint32_t> firsts = firstEqualPoints(cells);
  for (size_t i = 0; i < orphans.size(); ++i) {
    if (firsts[i] == i) continue;
    if (fits[orphans[i]].distance > fits[orphans[firsts[i]]].distance) orphans[firsts[i]] = orphans[i];
    orphans[i] = kNone;
  }
  std::erase(orphans, kNone);
  return orphans;
}

}  // namespace

float samplesPerTriangle(size_t triangles) {
  // A level of n triangles gets this times the root of n samples in all, and at least n. Raising it misses fewer peaks,
  // and takes longer.
  constexpr float kAtOneTriangle = 300;
  return std::max(1.F, kAtOneTriangle / std::sqrt(static_cast<float>(triangles)));
}

float sampleSpacing(const Patch& patch, float error, float samplesPerTriangle) {
  // From this many samples a triangle, slivers get closer ones.
  constexpr float kCheapSamples = 4;
  // The spacing at one sample a triangle, in mean edges and in typical sizes. Raising either gives fewer samples.
  constexpr float kSpacingPerEdge = 1.3F;
  constexpr float kSpacingPerSize = 2;
  // Among slivers the size is tiny. These two bound the samples that they get: along one error, and along one spacing.
  constexpr float kMostPerError = 3;
  constexpr float kMostPerSpacing = 8;
  const float spacing = kSpacingPerEdge * patch.meanEdgeLength() / std::sqrt(samplesPerTriangle);
  if (samplesPerTriangle < kCheapSamples) return spacing;
  const float forSlivers =
      std::max(kSpacingPerSize * patch.typicalSize() / std::sqrt(samplesPerTriangle), error / kMostPerError);
  return std::clamp(forSlivers, spacing / kMostPerSpacing, spacing);
}

Samples sampleSource(const Patch& source, std::span<const uint32_t> triangles, float spacing,
                     std::vector<uint8_t>& taken) {
  // A sliver, such as a rope's, needs points along its length and none across. So the face and the edges of a
  // huge triangle have separate bounds.
  constexpr float kMaxOrder = 24;
  constexpr float kMaxEdgePoints = 96;
  Samples samples;
  samples.reserve(triangles.size() * 2 / 3);
  for (const size_t t : triangles) {
    const Corners3 p = source.triangle(t);
    for (size_t k = 0; k < 3; ++k) {
      const uint32_t v = source.indices[3 * t + k];
      if (taken[v] == 0) samples.push_back({p[k]});
      taken[v] = 1;
    }
    if (std::ranges::max(squaredEdges(p)) < spacing * spacing) continue;
    for (size_t k = 0; k < 3; ++k) {
      const auto segments = static_cast<int>(std::min(glm::distance(p[k], p[(k + 1) % 3]) / spacing, kMaxEdgePoints));
      // An edge's two triangles run opposite ways, so their points interleave.
      for (int i = 1; i < segments; i += 2) {
        samples.push_back(
            {p[k] + (p[(k + 1) % 3] - p[k]) * ((static_cast<float>(i) - 0.5F) / static_cast<float>(segments))});
      }
    }
    const auto order = static_cast<uint32_t>(std::min(std::sqrt(glm::length(areaVector(p))) / spacing, kMaxOrder));
    if (order > 0) forInnerPoints(order + 2, [&](glm::vec2 weights) { samples.push_back({interpolate(p, weights)}); });
  }
  return samples;
}

std::vector<uint32_t> thinSamples(const Samples& samples, std::span<const Fit> fits, size_t triangles, float spacing,
                                  float error) {
  std::vector<uint32_t> ends(triangles);
  for (const Fit& fit : fits) ++ends[fit.triangle];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  std::vector<uint32_t> order(samples.size());
  for (uint32_t i = 0; i < samples.size(); ++i) order[ends[fits[i].triangle]++] = i;

  std::vector<uint32_t> kept = thinOrphans(samples, fits, order, std::min(spacing, kOrphanSpacingPerError * error));
  kept.reserve(kept.size() + samples.size());
  std::vector<glm::ivec3> cells;
  for (size_t t = 0, at = 0; t < triangles; ++t) {
    cells.clear();
    const size_t first = kept.size();
    // Cells are centred on the triangle's first sample, so a triangle that is smaller than a cell keeps just one.
    for (const size_t begin = at; at < ends[t]; ++at) {
      const uint32_t sample = order[at];
      if (samples[sample].orphan) continue;
      const glm::vec3 offset = (samples[sample].point - samples[order[begin]].point) / spacing;
      const glm::ivec3 cell(nearestCode(offset.x), nearestCode(offset.y), nearestCode(offset.z));
      const size_t known = std::ranges::find(cells, cell) - cells.begin();
      if (known == cells.size()) {
        cells.push_back(cell);
        kept.push_back(sample);
      } else if (fits[sample].distance > fits[kept[first + known]].distance) {
        kept[first + known] = sample;
      }
    }
  }
  return kept;
}

}  // namespace vgeo
