// An asset's tables as rays walk them: the group trees with boxes, and trees over the placements.
#pragma once

#include "group_trees.h"
#include "surface_kinds.h"

namespace vgeo::rays {

/// A mesh in the asset's space.
struct Part {
  Transform toMesh;
  uint32_t mesh = 0;
  uint32_t placement = kNone;
  float stretch = 1;
};

/// Nothing if the transform leaves no area.
std::optional<Part> makePart(const Asset& asset, uint32_t mesh, uint32_t placement, const Transform& transform);

/// For the meshes of one file: the asset, or its assembly.
struct MeshTrees {
  struct GroupEntry {
    Sphere cullBounds;
    float error = 0;
    Range pages;
    uint32_t partRoot = kNone;  ///< In an assembly, of the tree over the parts among its members.
  };
  struct LevelEntry {
    uint32_t root = 0;  ///< Its leaves count into `groups`.
    float minOwnError = 0;
    float maxParentError = 0;
    uint8_t outputKinds = 0;  ///< Of all its groups.
  };

  explicit MeshTrees(const AssetReader& file);

  const AssetReader& reader;
  SurfaceKinds kinds;
  std::vector<GroupEntry> groups;
  std::vector<LevelEntry> levels;
  std::unique_ptr<GroupTrees> boxes;
  mutable std::vector<PageHandle> pages;
};

struct AssetTrees {
  AssetTrees(std::shared_ptr<const AssetReader> file, std::shared_ptr<PageCache> pageCache);
  AssetTrees(const AssetTrees&) = delete;
  AssetTrees& operator=(const AssetTrees&) = delete;
  ~AssetTrees();

  std::shared_ptr<const AssetReader> reader;
  std::shared_ptr<PageCache> cache;
  MeshTrees meshes;
  std::optional<MeshTrees> assembly;
  std::vector<Part> parts;
  /// Their leaves count into `parts`. Their boxes hold full detail, and are relative to `origin`: that of the
  /// assembly's mesh.
  std::vector<BoxNode> partNodes;
  Double3 origin{};
  double widestPartMetres = 0;
  Subtree separate;  ///< Over the placements that are in no assembly.
};

}  // namespace vgeo::rays
