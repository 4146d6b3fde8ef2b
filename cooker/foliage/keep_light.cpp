#include "foliage/keep_light.h"

#include <algorithm>

#include "geometry/hash.h"
#include "geometry/parallel.h"
#include "geometry/snap.h"

namespace vgeo {
namespace {

// With these, chance moves the mean by about a fortieth.
constexpr size_t kSourcePoints = 12000;
constexpr size_t kStandInPoints = 4000;
constexpr uint32_t kSunsPerPoint = 3;
// Of eyes, and of suns. Raising it covers the sky more evenly, and casts no more rays.
constexpr uint32_t kDirections = 61;
// Spreading alone moves light from the sunny side to the other. This much bend for each unit of it takes light away.
constexpr float kBendPerSpread = 0.45F;
// The tangent of the widest spread. Beyond it a shell would no longer show which side the sun is on.
constexpr float kMostSpread = 3;
// The share of a stand-in's excess of sun that is taken away. Bent normals take less from the sky as well, and a shadow
// map darkens a shell more than rays do. Fitted to crowds of broadleaf trees, conifers and grass under sun and sky.
constexpr float kShareOfExcess = 0.4F;
// Each halves the range of spreads, so these find it to a 128th of the widest.
constexpr int kSearchSteps = 7;
// Each turns every vertex's direction away from its neighbours'. Raising it cancels them better.
constexpr int kSpreadRounds = 4;

/// A point that an eye sees and a sun reaches.
struct LitPoint {
  uint32_t triangle;
  glm::vec2 weights;
  glm::vec3 toSun;  ///< Reversed if the eye sees the back, and scaled by the point's share of the picture.
};

class LightProbe {
 public:
  LightProbe(const Surface& surface, const TriangleIndex& index, size_t points) : surface_(surface), index_(index) {
    for (uint32_t i = 0; i < kDirections; ++i) {
      toEyes_[i] = viewDirection(i);
      toEyes_[i].y = std::abs(toEyes_[i].y);
      // From about 20 degrees above the horizon up.
      constexpr float kSunLift = 0.4F;
      toSuns_[i] = glm::normalize(toEyes_[i] + glm::vec3(0, kSunLift, 0));
    }
    constexpr size_t kRunPoints = 256;
    const std::vector<SurfacePoint> samples = sampleSurface(surface, points);
    runs_.resize(samples.size() / kRunPoints + 1);
    parallelRuns(samples.size(), kRunPoints, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) add(samples[i], static_cast<int32_t>(i), runs_[begin / kRunPoints]);
    });
  }

  [[nodiscard]] float sunlight(std::span<const glm::vec3> normals) const {
    double sum = 0;
    double seen = 0;
    for (const Run& run : runs_) {
      seen += run.seen;
      for (const LitPoint& point : run.lit) {
        const uint32_t* v = &surface_.mesh.indices[size_t{3} * point.triangle];
        const glm::vec3 normal = interpolate(Corners3{normals[v[0]], normals[v[1]], normals[v[2]]}, point.weights);
        sum += std::max(glm::dot(normalisedOr(normal, {}), point.toSun), 0.F);
      }
    }
    return seen > 0 ? static_cast<float>(sum / (seen * kSunsPerPoint)) : 0;
  }

 private:
  /// What some of the points add up to.
  struct Run {
    std::vector<LitPoint> lit;
    double seen = 0;
  };

  [[nodiscard]] bool isTwoSided(uint32_t triangle) const {
    return surface_.sampler.material(surface_.mesh.materials[triangle]).doubleSided;
  }

  /// Whether a ray from a point gets out. A partly clear surface stops it by chance, as `seed` has it.
  [[nodiscard]] bool escapes(const SurfacePoint& from, const glm::vec3& direction, uint64_t seed) const {
    constexpr float kClearanceSteps = 1;
    const auto stops = [&](const IndexHit& hit) {
      // What comes the other way sees the fronts of those that the ray meets from behind.
      if (hit.triangle == from.triangle || (hit.front && !isTwoSided(hit.triangle))) return false;
      return hashUnit(seed + hit.triangle) < surface_.sampler.shade(surface_.mesh, hit.triangle, hit.weights).a;
    };
    return index_.cast({from.position, direction, kClearanceSteps}, stops).triangle == kNone;
  }

