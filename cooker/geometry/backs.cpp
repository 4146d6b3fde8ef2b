#include "geometry/backs.h"

#include <algorithm>
#include <unordered_map>

#include "geometry/parallel.h"
#include "geometry/weld.h"

namespace vgeo {
namespace {

// The triangles of one polygon lean apart by less than 60 degrees.
constexpr float kFlatCosine = 0.5F;
// A larger run of triangles is a stretch of surface and no polygon. Raising it finds the backs of larger polygons.
constexpr size_t kMaxPolygonTriangles = 64;
// Where three sheets with backs meet, an edge has six triangles. Inside a block of bricks it has eight.
constexpr uint32_t kMaxSheetEdgeTriangles = 6;
// A few backs are an accident, and the ordinary reduction deals with them.
constexpr size_t kMaxTrianglesPerBack = 200;

using Polygon = std::vector<uint32_t>;

struct Edges {
  std::vector<uint32_t> firsts;     ///< For each corner, the first corner whose edge joins the same two places.
  std::vector<uint32_t> triangles;  ///< For such a first corner, the number of triangles on the edge.
};

Edges findEdges(const Patch& patch, std::span<const uint32_t> places) {
  auto keys = unsetVector<glm::ivec3>(patch.indices.size());
  parallelEach(keys.size(), [&](size_t corner) {
    const uint32_t from = places[patch.indices[corner]];
    const uint32_t to = places[patch.indices[nextCorner(corner)]];
    keys[corner] = {std::min(from, to), std::max(from, to), 0};
  });
  Edges edges{firstEqualPoints(keys), std::vector<uint32_t>(keys.size())};
  for (const uint32_t first : edges.firsts) ++edges.triangles[first];
  return edges;
}

/// For each corner, the triangle beyond its edge if the two are of one polygon, or else kNone. Such an edge has just
/// those two triangles, where the outline of a polygon with a back has four.
std::vector<uint32_t> linkPolygons(const Patch& patch, const Edges& edges) {
  std::vector<uint32_t> across(edges.firsts.size(), kNone);
  parallelEach(across.size(), [&](size_t corner) {
    const uint32_t first = edges.firsts[corner];
    if (first == corner || edges.triangles[first] != 2 || patch.materials[first / 3] != patch.materials[corner / 3])
      return;
    const auto normal = [&](size_t c) { return normalisedOr(areaVector(patch.triangle(c / 3)), {}); };
    if (glm::dot(normal(first), normal(corner)) < kFlatCosine) return;
    across[first] = corner / 3;
    across[corner] = first / 3;
  });
  return across;
}

/// Those that may have a back, which would close each of their edges.
std::vector<Polygon> findPolygons(const Patch& patch, const Edges& edges) {
  const std::vector<uint32_t> across = linkPolygons(patch, edges);
  const auto hasOpenEdge = [&](size_t t) {
    return std::ranges::any_of(std::span(edges.firsts).subspan(3 * t, 3),
                               [&](uint32_t first) { return edges.triangles[first] == 1; });
  };
  std::vector<Polygon> polygons;
  Polygon polygon;
  std::vector<uint8_t> taken(patch.triangleCount());
  for (uint32_t seed = 0; seed < taken.size(); ++seed) {
    if (taken[seed] != 0) continue;
    taken[seed] = 1;
    polygon.assign(1, seed);
    for (size_t next = 0; next < polygon.size(); ++next) {
      for (const uint32_t t : std::span(across).subspan(size_t{3} * polygon[next], 3)) {
        if (t == kNone || taken[t] != 0) continue;
        taken[t] = 1;
        polygon.push_back(t);
      }
    }
    if (polygon.size() <= kMaxPolygonTriangles && std::ranges::none_of(polygon, hasOpenEdge))
      polygons.push_back(polygon);
  }
  return polygons;
}

std::vector<uint32_t> cornersOf(const Patch& patch, const Polygon& polygon) {
  std::vector<uint32_t> corners;
  for (const size_t t : polygon) corners.insert(corners.end(), &patch.indices[3 * t], &patch.indices[3 * t] + 3);
  return corners;
}

/// Calls `visit(front, back)` for polygons that have the same places, and outlines that run opposite ways.
void forEachBack(const Patch& patch, std::span<const uint32_t> places, const Edges& edges, const auto& visit) {
  const auto placesOf = [&](const Polygon& polygon) {
    std::vector<uint32_t> found = cornersOf(patch, polygon);
    for (uint32_t& v : found) v = places[v];
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
  };
  const std::vector<Polygon> polygons = findPolygons(patch, edges);
  std::unordered_map<uint64_t, const Polygon*> byOutline;
  for (const Polygon& polygon : polygons) {
    const uint64_t outline = borderHash(cornersOf(patch, polygon), places);
    const auto front = byOutline.find(0 - outline);
    if (front == byOutline.end() || front->second->size() != polygon.size() ||
        placesOf(*front->second) != placesOf(polygon)) {
      byOutline.emplace(outline, &polygon);
      continue;
    }
    visit(*front->second, polygon);
    byOutline.erase(front);
  }
}

}  // namespace

bool hasBacks(const Patch& patch, std::span<const uint32_t> places) {
  // A large surface with one side has two triangles for each place, and is not worth searching.
  constexpr size_t kCheapTriangles = 20000;
  constexpr double kPerPlaceTolerance = 0.02;
  size_t distinct = 0;
  for (size_t v = 0; v < places.size(); ++v) distinct += places[v] == v ? 1 : 0;
  const double perPlace = static_cast<double>(patch.triangleCount()) / static_cast<double>(distinct);
  if (patch.triangleCount() > kCheapTriangles && std::abs(perPlace - 2) < kPerPlaceTolerance) return false;

  const Edges edges = findEdges(patch, places);
  size_t backs = 0;
  forEachBack(patch, places, edges, [&](const Polygon& /*front*/, const Polygon& back) {
    const bool isSheet = std::ranges::all_of(back, [&](size_t t) {
      return std::ranges::all_of(std::span(edges.firsts).subspan(3 * t, 3),
                                 [&](uint32_t first) { return edges.triangles[first] <= kMaxSheetEdgeTriangles; });
    });
    backs += isSheet ? back.size() : 0;
  });
  return backs * kMaxTrianglesPerBack > patch.triangleCount();
}

void mirrorBacks(Patch& patch, std::span<const uint32_t> places) {
  forEachBack(patch, places, findEdges(patch, places), [&](const Polygon& front, const Polygon& back) {
    const std::vector<uint32_t> vertices = cornersOf(patch, back);
    for (size_t i = 0; i < 3 * back.size(); ++i) {
      const uint32_t place = places[patch.indices[size_t{3} * front[i / 3] + 2 - i % 3]];
      patch.indices[size_t{3} * back[i / 3] + i % 3] =
          *std::ranges::find(vertices, place, [&](uint32_t v) { return places[v]; });
    }
  });
}

}  // namespace vgeo
