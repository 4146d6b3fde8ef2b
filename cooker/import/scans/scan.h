// What OBJ, PLY and STL have in common: polygons whose corners point into lists of values.
#pragma once

#include <glm/vec3.hpp>

#include "import/loose_material.h"

namespace vgeo {

/// An index for each corner of an object. Where it ends early or holds kNone, the corner has no such value.
using CornerIndices = std::vector<uint32_t>;

struct ScanObject {
  std::string name;
  uint32_t parent = kNone;  ///< An earlier object.
  CornerIndices positions;
  CornerIndices uvs;
  CornerIndices normals;
  CornerIndices colours;
  std::vector<uint32_t> cornerCounts;  ///< Of each polygon. None is below 3.
  std::vector<uint32_t> materials;     ///< Of each polygon.

  /// Gives the corner that was added to `positions` last its index in one of the other lists.
  void setLast(CornerIndices& list, size_t index) const {
    list.resize(positions.size(), kNone);
    list.back() = static_cast<uint32_t>(index);
  }
};

template <class T>
struct ScanValues {
  std::vector<T> values;
  bool byPosition = false;  ///< There is one for each position, and objects have no indices for them.
};

/// Every index is in range, and every position passes `isUsablePosition`.
struct Scan {
  std::vector<glm::dvec3> positions;
  ScanValues<glm::vec2> uvs;  ///< V runs up.
  ScanValues<glm::vec3> normals;
  ScanValues<glm::vec4> colours;  ///< sRGB, from 0 to 1.
  std::vector<ScanObject> objects;
  std::vector<LooseMaterial> materials;
};

/// Whether it is finite, as a float too.
bool isUsablePosition(const glm::dvec3& position);
inline constexpr const char* kUnusablePosition = "a position is NaN or infinite; delete that vertex, or move it";

/// Indices stay below this, and so below kNone.
inline constexpr uint64_t kMaxScanValues = 3'000'000'000;

/// A float, which is infinite if the number is too large for one.
float narrow(double number);

/// Makes a mesh of each object that the settings select. One that lies too far out for floats is moved to the origin,
/// and placed by its transform.
SourceScene sceneOf(Scan scan, ImportContext& context);

}  // namespace vgeo
