// The step before Assimp, which misreads or refuses much ordinary glTF and trusts what a file claims.
// It leaves plain primitives: triangles, float attributes and checked 32-bit indices. What it would
// round, drop or turn into its own conventions (transforms, instances, materials, image paths) goes beside it.
#pragma once

#include "import/gltf/accessor.h"
#include "import/import_context.h"

namespace vgeo {

/// One array of a plain primitive. Its bytes are made only when they are asked for, in the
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
  /// glTF's numbers.
  enum class Mode : uint8_t { Triangles = 4, Strip, Fan };

  uint32_t mesh = 0;  ///< Into PlainGltf::scene.
  uint32_t material = 0;
  Mode mode = Mode::Triangles;
  /// By glTF's names. POSITION is there, numbered sets have no gaps, and all have one count. Primitives may share them.
  std::map<std::string, std::shared_ptr<PlainBuffer>> attributes;
  std::shared_ptr<PlainBuffer> indices;  ///< Null if the vertices come in order.

  [[nodiscard]] uint64_t vertexCount() const { return attributes.at("POSITION")->accessor.count(); }
  [[nodiscard]] uint64_t cornerCount() const { return indices ? indices->accessor.count() : vertexCount(); }
};

struct PlainGltf {
  std::vector<PlainPrimitive> primitives;  ///< Sorted by mesh.
  SourceScene scene;                       ///< The placements and materials, and meshes that have only names as yet.
};

/// `file` is glTF or GLB. Only what the settings select is read. Throws CookError.
PlainGltf normaliseGltf(const std::shared_ptr<ByteSource>& file, ImportContext& context);

}  // namespace vgeo
