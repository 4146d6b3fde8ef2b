// Broadleaf trees: four generations of branches as closed tubes. The tree has cards with a sprig of leaves along the
// last generation, all in one mesh. The oak has placements of a twig there.
#include <cmath>

#include "kit.h"

namespace vgeo::samples {
namespace {

constexpr uint64_t kDefaultTriangles = 30'000;
constexpr uint32_t kBark = 0;
constexpr uint32_t kLeaves = 1;
constexpr uint32_t kMaskSideWithoutTextures = 64;
constexpr double kWoodShare = 0.25;
/// The cards' area, whatever their number, so that the crown is as dense at every triangle count.
constexpr double kCardAreaSquareMetres = 620;
constexpr glm::vec3 kCrownCentre{0, 4.9F, 0};
constexpr float kCrownRadiusMetres = 3.4F;

struct Generation {
  uint32_t children;
  float firstChildAt;  ///< Along the branch.
  float childLength;   ///< Over the branch's.
  uint32_t sides;      ///< With `rings`, the tube at a detail of 1.
  uint32_t rings;
};

constexpr std::array<Generation, 4> kGenerations{
    {{13, 0.42F, 0.56F, 16, 20}, {5, 0.35F, 0.48F, 8, 9}, {4, 0.3F, 0.55F, 5, 5}, {0, 0, 0, 3, 3}}};

struct Branch {
  Curve curve;
  float radius = 0;
  size_t generation = 0;

