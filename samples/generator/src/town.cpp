// A level with a node tree and extras, as an artist would export it for a game.
#include <cmath>
#include <glm/gtc/matrix_transform.hpp>

#include "kit.h"
#include "scene/transform.h"

namespace vgeo::samples {
namespace {

constexpr float kSquareHalfMetres = 19;
constexpr float kMeadowHalfMetres = 400;
constexpr float kPavingTileMetres = 3;
constexpr int kCobblesPerTile = 12;
/// From the middle of a house's door to its hinges.
constexpr double kDoorHalfWidthMetres = 0.5;

/// The paving at one point. It repeats with the UVs.
struct Cobble {
  float heightMetres = 0;
  float shade = 0;    ///< The same all over one stone, from -1 to 1.
  float stone = 0;    ///< 0 in a joint, and 1 on a stone.
  float wetness = 0;  ///< 1 in a puddle.
};

Cobble cobbleAt(glm::vec2 uv, uint32_t seed) {
  const glm::vec2 point = uv * static_cast<float>(kCobblesPerTile);
  const float row = std::floor(point.y);
  const float along = point.x + row / 2;
  const glm::vec2 fromMiddle = glm::abs(glm::fract(glm::vec2(along, point.y)) - 0.5F);
  const float toEdge = 0.5F - glm::length(glm::max(fromMiddle - 0.28F, 0.F)) - 0.28F;
  const glm::ivec2 cell = (glm::ivec2(std::floor(along), row) + kCobblesPerTile) % kCobblesPerTile;
  const float grain = noise(glm::vec3(uv * 32.F, 0.5F), {.seed = seed, .octaves = 3, .period = 32});
  const float damp = noise(glm::vec3(uv * 2.F, 0.5F), {.seed = seed + 1, .octaves = 3, .period = 2});
  return {.heightMetres = 0.02F * glm::smoothstep(0.02F, 0.22F, toEdge) + 0.002F * grain,
          .shade = Random(seed + cell.x + kCobblesPerTile * cell.y).between(-1, 1),
          .stone = glm::smoothstep(0.03F, 0.07F, toEdge),
          .wetness = glm::smoothstep(0.F, 0.3F, damp)};
}

SourceScene makePaving(const Options& options) {
  SourceMesh mesh;
  mesh.uvSets.resize(1);
  for (const glm::vec2 corner : {glm::vec2(-1, 1), glm::vec2(1, 1), glm::vec2(-1, -1), glm::vec2(1, -1)}) {
    addVertex(mesh, glm::vec3(corner.x, 0, corner.y) * kSquareHalfMetres, glm::vec3(1));
    mesh.uvSets[0].push_back(corner * kSquareHalfMetres / kPavingTileMetres);
  }
  addGrid(mesh, 0, 2, 2, 0);
  Material cobbles = makeMaterial("cobbles", glm::vec3(1), 1);
  cobbles.baseColourTexture.image = 0;
  cobbles.normalTexture.image = 1;
  cobbles.metallicRoughnessTexture.image = cobbles.occlusionTexture.image = 2;
  SourceScene scene = makeScene("paving", std::move(mesh), {cobbles});

  const uint32_t side = std::max(options.textureSide, 4U);
  const auto at = [&](glm::vec2 uv) { return cobbleAt(uv, options.seed); };
  scene.images.push_back(paintImage("colour.png", side, [&](glm::vec2 uv) {
    const Cobble cobble = at(uv);
    const glm::vec3 stone = glm::vec3(0.6F, 0.57F, 0.53F) + cobble.shade * glm::vec3(0.08F, 0.07F, 0.05F);
    return glm::vec4(glm::mix(glm::vec3(0.33F, 0.3F, 0.24F), stone, cobble.stone) * (1 - 0.12F * cobble.wetness), 1);
  }));
  scene.images.push_back(paintImage("normal.png", side, [&](glm::vec2 uv) {
    const float step = 1.F / side;
    const auto rise = [&](glm::vec2 way) {
      return at(uv + way * step).heightMetres - at(uv - way * step).heightMetres;
    };
    // A normal map's Y points up the image, where V falls.
    const glm::vec3 normal(-rise({1, 0}), rise({0, 1}), 2 * step * kPavingTileMetres);
    return glm::vec4(glm::normalize(normal) / 2.F + 0.5F, 1);
  }));
  scene.images.push_back(paintImage("finish.png", side, [&](glm::vec2 uv) {
    const Cobble cobble = at(uv);
    return glm::vec4(glm::mix(0.5F, 1.F, cobble.stone), glm::mix(0.9F, 0.35F, cobble.wetness * cobble.stone), 0, 1);
  }));
  return scene;
}

/// A frame of grass around the paving.
SourceScene makeMeadow() {
  SourceMesh mesh;
  for (const float half : {kMeadowHalfMetres, kSquareHalfMetres}) {
    for (const glm::vec2 corner :
         {glm::vec2(-1, 1), glm::vec2(1, 1), glm::vec2(1, -1), glm::vec2(-1, -1), glm::vec2(-1, 1)}) {
      addVertex(mesh, glm::vec3(corner.x, 0, corner.y) * half, glm::vec3(1));
    }
  }
  addGrid(mesh, 0, 5, 2, 0);
  return makeScene("meadow", std::move(mesh), {makeMaterial("grass", {0.12F, 0.2F, 0.04F}, 1)});
}

glm::dmat4 standing(glm::dvec2 point, double yawDegrees, double scale = 1) {
  const glm::dmat4 moved = glm::translate(glm::dmat4(1), {point.x, 0, point.y});
  return glm::scale(glm::rotate(moved, glm::radians(yawDegrees), {0, 1, 0}), glm::dvec3(scale));
}

class Town {
 public:
  /// A model whose meshes are the town's.
  struct Model {
    std::string name;
    std::vector<Placement> placements;
  };