  void add(const SurfacePoint& point, int32_t number, Run& run) const {
    const auto seedOf = [&](uint32_t ray) { return hashCodes(std::array{number, static_cast<int32_t>(ray)}); };
    const Corners3 corners = surface_.mesh.triangle(point.triangle);
    const glm::vec3& toEye = toEyes_[number % kDirections];
    const float facing = glm::dot(normalisedOr(areaVector(corners), {}), toEye);
    if ((facing <= 0 && !isTwoSided(point.triangle)) || !escapes(point, toEye, seedOf(kSunsPerPoint))) return;
    run.seen += std::abs(facing) * point.opacity;
    for (uint32_t sun = 0; sun < kSunsPerPoint; ++sun) {
      const glm::vec3& toSun = toSuns_[seedOf(sun) % kDirections];
      if (!escapes(point, toSun, seedOf(sun))) continue;
      run.lit.push_back({point.triangle, nearestWeights(corners, point.position), toSun * facing * point.opacity});
    }
  }

  const Surface& surface_;
  const TriangleIndex& index_;
  std::array<glm::vec3, kDirections> toEyes_{};
  std::array<glm::vec3, kDirections> toSuns_{};
  std::vector<Run> runs_;
};

/// For each vertex a direction across its normal, as unlike those of its neighbours as can be. The three of a triangle
/// then nearly cancel, so that no triangle is lighter than the next by chance.
std::vector<glm::vec3> spreadDirections(const SourceMesh& mesh) {
  const auto across = [&](size_t v, const glm::vec3& direction) {
    return normalisedOr(direction - mesh.normals[v] * glm::dot(direction, mesh.normals[v]), {});
  };
  std::vector<glm::vec3> directions(mesh.positions.size());
  std::vector<std::vector<uint32_t>> neighbours(directions.size());
  for (size_t i = 0; i < mesh.indices.size(); ++i) {
    for (const size_t step : {1, 2}) neighbours[mesh.indices[i]].push_back(mesh.indices[i - i % 3 + (i + step) % 3]);
  }
  for (size_t v = 0; v < directions.size(); ++v) {
    directions[v] = across(v, glm::vec3(hashUnit(3 * v), hashUnit(3 * v + 1), hashUnit(3 * v + 2)) - 0.5F);
  }
  for (int round = 0; round < kSpreadRounds; ++round) {
    for (size_t v = 0; v < directions.size(); ++v) {
      glm::vec3 others(0);
      for (const uint32_t neighbour : neighbours[v]) others += directions[neighbour];
      directions[v] = across(v, -others);
    }
  }
  return directions;
}

}  // namespace

float measureSunlight(const Surface& surface, const TriangleIndex& index) {
  return LightProbe(surface, index, kSourcePoints).sunlight(surface.mesh.normals);
}

Patch keepLight(Patch standIn, const MaterialSampler& sampler, float sunlight) {
  const SourceMesh mesh = toSourceMesh(standIn);
  const Surface surface{mesh, sampler};
  const TriangleIndex index(mesh.positions, mesh.indices);
  const LightProbe probe(surface, index, kStandInPoints);
  const float own = probe.sunlight(mesh.normals);
  if (own <= sunlight) return standIn;
  const float aim = glm::mix(own, sunlight, kShareOfExcess);

  const std::vector<glm::vec3> directions = spreadDirections(mesh);
  std::vector<glm::vec3> normals(directions.size());
  float least = 0;
  float most = kMostSpread;
  for (int step = 0; step < kSearchSteps; ++step) {
    const float spread = (least + most) / 2;
    for (size_t v = 0; v < normals.size(); ++v) {
      const glm::vec3 turn = directions[v] - glm::vec3(0, kBendPerSpread, 0);
      normals[v] = normalisedOr(mesh.normals[v] + spread * turn, mesh.normals[v]);
    }
    if (probe.sunlight(normals) > aim) {
      least = spread;
    } else {
      most = spread;
    }
  }
  for (size_t v = 0; v < normals.size(); ++v) standIn.setNormal(v, normals[v]);
  return standIn;
}

}  // namespace vgeo
