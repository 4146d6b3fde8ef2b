// A boulder: a cube's six grids blown up to a sphere, cut by random planes and roughened. Each face is a UV island.
#include <bit>
#include <cmath>
#include <map>

#include "modelling.h"

namespace vgeo::samples {
namespace {

constexpr uint64_t kDefaultTriangles = 100'000;
constexpr int kFacets = 22;
constexpr glm::vec3 kProportions{1.15F, 0.8F, 0.95F};
/// The centre's height. The rest is sunk into the ground.
constexpr float kCentreHeightMetres = 0.45F;
/// The islands lie in 3 by 2 cells, and take this share of a cell's side. The rest is painted too, for filtering.
constexpr float kIslandShare = 0.9F;
constexpr glm::vec2 kCells{3, 2};

/// right x up points outward.
struct Face {
  glm::ivec3 right;
  glm::ivec3 up;
  glm::ivec3 outward;
};

constexpr std::array<Face, 6> kFaces{{{{0, 0, -1}, {0, 1, 0}, {1, 0, 0}},
                                      {{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}},
                                      {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
                                      {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
                                      {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                      {{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}}};

/// The direction through a point of the cube, warped so that cells come out nearly equal.
glm::vec3 toSphere(glm::vec3 onCube) { return glm::normalize(onCube * (0.75F + 0.25F * onCube * onCube)); }

class Shape {
 public:
  Shape(uint32_t seed, uint32_t cellsPerSide)
      : roughness_{.seed = seed, .octaves = std::max(2, static_cast<int>(std::bit_width(cellsPerSide)) - 1)} {
    Random random(seed);
    for (glm::vec3& facet : facets_) {
      facet = random.direction();
      facet /= random.between(0.72F, 1);
    }
  }

  [[nodiscard]] glm::vec3 position(glm::vec3 direction) const {
    // A 32-norm of the planes' inverse distances: nearly their maximum, with worn edges.
    float sum = 0.05F;
    for (const glm::vec3& facet : facets_) {
      float power = std::max(glm::dot(facet, direction), 0.25F);
      for (int i = 0; i < 5; ++i) power *= power;
      sum += power;
    }
    for (int i = 0; i < 5; ++i) sum = std::sqrt(sum);
    const float radius = 1 / sum + 0.075F * noise(direction * 1.9F, roughness_);
    return direction * radius * kProportions + kUp * kCentreHeightMetres;
  }

 private:
  std::array<glm::vec3, kFacets> facets_{};  ///< Each plane's normal over its distance.
  Fractal roughness_;
};

/// Calls visit(face, column, row, lattice) for each vertex in order. Faces that share a vertex give the same lattice.
void forEachVertex(int cells, const std::function<void(size_t, int, int, glm::ivec3)>& visit) {
  for (size_t index = 0; index < kFaces.size(); ++index) {
    const Face& face = kFaces[index];
    for (int row = 0; row <= cells; ++row) {
      for (int column = 0; column <= cells; ++column) {
        visit(index, column, row,
              face.outward * cells + face.right * (2 * column - cells) + face.up * (2 * row - cells));
      }
    }
  }
}

void shareNormalsAcrossSeams(SourceMesh& mesh, int cells) {
  std::map<std::array<int, 3>, std::vector<size_t>> copiesAt;
  size_t vertex = 0;
  forEachVertex(cells, [&](size_t, int column, int row, glm::ivec3 lattice) {
    if (column % cells == 0 || row % cells == 0) copiesAt[{lattice.x, lattice.y, lattice.z}].push_back(vertex);
    ++vertex;
  });
  for (const auto& [lattice, copies] : copiesAt) {
    glm::vec3 sum(0);
    for (const size_t copy : copies) sum += mesh.normals[copy];
    for (const size_t copy : copies) mesh.normals[copy] = sum;
  }
}

void addUvsAndTangents(SourceMesh& mesh, int cells) {
  std::vector<glm::vec2>& uvs = mesh.uvSets.emplace_back();
  uvs.reserve(mesh.positions.size());
  mesh.tangents.reserve(mesh.positions.size());
  forEachVertex(cells, [&](size_t face, int column, int row, glm::ivec3) {
    const size_t vertex = uvs.size();
    const glm::vec2 within = glm::vec2(column, cells - row) / static_cast<float>(cells) - 0.5F;
    uvs.push_back((glm::vec2(face % 3, face >= 3) + 0.5F + within * kIslandShare) / kCells);
    const glm::vec3 along =
        mesh.positions[vertex + (column < cells ? 1 : 0)] - mesh.positions[vertex - (column > 0 ? 1 : 0)];
    const glm::vec3 normal = mesh.normals[vertex];
    mesh.tangents.emplace_back(glm::normalize(along - normal * glm::dot(along, normal)), 1);
  });
}

/// The direction that a texel shows, or would show if it lay `nudge` further right and up on its face.
glm::vec3 directionAt(glm::vec2 uv, glm::vec2 nudge = glm::vec2(0)) {
  const glm::vec2 cell = glm::floor(uv * kCells);
  const glm::vec2 within = (uv * kCells - cell - 0.5F) * glm::vec2(2, -2) / kIslandShare + nudge;
  const Face& face = kFaces[static_cast<size_t>(cell.x + 3 * cell.y)];
  return toSphere(glm::vec3(face.outward) + glm::vec3(face.right) * within.x + glm::vec3(face.up) * within.y);
}

glm::vec4 stoneColour(glm::vec3 direction, uint32_t seed) {
  const float strata = noise(direction * glm::vec3(1.2F, 6, 1.2F), {.seed = seed + 1, .octaves = 3});
  const float grain = noise(direction * 14.F, {.seed = seed + 2, .octaves = 3, .gain = 0.8F});
  const glm::vec3 stone = glm::mix(glm::vec3(0.5F, 0.49F, 0.48F), glm::vec3(0.64F, 0.6F, 0.54F), 0.5F + 0.6F * strata);
  const float damp = noise(direction * 2.3F, {.seed = seed + 3, .octaves = 4, .gain = 0.65F}) + 0.45F * direction.y;
  return {glm::mix(stone, glm::vec3(0.38F, 0.45F, 0.2F), glm::smoothstep(0.42F, 0.7F, damp)) * (1 + 0.13F * grain), 1};
}

glm::vec4 stoneNormal(glm::vec2 uv, uint32_t seed) {
  constexpr float kNudge = 0.004F;
  const auto height = [&](glm::vec2 nudge) {
    return 0.012F * noise(directionAt(uv, nudge) * 14.F, {.seed = seed + 2, .octaves = 3});
  };
  const glm::vec2 slope = (glm::vec2(height({kNudge, 0}), height({0, kNudge})) - height({0, 0})) / kNudge;
  return {glm::normalize(glm::vec3(-slope, 1)) * 0.5F + 0.5F, 1};
}

void addTextures(SourceScene& scene, const Options& options) {
  scene.images.push_back(paintImage("rock_colour.png", options.textureSide,
                                    [&](glm::vec2 uv) { return stoneColour(directionAt(uv), options.seed); }));
  scene.images.push_back(
      paintImage("rock_normal.png", options.textureSide, [&](glm::vec2 uv) { return stoneNormal(uv, options.seed); }));
  Material& stone = scene.materials[0];
  stone.baseColour = {1, 1, 1, 1};
  stone.baseColourTexture.image = 0;
  stone.normalTexture.image = 1;
}

}  // namespace

SourceScene makeRock(const Options& options) {
  const uint32_t cells = atLeast(1, std::sqrt((options.triangles != 0 ? options.triangles : kDefaultTriangles) / 12.));
  const uint32_t faceVertices = (cells + 1) * (cells + 1);
  const Shape shape(options.seed, cells);

  SourceMesh mesh;
  mesh.positions.reserve(size_t{6} * faceVertices);
  mesh.indices.reserve(size_t{36} * cells * cells);
  mesh.materials.reserve(size_t{12} * cells * cells);
  forEachVertex(cells, [&](size_t, int, int, glm::ivec3 lattice) {
    mesh.positions.push_back(shape.position(toSphere(glm::vec3(lattice) / static_cast<float>(cells))));
  });
  for (uint32_t face = 0; face < kFaces.size(); ++face) addGrid(mesh, face * faceVertices, cells + 1, cells + 1, 0);
  mesh.normals = sumNormals(mesh);
  shareNormalsAcrossSeams(mesh, cells);

  SourceScene scene = makeScene("rock", std::move(mesh), {makeMaterial("stone", {0.29F, 0.27F, 0.24F}, 0.85F)});
  if (options.textureSide != 0) {
    addUvsAndTangents(scene.meshes[0], cells);
    addTextures(scene, options);
  }
  return scene;
}

}  // namespace vgeo::samples
