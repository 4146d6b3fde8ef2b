// Shapes that other simplifiers and mesh codecs have been reported to get wrong, each through the whole cook.
#include <gtest/gtest.h>
#include <vgeo/cut.h>
#include <vgeo/cut_mesh.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <set>

#include "image/bitmap.h"
#include "support/cooking.h"

namespace vgeo::test {
namespace {

using glm::dvec3, glm::vec2, glm::vec3;

struct Corner {
  dvec3 position;  ///< In the source mesh's space.
  vec3 normal;
  vec2 uv;
};
using Triangle = std::array<Corner, 3>;

dvec3 areaVector(const Triangle& t) {
  return cross(t[1].position - t[0].position, t[2].position - t[0].position) / 2.0;
}

/// `side` by `side` squares over the unit square in X and Z, facing up.
template <class Height>
SourceMesh heightfield(uint32_t side, Height height, vec3 offset = {}) {
  SourceMesh mesh;
  for (uint32_t v = 0; v < (side + 1) * (side + 1); ++v) {
    const uint32_t column = v % (side + 1);
    const uint32_t row = v / (side + 1);
    const vec2 place = vec2(column, row) / static_cast<float>(side) + vec2(offset.x, offset.z);
    mesh.positions.emplace_back(place.x, offset.y + height(place.x, place.y), place.y);
    if (column == side || row == side) continue;
    mesh.indices.insert(mesh.indices.end(), {v, v + side + 1, v + 1, v + 1, v + side + 1, v + side + 2});
  }
  return mesh;
}

float hills(float x, float z) { return 0.03F * std::sin(9 * x) * std::cos(7 * z); }

class Cooked {
 public:
  explicit Cooked(SourceMesh mesh, const CookSettings& settings = {}, bool textured = false)
      : reader_(cook(std::move(mesh), settings, textured)) {}

  [[nodiscard]] std::vector<Triangle> cut(float errorMetres) const {
    const dvec3 origin = glm::make_vec3(reader_.asset().meshes[0].origin.data());
    std::vector<Triangle> triangles;
    const auto add = [&](uint32_t, const ClusterView& view) {
      for (uint32_t t = 0; t < view.triangleCount(); ++t) {
        Triangle& triangle = triangles.emplace_back();
        for (size_t c = 0; c < 3; ++c) {
          const Vertex vertex = view.vertex(view.triangle(t)[c]);
          triangle[c] = {origin + dvec3(glm::make_vec3(vertex.position.data())), glm::make_vec3(vertex.normal.data()),
                         glm::make_vec2(vertex.uvs[0].data())};
        }
      }
    };
    EXPECT_TRUE(visitClusters(reader_, selectCut(reader_.asset(), 0, makeErrorView({}), errorMetres), add));
    return triangles;
  }

  /// 0, and an error just past each one at which the cut changes.
  [[nodiscard]] std::set<float> errors() const {
    std::set<float> errors{0};
    for (const Group& group : reader_.asset().groups) {
      if (group.method != Method::Root) errors.insert(group.error * 1.00001F);
    }
    return errors;
  }

 private:
  static AssetReader cook(SourceMesh mesh, const CookSettings& settings, bool textured) {
    mesh.materials.assign(mesh.triangleCount(), 0);
    SourceScene scene{{std::move(mesh)}, {{"shape"}}, {{"paint"}}};
    if (textured) {
      scene.materials[0].baseColourTexture.image = 0;
      scene.images.push_back({"white.png", "image/png", encodePng({1, 1, false, {255, 255, 255, 255}})});
    }
    return cookToReader(std::move(scene), settings);
  }

