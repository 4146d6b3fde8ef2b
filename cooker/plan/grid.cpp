#include "plan/grid.h"

#include <algorithm>
#include <format>

#include "geometry/hash.h"
#include "geometry/parallel.h"
#include "plan/tuning.h"
#include "scene/cook_error.h"

namespace vgeo {
namespace {

constexpr const PlanTuning::Grid& kTuning = kPlanTuning.grid;
// Floats hold every code up to 2^24. Stand-ins and moved vertices may lie outside the source's box.
constexpr int kMaxCodeBits = 23;
constexpr size_t kSampledCorners = 4096;

std::vector<size_t> sampleCorners(const SourceMesh& mesh) {
  std::vector<size_t> corners(std::min(kSampledCorners, mesh.indices.size()));
  for (size_t i = 0; i < corners.size(); ++i) {
    corners[i] = corners.size() < kSampledCorners ? i : mixHash(mixHash(1, i), 0) % mesh.indices.size();
  }
  return corners;
}

double stepForEdges(const SourceMesh& mesh) {
  std::vector<double> lengths;
  for (const size_t corner : sampleCorners(mesh)) {
    const Corners3 p = mesh.triangle(corner / 3);
    const glm::dvec3 edge = glm::dvec3(p[corner % 3]) - glm::dvec3(p[(corner + 1) % 3]);
    if (edge != glm::dvec3(0)) lengths.push_back(glm::length(edge));
  }
  if (lengths.empty()) return 1;
  std::ranges::sort(lengths);
  return std::min(lengths[lengths.size() / 2] / kTuning.stepsPerMedianEdge,
                  lengths[lengths.size() / kTuning.shortEdgeRank] / kTuning.stepsPerShortEdge);
}

int32_t floorLog2(double value) { return value > 0 ? std::ilogb(value) : kMinGridExponent; }

glm::dvec3 sizeOf(const Box& box) { return glm::dvec3(box.high) - glm::dvec3(box.low); }

}  // namespace

Box boxOf(const SourceMesh& mesh) {
  std::vector<Box> boxes(mesh.indices.size() / kCheapGrain + 1);
  parallelRuns(mesh.indices.size(), kCheapGrain, [&](size_t begin, size_t end) {
    Box box;
    for (size_t i = begin; i < end; ++i) box.add(mesh.positions[mesh.indices[i]]);
    boxes[begin / kCheapGrain] = box;
  });
  Box all;
  for (const Box& box : boxes) all.add(box);
  return all;
}

double stepForShape(const SourceMesh& mesh, const Box& box) {
  return std::min(stepForEdges(mesh), glm::length(sizeOf(box)) / kTuning.minStepsAlongDiagonal);
}

Grid gridWithStep(const std::string& meshName, const Box& box, double stepMetres) {
  const glm::dvec3 size = sizeOf(box);
  const int32_t finest = std::max(floorLog2(std::max({size.x, size.y, size.z})) - kMaxCodeBits, kMinGridExponent);
  Grid grid{.exponent = std::max(finest, floorLog2(stepMetres))};
  if (grid.exponent > kMaxGridExponent) {
    throw CookError("mesh \"" + meshName + "\" needs a grid step above 2^30 m; check its units and the precision");
  }
  for (int i = 0; i < 3; ++i) {
    grid.origin[i] = std::ldexp(std::round(std::ldexp(box.low[i] + size[i] / 2, -grid.exponent)), grid.exponent);
  }
  return grid;
}

std::string describeFarthestVertex(const SourceMesh& mesh) {
  glm::dvec3 median;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<float> values;
    for (const size_t corner : sampleCorners(mesh)) values.push_back(mesh.positions[mesh.indices[corner]][axis]);
    std::ranges::sort(values);
    median[axis] = values[values.size() / 2];
  }
  const auto distance = [&](uint32_t v) { return glm::distance(glm::dvec3(mesh.positions[v]), median); };
  const uint32_t farthest = std::ranges::max(mesh.indices, {}, distance);
  const glm::vec3& at = mesh.positions[farthest];
  return std::format("a vertex at ({:g}, {:g}, {:g}) lies {:g} m from the rest", at.x, at.y, at.z, distance(farthest));
}

}  // namespace vgeo
