// The step before Assimp, which misreads or refuses much ordinary glTF and trusts what a file claims.
// Assimp gets a document that is written anew: triangles, float attributes and checked 32-bit indices. What it would
// round, drop or turn into its own conventions (transforms, instances, materials, image paths) goes beside it.
#pragma once

#include "import/gltf/accessor.h"
#include "import/import_context.h"

namespace vgeo {

/// One accessor of the plain document, in a buffer of its own. Its bytes are made only when they are asked for, in the
/// caller's memory, so a large mesh is never held twice.
struct PlainBuffer {
  enum class Role : uint8_t { Indices, Positions, Attribute };

  gltf::Accessor accessor;
  Role role = Role::Attribute;
  uint32_t width = 1;
  uint64_t vertexCount = 0;  ///< Indices must stay below it.

  [[nodiscard]] uint64_t size() const { return accessor.count() * width * 4; }
  /// `out` has `size()` bytes, aligned for floats. Throws CookError for a bad index or position.
  void read(std::span<uint8_t> out) const;
};

struct PlainPrimitive {
  uint32_t mesh = 0;  ///< Into PlainGltf::scene.
  uint32_t material = 0;
};

struct PlainGltf {
  /// Buffer N has the uri "N". Mesh N has the name "N", and holds `primitives[N]` alone.
  std::string json;
  std::vector<PlainBuffer> buffers;
  std::vector<PlainPrimitive> primitives;
  SourceScene scene;  ///< The placements and materials, and meshes that have only names as yet.
};

/// `file` is glTF or GLB. Only what the settings select is read. Throws CookError.
PlainGltf normaliseGltf(const std::shared_ptr<ByteSource>& file, ImportContext& context);

}  // namespace vgeo
