#include "measure/deviation.h"

#include <algorithm>
#include <glm/common.hpp>
#include <numeric>

#include "geometry/bisect.h"
#include "geometry/box.h"
#include "geometry/hash.h"
#include "geometry/parallel.h"
#include "geometry/patch.h"
#include "measure/largest_distances.h"

namespace vgeo {
namespace {

double areaOf(const Corners3& p) { return glm::length(glm::cross(glm::dvec3(p[1] - p[0]), glm::dvec3(p[2] - p[0]))); }

/// The tries from `begin` to `end`, of `tries` over the whole surface.
std::vector<SurfacePoint> sampleRun(const Surface& surface, std::span<const double> shares, size_t tries, size_t begin,
                                    size_t end) {
  const auto shareOf = [&](size_t i) { return (static_cast<double>(i) + hashUnit(i)) / static_cast<double>(tries); };
  std::vector<SurfacePoint> points;
  points.reserve(end - begin);
  auto t = static_cast<uint32_t>(std::upper_bound(shares.begin(), shares.end() - 1, shareOf(begin)) - shares.begin());
  uint32_t prepared = kNone;
  MaterialSampler::Corners corners;
  for (size_t i = begin; i < end; ++i) {
    const double share = shareOf(i);
    while (t + 1 < shares.size() && shares[t] <= share) ++t;
    const glm::vec2 weights = hashWeights(i);
    float opacity = 1;
    if (surface.sampler.material(surface.mesh.materials[t]).alphaMode != AlphaMode::Opaque) {
      if (prepared != t) corners = surface.sampler.cornersOf(surface.mesh, t);
      prepared = t;
      opacity = surface.sampler.shade(corners, weights).a;
    }
    if (opacity >= kClearOpacity) points.push_back({interpolate(surface.mesh.triangle(t), weights), opacity, t});
  }
  return points;
}

/// Each search starts at the last answer. Among slivers, whose boxes all overlap, only that keeps it short.
std::vector<glm::vec3> samplesByPlace(const Surface& surface, size_t tries) {
  std::vector<glm::vec3> points = positionsOf(sampleSurface(surface, tries));
  std::vector<Item> items(points.size());
  std::ranges::transform(points, items.begin(), [](const glm::vec3& point) { return Item{point, 0}; });
  sortIntoTree(items, 2);
  std::ranges::transform(items, points.begin(), &Item::point);
  return points;
}

bool isDoubleSided(const Surface& surface, uint32_t triangle) {
  return surface.sampler.material(surface.mesh.materials[triangle]).doubleSided;
}

/// Whether the ray meets a face that is drawn from its side.
bool hits(const IndexedSurface& surface, const IndexRay& ray) {
  const auto matches = [&](const IndexHit& hit) { return hit.front || isDoubleSided(surface, hit.triangle); };
  return surface.index.cast(ray, matches).triangle != kNone;
}

/// Whether the surface shows all over the disc of `radius` around a ray. A cut may lose what lies near an outline, as
/// all of a bar does, but nothing else.
bool isInsideOutline(const IndexedSurface& surface, const IndexRay& ray, float radius) {
  // The rays lie on a sunflower's spiral, which fills the disc evenly. Raising their number finds narrower gaps.
  constexpr uint32_t kRays = 32;
  constexpr glm::vec2 kGoldenTurn(-0.7373689F, 0.6754903F);
  const glm::vec3 right = normalisedOr(glm::cross(ray.direction, {0, 1, 0}), {1, 0, 0});
  const glm::vec3 up = glm::cross(right, ray.direction);
  glm::vec2 around(1, 0);
  for (uint32_t i = kRays; i > 0; --i) {
    IndexRay beside = ray;
    beside.origin += (around.x * right + around.y * up) * (radius * std::sqrt(static_cast<float>(i) / kRays));
    if (!hits(surface, beside)) return false;
    around = {around.x * kGoldenTurn.x - around.y * kGoldenTurn.y, around.x * kGoldenTurn.y + around.y * kGoldenTurn.x};
  }
  return true;
}

/// One ray may pass through a crack that no picture shows, so it takes two.
bool isSeenFromOutside(const IndexedSurface& surface, const glm::vec3& point, float clearance) {
  constexpr uint32_t kRays = 8;
  const auto hides = [&](const IndexHit& hit) {
    const MaterialLook& material = surface.sampler.material(surface.mesh.materials[hit.triangle]);
    return material.alphaMode == AlphaMode::Opaque && (!hit.front || material.doubleSided);
  };
  uint32_t escaped = 0;
  for (uint32_t i = 0; i < kRays && escaped < 2; ++i) {
    const glm::vec3 outward = viewDirection(i / 2) * (i % 2 == 0 ? 1.F : -1.F);
    escaped += surface.index.cast({point, outward, clearance}, hides).triangle == kNone ? 1 : 0;
  }
  return escaped >= 2;
}

Deviation worseOf(const Deviation& a, const Deviation& b) {
  return {.max = std::max(a.max, b.max),
          .p999 = std::max(a.p999, b.p999),
          .p99 = std::max(a.p99, b.p99),
          .p994 = std::max(a.p994, b.p994)};
}

}  // namespace

OrthoView frame(const SourceMesh& mesh) {
  Box box;
  for (const uint32_t v : mesh.indices) box.add(mesh.positions[v]);
  return {.centre = (box.low + box.high) / 2.F, .radius = box.diagonal() / 2};
}

std::vector<double> areaShares(const SourceMesh& mesh) {
  std::vector<double> shares(mesh.triangleCount());
  parallelEach(shares.size(), [&](size_t t) { shares[t] = areaOf(mesh.triangle(t)); });
  std::partial_sum(shares.begin(), shares.end(), shares.begin());
  if (shares.empty() || !(shares.back() > 0)) return {};
  const double total = shares.back();
  for (double& share : shares) share /= total;
  return shares;
}

std::vector<SurfacePoint> sampleSurface(const Surface& surface, std::span<const double> shares, size_t tries) {
  constexpr size_t kRunTries = 16384;
  if (shares.empty()) return {};
  std::vector<std::vector<SurfacePoint>> runs(tries / kRunTries + 1);
  parallelRuns(tries, kRunTries, [&](size_t begin, size_t end) {
    runs[begin / kRunTries] = sampleRun(surface, shares, tries, begin, end);
  });
  std::vector<SurfacePoint> points = std::move(runs[0]);
  points.reserve(tries);
  for (const auto& run : std::span(runs).subspan(1)) points.insert(points.end(), run.begin(), run.end());
  return points;
}

std::vector<SurfacePoint> sampleSurface(const Surface& surface, size_t tries) {
  return sampleSurface(surface, areaShares(surface.mesh), tries);
}

std::vector<glm::vec3> positionsOf(std::span<const SurfacePoint> points) {
  std::vector<glm::vec3> positions(points.size());
  std::ranges::transform(points, positions.begin(), &SurfacePoint::position);
  return positions;
}

Deviation deviationOf(std::span<const glm::vec3> points, const TriangleIndex& to, float floor) {
  if (points.empty()) return {};
  const size_t last = points.size() - 1;
  const std::vector<float> distances = largestDistances(points, to, last / 100 + 1, floor);
  return {.max = distances[0],
          .p999 = distances[last / 1000],
          .p99 = distances[last / 100],
          .p994 = distances[last * 6 / 1000]};
}

Deviation measureDeviation(const Surface& source, const Surface& cut, size_t samplesEachWay) {
  if (source.mesh.indices.empty() || cut.mesh.indices.empty()) {
    return {.max = kLargestFloat, .p999 = kLargestFloat, .p99 = kLargestFloat, .p994 = kLargestFloat};
  }
  return measureDeviation(IndexedSurface(source), IndexedSurface(cut), samplesEachWay);
}

Deviation measureDeviation(const IndexedSurface& source, const IndexedSurface& cut, size_t samplesEachWay) {
  return worseOf(deviationOf(samplesByPlace(source, samplesEachWay), cut.index),
                 deviationOf(samplesByPlace(cut, samplesEachWay), source.index));
}

void dropHiddenStrays(std::vector<glm::vec3>& points, const IndexedSurface& from, const TriangleIndex& to,
                      float tolerated) {
  constexpr float kClearanceShare = 1e-3F;  // A ray starts this far out, so as to miss the triangle that it leaves.
  uint32_t hint = 0;
  std::erase_if(points, [&](const glm::vec3& point) {
    return to.nearest({.point = point, .closeEnough = tolerated}, hint).distance > tolerated &&
           !isSeenFromOutside(from, point, kClearanceShare * tolerated);
  });
}

Deviation measureVisibleDeviation(const IndexedSurface& source, const IndexedSurface& cut, size_t samplesEachWay,
                                  float tolerated) {
  const auto oneWay = [&](const IndexedSurface& from, const IndexedSurface& to) {
    std::vector<glm::vec3> points = samplesByPlace(from, samplesEachWay);
    dropHiddenStrays(points, from, to.index, tolerated);
    return deviationOf(points, to.index);
  };
  return worseOf(oneWay(source, cut), oneWay(cut, source));
}

float measureHoles(const IndexedSurface& source, const IndexedSurface& cut, float reach, size_t samples) {
  size_t visible = 0;
  size_t holes = 0;
  size_t doubleSidedPoints = 0;
  for (const SurfacePoint& point : sampleSurface(source, samples)) {
    // Every second point on a double-sided face is looked at from behind.
    const bool hasTwoSides = isDoubleSided(source, point.triangle);
    if (hasTwoSides) ++doubleSidedPoints;
    const bool fromBehind = hasTwoSides && doubleSidedPoints % 2 == 0;
    const glm::vec3 normal = normalisedOr(areaVector(source.mesh.triangle(point.triangle)), {0, 1, 0});
    const glm::vec3 inward = fromBehind ? normal : -normal;
    const auto ray = [&](float from, float to) {
      return IndexRay{.origin = point.position, .direction = inward, .from = from, .to = to};
    };
    if (hits(source, ray(-kFar, -reach))) continue;
    ++visible;
    if (hits(cut, ray(-kFar, 2 * reach))) continue;
    holes += isInsideOutline(source, ray(-reach, reach), reach) ? 1 : 0;
  }
  return visible == 0 ? 0 : static_cast<float>(holes) / static_cast<float>(visible);
}

PictureSums::PictureSums(const SparsePicture& source) {
  for (const Pixel& pixel : source.pixels) {
    source_ += glm::dvec4(pixel.albedo, pixel.coverage);
    shading_ += glm::length(pixel.normal);
    albedo_ += glm::length(pixel.albedo);
    mismatch_ += pixel.coverage;
  }
}

PictureSums PictureSums::against(std::span<const Pixel> source, const SparsePicture& cut) const {
  PictureSums sums = *this;
  for (size_t i = 0; i < cut.offsets.size(); ++i) {
    const Pixel& wanted = source[cut.offsets[i]];
    const Pixel& shown = cut.pixels[i];
    sums.cut_ += glm::dvec4(shown.albedo, shown.coverage);
    sums.shading_ += double{glm::distance(wanted.normal, shown.normal)} - glm::length(wanted.normal);
    sums.albedo_ += double{glm::distance(wanted.albedo, shown.albedo)} - glm::length(wanted.albedo);
    sums.mismatch_ += double{std::abs(wanted.coverage - shown.coverage)} - wanted.coverage;
  }
  return sums;
}

void PictureSums::add(const PictureSums& other) {
  source_ += other.source_;
  cut_ += other.cut_;
  shading_ += other.shading_;
  albedo_ += other.albedo_;
  mismatch_ += other.mismatch_;
}

PictureDifference PictureSums::difference() const {
  // Differences between colours this dark can't be seen.
  constexpr double kBlack = 0.004;
  constexpr double kNothing = 1e-9;
  const double covered = std::max(source_.a, kNothing);
  const glm::dvec3 mean = glm::dvec3(source_) / covered;
  const glm::dvec3 cutMean = glm::dvec3(cut_) / std::max(cut_.a, kNothing);
  const double brightness = std::max(glm::length(mean), kBlack);
  return {.coverage = static_cast<float>(std::max(cut_.a, kNothing) / covered),
          .mismatch = static_cast<float>(mismatch_ / covered),
          .shading = static_cast<float>(shading_ / covered),
          .colour = static_cast<float>(glm::distance(mean, cutMean) / brightness),
          .albedo = static_cast<float>(albedo_ / covered / brightness),
          .colourGain = glm::vec3((mean + kBlack / 100) / (cutMean + kBlack / 100))};
}

PictureDifference comparePictures(const Surface& source, const Surface& cut, float pixelSize, uint32_t subsamplesAcross,
                                  uint32_t views) {
  // Not the directions that stand-ins are fitted to.
  constexpr uint32_t kFirstView = 100;
  constexpr float kMaxSide = 512;
  OrthoView view = frame(source.mesh);
  view.side = static_cast<uint32_t>(std::clamp(2 * view.radius / pixelSize + 0.5F, 2.F, kMaxSide));
  view.up = kLeaningUp;
  view.subsamples = std::max(2U, subsamplesAcross / view.side);
  std::vector<SparsePicture> pictures(size_t{2} * views);
  parallelTasks(pictures.size(), [&](size_t i) {
    OrthoView turned = view;
    turned.toEye = viewDirection(kFirstView + i / 2);
    // Ground has no underside, and a stand-in for it may.
    turned.toEye.y = std::abs(turned.toEye.y);
    const Surface& surface = i % 2 == 0 ? source : cut;
    pictures[i] = rasteriseSparsely(surface.mesh, surface.sampler, turned);
  });
  PictureSums sums;
  for (size_t i = 0; i < pictures.size(); i += 2)
    sums.add(PictureSums(pictures[i]).against(pictures[i].dense(), pictures[i + 1]));
  return sums.difference();
}

}  // namespace vgeo
