// Nearest-triangle and ray queries. Read-only once built, so threads share one.
#pragma once

#include <vgeo/asset.h>

#include <functional>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <span>

#include "geometry/parallel.h"
#include "geometry/patch.h"
#include "lanes.h"

namespace vgeo {

/// Farther than anything, and its square is still a float.
inline constexpr float kFar = 1e18F;

struct NearestQuery {
  glm::vec3 point{0};
  /// Any triangle this close ends the search. Finding a largest distance needs no more, and is several times faster.
  float closeEnough = 0;
  float maxDistance = kFar;
  glm::vec3 facing{0};  ///< Triangles that face against this are passed over.
};

struct Nearest {
  uint32_t triangle = kNone;  ///< kNone if there is none within maxDistance.
  float distance = 0;
  uint32_t rank = 0;  ///< Of the triangle, in the index that found it.
};

/// The points origin + along * direction.
struct IndexRay {
  glm::vec3 origin{0};
  glm::vec3 direction{0, 0, 1};
  float from = 0;
  float to = kFar;
};

struct IndexHit {
  uint32_t triangle = kNone;
  float along = 0;
  glm::vec2 weights{0};  ///< Of the second and third corner.
  bool front = false;    ///< The triangle faces against the ray's direction.
};

/// A 4-wide tree of boxes over leaves of 4 triangles. It is complete, so a node's index says where its children are.
/// A triangle's rank is its index in the order of the leaves.
class TriangleIndex {
 public:
  /// There must be a triangle.
  TriangleIndex(std::span<const glm::vec3> positions, std::span<const uint32_t> indices);

  /// For a patch that has been through sortByPlace. The index reads the patch's indices, and keeps no copy of them.
  static TriangleIndex ofSorted(const Patch& patch);
  TriangleIndex(TriangleIndex&&) = default;
  TriangleIndex& operator=(TriangleIndex&&) = default;

  /// A hint that starts a search at a triangle of a sorted patch.
  static uint32_t hintFor(uint32_t triangle) { return triangle / kWidth; }

  /// The search starts at `hint`, and leaves it at the result. Pass 0, then the same variable for nearby points.
  Nearest nearest(const NearestQuery& query, uint32_t& hint) const;

  /// The point of a triangle that `nearest` has found.
  [[nodiscard]] glm::vec3 nearestPoint(const Nearest& found, const glm::vec3& point) const;

  /// Of the hits that `accepts`, the one that lies nearest to the ray's origin, before or behind it.
  [[nodiscard]] IndexHit cast(const IndexRay& ray, const std::function<bool(const IndexHit&)>& accepts) const;

 private:
  static constexpr uint32_t kWidth = 4;

  struct Boxes {
    std::array<Lanes, 3> low;
    std::array<Lanes, 3> high;
  };
  struct Search;
  struct Cast;

  struct Leaf;

  TriangleIndex() = default;
  void buildBoxes();
  void findFacesOnlyRadius();
  /// The last leaf is filled up with copies of the last triangle.
  [[nodiscard]] uint32_t clampedRank(size_t rank) const { return std::min(rank, indices_.size() / 3 - 1); }
  [[nodiscard]] uint32_t triangleAt(size_t rank) const {
    return order_.empty() ? clampedRank(rank) : order_[clampedRank(rank)];
  }
  [[nodiscard]] Lanes position(size_t rank, size_t corner) const;
  [[nodiscard]] Leaf readLeaf(uint32_t leaf) const;

  void searchFrom(uint32_t leaf, Search& search) const;
  void searchLeaf(uint32_t leaf, Search& search) const;
  void searchNode(size_t height, uint32_t node, uint32_t skippedChild, Search& search) const;

  void castLeaf(uint32_t leaf, Cast& cast) const;
  void castNode(size_t height, uint32_t node, Cast& cast) const;

  float facesOnlyRadius_ = 0;              ///< A search within less than this tries the faces alone first.
  UnsetVector<glm::vec3> positions_;       ///< With one to spare, since each is read as four floats.
  UnsetVector<uint32_t> order_;            ///< The triangle at each rank. Empty if they came sorted.
  UnsetVector<uint32_t> sortedIndices_;    ///< Likewise empty.
  std::span<const uint32_t> indices_;      ///< Three for each rank.
  std::vector<UnsetVector<Boxes>> nodes_;  ///< From the leaves' parents up to the root.
};

/// Puts neighbouring triangles together, so that every aligned run whose length is a power of two is compact.
void sortByPlace(Patch& patch);

/// The weights of the second and third corner at the triangle's nearest point.
glm::vec2 nearestWeights(const std::array<glm::vec3, 3>& triangle, const glm::vec3& point);

float distanceToTriangle(const std::array<glm::vec3, 3>& triangle, const glm::vec3& point);

/// As nearestWeights, but in the triangle's plane, where the weights may leave 0 to 1.
glm::vec2 planeWeights(const std::array<glm::vec3, 3>& triangle, const glm::vec3& point);

}  // namespace vgeo
