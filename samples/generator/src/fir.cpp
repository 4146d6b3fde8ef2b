// A fir: a trunk with boughs as one mesh, and one twig of needles that is placed along every bough.
#include <cmath>

#include "kit.h"

namespace vgeo::samples {
namespace {

constexpr uint64_t kDefaultTriangles = 3500;
constexpr uint32_t kBark = 0;
constexpr uint32_t kNeedles = 1;
constexpr double kWoodShare = 0.8;
constexpr uint32_t kBoughs = 120;
constexpr float kHeightMetres = 12;
constexpr float kLowestBoughMetres = 2.1F;
constexpr float kLongestBoughMetres = 2.5F;
constexpr float kTwigSpacingMetres = 0.36F;
/// The area of a twig's needles, whatever their number, so that the tree is as dense at every triangle count.
constexpr double kNeedleAreaSquareMetres = 0.42;

/// A flat spray about 0.8 m long, along +Z: a shoot with three pairs of side shoots, each set with needles.
SourceMesh makeTwig(double triangles, Random& random) {
  constexpr uint32_t kShoots = 7;
  constexpr float kNeedleMetres = 0.11F;
  const uint32_t needles = atLeast(kShoots, triangles);
  // addBlade narrows the root of a needle to 0.55 of this.
  const auto halfWidth = static_cast<float>(std::min(kNeedleAreaSquareMetres / needles / kNeedleMetres / 0.55, 0.08));
  SourceMesh mesh;
  for (uint32_t needle = 0; needle < needles; ++needle) {
    const uint32_t shoot = needle % kShoots;
    const uint32_t pair = (shoot + 1) / 2;
    const float side = shoot % 2 == 0 ? 1 : -1;
    const glm::vec3 start(0, 0, pair * 0.15F);
    const glm::vec3 reach =
        shoot == 0 ? glm::vec3(0, -0.05F, 0.8F) : glm::vec3(0.7F * side, -0.2F, 0.7F) * (0.55F - 0.1F * pair);
    const float t = random.between(0, 1);
    const glm::vec3 root = start + reach * t;
    const glm::vec3 axis = glm::normalize(glm::normalize(reach) * 0.8F + random.direction() * glm::vec3(1, 0.6F, 1));
    const glm::vec3 across = pointing(root, axis, kUp + random.inBall() * 0.7F).x;
    // The young growth at the end of a shoot is lighter.
    const glm::vec3 colour = glm::mix(glm::vec3(0.45F, 0.55F, 0.6F), glm::vec3(1), t * t);
    const glm::vec3 tip = root + axis * kNeedleMetres;
    addBlade(mesh, {{root, (root + tip) / 2.F, tip}, -across * halfWidth, 1, colour * 0.8F, colour}, kNeedles);
  }
  return mesh;
}

/// From the lowest to the highest. Low boughs are long and droop; high ones are short and rise.
std::vector<Curve> growBoughs(Random& random) {
  std::vector<Curve> boughs;
  for (uint32_t i = 0; i < kBoughs; ++i) {
    const float order = static_cast<float>(i) / (kBoughs - 1);
    const glm::vec3 start = kUp * glm::mix(kLowestBoughMetres, kHeightMetres - 0.4F, order * (1.25F - 0.25F * order));
    const glm::vec3 outward = heading(kGoldenAngle * i + random.between(-0.3F, 0.3F));
    const float length = kLongestBoughMetres * (1.03F - order) * random.between(0.8F, 1.1F);
    const float rise = glm::mix(-0.35F, 0.2F, order);
    boughs.push_back(
        {start, start + (outward + kUp * (rise - 0.2F)) * length * 0.55F, start + (outward + kUp * rise) * length});
  }
  return boughs;
}

SourceMesh makeWood(std::span<const Curve> boughs, double triangles) {
  SourceMesh mesh;
  const auto addLimb = [&mesh](const Curve& curve, float radius, double limbTriangles) {
    const uint32_t sides = atLeast(3, std::sqrt(limbTriangles / 3));
    std::vector<Ring> rings(atLeast(2, limbTriangles / 2 / sides));
    for (size_t i = 0; i < rings.size(); ++i) {
      const float t = static_cast<float>(i) / (rings.size() - 1);
      rings[i] = {curve.at(t), curve.direction(t), radius * (1 - 0.9F * t), glm::vec3(0.7F)};
    }
    addTube(mesh, rings, sides, kBark, 0.1F);
  };
  for (const Curve& bough : boughs) {
    addLimb(bough, 0.01F + 0.02F * glm::distance(bough.start, bough.end), 0.8 * triangles / kBoughs);
  }
  addLimb({-0.4F * kUp, kHeightMetres / 2 * kUp, kHeightMetres * kUp}, 0.24F,
          std::max(triangles - static_cast<double>(mesh.triangleCount()), 0.));
  return mesh;
}

}  // namespace

SourceScene makeFir(const Options& options) {
  const auto triangles = static_cast<double>(options.triangles != 0 ? options.triangles : kDefaultTriangles);
  Random random(options.seed);
  const std::vector<Curve> boughs = growBoughs(random);
  Material needles = makeMaterial("needles", {0.07F, 0.2F, 0.055F}, 0.7F);
  needles.doubleSided = true;
  SourceScene scene{.materials = {makeMaterial("bark", {0.16F, 0.1F, 0.07F}, 0.9F), needles}};
  placePart(scene, addPart(scene, "trunk", makeWood(boughs, triangles * kWoodShare)), {});

  const uint32_t twig = addPart(scene, "twig", makeTwig(triangles * (1 - kWoodShare), random));
  for (const Curve& bough : boughs) {
    const float length = glm::distance(bough.start, bough.end);
    const glm::vec3 scale(glm::mix(0.85F, 1.25F, length / kLongestBoughMetres));
    const auto pairs = static_cast<uint32_t>(length / kTwigSpacingMetres);
    // One twig carries on the bough's line, and the others go back along it in pairs.
    for (uint32_t i = 0; i <= 2 * pairs; ++i) {
      const uint32_t pair = (i + 1) / 2;
      const float t = 1 - 0.8F * pair / (pairs + 1);
      const Frame along = pointing(bough.at(t), bough.direction(t), kUp);
      const float spread = i == 0 ? 0 : (i % 2 == 0 ? 0.9F : -0.9F);
      const glm::vec3 direction = along.z + along.x * spread - kUp * 0.4F + random.inBall() * 0.35F;
      placePart(scene, twig, pointing(along.origin, direction, kUp + random.inBall() * 0.5F).scaled(scale));
    }
  }
  placePart(scene, twig, pointing((kHeightMetres - 0.3F) * kUp, kUp, {1, 0, 0}).scaled({0.5F, 1, 1}));
  return scene;
}

}  // namespace vgeo::samples
