// The mesh compression extensions, decoded by their own libraries.
#pragma once

#include <memory>

#include "import/gltf/accessor.h"

namespace draco {
class Mesh;
}

namespace vgeo::gltf {

/// The `size` bytes of a buffer view with EXT_ or KHR_meshopt_compression.
std::vector<uint8_t> decodeMeshopt(const Field& extension, std::span<const uint8_t> stored, uint64_t size);

/// A primitive's KHR_draco_mesh_compression. The counts that it decodes to win over the accessors'.
class DracoMesh {
 public:
  DracoMesh(Document& document, const Field& extension);
  ~DracoMesh();

  [[nodiscard]] Elements indices() const;
  /// Replaces the elements of `accessor` if the attribute `name` is compressed.
  void supply(const std::string& name, Accessor& accessor) const;

 private:
  Field extension_;
  std::unique_ptr<draco::Mesh> mesh_;
};

}  // namespace vgeo::gltf
