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

// Each of these is one mesh with one placement, and stands on the origin.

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

// These have many placements. `triangles` is the sum over their meshes, each counted once.

/// Ground with many placements of the samples above.
SourceScene makeGarden(const Options& options = {});

/// The name of a house's one placement of its door.
inline constexpr std::string_view kDoorNode = "door";
/// A house of placed bricks, tiles and windows. The seed also chooses its length, its storeys and its colours.
SourceScene makeHouse(const Options& options = {});

/// A broadleaf tree about 8 m high: a trunk with its branches, and placed twigs of opaque leaves.
SourceScene makeOak(const Options& options = {});

/// A conifer about 12 m high: a trunk with its boughs, and placed twigs of opaque needles.
SourceScene makeFir(const Options& options = {});

/// A level for a game: houses, trees and rocks around a cobbled square. Its nodes hold an empty `spawn`, whose -Z is
/// where a player looks, and for each door a `hinge` with the extra `swing_degrees`. Leaves have the extra
/// `sway_metres`. `triangles` is that of each house, tree and rock.
SourceScene makeTown(const Options& options = {});

struct Sample {
  std::string_view name;
  SourceScene (*make)(const Options&);
  bool hasManyPlacements = false;
};

/// rock, terrain, tree, palm, grass, garden, house, oak and fir.
std::span<const Sample> allSamples();

/// One instance of a whole model.
struct Copy {
  uint32_t model = 0;  ///< Into Landscape::models.
  glm::vec3 position{0};
  float yawDegrees = 0;  ///< About +Y, counter-clockwise seen from above.
  float scale = 1;
};

/// Models that are cooked one by one, and where a host places them.
struct Landscape {
  struct Model {
    std::string name;
    SourceScene scene;
  };
  std::vector<Model> models;
  std::vector<Copy> copies;
};

/// A valley 6 km across, with towns of houses and forests of oaks and firs. `triangles` is that of each house and tree.
Landscape makeLandscape(const Options& options = {});

}  // namespace vgeo::samples
