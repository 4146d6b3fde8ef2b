// A round garden: a path between potted palms, a pond, boulders, long grass, and trees behind. It faces +Z.
#include <cmath>

#include "kit.h"

namespace vgeo::samples {
namespace {

constexpr uint64_t kDefaultTriangles = 400'000;
constexpr float kRadiusMetres = 17;
constexpr float kPathHalfWidthMetres = 1.1F;
constexpr glm::vec3 kPondCentre{6.5F, 0, 5};
constexpr float kPondRadiusMetres = 4;
constexpr float kWaterLevelMetres = -0.3F;

// Shares of the triangles, for each mesh of a kind.
constexpr double kGroundShare = 0.3;
constexpr double kRockShare = 0.15;
constexpr double kTreeShare = 0.115;
constexpr double kPalmShare = 0.044;
constexpr double kGrassShare = 0.005;

/// The lie of the land. Points are horizontal: their Y is 0.
class Land {
 public:
  explicit Land(uint32_t seed) : seed_(seed) {}

  static glm::vec3 pathAt(float z) { return {-1.5F + 2.6F * heading(0.24F * z).z, 0, z}; }
  static float fromPath(glm::vec3 point) { return std::abs(point.x - pathAt(point.z).x); }
  /// 0 in the middle of the pond, and 1 at its bank.
  [[nodiscard]] float fromPond(glm::vec3 point) const {
    return glm::distance(point, kPondCentre) / kPondRadiusMetres + 0.2F * noise(point * 0.3F, {.seed = seed_ + 1});
  }

  [[nodiscard]] float height(glm::vec3 point) const {
    const float rise = 1.6F * glm::smoothstep(-2.F, kRadiusMetres, -point.z);
    const float lawn = 0.1F + rise + 0.35F * noise(point * 0.14F, {.seed = seed_, .octaves = 6, .gain = 0.45F});
    return glm::mix(-0.8F, lawn, glm::smoothstep(0.55F, 1.25F, fromPond(point)));
  }

  [[nodiscard]] glm::vec3 colour(glm::vec3 point) const {
    const float patches = noise(point * 0.45F, {.seed = seed_ + 2, .octaves = 5, .gain = 0.7F});
    const glm::vec3 turf =
        glm::mix(glm::vec3(0.06F, 0.15F, 0.02F), glm::vec3(0.17F, 0.27F, 0.04F), 0.5F + 0.5F * patches);
    const glm::vec3 gravel = glm::vec3(0.46F, 0.37F, 0.25F) * (1 + 0.15F * patches);
    const float offPath = glm::smoothstep(0.85F, 1.15F, fromPath(point) / kPathHalfWidthMetres + 0.15F * patches);
    return glm::mix(gravel, turf, offPath * glm::smoothstep(0.9F, 1.05F, fromPond(point)));
  }

