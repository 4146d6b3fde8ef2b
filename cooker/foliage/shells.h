// Surfaces around a cloud of opaque area. This is the project's one use of OpenVDB, which takes minutes to compile,
// so the interface is plain arrays and includes nothing of ours.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace vgeo {

/// Lengths are in voxels.
struct Splat {
  std::array<float, 3> position;
  float area;
};

/// Closed, and counter-clockwise from outside.
struct Shell {
  std::vector<std::array<float, 3>> positions;
  std::vector<uint32_t> indices;
};

struct ShellOptions {
  float enclosedShare = 0;  ///< Of the area. It sets the density at which the outer shell lies.
  float maxDensity = 0;     ///< The most that this density may be, in area per voxel face.
  int closingVoxels = 0;    ///< Gaps up to twice as wide are closed.
  int shellSpacing = 0;     ///< The depth from one shell to the next.
};

/// The outer shell, then those nested in it. Empty if there is no area.
std::vector<Shell> extractShells(std::span<const Splat> splats, const ShellOptions& options);

/// The surface around the negative values of a box of voxels, whose x runs fastest. Its outermost voxels are positive.
Shell meshField(std::span<const float> values, const std::array<int, 3>& sides);

}  // namespace vgeo
