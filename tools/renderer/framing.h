// Bounds, and the cameras that are fitted to them.
#pragma once

#include <vgeo/cascades.h>

namespace vgeo {

struct Bounds {
  Double3 min{};
  Double3 max{};
  [[nodiscard]] Double3 centre() const;
  [[nodiscard]] double diagonal() const;
};

Bounds unite(const Bounds& a, const Bounds& b);
Bounds transformBounds(const Bounds& bounds, const Transform& transform);
/// At full detail, in the source mesh's space.
Bounds boundsOf(const Mesh& mesh);
/// Of an asset's placed meshes.
Bounds boundsOf(const Asset& asset);

Transform translation(const Double3& offset);

/// A perspective camera that shows all of `bounds` from the front right and above, with a near plane that suits their
/// size. Change its eye and target at will, then call makeCamera.
LookAt frameBounds(const Bounds& bounds, uint32_t widthPx, uint32_t heightPx);

/// What lies within `rangeMetres` ahead of `viewer`; with 0, all `world`.
ShadedSphere frameShadow(const Bounds& world, const Camera& viewer, double rangeMetres);

}  // namespace vgeo
