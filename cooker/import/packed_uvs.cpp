#include "import/packed_uvs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vgeo {
namespace {

/// Up to this scale, rounding moves a UV by at most a quarter of a texel of a 4K image.
constexpr float kHarmlessScale = 4;
/// UVs that leave less room than this were laid out by an artist, and a host's own material may count on them.
constexpr float kLeastRoom = 4;

/// For each material, the first of those that it is tied to through shared meshes. They must all change alike.
std::vector<uint32_t> findFamilies(const SourceScene& scene) {
  std::vector<uint32_t> families(scene.materials.size());
  std::iota(families.begin(), families.end(), 0);
  const auto rootOf = [&](uint32_t material) {
    while (families[material] != material) {
      families[material] = families[families[material]];
      material = families[material];
    }
    return material;
  };
  for (const SourceMesh& mesh : scene.meshes) {
    for (const uint32_t material : mesh.materials) {
      const uint32_t own = rootOf(material);
      const uint32_t other = rootOf(mesh.materials[0]);
      families[std::max(own, other)] = std::min(own, other);
    }
  }
  for (uint32_t material = 0; material < families.size(); ++material) families[material] = rootOf(material);
  return families;
}

float scaleOf(const Texture& texture) {
  const auto& t = texture.uvTransform;
  return std::max(std::abs(t[0]) + std::abs(t[1]), std::abs(t[3]) + std::abs(t[4]));
}

void forEachTexture(SourceScene& scene, uint32_t set, const auto& visit) {
  for (size_t m = 0; m < scene.materials.size(); ++m) {
    for (const auto slot : kTextureSlots) {
      Texture& texture = scene.materials[m].*slot;
      if (texture.image != kNone && texture.uvSet == set) visit(m, texture);
    }
  }
}

float factorFor(float scale, float reach) {
  if (scale <= kHarmlessScale || reach == 0 || reach * kLeastRoom > 1) return 1;
  return std::ldexp(1.F, std::min(std::ilogb(scale) + 1, std::ilogb(1 / static_cast<double>(reach))));
}

void spreadSet(SourceScene& scene, uint32_t set) {
  bool magnifies = false;
  forEachTexture(scene, set, [&](size_t, const Texture& texture) { magnifies |= scaleOf(texture) > kHarmlessScale; });
  if (!magnifies) return;

  const std::vector<uint32_t> families = findFamilies(scene);
  std::vector<float> scales(families.size());
  std::vector<float> reaches(families.size());
  forEachTexture(scene, set, [&](size_t m, const Texture& texture) {
    scales[families[m]] = std::max(scales[families[m]], scaleOf(texture));
  });
  for (const SourceMesh& mesh : scene.meshes) {
    if (set >= mesh.uvSets.size()) continue;
    float& reach = reaches[families[mesh.materials[0]]];
    for (const glm::vec2& uv : mesh.uvSets[set]) reach = std::max({reach, std::abs(uv.x), std::abs(uv.y)});
  }

  const auto factorOf = [&](size_t m) { return factorFor(scales[families[m]], reaches[families[m]]); };
  for (SourceMesh& mesh : scene.meshes) {
    if (set >= mesh.uvSets.size()) continue;
    const float factor = factorOf(mesh.materials[0]);
    for (glm::vec2& uv : mesh.uvSets[set]) uv *= factor;
  }
  forEachTexture(scene, set, [&](size_t m, Texture& texture) {
    for (const size_t linear : {0, 1, 3, 4}) texture.uvTransform[linear] /= factorOf(m);
  });
}

}  // namespace

void spreadPackedUvs(SourceScene& scene) {
  for (uint32_t set = 0; set < kMaxUvSets; ++set) spreadSet(scene, set);
}

}  // namespace vgeo
