// Triangles in the codes that the file stores. All geometry after import is a Patch: the source, a group, a cluster.
// Lengths are in grid steps, so nothing is measured or bounded before it has been snapped.
// A place is a point of the grid. Vertices that differ only in their attributes, as along a seam, share one.
// A corner is an index into Patch::indices.
#pragma once

#include <vgeo/quantise.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace vgeo {

/// Where a search for a minimum starts, and the limit that limits nothing.
inline constexpr float kLargestFloat = std::numeric_limits<float>::max();

using Corners3 = std::array<glm::vec3, 3>;

/// The following corner of the same triangle.
inline size_t nextCorner(size_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }

/// Twice the area, along the front face's normal.
inline glm::vec3 areaVector(const Corners3& p) { return glm::cross(p[1] - p[0], p[2] - p[0]); }

/// Each edge runs from the corner of its number to the next.
inline std::array<float, 3> squaredEdges(const Corners3& p) {
  const auto squared = [](const glm::vec3& edge) { return glm::dot(edge, edge); };
  return {squared(p[0] - p[1]), squared(p[1] - p[2]), squared(p[2] - p[0])};
}

/// `weights` are those of the second and the third corner.
template <class T>
inline T interpolate(const std::array<T, 3>& values, glm::vec2 weights) {
  return values[0] + (values[1] - values[0]) * weights.x + (values[2] - values[0]) * weights.y;
}

inline glm::vec3 normalisedOr(const glm::vec3& vector, const glm::vec3& otherwise) {
  const float length = glm::length(vector);
  return length > 0 ? vector / length : otherwise;
}

/// A stand-in is dithered by the opacity in its vertices, or hides all that is behind it.
enum class StandInKind : uint8_t { Sheer = 1, Opaque = 2 };

/// Until the pack stage, source material m is number 3 m, and its two stand-ins follow it.
inline uint32_t patchMaterial(uint32_t source) { return 3 * source; }
inline uint32_t sourceMaterial(uint32_t material) { return material / 3; }
inline uint32_t standInFor(uint32_t material, StandInKind kind) {
  return patchMaterial(sourceMaterial(material)) + static_cast<uint32_t>(kind);
}
inline bool isStandIn(uint32_t material) { return material % 3 != 0; }
inline bool isSheer(uint32_t material) { return material == standInFor(material, StandInKind::Sheer); }

/// Most vertices have only the channels that all have, and those are copied without a call.
inline void copyCodes(std::span<const int32_t> from, int32_t* to) {
  constexpr size_t kAlways = VGEO_CHANNEL_FIRST_OPTIONAL;
  for (size_t i = 0; i < kAlways; ++i) to[i] = from[i];
  if (from.size() > kAlways) std::ranges::copy(from.subspan(kAlways), to + kAlways);
}

struct Patch {
  VertexFormat format;
  ChannelLayout layout;
  std::vector<int32_t> codes;       ///< layout.count per vertex.
  std::vector<uint32_t> indices;    ///< Three per triangle.
  std::vector<uint32_t> materials;  ///< One per triangle.

  Patch() = default;
  Patch(const VertexFormat& vertexFormat, bool hasBaked)
      : format(vertexFormat), layout(channelLayout(vertexFormat, hasBaked)) {}

  [[nodiscard]] bool baked() const { return layout.count > layout.baked; }
  [[nodiscard]] size_t vertexCount() const { return codes.empty() ? 0 : codes.size() / layout.count; }
  [[nodiscard]] size_t triangleCount() const { return indices.size() / 3; }
  [[nodiscard]] std::span<const int32_t> vertex(size_t v) const { return {&codes[v * layout.count], layout.count}; }
  [[nodiscard]] std::span<int32_t> vertex(size_t v) { return {&codes[v * layout.count], layout.count}; }

