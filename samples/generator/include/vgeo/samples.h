// Generated models for the demo, the tests and the benchmarks. The same options give the same bytes.
#pragma once

#include <span>
#include <string_view>

#include "scene/source_scene.h"

namespace vgeo::samples {

struct Options {
  uint32_t seed = 1;
  uint64_t triangles = 0;  ///< Roughly. 0 is the sample's own default.
  /// The side of its images in texels. With 0 the rock has no images, UVs or tangents, and leaves have a small mask.
  uint32_t textureSide = 256;
};

// Each but the garden is one mesh with one placement, and stands on the origin.

/// A closed boulder about 2 m across, with UV seams, tangents, a colour map and a normal map.
SourceScene makeRock(const Options& options = {});

inline constexpr float kTerrainSideMetres = 64;
/// Hills with vertex colours, from 0 to kTerrainSideMetres in X and Z. Copies placed that far apart meet exactly.
SourceScene makeTerrain(const Options& options = {});

/// A broadleaf tree about 8 m high: solid branches, and alpha-masked leaf cards.
SourceScene makeTree(const Options& options = {});

/// A palm about 2.5 m high in a solid pot. Its leaflets are opaque and separate.
SourceScene makePalm(const Options& options = {});

/// A clump of separate opaque blades, about 0.6 m high, with vertex colours.
SourceScene makeGrass(const Options& options = {});

/// Ground with many placements of all the others. `triangles` is the sum over its meshes, each counted once.
SourceScene makeGarden(const Options& options = {});

struct Sample {
  std::string_view name;
  SourceScene (*make)(const Options&);
};

/// rock, terrain, tree, palm, grass and garden.
std::span<const Sample> allSamples();

}  // namespace vgeo::samples
