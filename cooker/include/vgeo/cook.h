// The cooker: a model file or plain arrays in, the bytes of a .vgeo out.
#pragma once

#include <vgeo/result.h>
#include <vgeo/scene_data.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

namespace vgeo {

/// Replaces what the model says about the materials whose names match.
struct MaterialOverride {
  std::string pattern;  ///< * matches any text, ? one character.
  /// Absolute, or relative to the model; for a SceneData, the path of one of its images. It makes an opaque material
  /// masked.
  std::filesystem::path opacityImage;
  std::optional<AlphaMode> alphaMode;
  std::optional<float> alphaCutoff;
  std::optional<bool> doubleSided;
  /// Where no override says, vertex alpha that would cut away leaves that a texture shows is taken for data.
  std::optional<VertexColours> vertexColours;
  bool operator==(const MaterialOverride&) const = default;
};

/// Everything that the cooked bytes depend on, beside the model's files and the cooker's version.
struct CookSettings {
  /// The position grid's step is the largest power of two up to this. 0 takes it from each mesh's edge lengths.
  double precisionMetres = 0;
  bool lockBorder = false;  ///< Keep open edges as they are at every level, so that tiles always meet.
  bool foliage = true;      ///< Let leaf cards and voxel stand-ins, for solids too, compete with edge collapses.
  bool joinPlants = true;   ///< With `foliage`, cook a plant that was exported as one mesh a material as one mesh.
  bool merge = false;       ///< Cook all placed meshes as one.
  bool embedImages = true;  ///< Else an image with a file of its own is stored as its path and hash alone.
  /// Patterns for node names. A match covers the node's descendants. No includes means every node; excludes win.
  std::vector<std::string> includeNodes;
  std::vector<std::string> excludeNodes;
  std::vector<MaterialOverride> materials;  ///< Later ones win.
  bool assemble = true;  ///< With `foliage` and without `lockBorder`, merge placements in the distance.
  /// Patterns for the nodes that stay out of the assembly, such as doors. Those that a glTF animates do so anyway.
  std::vector<std::string> separateNodes;
  /// Give MikkTSpace tangents to normal-mapped triangles that have none. Off for an engine that derives them by pixel.
  bool generateTangents = true;
  bool operator==(const CookSettings&) const = default;
};

/// How a cook runs. None of it changes the bytes.
struct CookControl {
  unsigned threads = 0;  ///< 0 uses every core.
  /// Told the stage ("import", "build" or "pack") and the finished share of the whole cook, from any thread but never
  /// from two at once. Return false to cancel.
  std::function<bool(std::string_view stage, double fraction)> progress;
};

struct CookedAsset {
  std::vector<uint8_t> bytes;
  std::vector<std::string> warnings;  ///< What the author should look at, and what to change.
  std::vector<std::string> notes;     ///< What was left out on purpose.
  /// The files that the result depends on: the model, all that was read, and paths that were tried and not found.
  std::vector<std::filesystem::path> dependencies;
};

/// Cooks a glTF, GLB, FBX, OBJ, PLY or STL file. The same files and settings give the same bytes anywhere.
Result<CookedAsset> cookFile(const std::filesystem::path& model, const CookSettings& settings = {},
                             const CookControl& control = {});

/// Cooks a scene from memory, and reads no file. The asset's first materials are the scene's, in its order. The
/// settings' node patterns match the names of placements. A scene that breaks a rule of SceneData is refused with
/// ErrorCode::InvalidArgument, and a message that names the mesh and the cause.
Result<CookedAsset> cookScene(SceneData scene, const CookSettings& settings = {}, const CookControl& control = {});

/// Changes whenever the same input could give other bytes. It names the cooker's revision and its libraries' versions.
std::string cookerVersion();

}  // namespace vgeo