  [[nodiscard]] float radiusAt(float t) const {
    const float flare = generation == 0 ? std::max(0.F, 1 - 7 * t) : 0;
    return radius * (1 - 0.8F * t + 0.7F * flare * flare);
  }
};

/// Generation by generation.
std::vector<Branch> growBranches(Random& random) {
  const glm::vec3 lean = random.inBall() * glm::vec3(0.6F, 0, 0.6F);
  std::vector<Branch> branches{{.curve = {-0.2F * kUp, 2.6F * kUp + lean, 5.2F * kUp - 0.5F * lean}, .radius = 0.27F}};
  for (size_t index = 0; index < branches.size(); ++index) {
    const Branch parent = branches[index];
    const Generation& generation = kGenerations[parent.generation];
    const float firstAngle = random.between(0, kTurn);
    for (uint32_t child = 0; child < generation.children; ++child) {
      const float order = static_cast<float>(child) / (generation.children - 1);
      const float t = glm::mix(generation.firstChildAt, 0.97F, order);
      const glm::vec3 axis = parent.curve.direction(t);
      const glm::vec3 turn = heading(firstAngle + kGoldenAngle * child);
      const glm::vec3 outward = anyAcross(axis) * turn.x + glm::cross(anyAcross(axis), axis) * turn.z;
      // Low branches spread and are long; the last carries on the parent's line.
      const glm::vec3 direction = glm::normalize(glm::mix(outward, axis, 0.15F + 0.55F * order * order));
      const float length = glm::distance(parent.curve.start, parent.curve.end) * generation.childLength *
                           (1 - 0.25F * order) * random.between(0.85F, 1.15F);
      const glm::vec3 start = parent.curve.at(t);
      const glm::vec3 bend = kUp * 0.22F + random.inBall() * 0.25F;
      branches.push_back({{start, start + direction * length * 0.55F, start + (direction + bend) * length},
                          parent.radiusAt(t) * 0.6F,
                          parent.generation + 1});
    }
  }
  return branches;
}

void addWood(SourceMesh& mesh, std::span<const Branch> branches, double triangles) {
  double trianglesAtUnitDetail = 0;
  for (const Branch& branch : branches) {
    trianglesAtUnitDetail += 2 * kGenerations[branch.generation].sides * kGenerations[branch.generation].rings;
  }
  const double detail = std::sqrt(triangles / trianglesAtUnitDetail);
  for (const Branch& branch : branches) {
    const Generation& generation = kGenerations[branch.generation];
    if (branch.generation > 0 && generation.sides * detail < 2) continue;
    std::vector<Ring> rings(atLeast(2, generation.rings * detail));
    for (size_t i = 0; i < rings.size(); ++i) {
      const float t = static_cast<float>(i) / (rings.size() - 1);
      rings[i] = {branch.curve.at(t), branch.curve.direction(t), branch.radiusAt(t), glm::vec3(0.7F)};
    }
    addTube(mesh, rings, atLeast(3, generation.sides * detail), kBark, 0.13F);
  }
}

void addCard(SourceMesh& mesh, const Branch& twig, float sideMetres, Random& random) {
  glm::vec3 stalk = twig.curve.at(random.between(0.15F, 1));
  stalk += random.inBall() * 0.33F;
  // Leaves turn to the light, and those deep in the crown are darker.
  const glm::vec3 outward = (stalk - kCrownCentre) / kCrownRadiusMetres;
  const glm::vec3 normal = glm::normalize(outward * 0.9F + kUp * 0.7F + random.direction() * 0.8F);
  const glm::vec3 turn = heading(random.between(0, kTurn));
  const glm::vec3 right = (anyAcross(normal) * turn.x + glm::cross(anyAcross(normal), normal) * turn.z) * sideMetres;
  const glm::vec3 up = glm::cross(normal, right);
  const float light = glm::mix(0.45F, 1.F, glm::smoothstep(0.3F, 1.F, glm::length(outward)));
  const glm::vec3 tint = glm::mix(glm::vec3(0.6F, 0.8F, 0.8F), glm::vec3(1), random.between(0, 1)) * light;

  const auto first = static_cast<uint32_t>(mesh.positions.size());
  for (const glm::vec2 uv : {glm::vec2(0, 1), glm::vec2(1, 1), glm::vec2(0, 0), glm::vec2(1, 0)}) {
    addVertex(mesh, stalk + right * (uv.x - 0.5F) + up * (0.7F - uv.y), tint);
    mesh.uvSets[0].push_back(uv);
  }
  addGrid(mesh, first, 2, 2, kLeaves);
}

/// Seven pale leaves on a stalk. The material gives them their hue.
glm::vec4 paintSprig(glm::vec2 uv) {
  struct Leaf {
    glm::vec2 base;
    glm::vec2 tip;
  };
  static constexpr std::array<Leaf, 4> kRightHalf{{{{0, 0.54F}, {0, 0.99F}},
                                                   {{0, 0.5F}, {0.38F, 0.82F}},
                                                   {{0, 0.31F}, {0.48F, 0.5F}},
                                                   {{0, 0.14F}, {0.44F, 0.14F}}}};
  const glm::vec2 point(std::abs(uv.x - 0.5F), 1 - uv.y);
  for (const Leaf& leaf : kRightHalf) {
    const glm::vec2 axis = leaf.tip - leaf.base;
    const float along = glm::dot(point - leaf.base, axis) / glm::dot(axis, axis);
    const float across = std::abs(glm::dot(point - leaf.base, glm::normalize(glm::vec2(-axis.y, axis.x))));
    if (across >= 0.42F * along * (1 - along)) continue;
    const bool onVein = across < 0.005F || glm::fract(6 * along - 14 * across) < 0.09F;
    return {glm::vec3(onVein ? 1 : 0.8F + 0.12F * along), 1};
  }
  // Clear texels keep the leaves' colour, which filtering would otherwise darken.
  return {glm::vec3(0.86F), point.x < 0.009F && point.y < 0.6F ? 1 : 0};
}

/// About 0.8 m long, along +Z: a stalk, and folded leaves of four triangles that face roughly +Y.
SourceMesh makeTwig(double triangles, Random& random) {
  /// Whatever their number, so that the crown is as dense at every triangle count.
  constexpr double kLeafAreaSquareMetres = 0.42;
  const Curve stalk{{0, 0, 0}, {0, 0.08F, 0.4F}, {0, 0, 0.7F}};
  SourceMesh mesh;
  const std::array rings{Ring{stalk.start, stalk.direction(0), 0.012F}, Ring{stalk.end, stalk.direction(1), 0.004F}};
  addTube(mesh, rings, 3, kBark);
  const uint32_t leaves = atLeast(1, (triangles - static_cast<double>(mesh.triangleCount())) / 4);
  // A leaf's area is 0.4 times the square of its length.
  const auto length = static_cast<float>(std::min(std::sqrt(kLeafAreaSquareMetres / leaves / 0.4), 0.5));
  for (uint32_t leaf = 0; leaf < leaves; ++leaf) {
    const glm::vec3 offset = random.inBall() * glm::vec3(0.33F, 0.18F, 0.2F);
    const glm::vec3 root = stalk.at(random.between(0.25F, 1)) + offset;
    const glm::vec3 along = offset * glm::vec3(1, 0.3F, 1) + glm::vec3(0, -0.03F, 0.1F);
    const Frame frame = pointing(root, along, kUp + random.inBall() * 0.7F).scaled(glm::vec3(length));
    const glm::vec3 tint = glm::mix(glm::vec3(0.5F, 0.65F, 0.7F), glm::vec3(1), random.between(0, 1));
    const uint32_t base = addVertex(mesh, frame.origin, tint * 0.8F);
    const uint32_t tip = addVertex(mesh, frame.at({0, 0, 1}), tint);
    for (const float side : {-1.F, 1.F}) {
      const uint32_t near = addVertex(mesh, frame.at({0.26F * side, 0.08F, 0.25F}), tint);
      const uint32_t far = addVertex(mesh, frame.at({0.3F * side, 0.08F, 0.68F}), tint);
      addTriangle(mesh, side < 0 ? std::array{base, near, far} : std::array{base, far, near}, kLeaves);
      addTriangle(mesh, side < 0 ? std::array{base, far, tip} : std::array{base, tip, far}, kLeaves);
    }
  }
  return mesh;
}

}  // namespace

SourceScene makeOak(const Options& options) {
  constexpr uint64_t kDefaultOakTriangles = 4000;
  constexpr double kTwigShare = 0.08;
  constexpr uint32_t kTwigsPerBranch = 3;
  const auto triangles = static_cast<double>(options.triangles != 0 ? options.triangles : kDefaultOakTriangles);
  Random random(options.seed);
  const std::vector<Branch> branches = growBranches(random);
  const auto isLast = [](const Branch& branch) { return branch.generation + 1 == kGenerations.size(); };
  const auto firstTwig = std::ranges::find_if(branches, isLast);

  Material leaves = makeMaterial("leaves", {0.17F, 0.35F, 0.045F}, 0.6F);
  leaves.doubleSided = true;
  SourceScene scene{.materials = {makeMaterial("bark", {0.2F, 0.13F, 0.085F}, 0.9F), leaves}};
  SourceMesh wood;
  addWood(wood, {branches.begin(), firstTwig}, triangles * (1 - kTwigShare));
  placePart(scene, addPart(scene, "trunk", std::move(wood)), {});

  const uint32_t twig = addPart(scene, "twig", makeTwig(triangles * kTwigShare, random));
  for (const Branch& branch : std::span(firstTwig, branches.end())) {
    for (uint32_t i = 0; i < kTwigsPerBranch; ++i) {
      const glm::vec3 along = branch.curve.direction(0.5F) + random.direction() * 0.9F;
      // Leaves turn to the light.
      const glm::vec3 up = kUp + (branch.curve.end - kCrownCentre) / kCrownRadiusMetres;
      placePart(scene, twig, pointing(branch.curve.start, along, up).scaled(glm::vec3(random.between(0.9F, 1.4F))));
    }
  }
  return scene;
}

SourceScene makeTree(const Options& options) {
  const auto triangles = static_cast<double>(options.triangles != 0 ? options.triangles : kDefaultTriangles);
  Random random(options.seed);
  const std::vector<Branch> branches = growBranches(random);

  SourceMesh mesh;
  addWood(mesh, branches, triangles * kWoodShare);
  mesh.uvSets.emplace_back(mesh.positions.size(), glm::vec2(0));
  std::vector<Branch> twigs = branches;
  std::erase_if(twigs, [](const Branch& branch) { return branch.generation + 1 < kGenerations.size(); });
  const uint32_t cards = atLeast(1, (triangles - mesh.triangleCount()) / 2);
  const auto sideMetres = static_cast<float>(std::min(std::sqrt(kCardAreaSquareMetres / cards), 1.5));
  for (uint64_t card = 0; card < cards; ++card) addCard(mesh, twigs[card * twigs.size() / cards], sideMetres, random);

  Material leaves = makeMaterial("leaves", {0.25F, 0.47F, 0.06F}, 0.6F);
  leaves.alphaMode = AlphaMode::Mask;
  leaves.doubleSided = true;
  leaves.baseColourTexture = {.image = 0, .wrapU = Wrap::Clamp, .wrapV = Wrap::Clamp};
  SourceScene scene = makeScene("tree", std::move(mesh), {makeMaterial("bark", {0.2F, 0.13F, 0.085F}, 0.9F), leaves});
  const uint32_t side = options.textureSide != 0 ? options.textureSide : kMaskSideWithoutTextures;
  scene.images.push_back(paintImage("leaves.png", side, paintSprig));
  return scene;
}

}  // namespace vgeo::samples
