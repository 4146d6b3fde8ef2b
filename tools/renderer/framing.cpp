#include "renderer/framing.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

namespace vgeo {
namespace {

glm::dvec3 toVector(const Double3& a) { return {a[0], a[1], a[2]}; }
Double3 toArray(const glm::dvec3& a) { return {a.x, a.y, a.z}; }

glm::dvec3 cornerOf(const Bounds& bounds, uint32_t corner) {
  const auto along = [&](uint32_t axis) { return (corner >> axis & 1) != 0 ? bounds.max[axis] : bounds.min[axis]; };
  return {along(0), along(1), along(2)};
}

/// Something to fit to, even if nothing is placed.
double radiusOf(const Bounds& bounds) { return bounds.diagonal() > 0 ? bounds.diagonal() / 2 : 1; }

// The sphere around the ground that a range of shadows covers, in shares of the range.
constexpr double kRadiusPerRange = 0.6;
constexpr double kAheadPerRange = 0.45;

}  // namespace

Double3 Bounds::centre() const { return toArray((toVector(min) + toVector(max)) / 2.); }
double Bounds::diagonal() const { return glm::distance(toVector(min), toVector(max)); }

Bounds unite(const Bounds& a, const Bounds& b) {
  Bounds both;
  for (size_t axis = 0; axis < 3; ++axis) {
    both.min[axis] = std::min(a.min[axis], b.min[axis]);
    both.max[axis] = std::max(a.max[axis], b.max[axis]);
  }
  return both;
}

Bounds transformBounds(const Bounds& bounds, const Transform& transform) {
  Bounds moved;
  for (size_t r = 0; r < 3; ++r) {
    const auto& row = transform.rows[r];
    moved.min[r] = moved.max[r] = row[3];
    for (size_t c = 0; c < 3; ++c) {
      moved.min[r] += std::min(row[c] * bounds.min[c], row[c] * bounds.max[c]);
      moved.max[r] += std::max(row[c] * bounds.min[c], row[c] * bounds.max[c]);
    }
  }
  return moved;
}

Bounds boundsOf(const Mesh& mesh) {
  Bounds bounds;
  for (size_t axis = 0; axis < 3; ++axis) {
    bounds.min[axis] = mesh.origin[axis] + mesh.boundsMin[axis];
    bounds.max[axis] = mesh.origin[axis] + mesh.boundsMax[axis];
  }
  return bounds;
}

Bounds boundsOf(const Asset& asset) {
  std::optional<Bounds> all;
  for (const Placement& placement : asset.placements) {
    const Bounds placed = transformBounds(boundsOf(asset.meshes[placement.mesh]), placement.transform);
    all = unite(all.value_or(placed), placed);
  }
  return all.value_or(Bounds{});
}

Transform translation(const Double3& offset) {
  Transform moved;
  for (size_t r = 0; r < 3; ++r) moved.rows[r][3] = offset[r];
  return moved;
}

LookAt frameBounds(const Bounds& bounds, uint32_t widthPx, uint32_t heightPx) {
  constexpr float kFovRadians = 0.8F;
  constexpr double kFilledShare = 0.95;
  // Reversed depth in floats keeps its precision however near the plane is.
  constexpr double kNearShare = 1e-4;
  const glm::dvec3 back = glm::normalize(glm::dvec3(0.55, 0.4, 1));
  const glm::dvec3 right = glm::normalize(glm::cross(glm::dvec3(0, 1, 0), back));
  const glm::dvec3 up = glm::cross(back, right);
  const double slopeY = std::tan(kFovRadians / 2) * kFilledShare;
  const double slopeX = slopeY * widthPx / heightPx;

  const glm::dvec3 centre = toVector(bounds.centre());
  double distance = radiusOf(bounds);
  for (uint32_t corner = 0; corner < 8; ++corner) {
    const glm::dvec3 offset = cornerOf(bounds, corner) - centre;
    const double needed = std::max(std::abs(glm::dot(offset, right)) / slopeX, std::abs(glm::dot(offset, up)) / slopeY);
    distance = std::max(distance, glm::dot(offset, back) + needed);
  }
  constexpr double kFarthestNearMetres = 0.05;
  return {.eye = toArray(centre + back * distance),
          .target = toArray(centre),
          .widthPx = widthPx,
          .heightPx = heightPx,
          .verticalFovRadians = kFovRadians,
          .nearMetres = static_cast<float>(std::min(radiusOf(bounds) * kNearShare, kFarthestNearMetres))};
}

ShadedSphere frameShadow(const Bounds& world, const Camera& viewer, double rangeMetres) {
  if (rangeMetres <= 0 || rangeMetres >= radiusOf(world)) return {world.centre(), radiusOf(world)};
  const glm::dvec3 centre = toVector(viewer.eye) + toVector(forwardOf(viewer)) * (rangeMetres * kAheadPerRange);
  return {toArray(centre), rangeMetres * kRadiusPerRange};
}

}  // namespace vgeo
