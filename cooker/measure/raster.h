// The CPU rasteriser: orthographic, antialiased pictures for measuring coverage and for reports.
#pragma once

#include <span>

#include "measure/material_sampler.h"
#include "measure/scanner.h"

namespace vgeo {

struct Pixel {
  glm::vec3 albedo{0};  ///< Linear, times coverage.
  float coverage = 0;
  glm::vec3 normal{0};  ///< In the mesh's space, turned to the eye on back faces, times coverage.
};

/// Only the pixels that something covers, which in a picture of a plant or a railing are few.
struct SparsePicture {
  uint32_t side = 0;
  std::vector<uint32_t> offsets;  ///< Counted row by row from the top, and in that order.
  std::vector<Pixel> pixels;      ///< One for each offset.

  /// With half the side, which must be even.
  [[nodiscard]] SparsePicture halved() const;
  /// Top row first.
  [[nodiscard]] std::vector<Pixel> dense() const;
};

enum class Normals : uint8_t { Drawn, LeftZero };

/// Single-sided back faces are culled, and partly opaque layers are composited.
SparsePicture rasteriseSparsely(const SourceMesh& mesh, const MaterialSampler& sampler, const OrthoView& view,
                                Normals normals = Normals::Drawn);

/// The same picture, bit for bit, drawn in so many bands of rows side by side.
SparsePicture rasteriseInBands(const SourceMesh& mesh, const MaterialSampler& sampler, const OrthoView& view,
                               Normals normals, uint32_t bands);

inline std::vector<Pixel> rasterise(const SourceMesh& mesh, const MaterialSampler& sampler, const OrthoView& view) {
  return rasteriseSparsely(mesh, sampler, view).dense();
}

/// In a view with this for its up, no pole or beam runs along the rows, where it would be hit or missed as a whole.
inline constexpr glm::vec3 kLeaningUp{0.31F, 1, 0.17F};

/// Directions from all around, mostly near the horizon, where players stand. Any first few are well spread.
glm::vec3 viewDirection(uint32_t number);

}  // namespace vgeo
