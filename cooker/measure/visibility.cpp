#include "measure/visibility.h"

#include <algorithm>
#include <glm/common.hpp>

#include "geometry/parallel.h"
#include "geometry/patch.h"

namespace vgeo {
namespace {

constexpr float kNothing = std::numeric_limits<float>::infinity();
constexpr int kSide = 192;     // Of each picture. Raising it sees through narrower gaps, and takes longer.
constexpr size_t kViews = 16;  // Each from both sides.

std::vector<glm::vec2> scanDepths(const Surface& surface, TriangleScanner& scanner) {
  const SourceMesh& mesh = surface.mesh;
  std::vector<glm::vec3> projected(mesh.positions.size());
  std::ranges::transform(mesh.positions, projected.begin(),
                         [&](const glm::vec3& point) { return scanner.project(point); });
  std::vector<glm::vec2> depths(size_t{kSide} * kSide, glm::vec2(kNothing));
  for (size_t t = 0; t < mesh.triangleCount(); ++t) {
    const Corners3 corners{projected[mesh.indices[3 * t]], projected[mesh.indices[3 * t + 1]],
                           projected[mesh.indices[3 * t + 2]]};
    const MaterialLook& material = surface.sampler.material(mesh.materials[t]);
    if (material.alphaMode != AlphaMode::Opaque || !scanner.mayCover(corners)) continue;
    const bool front = TriangleScanner::facesEye(corners);
    const glm::vec2 culled(front || material.doubleSided ? 0 : kNothing, !front || material.doubleSided ? 0 : kNothing);
    for (const Fragment& f : scanner.scan(corners)) {
      depths[f.subsample] = glm::min(depths[f.subsample], culled + glm::vec2(f.depth, -f.depth));
    }
  }
  return depths;
}

}  // namespace

OutsideViews::OutsideViews(const Surface& surface) {
  OrthoView view = frame(surface.mesh);
  view.side = kSide;
  view.subsamples = 1;
  view.up = kLeaningUp;
  subsampleWidth_ = 2 * view.radius / kSide;
  for (uint32_t i = 0; i < kViews; ++i) {
    view.toEye = viewDirection(i);
    views_.push_back({view.toEye, TriangleScanner(view)});
  }
  parallelTasks(kViews, [&](size_t i) { views_[i].depths = scanDepths(surface, views_[i].scanner); });
}

std::vector<glm::vec3> OutsideViews::keepVisible(std::span<const glm::vec3> points) const {
  const float tolerance = subsampleWidth_ / 2;
  const auto isVisible = [&](const glm::vec3& point) {
    return std::ranges::any_of(views_, [&](const View& view) {
      // At any of the four subsamples around it.
      const glm::vec3 at = view.scanner.project(point);
      const glm::ivec2 low = glm::clamp(glm::vec2(at), 0.F, kSide - 2.F);
      const glm::vec2* depths = &view.depths[static_cast<size_t>(low.y) * kSide + low.x];
      const glm::vec2 farthest = glm::max(glm::max(depths[0], depths[1]), glm::max(depths[kSide], depths[kSide + 1]));
      return at.z - tolerance <= farthest.x || -at.z - tolerance <= farthest.y;
    });
  };
  std::vector<glm::vec3> visible;
  std::ranges::copy_if(points, std::back_inserter(visible), isVisible);
  return visible;
}

std::vector<float> OutsideViews::exposures(const Surface& surface, std::span<const SurfacePoint> points) const {
  // The nearest subsample is up to 0.7 widths aside, where a slanted face has another depth.
  const float tolerance = 1.5F * subsampleWidth_;
  std::vector<float> all;
  for (const SurfacePoint& point : points) {
    const glm::vec3 normal = normalisedOr(areaVector(surface.mesh.triangle(point.triangle)), {0, 1, 0});
    const bool isTwoSided = surface.sampler.material(surface.mesh.materials[point.triangle]).doubleSided;
    float shown = 0;
    float onBall = 0;
    for (const View& view : views_) {
      const glm::vec3 at = view.scanner.project(point.position);
      const glm::ivec2 nearest = glm::clamp(glm::vec2(at) + 0.5F, 0.F, kSide - 1.F);
      const glm::vec2 depths = view.depths[static_cast<size_t>(nearest.y) * kSide + nearest.x];
      const float facing = glm::dot(normal, view.toEye);
      if ((facing > 0 || isTwoSided) && at.z - tolerance <= depths.x) shown += std::abs(facing);
      if ((facing < 0 || isTwoSided) && -at.z - tolerance <= depths.y) shown += std::abs(facing);
      onBall += std::abs(facing);
    }
    all.push_back(shown / onBall);
  }
  return all;
}

}  // namespace vgeo
