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

// Casters this many times a shadow's radius toward the sun still count, which allows for a low one.
constexpr double kCasterReach = 3;
// The sphere around the ground that a range of shadows covers, in shares of the range.
constexpr double kRadiusPerRange = 0.6;
constexpr double kAheadPerRange = 0.45;

struct ShadedSphere {
  glm::dvec3 centre;
  double radius;
  double reach;  ///< Of the casters, from the centre toward the sun.
  bool moves;
};

LookAt lookFromSun(ShadedSphere sphere, const Float3& towardSun, uint32_t sidePx) {
  const glm::dvec3 sun = glm::normalize(glm::dvec3(towardSun[0], towardSun[1], towardSun[2]));
  const glm::dvec3 up = std::abs(sun.y) < 0.99 ? glm::dvec3(0, 1, 0) : glm::dvec3(0, 0, -1);
  // The view moves by whole texels, so that shadows' edges don't crawl.
  if (sphere.moves) {
    const glm::dvec3 across = glm::normalize(glm::cross(up, sun));
    for (const glm::dvec3& axis : {across, glm::cross(sun, across)}) {
      sphere.centre -= axis * std::fmod(glm::dot(sphere.centre, axis), 2 * sphere.radius / sidePx);
    }
  }
  return {.eye = toArray(sphere.centre + sun * sphere.reach),
          .target = toArray(sphere.centre),
          .up = toArray(up),
          .widthPx = sidePx,
          .heightPx = sidePx,
          .orthographicHeightMetres = static_cast<float>(2 * sphere.radius),
          .nearMetres = 0,
          .farMetres = static_cast<float>(sphere.reach + sphere.radius * 1.01)};
}

glm::dvec3 rowOf(const Camera& camera, size_t row) {
  const auto& m = camera.clipFromRelative;
  return {m[row], m[4 + row], m[8 + row]};
}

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

LookAt frameShadow(const Bounds& world, const Camera& viewer, const Float3& towardSun, double rangeMetres,
                   uint32_t sidePx) {
  if (rangeMetres <= 0 || rangeMetres >= radiusOf(world)) {
    return lookFromSun({toVector(world.centre()), radiusOf(world), radiusOf(world) * 1.01, false}, towardSun, sidePx);
  }
  const double radius = rangeMetres * kRadiusPerRange;
  const glm::dvec3 centre = toVector(viewer.eye) + toVector(forwardOf(viewer)) * (rangeMetres * kAheadPerRange);
  return lookFromSun({centre, radius, radius * kCasterReach, true}, towardSun, sidePx);
}

LookAt frameCascade(const Camera& viewer, const Float3& towardSun, double nearMetres, double farMetres,
                    double rangeMetres, uint32_t sidePx) {
  const double cornerSlope =
      glm::length(rowOf(viewer, 3)) * std::hypot(1 / glm::length(rowOf(viewer, 0)), 1 / glm::length(rowOf(viewer, 1)));
  // As far from the near corners as from the far ones, unless that is beyond the slice.
  const double ahead = std::min((nearMetres + farMetres) / 2 * (1 + cornerSlope * cornerSlope), farMetres);
  const double radius = std::hypot(farMetres - ahead, farMetres * cornerSlope);
  const glm::dvec3 centre = toVector(viewer.eye) + toVector(forwardOf(viewer)) * ahead;
  return lookFromSun({centre, radius, std::max(radius, rangeMetres * kRadiusPerRange * kCasterReach), true}, towardSun,
                     sidePx);
}

Camera sliceOf(Camera camera, double nearMetres, double farMetres) {
  // Reversed depth is (near / w - near / far) / (1 - near / far).
  const double nearOverFar = nearMetres / farMetres;
  const double wPerMetre = glm::length(rowOf(camera, 3));
  auto& m = camera.clipFromRelative;
  for (size_t column = 0; column < 4; ++column) {
    const double constant = column == 3 ? nearMetres * wPerMetre : 0;
    m[4 * column + 2] = static_cast<float>((constant - nearOverFar * m[4 * column + 3]) / (1 - nearOverFar));
  }
  camera.reversedDepth = true;
  return camera;
}

}  // namespace vgeo