 private:
  uint32_t seed_;
};

/// A square grid pressed into a disc, whose outer rows fold down into a bank of earth.
SourceScene makeGround(const Land& land, double triangles) {
  constexpr float kFoldAt = 0.9F;
  constexpr float kBankMetres = 2.2F;
  const uint32_t cells = atLeast(4, std::sqrt(triangles / 2));
  SourceMesh mesh;
  for (uint32_t x = 0; x <= cells; ++x) {
    for (uint32_t z = 0; z <= cells; ++z) {
      const glm::vec3 onSquare = glm::vec3(2.F * x / cells - 1, 0, 2.F * z / cells - 1);
      const float ring = std::max(std::abs(onSquare.x), std::abs(onSquare.z));
      const glm::vec3 outward = ring > 0 ? glm::normalize(onSquare) : onSquare;
      const float down = std::max(ring - kFoldAt, 0.F) / (1 - kFoldAt);
      const glm::vec3 point = outward * kRadiusMetres * std::min(ring / kFoldAt, 1.F);
      const glm::vec3 position = point + kUp * glm::mix(land.height(point), -kBankMetres, down);
      const float clods = noise(position * glm::vec3(0.6F, 1.6F, 0.6F), {.octaves = 4, .gain = 0.6F});
      const float earth = glm::smoothstep(0.F, 0.2F, down);
      addVertex(mesh, position + outward * (earth * (0.25F + 0.25F * clods) - down * down),
                glm::mix(land.colour(point), glm::vec3(0.17F, 0.1F, 0.055F) * (1 + 0.5F * clods), earth));
    }
  }
  addGrid(mesh, 0, cells + 1, cells + 1, 0);
  return makeScene("ground", std::move(mesh), {makeMaterial("soil", glm::vec3(1), 0.95F)});
}

SourceScene makeWater() {
  constexpr uint32_t kSides = 24;
  const glm::vec3 centre = kPondCentre + kUp * kWaterLevelMetres;
  SourceMesh mesh;
  addVertex(mesh, centre, {0.02F, 0.12F, 0.2F});
  for (uint32_t side = 0; side < kSides; ++side) {
    addVertex(mesh, centre + heading(kTurn * side / kSides) * kPondRadiusMetres * 1.3F, {0.12F, 0.36F, 0.36F});
    addTriangle(mesh, {0, 1 + side, 1 + (side + 1) % kSides}, 0);
  }
  return makeScene("pond", std::move(mesh), {makeMaterial("water", glm::vec3(1), 0.15F)});
}

class Garden {
 public:
  explicit Garden(const Options& options)
      : options_(options),
        triangles_(static_cast<double>(options.triangles != 0 ? options.triangles : kDefaultTriangles)),
        land_(options.seed),
        random_(options.seed) {}

  SourceScene grow() && {
    scene_.placements.push_back({"ground", adopt(makeGround(land_, triangles_ * kGroundShare))});
    scene_.placements.push_back({"pond", adopt(makeWater())});
    plantTrees();
    placePalms();
    placeRocks();
    sowGrass();
    return std::move(scene_);
  }

 private:
  /// Another seed's sample, with its share of the triangles.
  Options variety(double share) {
    const auto seed = options_.seed + static_cast<uint32_t>(scene_.meshes.size());
    return {.seed = seed, .triangles = atLeast(1, triangles_ * share), .textureSide = options_.textureSide};
  }

  /// Takes over a sample's mesh, materials and images, with names made unique. Returns the mesh's index.
  uint32_t adopt(SourceScene sample) {
    const std::string name = sample.meshes[0].name + std::to_string(scene_.meshes.size());
    sample.meshes[0].name = name;
    return adoptSample(scene_, name, std::move(sample))[0].mesh;
  }

  /// On the ground, turned at random.
  void place(uint32_t mesh, glm::vec3 point, glm::vec3 scale) {
    const glm::vec3 turn = heading(random_.between(0, kTurn));
    const Transform transform{{{{turn.x * scale.x, 0, -turn.z * scale.z, point.x},
                                {0, scale.y, 0, land_.height(point)},
                                {turn.z * scale.x, 0, turn.x * scale.z, point.z}}}};
    scene_.placements.push_back(
        {scene_.meshes[mesh].name + "_" + std::to_string(scene_.placements.size()), mesh, transform});
  }

  uint32_t adoptTree(Float4 leafColour) {
    SourceScene tree = makeTree(variety(kTreeShare));
    tree.materials.back().baseColour = leafColour;
    return adopt(std::move(tree));
  }

  void plantTrees() {
    const uint32_t green = adoptTree({0.25F, 0.47F, 0.06F, 1});
    const uint32_t gold = adoptTree({0.95F, 0.55F, 0.05F, 1});
    const uint32_t red = adoptTree({0.85F, 0.13F, 0.05F, 1});
    place(green, {-11.5F, 0, -3}, glm::vec3(1.1F));
    place(gold, {-6.5F, 0, -10}, glm::vec3(1.15F));
    place(green, {1, 0, -14.5F}, glm::vec3(1.25F));
    place(green, {7, 0, -10.5F}, glm::vec3(1.15F));
    place(red, {9.5F, 0, -3.5F}, glm::vec3(0.8F));
    place(gold, {13.5F, 0, -6.5F}, glm::vec3(0.7F));
    place(green, {-13, 0, 5}, glm::vec3(0.65F));
  }

