#pragma once

#include <cstdint>
#include <vector>

namespace vgeo::test {

/// A valid .vgeo of two meshes whose DAGs are far less regular than a cook's: clusters skip levels, errors overlap
/// between levels, and most groups span pages. A page holds a few clusters of meaningless triangles, so a small file
/// has many. Each mesh's spheres lie along X from 0 to 10.
std::vector<uint8_t> makeRandomAsset(uint32_t seed, uint32_t sourceClusters = 60);

/// The same two meshes, placed about 270 times, with an assembly that is as irregular. The placements mirror, stretch
/// and shear. Every 40th is separate, and the first run of parts is full.
std::vector<uint8_t> makeRandomAssembly(uint32_t seed, uint32_t sourceClusters = 60);

}  // namespace vgeo::test
