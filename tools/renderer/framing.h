// Bounds, and the cameras that are fitted to them.
#pragma once

#include <vgeo/camera.h>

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

/// The sun's view of all that can shade what lies within `rangeMetres` ahead of `viewer`; with 0, of all `world`.
LookAt frameShadow(const Bounds& world, const Camera& viewer, const Float3& towardSun, double rangeMetres,
                   uint32_t sidePx);

/// The sun's view of all that can shade a slice of a perspective `viewer`, which ends `farMetres` along its view.
LookAt frameCascade(const Camera& viewer, const Float3& towardSun, double nearMetres, double farMetres,
                    double rangeMetres, uint32_t sidePx);

/// A perspective camera with other near and far planes. The far one may be infinite.
Camera sliceOf(Camera camera, double nearMetres, double farMetres);

}  // namespace vgeo
