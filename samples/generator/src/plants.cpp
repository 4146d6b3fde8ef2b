// The plants that are made of opaque blades: a potted palm and a clump of grass.
#include <cmath>

#include "modelling.h"

namespace vgeo::samples {
namespace {

constexpr uint64_t kDefaultPalmTriangles = 16'000;
constexpr uint64_t kDefaultGrassTriangles = 2'100;
constexpr uint32_t kPot = 0;
constexpr uint32_t kStem = 1;
constexpr uint32_t kLeaflets = 2;
constexpr uint32_t kFronds = 20;
constexpr float kSoilHeightMetres = 0.52F;

/// In the palm's functions, `detail` is 1 at the default size, and the triangles grow with its square.
void addPot(SourceMesh& mesh, double detail) {
  constexpr glm::vec3 kClay{0.5F, 0.17F, 0.08F};
  constexpr glm::vec3 kSoil{0.05F, 0.035F, 0.025F};
  // Radius and height, from the foot up the outside, over the rim and down to the soil.
  constexpr std::array<glm::vec2, 11> kProfile{{{0.23F, 0},
                                                {0.25F, 0.02F},
                                                {0.33F, 0.25F},
                                                {0.365F, 0.48F},
                                                {0.4F, 0.49F},
                                                {0.41F, 0.53F},
                                                {0.4F, 0.59F},
                                                {0.36F, 0.6F},
                                                {0.345F, 0.58F},
                                                {0.34F, kSoilHeightMetres},
                                                {0.33F, kSoilHeightMetres}}};
  const uint32_t steps = atLeast(1, 2 * detail);
  std::vector<Ring> rings;
  for (size_t corner = 0; corner + 1 < kProfile.size(); ++corner) {
    for (uint32_t step = 0; step < steps; ++step) {
      const glm::vec2 point = glm::mix(kProfile[corner], kProfile[corner + 1], static_cast<float>(step) / steps);
      rings.push_back({.centre = kUp * point.y, .radius = point.x, .colour = kClay});
    }
  }
  rings.push_back({.centre = kUp * kSoilHeightMetres, .radius = kProfile.back().x, .colour = kSoil});
  addTube(mesh, rings, atLeast(4, 40 * detail), kPot);
}

void addPalmTrunk(SourceMesh& mesh, const Curve& trunk, double detail) {
  constexpr float kLeafScars = 12;
  std::vector<Ring> rings(atLeast(2, 49 * detail));
  for (size_t i = 0; i < rings.size(); ++i) {
    const float t = static_cast<float>(i) / (rings.size() - 1);
    const float scar = glm::fract(t * kLeafScars);
    rings[i] = {trunk.at(t), trunk.direction(t), 0.095F - 0.03F * t + 0.016F * scar,
                glm::vec3(0.22F, 0.14F, 0.07F) * (0.55F + 0.7F * scar)};
  }
  addTube(mesh, rings, atLeast(3, 16 * detail), kStem, 0.06F);
}

void addRachis(SourceMesh& mesh, const Curve& frond, double detail) {
  std::vector<Ring> rings(atLeast(2, 12 * detail));
  for (size_t i = 0; i < rings.size(); ++i) {
    const float t = static_cast<float>(i) / (rings.size() - 1);
    rings[i] = {frond.at(t), frond.direction(t), glm::mix(0.014F, 0.003F, t), {0.2F, 0.27F, 0.05F}};
  }
  addTube(mesh, rings, atLeast(3, 4 * detail), kStem);
}

void addLeaflets(SourceMesh& mesh, const Curve& frond, uint32_t pairs, uint32_t segments, Random& random) {
  const glm::vec3 sideways = glm::normalize(glm::cross(frond.end - frond.start, kUp));
  const glm::vec3 green =
      glm::mix(glm::vec3(0.04F, 0.16F, 0.03F), glm::vec3(0.12F, 0.28F, 0.04F), random.between(0, 1));
  for (uint32_t leaflet = 0; leaflet < 2 * pairs; ++leaflet) {
    const float order = (leaflet + 0.5F) / (2 * pairs);
    const float t = glm::mix(0.2F, 1.F, order);
    const glm::vec3 along = frond.direction(t);
    const glm::vec3 above = glm::cross(sideways, along);
    const glm::vec3 direction = glm::normalize(sideways * (leaflet % 2 == 0 ? 1.F : -1.F) + above * 0.35F +
                                               along * (0.35F + 1.5F * order * order) + random.inBall() * 0.12F);
    const float length = (0.2F + order * (1 - order)) * random.between(0.9F, 1.1F);
    const glm::vec3 root = frond.at(t);
    addBlade(mesh,
             {.spine = {root, root + direction * length * 0.6F, root + (direction - 0.35F * kUp) * length},
              .halfWidth = glm::normalize(glm::cross(direction, above)) * std::min(0.5F / pairs, 0.1F),
              .segments = segments,
              .rootColour = green,
              .tipColour = green * glm::vec3(1.7F, 1.35F, 1)},
             kLeaflets);
  }
}

Material makeBladeMaterial(std::string name) {
  Material material = makeMaterial(std::move(name), glm::vec3(1), 0.55F);
  material.doubleSided = true;
  return material;
}

}  // namespace

SourceScene makePalm(const Options& options) {
  const auto triangles = static_cast<double>(options.triangles != 0 ? options.triangles : kDefaultPalmTriangles);
  const double detail = std::sqrt(triangles / kDefaultPalmTriangles);
  Random random(options.seed);
  const glm::vec3 lean = random.inBall() * glm::vec3(0.12F, 0, 0.12F);
  const Curve trunk{kUp * (kSoilHeightMetres - 0.05F), kUp * 1.05F - lean, kUp * 1.55F + lean};

  SourceMesh mesh;
  addPot(mesh, detail);
  addPalmTrunk(mesh, trunk, detail);
  std::array<Curve, kFronds> fronds;
  for (uint32_t i = 0; i < kFronds; ++i) {
    // Old fronds lie low and droop; young ones stand in the middle.
    const float youth = static_cast<float>(i) / (kFronds - 1);
    const glm::vec3 outward = heading(kGoldenAngle * i + random.between(-0.2F, 0.2F));
    const float reach = glm::mix(1.3F, 0.35F, youth * youth) * random.between(0.9F, 1.1F);
    const glm::vec3 root = trunk.at(glm::mix(0.88F, 0.99F, youth));
    fronds[i] = {root, root + outward * reach * 0.45F + kUp * glm::mix(0.4F, 0.95F, youth),
                 root + outward * reach + kUp * glm::mix(-0.3F, 1.1F, youth)};
    addRachis(mesh, fronds[i], detail);
  }
  const uint32_t segments = atLeast(1, 4 * detail);
  const uint32_t pairs = atLeast(2, (triangles - mesh.triangleCount()) / (2 * kFronds * (2 * segments - 1)));
  for (const Curve& frond : fronds) addLeaflets(mesh, frond, pairs, segments, random);
  return makeScene("palm", std::move(mesh),
                   {makeMaterial("pot", glm::vec3(1), 0.8F), makeMaterial("stem", glm::vec3(1), 0.8F),
                    makeBladeMaterial("leaflets")});
}

SourceScene makeGrass(const Options& options) {
  constexpr uint32_t kSegments = 4;
  /// The blades' widths add up to this, whatever their number.
  constexpr float kSummedHalfWidthMetres = 1.9F;
  const uint64_t triangles = options.triangles != 0 ? options.triangles : kDefaultGrassTriangles;
  const uint32_t blades = atLeast(1, triangles / (2. * kSegments - 1));
  const float halfWidthMetres = glm::clamp(kSummedHalfWidthMetres / blades, 0.001F, 0.03F);

  Random random(options.seed);
  SourceMesh mesh;
  for (uint32_t blade = 0; blade < blades; ++blade) {
    const float fromCentre = std::sqrt((blade + 0.5F) / blades);
    const float angle = random.between(0, kTurn);
    const glm::vec3 root = heading(angle) * fromCentre * 0.24F;
    const glm::vec3 outward = heading(angle + random.between(-1, 1));
    const float height = random.between(0.3F, 0.68F) * (1 - 0.3F * fromCentre);
    const float droop = (0.25F + fromCentre) * random.between(0.2F, 0.8F);
    const glm::vec3 tip = glm::mix(glm::vec3(0.15F, 0.33F, 0.04F), glm::vec3(0.38F, 0.46F, 0.1F), random.between(0, 1));
    addBlade(mesh,
             {.spine = {root, root + (kUp * 0.8F + outward * droop * 0.2F) * height,
                        root + (kUp * (1 - 0.3F * droop) + outward * droop) * height},
              .halfWidth = glm::cross(outward, kUp) * halfWidthMetres,
              .segments = kSegments,
              .rootColour = {0.05F, 0.13F, 0.02F},
              .tipColour = tip},
             0);
  }
  return makeScene("grass", std::move(mesh), {makeBladeMaterial("grass")});
}

}  // namespace vgeo::samples