  void placePalms() {
    const uint32_t palm = adopt(makePalm(variety(kPalmShare)));
    for (const float z : {14.F, 9.F, 4.F, -1.F}) {
      for (const float side : {-1.F, 1.F}) {
        const glm::vec3 point = Land::pathAt(z) + glm::vec3(side * (kPathHalfWidthMetres + 0.7F), 0, 0);
        place(palm, point, glm::vec3(random_.between(0.95F, 1.15F)));
      }
    }
  }

  void placeRocks() {
    const std::array rocks{adopt(makeRock(variety(kRockShare))), adopt(makeRock(variety(kRockShare)))};
    place(rocks[0], {9.5F, 0, 1}, glm::vec3(1.5F));
    place(rocks[1], {11.8F, 0, 3}, glm::vec3(1));
    place(rocks[1], {-9, 0, 8.5F}, glm::vec3(1.6F));
    place(rocks[0], {-7.2F, 0, 10.4F}, glm::vec3(0.8F));
    place(rocks[0], {4.5F, 0, -4.5F}, glm::vec3(1.1F));
    constexpr uint32_t kBankStones = 34;
    for (uint32_t i = 0; i < kBankStones; ++i) {
      const glm::vec3 outward = heading(kTurn * i / kBankStones);
      glm::vec3 point = kPondCentre;
      while (land_.fromPond(point) < 0.97F) point += outward * 0.05F;
      place(rocks[i % 2], point, glm::vec3(random_.between(0.2F, 0.5F)));
    }
    constexpr int kSteppingStones = 33;
    for (int i = 0; i < kSteppingStones; ++i) {
      const glm::vec3 point = Land::pathAt(glm::mix(-15.F, 15.5F, static_cast<float>(i) / (kSteppingStones - 1)));
      place(rocks[i % 2], point + glm::vec3(i % 2 == 0 ? 0.25F : -0.25F, 0, 0), {0.45F, 0.08F, 0.45F});
    }
  }

  void sowGrass() {
    constexpr uint32_t kSites = 3600;
    const std::array grasses{adopt(makeGrass(variety(kGrassShare))), adopt(makeGrass(variety(kGrassShare)))};
    for (uint32_t site = 0; site < kSites; ++site) {
      glm::vec3 point = heading(kGoldenAngle * site) * std::sqrt((site + 0.5F) / kSites) * (kRadiusMetres - 0.5F);
      point += random_.inBall() * glm::vec3(0.25F, 0, 0.25F);
      const float lushness = noise(point * 0.2F, {.seed = options_.seed + 3, .octaves = 2});
      if (Land::fromPath(point) < kPathHalfWidthMetres + 1.2F || land_.fromPond(point) < 1.12F || lushness < -0.15F)
        continue;
      place(grasses[site % 2], point, glm::vec3(1 + lushness) * random_.between(0.8F, 1.2F));
    }
  }

  Options options_;
  double triangles_;
  Land land_;
  Random random_;
  SourceScene scene_;
};

}  // namespace

SourceScene makeGarden(const Options& options) { return Garden(options).grow(); }

std::span<const Sample> allSamples() {
  static constexpr std::array<Sample, 9> kSamples{{{"rock", makeRock},
                                                   {"terrain", makeTerrain},
                                                   {"tree", makeTree},
                                                   {"palm", makePalm},
                                                   {"grass", makeGrass},
                                                   {"garden", makeGarden, true},
                                                   {"house", makeHouse, true},
                                                   {"oak", makeOak, true},
                                                   {"fir", makeFir, true}}};
  return kSamples;
}

}  // namespace vgeo::samples
