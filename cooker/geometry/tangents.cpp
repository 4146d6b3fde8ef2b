#include "geometry/tangents.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "geometry/fans.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

using TangentCodes = std::array<int32_t, 3>;

/// One triangle's corner, with what it adds to its vertex's tangent.
struct Wedge {
  uint32_t corner = 0;
  std::array<int32_t, 2> normalCodes{};
  glm::vec2 uv{};
  int sign = 0;            ///< Of the bitangent. 0 where the triangle's UVs have no area.
  uint32_t nextPlace = 0;  ///< Of the following corner.
  uint32_t previousPlace = 0;
  glm::dvec3 share{};  ///< The direction of U in the normal's plane, times the wedge's angle.

  /// Wedges that differ in this are different vertices to MikkTSpace.
  [[nodiscard]] auto vertexKey() const { return std::tuple(normalCodes, uv.x, uv.y); }
  [[nodiscard]] auto edgeKey() const { return std::tuple(sign, nextPlace); }
};

glm::dvec3 unitInPlane(const glm::dvec3& vector, const glm::dvec3& normal) {
  const glm::dvec3 projected = vector - normal * glm::dot(normal, vector);
  const double length = glm::length(projected);
  return length > 0 ? projected / length : glm::dvec3(0);
}

/// For each wedge of one vertex, sorted by edgeKey, the first of those that it reaches over shared edges.
void findSheets(std::span<const Wedge> wedges, std::vector<uint32_t>& sheets) {
  sheets.resize(wedges.size());
  std::iota(sheets.begin(), sheets.end(), 0);
  const auto rootOf = [&](size_t w) {
    while (sheets[w] != w) {
      sheets[w] = sheets[sheets[w]];
      w = sheets[w];
    }
    return static_cast<uint32_t>(w);
  };
  for (size_t w = 0; w < wedges.size(); ++w) {
    const std::tuple wanted(wedges[w].sign, wedges[w].previousPlace);
    const auto neighbour = std::ranges::lower_bound(wedges, wanted, {}, &Wedge::edgeKey);
    if (neighbour == wedges.end() || neighbour->edgeKey() != wanted) continue;
    const uint32_t own = rootOf(w);
    const uint32_t other = rootOf(neighbour - wedges.begin());
    sheets[std::max(own, other)] = std::min(own, other);
  }
  for (size_t w = 0; w < wedges.size(); ++w) sheets[w] = rootOf(w);
}

class TangentMaker {
 public:
  TangentMaker(const SourceMesh& mesh, std::span<const Material> materials, std::span<const uint32_t> sourceCorners,
               SnappedMesh& snapped)
      : mesh_(mesh),
        materials_(materials),
        sourceCorners_(sourceCorners),
        patch_(snapped.patch),
        places_(snapped.places),
        isSet_(places_.size()) {}

  void run() {
    Fans fans = findFans(patch_, places_);
    constexpr size_t kRunPlaces = 4096;
    std::vector<Run> runs(places_.size() / kRunPlaces + 1);
    parallelRuns(places_.size(), kRunPlaces, [&](size_t begin, size_t end) {
      for (size_t place = begin; place < end; ++place) solvePlace(fans.at(place), runs[begin / kRunPlaces]);
    });
    for (const Run& run : runs) {
      for (const Split& split : run.splits) copyVertex(split);
    }
  }

 private:
  /// A corner that needs a copy of its vertex with another tangent.
  struct Split {
    uint32_t corner = 0;
    TangentCodes codes{};
  };

  /// What one task works in, and what it leaves.
  struct Run {
    std::vector<Wedge> wedges;
    std::vector<uint32_t> sheets;
    std::vector<glm::dvec3> sums;
    std::vector<Split> splits;
  };

  [[nodiscard]] glm::vec2 uvAt(uint32_t corner) const {
    const Texture& map = materials_[sourceMaterial(patch_.materials[corner / 3])].normalTexture;
    const uint32_t set = map.image == kNone ? 0 : map.uvSet;
    return set < mesh_.uvSets.size() && !mesh_.uvSets[set].empty() ? mesh_.uvSets[set][sourceCorners_[corner]]
                                                                   : glm::vec2(0);
  }

