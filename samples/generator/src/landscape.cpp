// A valley that runs along -Z from a town at the origin, between wooded hills, with more towns along its road.
#include <cmath>

#include "modelling.h"

namespace vgeo::samples {
namespace {

constexpr uint32_t kGroundCells = 280;
constexpr float kHalfSideMetres = 3000;
constexpr float kRoadHalfWidthMetres = 2.6F;
constexpr float kTownSpacingMetres = 620;
constexpr float kPlotMetres = 19;
constexpr float kTreeSpacingMetres = 8.5F;

// Into Landscape::models.
constexpr uint32_t kGround = 0;
constexpr uint32_t kFirstHouse = 1;
constexpr uint32_t kHouses = 3;
constexpr uint32_t kFir = kFirstHouse + kHouses;
constexpr uint32_t kGreenOak = kFir + 1;
constexpr uint32_t kGoldOak = kFir + 2;

/// The lie of the land. Points are horizontal: their Y is 0.
class Land {
 public:
  explicit Land(uint32_t seed) : seed_(seed) {}

  static float roadX(float z) { return 22 * heading(z / 70).z + 130 * heading(z / 520).z; }
  static float fromRoad(glm::vec3 point) { return std::abs(point.x - roadX(point.z)); }
  /// 0 in the middle of the nearest town, and 1 at its edge.
  static float fromTown(glm::vec3 point) {
    const float along = point.z - kTownSpacingMetres * std::round(point.z / kTownSpacingMetres);
    return glm::length(glm::vec2(fromRoad(point) / 85, along / 190));
  }

  /// The valley's floor is level, for the houses, and hills close it at both ends.
  [[nodiscard]] float height(glm::vec3 point) const {
    const float hills = 0.55F + 0.6F * noise(point / 700.F, {.seed = seed_, .octaves = 4, .gain = 0.42F});
    const float sides = 110 * glm::smoothstep(70.F, 750.F, fromRoad(point));
    return hills * (sides + 260 * glm::smoothstep(1500.F, kHalfSideMetres, glm::length(point)));
  }

  /// Woods stand where this is above 0.
  [[nodiscard]] float woods(glm::vec3 point) const {
    const float patches = noise(point / 230.F, {.seed = seed_ + 1, .octaves = 3});
    return patches - 0.25F + 0.4F * glm::smoothstep(30.F, 260.F, fromRoad(point)) -
           glm::smoothstep(1.2F, 0.8F, fromTown(point));
  }

  [[nodiscard]] glm::vec3 colour(glm::vec3 point) const {
    const float patches = noise(point / 60.F, {.seed = seed_ + 2, .octaves = 5, .gain = 0.65F});
    const glm::vec3 meadow =
        glm::mix(glm::vec3(0.08F, 0.17F, 0.025F), glm::vec3(0.24F, 0.29F, 0.055F), 0.5F + 0.6F * patches);
    const glm::vec3 turf = glm::mix(meadow, {0.03F, 0.06F, 0.018F}, glm::smoothstep(-0.05F, 0.05F, woods(point)));
    return glm::mix({0.42F, 0.35F, 0.25F}, turf, glm::smoothstep(0.8F, 1.3F, fromRoad(point) / kRoadHalfWidthMetres));
  }

