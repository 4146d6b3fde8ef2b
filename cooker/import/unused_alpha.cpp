#include "import/unused_alpha.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "image/bitmap.h"
#include "image/readable.h"

namespace vgeo {
namespace {

/// The texel of a row or column that a repeating coordinate falls on.
size_t texelAt(double coordinate, uint32_t size) {
  const double within = coordinate - std::floor(coordinate);
  return within >= 0 && within < 1 ? std::min<size_t>(static_cast<size_t>(within * size), size - 1) : 0;
}

/// Points that spread evenly over a triangle, as the weights of its second and third corner.
glm::dvec2 spreadPoint(size_t number) {
  const glm::dvec2 steps(0.7548776662, 0.5698402910);  // From the plastic number, the golden ratio of two dimensions.
  const glm::dvec2 point = glm::fract(0.5 + steps * static_cast<double>(number));
  return point.x + point.y > 1 ? 1.0 - point : point;
}

}  // namespace

const ClearTexels::Mask& ClearTexels::maskOf(uint32_t image) {
  const auto [known, isNew] = masks_.try_emplace(image);
  Mask& mask = known->second;
  if (!isNew || image == kNone || !images_.hasAlpha(image)) return mask;
  const Result<Bitmap> bitmap = decodeImage(readableBytes(images_.image(image)));
  if (!bitmap) return mask;
  mask = {bitmap->width, bitmap->height};
  for (size_t texel = 0; 4 * texel < bitmap->rgba.size(); ++texel) {
    if (bitmap->rgba[4 * texel + 3] >= 128) continue;
    mask.isClear.resize(bitmap->rgba.size() / 4);
    mask.isClear[texel] = true;
  }
  return mask;
}

bool ClearTexels::areShown(const SourceScene& scene, std::span<const uint32_t> meshes, uint32_t material) {
  constexpr size_t kSamples = 4096;
  constexpr size_t kLeastClear = kSamples / 20;  // Fewer are the blurred rim of an island.
  const Texture& texture = scene.materials[material].baseColourTexture;
  const Mask& mask = maskOf(texture.image);
  if (mask.isClear.empty()) return false;
  std::vector<std::pair<uint32_t, uint32_t>> faces;  // A mesh, and a triangle of it.
  for (const uint32_t mesh : meshes) {
    for (uint32_t t = 0; t < scene.meshes[mesh].triangleCount(); ++t) {
      if (scene.meshes[mesh].materials[t] == material) faces.emplace_back(mesh, t);
    }
  }
  size_t clear = 0;
  for (size_t sample = 0; sample < kSamples && !faces.empty(); ++sample) {
    const auto [index, t] = faces[sample * faces.size() / kSamples];
    const SourceMesh& mesh = scene.meshes[index];
    const glm::dvec2 weights = spreadPoint(sample);
    const auto corner = [&, first = 3 * size_t{t}](size_t c) {
      return glm::dvec2(mesh.uvSets[texture.uvSet][mesh.indices[first + c]]);
    };
    const glm::dvec2 uv = corner(0) + weights.x * (corner(1) - corner(0)) + weights.y * (corner(2) - corner(0));
    const std::array<float, 6>& m = texture.uvTransform;
    const size_t x = texelAt(m[0] * uv.x + m[1] * uv.y + m[2], mask.width);
    const size_t y = texelAt(m[3] * uv.x + m[4] * uv.y + m[5], mask.height);
    clear += mask.isClear[y * mask.width + x] ? 1 : 0;
  }
  // An alpha that would cut away everything holds something else.
  return clear >= kLeastClear && clear < kSamples;
}

}  // namespace vgeo