  [[nodiscard]] Wedge makeWedge(uint32_t corner) const {
    const uint32_t first = corner - corner % 3;
    const uint32_t next = first + (corner + 1) % 3;
    const uint32_t previous = first + (corner + 2) % 3;
    const auto edgeTo = [&](uint32_t other) {
      return glm::dvec3(mesh_.positions[sourceCorners_[other]]) - glm::dvec3(mesh_.positions[sourceCorners_[corner]]);
    };
    // A normal map's green points up the image, and V runs down it.
    const auto uvEdgeTo = [&](uint32_t other) {
      return (glm::dvec2(uvAt(other)) - glm::dvec2(uvAt(corner))) * glm::dvec2(1, -1);
    };
    const glm::dvec2 uvNext = uvEdgeTo(next);
    const glm::dvec2 uvPrevious = uvEdgeTo(previous);
    const double uvArea = uvNext.x * uvPrevious.y - uvNext.y * uvPrevious.x;
    const int sign = uvArea == 0 ? 0 : uvArea < 0 ? -1 : 1;

    const uint32_t v = patch_.indices[corner];
    const glm::dvec3 normal = patch_.normal(v);
    const glm::dvec3 alongU = (edgeTo(next) * uvPrevious.y - edgeTo(previous) * uvNext.y) * static_cast<double>(sign);
    const double cosine = glm::dot(unitInPlane(edgeTo(next), normal), unitInPlane(edgeTo(previous), normal));
    return {.corner = corner,
            .normalCodes = {patch_.vertex(v)[3], patch_.vertex(v)[4]},
            .uv = uvAt(corner),
            .sign = sign,
            .nextPlace = places_[patch_.indices[next]],
            .previousPlace = places_[patch_.indices[previous]],
            .share = unitInPlane(alongU, normal) * std::acos(std::clamp(cosine, -1.0, 1.0))};
  }

  void solvePlace(std::span<const uint32_t> corners, Run& run) {
    run.wedges.clear();
    for (const uint32_t corner : corners) {
      if (glm::vec3(mesh_.tangents[sourceCorners_[corner]]) == glm::vec3(0)) run.wedges.push_back(makeWedge(corner));
    }
    std::ranges::sort(run.wedges, {}, [](const Wedge& w) { return std::tuple(w.vertexKey(), w.edgeKey(), w.corner); });
    for (auto first = run.wedges.begin(); first != run.wedges.end();) {
      const auto last = std::ranges::upper_bound(first, run.wedges.end(), first->vertexKey(), {}, &Wedge::vertexKey);
      solveVertex({first, last}, run);
      first = last;
    }
  }

  void solveVertex(std::span<const Wedge> wedges, Run& run) {
    findSheets(wedges, run.sheets);
    run.sums.assign(wedges.size(), glm::dvec3(0));
    for (size_t w = 0; w < wedges.size(); ++w) run.sums[run.sheets[w]] += wedges[w].share;
    const size_t longest =
        std::ranges::max_element(run.sums, {}, [](const glm::dvec3& sum) { return glm::dot(sum, sum); }) -
        run.sums.begin();
    for (size_t w = 0; w < wedges.size(); ++w) {
      // A triangle without an area in the texture goes with its neighbours, and so makes no seam.
      const size_t sheet = wedges[w].sign == 0 ? longest : run.sheets[w];
      setTangent(wedges[w].corner, run.sums[sheet], wedges[sheet].sign < 0, run.splits);
    }
  }

  void setTangent(uint32_t corner, glm::vec3 direction, bool isNegative, std::vector<Split>& splits) {
    const uint32_t v = patch_.indices[corner];
    if (direction == glm::vec3(0)) {
      const glm::vec3 normal = patch_.normal(v);
      direction =
          unitInPlane(std::abs(normal.x) < std::abs(normal.z) ? glm::vec3(1, 0, 0) : glm::vec3(0, 0, 1), normal);
    }
    const auto [x, y] = quantiseDirection({direction.x, direction.y, direction.z}, patch_.format.normalBits);
    const TangentCodes codes{x, y, isNegative ? 1 : 0};
    const std::span stored = patch_.vertex(v).subspan(patch_.layout.tangent, codes.size());
    if (isSet_[v] == 0) {
      isSet_[v] = 1;
      std::ranges::copy(codes, stored.begin());
    } else if (!std::ranges::equal(codes, stored)) {
      splits.push_back({corner, codes});
    }
  }

  void copyVertex(const Split& split) {
    const auto copy = static_cast<uint32_t>(patch_.vertexCount());
    const uint32_t v = patch_.indices[split.corner];
    patch_.indices[split.corner] = copy;
    patch_.codes.resize(patch_.codes.size() + patch_.layout.count);
    std::ranges::copy(patch_.vertex(v), patch_.vertex(copy).begin());
    std::ranges::copy(split.codes, &patch_.vertex(copy)[patch_.layout.tangent]);
    places_.push_back(places_[v]);
  }

  const SourceMesh& mesh_;
  std::span<const Material> materials_;
  std::span<const uint32_t> sourceCorners_;
  Patch& patch_;
  std::vector<uint32_t>& places_;
  std::vector<uint8_t> isSet_;
};

}  // namespace

bool hasNormalMap(const SourceMesh& mesh, std::span<const Material> materials) {
  return std::ranges::any_of(mesh.materials, [&](uint32_t m) { return materials[m].normalTexture.image != kNone; });
}

void addMissingTangents(const SourceMesh& mesh, std::span<const Material> materials,
                        std::span<const uint32_t> sourceCorners, SnappedMesh& snapped) {
  TangentMaker(mesh, materials, sourceCorners, snapped).run();
}

}  // namespace vgeo