  AssetReader reader_;
};

void expectMirroredUvsStay(bool textured) {
  const auto uvAt = [](dvec3 p) { return vec2(2 * std::abs(p.x - 0.5), p.z); };
  // It is flat and has no seam, so nothing but the UVs themselves holds the middle in place.
  SourceMesh mesh = heightfield(32, [](float, float) { return 0.F; });
  mesh.uvSets.resize(1);
  for (const vec3& position : mesh.positions) mesh.uvSets[0].push_back(uvAt(position));
  const Cooked cooked(mesh, {}, textured);
  for (const float error : cooked.errors()) {
    float slide = 0;
    for (const Triangle& t : cooked.cut(error)) {
      for (size_t c = 0; c < 3; ++c) {
        const Corner& next = t[(c + 1) % 3];
        slide = std::max(slide, distance((t[c].uv + next.uv) / 2.F, uvAt((t[c].position + next.position) / 2.0)));
      }
    }
    // U changes by 2 in a metre, and the texture may slide about as far as the surface may move.
    EXPECT_LE(slide / 2, 2 * error + 1e-4) << "at an error of " << error;
  }
  EXPECT_LE(cooked.cut(0.01F).size(), 128);
}

TEST(Shapes, AUvLayoutMirroredDownTheMiddleDoesNotSmear) { expectMirroredUvsStay(true); }

// Many models are exported bare, and get their textures in the engine.
TEST(Shapes, AMirroredUvLayoutDoesNotSmearWithoutATextureEither) { expectMirroredUvsStay(false); }

TEST(Shapes, OneQuadWithHugeUvsCostsTheOthersNoPrecision) {
  constexpr float kFar = 376000;
  SourceMesh mesh = heightfield(4, [](float, float) { return 0.F; });
  const auto uvAt = [](dvec3 p) { return p.y == 0 ? vec2(p.x * 0.9137, p.z / 3) : vec2(kFar + p.x, -kFar + 2 * p.z); };
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  mesh.positions.insert(mesh.positions.end(), {{0, 0.25, 0}, {0, 0.25, 0.25}, {0.25, 0.25, 0}, {0.25, 0.25, 0.25}});
  mesh.indices.insert(mesh.indices.end(), {first, first + 1, first + 2, first + 2, first + 1, first + 3});
  mesh.uvSets.resize(1);
  for (const vec3& position : mesh.positions) mesh.uvSets[0].push_back(uvAt(position));
  const std::vector<Triangle> triangles = Cooked(mesh).cut(0);
  ASSERT_EQ(triangles.size(), mesh.triangleCount());
  for (const Triangle& triangle : triangles) {
    for (const Corner& corner : triangle) EXPECT_LE(distance(corner.uv, uvAt(corner.position)), 1.F / 32768);
  }
}

TEST(Shapes, ANearlyFlatHeightfieldGetsNoFlippedTriangle) {
  for (const float amplitude : {1e-5F, 1e-4F, 1e-3F}) {
    const Cooked cooked(
        heightfield(64, [&](float x, float z) { return amplitude * std::sin(900 * x * x + 1700 * z * z); }));
    for (const float error : cooked.errors()) {
      const std::vector<Triangle> triangles = cooked.cut(error);
      EXPECT_EQ(std::ranges::count_if(triangles, [](const Triangle& t) { return areaVector(t).y < 0; }), 0)
          << "of " << triangles.size() << " at an error of " << error << ", with bumps of " << amplitude;
    }
    EXPECT_LE(cooked.cut(0.01F).size(), 256);
  }
}

constexpr float kBoxMetres = 0.1F;

void addBox(SourceMesh& mesh, vec3 corner) {
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const bool far = face % 2 == 1;
    const auto first = static_cast<uint32_t>(mesh.positions.size());
    for (const vec2 place : {vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 1)}) {
      vec3 offset(0);
      offset[axis] = far ? 1 : 0;
      offset[(axis + 1) % 3] = far ? place.x : place.y;
      offset[(axis + 2) % 3] = far ? place.y : place.x;
      mesh.positions.push_back(corner + kBoxMetres * offset);
      mesh.normals.emplace_back(0)[axis] = far ? 1 : -1;
    }
    mesh.indices.insert(mesh.indices.end(), {first, first + 1, first + 2, first, first + 2, first + 3});
  }
}