 private:
  uint32_t seed_;
};

/// A grid whose columns follow the road, and whose cells grow with their distance from it and from the origin.
SourceScene makeGround(const Land& land) {
  const auto spread = [](uint32_t index, float finestMetres) {
    const float t = 2.F * index / kGroundCells - 1;
    const float even = finestMetres * kGroundCells / 2;
    return t * (even + (kHalfSideMetres - even) * t * t);
  };
  SourceMesh mesh;
  for (uint32_t column = 0; column <= kGroundCells; ++column) {
    for (uint32_t row = 0; row <= kGroundCells; ++row) {
      const float z = spread(row, 3);
      const glm::vec3 point(Land::roadX(z) + spread(column, 0.9F), 0, z);
      addVertex(mesh, point + kUp * land.height(point), land.colour(point));
    }
  }
  addGrid(mesh, 0, kGroundCells + 1, kGroundCells + 1, 0);
  return makeScene("ground", std::move(mesh), {makeMaterial("turf", glm::vec3(1), 1)});
}

void plant(const Land& land, uint32_t model, glm::vec3 point, Random& random, std::vector<Copy>& copies) {
  const float yawDegrees = random.between(0, 360);
  copies.push_back({model, point + kUp * land.height(point), yawDegrees, random.between(0.8F, 1.35F)});
}

/// Rows of plots on both sides of the road. A plot has a house that faces the road, or an oak.
void buildTowns(const Land& land, Random& random, std::vector<Copy>& copies) {
  constexpr int kPlotsAlong = 76;
  for (int plot = -kPlotsAlong; plot <= kPlotsAlong; ++plot) {
    for (const float row : {-3.5F, -2.5F, -1.5F, -0.55F, 0.55F, 1.5F, 2.5F, 3.5F}) {
      const float z = plot * kPlotMetres + random.between(-3, 3);
      const glm::vec3 point(Land::roadX(z) + row * kPlotMetres + random.between(-2, 2), 0, z);
      if (Land::fromTown(point) > random.between(0.75F, 1)) continue;
      if (const float use = random.between(0, 1); use < 0.27F) {
        plant(land, use < 0.08F ? kGoldOak : kGreenOak, point, random, copies);
        continue;
      }
      const float bendDegrees = (Land::roadX(z + 0.5F) - Land::roadX(z - 0.5F)) * 360 / kTurn;
      const float yawDegrees = bendDegrees + (random.between(0, 1) < 0.3F ? 0 : (row < 0 ? 90 : -90));
      const uint32_t house = kFirstHouse + static_cast<uint32_t>(random.between(0, 1000)) % kHouses;
      copies.push_back({house, point + kUp * land.height(point), yawDegrees});
    }
  }
}

/// Firs on the heights and oaks below, and a few lone trees in the meadows.
void plantWoods(const Land& land, Random& random, std::vector<Copy>& copies) {
  constexpr float kReachMetres = kHalfSideMetres - 200;
  constexpr float kLoneShare = 0.012F;
  constexpr auto kSites = static_cast<int>(kReachMetres / kTreeSpacingMetres);
  for (int x = -kSites; x <= kSites; ++x) {
    for (int z = -kSites; z <= kSites; ++z) {
      const glm::vec3 point = (glm::vec3(x, 0, z) + random.inBall() * glm::vec3(0.6F, 0, 0.6F)) * kTreeSpacingMetres;
      if (glm::length(point) > kReachMetres || Land::fromRoad(point) < 9 || Land::fromTown(point) < 1.05F) continue;
      if (random.between(0, 1) > kLoneShare + glm::smoothstep(-0.05F, 0.08F, land.woods(point))) continue;
      const float kind = noise(point / 120.F, {.octaves = 2}) + land.height(point) / 150 + random.between(-0.4F, 0.4F);
      plant(land, kind > 0.05F ? kFir : (kind > -0.4F ? kGreenOak : kGoldOak), point, random, copies);
    }
  }
}

}  // namespace

Landscape makeLandscape(const Options& options) {
  const Land land(options.seed);
  const auto variety = [&](uint32_t step) { return Options{options.seed + step, options.triangles}; };
  Landscape landscape;
  landscape.models.push_back({"ground", makeGround(land)});
  for (uint32_t i = 0; i < kHouses; ++i) {
    landscape.models.push_back({"house_" + std::to_string(i), makeHouse(variety(i))});
  }
  landscape.models.push_back({"fir", makeFir(variety(0))});
  landscape.models.push_back({"green_oak", makeOak(variety(0))});
  landscape.models.push_back({"gold_oak", makeOak(variety(1))});
  landscape.models[kGoldOak].scene.materials.back().baseColour = {0.75F, 0.4F, 0.04F, 1};

  Random random(options.seed);
  landscape.copies.push_back({kGround});
  buildTowns(land, random, landscape.copies);
  plantWoods(land, random, landscape.copies);
  return landscape;
}

}  // namespace vgeo::samples
