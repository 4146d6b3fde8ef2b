#include "shells.h"

#include <openvdb/openvdb.h>
#include <openvdb/tools/Interpolation.h>
#include <openvdb/tools/Morphology.h>
#include <openvdb/tools/VolumeToMesh.h>

#include <algorithm>

namespace vgeo {
namespace {

using openvdb::Coord;
using openvdb::FloatGrid;

openvdb::Vec3d positionOf(const Splat& splat) { return {splat.position[0], splat.position[1], splat.position[2]}; }

/// Negative, since OpenVDB takes what lies below the iso value for the inside.
void splatDensity(std::span<const Splat> splats, FloatGrid& grid) {
  auto voxels = grid.getAccessor();
  for (const Splat& splat : splats) {
    const Coord low = Coord::floor(positionOf(splat));
    for (int corner = 0; corner < 8; ++corner) {
      const Coord at = low.offsetBy(corner & 1, corner >> 1 & 1, corner >> 2);
      float share = splat.area;
      for (int i = 0; i < 3; ++i) share *= 1 - std::abs(splat.position[i] - static_cast<float>(at[i]));
      voxels.modifyValue(at, [&](float& density) { density -= share; });
    }
  }
}

float isoValue(std::span<const Splat> splats, const FloatGrid& grid, const ShellOptions& options) {
  constexpr size_t kProbes = 4096;
  std::vector<float> densities;
  const auto voxels = grid.getConstAccessor();
  for (size_t i = 0; i < splats.size(); i += splats.size() / kProbes + 1) {
    densities.push_back(openvdb::tools::BoxSampler::sample(voxels, positionOf(splats[i])));
  }
  std::ranges::sort(densities);
  const auto rank = static_cast<size_t>(options.enclosedShare * static_cast<float>(densities.size() - 1));
  return std::max(densities[rank], -options.maxDensity);
}

void grow(FloatGrid& grid, int voxels) {
  if (voxels == 0) return;
  openvdb::tools::dilateActiveValues(grid.tree(), voxels, openvdb::tools::NN_FACE, openvdb::tools::IGNORE_TILES);
}

void shrink(FloatGrid& grid, int voxels) {
  if (voxels == 0) return;
  openvdb::tools::erodeActiveValues(grid.tree(), voxels, openvdb::tools::NN_FACE, openvdb::tools::IGNORE_TILES);
}

/// Leaves the inside active, and raises the gaps that closing adds to it.
void closeGaps(FloatGrid& grid, float iso, int voxels) {
  for (auto voxel = grid.beginValueOn(); voxel; ++voxel) {
    if (*voxel >= iso) voxel.setValueOff();
  }
  grow(grid, voxels);
  shrink(grid, voxels);
  for (auto voxel = grid.beginValueOn(); voxel; ++voxel) voxel.setValue(std::min(*voxel, iso * 1.25F));
}

/// The active voxels as a field from -1 to 0, box-filtered so that its surface has no stairs.
FloatGrid smoothInside(const FloatGrid& inside) {
  FloatGrid field(0);
  auto voxels = field.getAccessor();
  for (auto voxel = inside.cbeginValueOn(); voxel; ++voxel) {
    for (int i = 0; i < 27; ++i) {
      voxels.modifyValue(voxel.getCoord().offsetBy(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1),
                         [](float& v) { v -= 1.F / 27; });
    }
  }
  return field;
}

Shell meshOf(const FloatGrid& field, float iso) {
  FloatGrid padded(field);
  grow(padded, 1);
  std::vector<openvdb::Vec3s> points;
  std::vector<openvdb::Vec4I> quads;
  openvdb::tools::volumeToMesh(padded, points, quads, iso);

  Shell shell;
  for (const openvdb::Vec3s& point : points) shell.positions.push_back({point.x(), point.y(), point.z()});
  double volume = 0;
  for (const openvdb::Vec4I& quad : quads) {
    const int first =
        (points[quad[0]] - points[quad[2]]).lengthSqr() <= (points[quad[1]] - points[quad[3]]).lengthSqr() ? 0 : 1;
    for (const int second : {first + 1, first + 2}) {
      const std::array corners{quad[first], quad[second], quad[(second + 1) % 4]};
      shell.indices.insert(shell.indices.end(), corners.begin(), corners.end());
      const auto from = [&](size_t k) { return openvdb::Vec3d(points[corners[k]] - points[0]); };
      volume += from(0).dot(from(1).cross(from(2)));
    }
  }
  // OpenVDB's winding depends on the class of the grid.
  if (volume < 0) std::ranges::reverse(shell.indices);
  return shell;
}

}  // namespace

std::vector<Shell> extractShells(std::span<const Splat> splats, const ShellOptions& options) {
  constexpr float kInnerIso = -0.3F;
  if (splats.empty()) return {};
  FloatGrid grid(0);
  splatDensity(splats, grid);
  const float iso = isoValue(splats, grid, options);
  closeGaps(grid, iso, options.closingVoxels);

  std::vector<Shell> shells{meshOf(grid, iso)};
  while (!shells.back().indices.empty()) {
    shrink(grid, options.shellSpacing);
    shells.push_back(meshOf(smoothInside(grid), kInnerIso));
  }
  shells.pop_back();
  return shells;
}

Shell meshField(std::span<const float> values, const std::array<int, 3>& sides) {
  // Voxels that lie further outside stay inactive.
  constexpr float kBand = 2;
  FloatGrid grid(kBand);
  auto voxels = grid.getAccessor();
  const float* value = values.data();
  for (int z = 0; z < sides[2]; ++z) {
    for (int y = 0; y < sides[1]; ++y) {
      for (int x = 0; x < sides[0]; ++x, ++value) {
        if (*value < kBand) voxels.setValue({x, y, z}, std::max(*value, -kBand));
      }
    }
  }
  return meshOf(grid, 0);
}

}  // namespace vgeo
