// Measuring cuts against what they stand for, and saying how one breaks its bound.
#pragma once

#include <vgeo/inspect.h>

#include "measure/deviation.h"

namespace vgeo {

/// The finest cut that is measured, short of full detail, is the one that is drawn so many pixels across.
inline constexpr float kFinestPixelsAcross = 4096;

/// What the tables say of a cut: its triangles, its error and its bound.
Measurement statedFor(const Asset& asset, std::span<const uint32_t> cut);

/// A small source gets few samples and small pictures, unless they show a fault.
class CutMeasurer {
 public:
  /// `slack` is allowed on top of every error: how far the source is from what the cook started with.
  CutMeasurer(const Surface& source, float diagonal, float slack);

  /// Fills in the rest of `stated`. The pictures have pixels of `selectedError`.
  [[nodiscard]] Measurement measure(const Surface& cut, Measurement stated, float selectedError) const;
  [[nodiscard]] std::vector<std::string> findBreaches(const Measurement& m) const;

 private:
  [[nodiscard]] std::string breachOfDistance(const Measurement& m) const;
  [[nodiscard]] std::string breachOfPicture(const Measurement& m) const;

  IndexedSurface source_;
  float diagonal_;
  float slack_;
  std::vector<glm::vec3> middles_;  ///< Of triangles that the grid can't have collapsed.
};

}  // namespace vgeo
