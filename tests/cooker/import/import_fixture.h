#pragma once

#include <gmock/gmock.h>

#include "cooker/import/gltf_file.h"
#include "import/import.h"
#include "import/node_selection.h"
#include "scene/cook_error.h"
#include "support/temp_folder.h"

namespace vgeo::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Import : public testing::Test {
 protected:
  ImportedScene read(const std::string& name, const std::string& contents) {
    return importScene(folder.write(name, contents), settings);
  }
  ImportedScene read(const GltfFile& file) { return read("model.glb", file.glb()); }

  /// The message that the file is refused with.
  std::string refusal(const std::string& name, const std::string& contents) {
    try {
      read(name, contents);
    } catch (const CookError& error) {
      return error.what();
    }
    return "(it was accepted)";
  }
  std::string refusal(const GltfFile& file) { return refusal("model.glb", file.glb()); }

  TempFolder folder;
  CookSettings settings;
};

/// The value at each corner of each triangle, so that tests don't depend on the order of vertices.
template <class T>
std::vector<T> atCorners(const SourceMesh& mesh, const std::vector<T>& values) {
  std::vector<T> result;
  result.reserve(mesh.indices.size());
  for (const uint32_t index : mesh.indices) result.push_back(values.at(index));
  return result;
}

/// Whether a placement puts some vertex of its mesh within `tolerance` of `point`.
inline bool reaches(const SourceScene& scene, size_t placement, glm::dvec3 point, double tolerance = 1e-6) {
  const Placement& placed = scene.placements.at(placement);
  return std::ranges::any_of(scene.meshes[placed.mesh].positions, [&](const glm::vec3& position) {
    return glm::distance(glm::dvec3(toMatrix(placed.transform) * glm::dvec4(position, 1)), point) <= tolerance;
  });
}

template <class Named>
std::vector<std::string> namesOf(const std::vector<Named>& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const Named& thing : things) names.push_back(thing.name);
  return names;
}

}  // namespace vgeo::test