  [[nodiscard]] glm::ivec3 point(size_t v) const { return {vertex(v)[0], vertex(v)[1], vertex(v)[2]}; }
  [[nodiscard]] glm::vec3 position(size_t v) const { return point(v); }
  /// As dequantiseDirection, with one division in place of five.
  [[nodiscard]] glm::vec3 normal(size_t v) const {
    const int32_t x = vertex(v)[3];
    const int32_t y = vertex(v)[4];
    const int32_t z = (1 << (format.normalBits - 1)) - 1 - std::abs(x) - std::abs(y);
    const int32_t fold = std::max(-z, 0);
    const glm::vec3 direction(x < 0 ? x + fold : x - fold, y < 0 ? y + fold : y - fold, z);
    return direction * (1 / glm::length(direction));
  }
  [[nodiscard]] glm::vec2 uv(size_t v, uint32_t set) const {
    return {dequantiseUv(vertex(v)[layout.uv + 2 * set]), dequantiseUv(vertex(v)[layout.uv + 2 * set + 1])};
  }
  /// The first colour set, or white.
  [[nodiscard]] glm::vec4 colour(size_t v) const;
  /// White and opaque without baked channels.
  [[nodiscard]] glm::vec4 bakedColour(size_t v) const;

  /// One attribute at a triangle's corners, as in `corners(t, &Patch::normal)`.
  template <class T, class... Arguments>
  [[nodiscard]] std::array<T, 3> corners(size_t t, T (Patch::*read)(size_t, Arguments...) const,
                                         Arguments... arguments) const {
    return {(this->*read)(indices[3 * t], arguments...), (this->*read)(indices[3 * t + 1], arguments...),
            (this->*read)(indices[3 * t + 2], arguments...)};
  }
  [[nodiscard]] Corners3 triangle(size_t t) const {
    return {position(indices[3 * t]), position(indices[3 * t + 1]), position(indices[3 * t + 2])};
  }

  /// Adds another patch of the same format, and welds nothing to it. It gains or loses the baked channels to match.
  void append(const Patch& other);

  /// Snaps to the grid.
  void setPosition(size_t v, const glm::vec3& position);
  void setNormal(size_t v, const glm::vec3& normal);
  void setUv(size_t v, uint32_t set, const glm::vec2& uv);
  void setBakedColour(size_t v, const glm::vec4& colour);

  [[nodiscard]] std::vector<glm::vec3> positions() const;
  /// For each vertex, the first vertex at the same place.
  [[nodiscard]] std::vector<uint32_t> places() const;
  /// Both are estimates from some of the triangles.
  [[nodiscard]] float meanEdgeLength() const;
  [[nodiscard]] float typicalSize() const;  ///< The square root of the median area.
  [[nodiscard]] float area() const;
};

/// Collects triangles from other patches. Equal vertices of one material become one, so every vertex of the result is
/// used, and by one material alone. Triangles with two corners at one place are left out.
class PatchBuilder {
 public:
  PatchBuilder(const VertexFormat& format, bool baked, size_t expectedVertices);

  /// `codes` may lack the baked channels, or have them when the result doesn't.
  uint32_t addVertex(std::span<const int32_t> codes, uint32_t material);
  /// Returns whether the triangle was kept.
  bool addTriangle(const std::array<uint32_t, 3>& vertices, uint32_t material);
  void add(const Patch& from);
  Patch finish() &&;

 private:
  [[nodiscard]] size_t firstEntryOf(std::span<const int32_t> codes) const;
  void grow();

  Patch patch_;  ///< Its codes always have room for another vertex.
  std::vector<uint32_t> vertexMaterials_;
  std::vector<uint32_t> table_;
  bool droppedAny_ = false;
};

/// One patch with the triangles of all, without welding. There must be at least one, and all must have one layout.
Patch joinPatches(std::span<const Patch> patches);

/// The same triangles through a PatchBuilder.
Patch tidy(const Patch& patch);

/// The given triangles through a PatchBuilder.
Patch extract(const Patch& patch, std::span<const uint32_t> triangles);

/// The given triangles with the vertices that they use, which stay as they are. It takes time and memory for every
/// vertex of the patch, but for a large share of the triangles it is far quicker than extract.
Patch subset(const Patch& patch, std::span<const uint32_t> triangles);

/// Numbers the vertices as the triangles first use them, so that those of neighbours lie together in memory, and drops
/// the unused ones. Returns the old number of each.
std::vector<uint32_t> renumberVertices(Patch& patch);

/// Flags the vertices on edges whose two directions don't cancel, with vertices matched by place.
std::vector<uint8_t> openVertices(const Patch& patch);

}  // namespace vgeo
