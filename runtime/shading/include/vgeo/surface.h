// An asset's materials as a table for <vgeo/surface.glsl>, for a host that has no material system of its own.
#pragma once

#include <vgeo/asset.h>

#include <functional>

namespace vgeo {

/// A texture that the host has uploaded.
struct BoundTexture {
  uint32_t index = kNone;  ///< What the host's VGEO_SAMPLE_TEXTURE gets. With kNone the material goes without.
  uint32_t channels = 4;   ///< As in GpuImageHeader.
  bool isSigned = false;
};

/// Called for each texture of a material. `isSrgb` says how its colour channels are to be sampled.
using TextureBinder = std::function<BoundTexture(const Texture& texture, bool isSrgb)>;

/// One record of the table. Put them in a buffer with a device address, and bind each material with its record's
/// number as its ID.
struct SurfaceMaterial {
  Float4 user{};                     ///< The host's own, for vgeoSurfaceUser.
  std::array<uint32_t, 64> words{};  ///< The include's own.
};

/// `material` must count into Asset::materials.
SurfaceMaterial describeSurface(const Asset& asset, uint32_t material, const TextureBinder& bindTexture);

/// Whether its bucket must call vgeoPassesAlphaTest. That of a stand-in need not: the runtime dithers it.
bool needsAlphaTest(const Material& material);

}  // namespace vgeo