  Model adopt(const std::string& name, SourceScene sample) {
    return {name, adoptSample(scene_, name, std::move(sample))};
  }

  uint32_t addNode(std::string name, uint32_t parent, const glm::dmat4& matrix, std::string extras = {}) {
    scene_.nodes.push_back({std::move(name), parent, toTransform(matrix), std::move(extras)});
    return static_cast<uint32_t>(scene_.nodes.size() - 1);
  }

  /// One node, with a child for each placement. A door hangs from a hinge between the two.
  void place(const Model& model, const glm::dmat4& matrix) {
    const uint32_t group = addNode(model.name, kNone, matrix);
    for (const Placement& part : model.placements) {
      const glm::dmat4 placed = matrix * toMatrix(part.transform);
      uint32_t parent = group;
      if (part.name == kDoorNode) {
        parent = addNode("hinge", group, glm::translate(placed, {-kDoorHalfWidthMetres, 0, 0.05}),
                         R"({"swing_degrees":-75})");
      }
      scene_.placements.push_back({.name = part.name,
                                   .mesh = part.mesh,
                                   .transform = toTransform(placed),
                                   .node = addNode(part.name, parent, placed)});
    }
  }

  SourceScene take() && { return std::move(scene_); }

 private:
  SourceScene scene_;
};

SourceScene makeSwayingTree(const Options& options, const Float4& leafColour) {
  SourceScene tree = makeTree(options);
  tree.materials.back().baseColour = leafColour;
  tree.materials.back().extras = R"({"sway_metres":0.25})";
  return tree;
}

}  // namespace

SourceScene makeTown(const Options& options) {
  const auto variety = [&](uint32_t step) {
    return Options{options.seed + step, options.triangles, options.textureSide};
  };
  Town town;
  town.addNode("spawn", kNone, glm::translate(standing({3.5, 8}, 24), {0, 1.7, 0}));
  town.place(town.adopt("square", makePaving(options)), glm::dmat4(1));
  town.place(town.adopt("meadow", makeMeadow()), glm::dmat4(1));

  const Town::Model inn = town.adopt("inn", makeHouse(variety(0)));
  const Town::Model cottage = town.adopt("cottage", makeHouse(variety(1)));
  town.place(inn, standing({-4, -9}, 0));
  town.place(cottage, standing({-14, 2}, 90));
  town.place(cottage, standing({10, -13}, -20));

  const Town::Model green = town.adopt("lime", makeSwayingTree(variety(0), {0.25F, 0.47F, 0.06F, 1}));
  const Town::Model gold = town.adopt("maple", makeSwayingTree(variety(1), {0.95F, 0.5F, 0.05F, 1}));
  town.place(gold, standing({4, -3.5}, 0, 0.8));
  town.place(green, standing({-13, -9}, 70, 1.1));
  constexpr int kTreesAround = 24;
  Random random(options.seed);
  for (int tree = 0; tree < kTreesAround; ++tree) {
    const glm::vec3 point = heading(kTurn * tree / kTreesAround) * random.between(28, 42);
    town.place(tree % 5 == 0 ? gold : green, standing({point.x, point.z}, 100. * tree, random.between(1, 1.5F)));
  }

  const Town::Model rock = town.adopt("rock", makeRock(variety(0)));
  constexpr int kKerbStones = 9;
  for (int stone = 0; stone < kKerbStones; ++stone) {
    const glm::vec3 offset = heading(kTurn * stone / kKerbStones) * 1.1F;
    town.place(rock, standing({4 + offset.x, -3.5 + offset.z}, 100. * stone, random.between(0.3F, 0.42F)));
  }
  town.place(rock, standing({-4.5, 2.5}, 0, 0.7));
  return std::move(town).take();
}

}  // namespace vgeo::samples