TEST(Shapes, ManySmallHardEdgedBoxesKeepTheirNormals) {
  SourceMesh mesh;
  for (int box = 0; box < 216; ++box) addBox(mesh, 3 * kBoxMetres * vec3(glm::ivec3(box % 6, box / 6 % 6, box / 36)));
  SourceMesh withoutNormals = mesh;
  withoutNormals.normals.clear();
  for (const SourceMesh& source : {mesh, withoutNormals}) {
    const Cooked cooked(source);
    EXPECT_EQ(cooked.cut(0).size(), source.triangleCount());
    for (const float error : cooked.errors()) {
      if (error > kBoxMetres / 4) break;  // From here a box is under four pixels across.
      double leastCosine = 1;
      for (const Triangle& t : cooked.cut(error)) {
        for (const Corner& c : t) leastCosine = std::min(leastCosine, dot(dvec3(c.normal), normalize(areaVector(t))));
      }
      EXPECT_GT(leastCosine, 0.99) << "at an error of " << error;
    }
  }
}

TEST(Shapes, AMesh100KilometresFromTheOriginKeepsItsDetail) {
  // Floats are 1/128 m apart out there, so these are the finest squares that a file can hold.
  const auto ripples = [](float x, float z) { return 0.1F * hills(x - 100000, z + 100000); };
  const SourceMesh mesh = heightfield(128, ripples, {100000, 0, -100000});
  const Cooked cooked(mesh);
  const std::vector<Triangle> triangles = cooked.cut(0);
  ASSERT_EQ(triangles.size(), mesh.triangleCount());
  double worst = 0;
  for (const Triangle& triangle : triangles) {
    for (const Corner& corner : triangle) {
      const vec3 nearest(corner.position);
      worst = std::max(worst, distance(corner.position, dvec3(nearest.x, ripples(nearest.x, nearest.z), nearest.z)));
    }
  }
  EXPECT_LE(worst, 1.0 / 16384);
  EXPECT_LE(cooked.cut(0.001F).size(), triangles.size() / 16) << "and it reduces as it would at the origin";
}

/// The open edges of a cut that lie in the plane x = `x`, without their direction.
std::set<std::array<double, 4>> edgesAt(double x, const std::vector<Triangle>& triangles) {
  std::set<std::array<double, 4>> edges;
  for (const Triangle& t : triangles) {
    for (size_t c = 0; c < 3; ++c) {
      const dvec3 a = t[c].position;
      const dvec3 b = t[(c + 1) % 3].position;
      if (a.x != x || b.x != x) continue;
      const auto [edge, isNew] =
          edges.insert(a.z < b.z ? std::array{a.z, a.y, b.z, b.y} : std::array{b.z, b.y, a.z, a.y});
      if (!isNew) edges.erase(edge);
    }
  }
  return edges;
}

class Tiles : public testing::Test {
 protected:
  static constexpr uint32_t kSide = 40;
  static constexpr double kBorder = 38;

  /// The right tile rises far above the left, so their bounds and their edge lengths differ.
  static Cooked tile(double left, bool lockBorder) {
    const auto height = [](float x, float z) { return 5.3F + hills(x, z) + 3 * std::max(x - float{kBorder}, 0.F); };
    return Cooked(heightfield(kSide, height, {left, 0, 0.3}), {.precisionMetres = 0.001, .lockBorder = lockBorder});
  }
};

TEST_F(Tiles, CookedApartWithOnePrecisionTheyMeetExactlyAtFullDetail) {
  const auto border = edgesAt(kBorder, tile(kBorder - 1, false).cut(0));
  EXPECT_EQ(border.size(), kSide);
  EXPECT_EQ(edgesAt(kBorder, tile(kBorder, false).cut(0)), border);
}

TEST_F(Tiles, WithLockedBordersTheyMeetAtEveryLevel) {
  const std::array tiles{tile(kBorder - 1, true), tile(kBorder, true)};
  const auto border = edgesAt(kBorder, tiles[0].cut(0));
  ASSERT_EQ(border.size(), kSide);
  for (const Cooked& cooked : tiles) {
    for (const float error : cooked.errors()) {
      const auto edges = edgesAt(kBorder, cooked.cut(error));
      EXPECT_TRUE(edges == border) << edges.size() << " edges at an error of " << error;
    }
    EXPECT_LE(cooked.cut(INFINITY).size(), 8 * kSide) << "the inside still reduces";
  }
}

}  // namespace
}  // namespace vgeo::test
