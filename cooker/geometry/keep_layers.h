// Keeping an overlay above its base. The two are reduced apart, and any level of one can be drawn with any level of
// the other. So no level of either may cross the surface that lies midway between their sources.
#pragma once

#include "geometry/box_tree.h"
#include "geometry/patch.h"

namespace vgeo {

/// A point of a mesh's source that has another layer just above or beneath it. Lengths are in grid steps.
struct LayerGuard {
  glm::vec3 point{0};
  glm::vec3 normal{0};
  float gap = 0;           ///< To the other layer.
  float overlayWidth = 0;  ///< A level with a larger error has no need to keep the overlay.
  uint32_t material = 0;
  bool isTop = false;
};

/// All the guards of a mesh.
class LayerGuards {
 public:
  explicit LayerGuards(std::span<const LayerGuard> guards);

  [[nodiscard]] bool empty() const { return guards_.empty(); }

  /// Those that lie on `patch`, which is within `error` of the source, and that still matter at that error.
  [[nodiscard]] std::vector<LayerGuard> on(const Patch& patch, float error) const;

 private:
  std::span<const LayerGuard> guards_;
  BoxTree tree_;
};

/// Moves free vertices of a reduction along the guards' normals, until it lies on its own side of each.
/// `lockedPoints` are the places that must stay.
void keepLayers(Patch& reduced, std::span<const LayerGuard> guards, std::span<const glm::ivec3> lockedPoints);

/// How far a reduction's overlays have drawn back from their guards. The distance to the source can't show that, since
/// the base lies right there.
float overlayLoss(const Patch& reduced, std::span<const LayerGuard> guards);

}  // namespace vgeo
