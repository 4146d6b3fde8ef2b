#include "measure/palette.h"

#include <vgeo/gpu_image.h>

#include <algorithm>

#include "geometry/parallel.h"
#include "geometry/patch.h"
#include "image/bitmap.h"
#include "image/readable.h"

namespace vgeo {
namespace {

// Enough for the outline of a leaf in an atlas, and it stays in the cache. Larger images are point-sampled down, which
// keeps their coverage.
constexpr uint32_t kMaxSide = 512;

/// x^(2/5) by Newton's method: the library's pow may differ between processors, and cooked bytes may not.
double powTwoFifths(double x) {
  double y = 1;
  for (int i = 0; i < 40; ++i) y = (4 * y + x * x / (y * y * y * y)) / 5;
  return y;
}

const std::array<float, 256> kLinearOfSrgb = [] {
  std::array<float, 256> table{};
  for (size_t i = 0; i < table.size(); ++i) {
    const double value = static_cast<double>(i) / 255;
    const double base = (value + 0.055) / 1.055;
    table[i] = static_cast<float>(value <= 0.04045 ? value / 12.92 : base * base * powTwoFifths(base));
  }
  return table;
}();

Bitmap shrink(Bitmap bitmap) {
  const uint32_t stride = (std::max(bitmap.width, bitmap.height) + kMaxSide - 1) / kMaxSide;
  if (stride <= 1) return bitmap;
  Bitmap small{(bitmap.width + stride - 1) / stride, (bitmap.height + stride - 1) / stride, bitmap.hasAlpha};
  for (size_t y = 0; y < bitmap.height; y += stride) {
    for (size_t x = 0; x < bitmap.width; x += stride) {
      const uint8_t* texel = &bitmap.rgba[4 * (y * bitmap.width + x)];
      small.rgba.insert(small.rgba.end(), texel, texel + 4);
    }
  }
  return small;
}

inline size_t wrapTexel(float coordinate, Wrap wrap, uint32_t size) {
  if (coordinate >= 0 && coordinate < 1) return static_cast<uint32_t>(coordinate * static_cast<float>(size));
  if (wrap == Wrap::Repeat) coordinate -= std::floor(coordinate);
  if (wrap == Wrap::Mirror) coordinate = 1 - std::abs(coordinate - 2 * std::floor(coordinate / 2) - 1);
  return coordinate > 0
             ? static_cast<size_t>(std::min(coordinate * static_cast<float>(size), static_cast<float>(size - 1)))
             : 0;
}

inline size_t texelIndex(const Bitmap& bitmap, const Texture& texture, glm::vec2 uv) {
  return wrapTexel(uv.y, texture.wrapV, bitmap.height) * bitmap.width + wrapTexel(uv.x, texture.wrapU, bitmap.width);
}

inline const uint8_t* texelAt(const Bitmap& bitmap, const Texture& texture, glm::vec2 uv) {
  return &bitmap.rgba[4 * texelIndex(bitmap, texture, uv)];
}

std::vector<bool> findShownTexels(const Bitmap& bitmap) {
  std::vector<bool> shown(bitmap.rgba.size() / 4);
  for (size_t i = 0; i < shown.size(); ++i) shown[i] = bitmap.rgba[4 * i + 3] != 0;
  return shown;
}

bool hidesClearTexels(const Material& m) {
  return m.alphaMode == AlphaMode::Blend || (m.alphaMode == AlphaMode::Mask && m.alphaCutoff > 0);
}

glm::vec4 linear(const uint8_t* texel) {
  return {kLinearOfSrgb[texel[0]], kLinearOfSrgb[texel[1]], kLinearOfSrgb[texel[2]],
          static_cast<float>(texel[3]) / 255};
}

std::array<glm::vec2, 3> textureUvs(const SourceMesh& mesh, size_t triangle, const Texture& texture) {
  const bool hasSet = texture.uvSet < mesh.uvSets.size() && !mesh.uvSets[texture.uvSet].empty();
  const auto& t = texture.uvTransform;
  std::array<glm::vec2, 3> uvs{};
  for (size_t k = 0; k < 3 && texture.image != kNone; ++k) {
    const glm::vec2 uv = hasSet ? mesh.uvSets[texture.uvSet][mesh.indices[3 * triangle + k]] : glm::vec2(0);
    uvs[k] = {t[0] * uv.x + t[1] * uv.y + t[2], t[3] * uv.x + t[4] * uv.y + t[5]};
  }
  return uvs;
}

}  // namespace

struct Palette::State {
  std::vector<Material> materials;
  std::vector<Bitmap> bitmaps;                 ///< Empty where nothing reads the image, or it can't be decoded.
  std::vector<std::vector<bool>> shownTexels;  ///< For each bitmap. Unlike the texels, these stay in the cache.
  std::vector<std::string> warnings;

  [[nodiscard]] const Bitmap* bitmapOf(const Texture& texture) const {
    return texture.image == kNone || bitmaps[texture.image].rgba.empty() ? nullptr : &bitmaps[texture.image];
  }
};

Palette::Palette(const std::vector<Material>& materials, const std::vector<SourceImage>& images)
    : state_(std::make_unique<State>(
          State{materials, std::vector<Bitmap>(images.size()), std::vector<std::vector<bool>>(images.size())})) {
  std::vector<uint8_t> wanted(images.size());
  for (const Material& material : materials) {
    for (const uint32_t image : {material.baseColourTexture.image, material.opacityTexture.image}) {
      if (image != kNone && !images[image].bytes.empty()) wanted[image] = 1;
    }
  }
  std::vector<std::string> faults(images.size());
  parallelTasks(images.size(), [&](size_t i) {
    if (wanted[i] == 0) return;
    if (Result<Bitmap> bitmap = decodeImage(readableBytes(images[i]))) {
      state_->bitmaps[i] = shrink(*std::move(bitmap));
      state_->shownTexels[i] = findShownTexels(state_->bitmaps[i]);
    } else if (isGpuImage(readableBytes(images[i]))) {
      faults[i] = "image \"" + images[i].path +
                  "\" is in a GPU's format and has no fallback, so coarse levels take it for white and opaque; put a "
                  "PNG of the same name beside it";
    } else {
      faults[i] = "image \"" + images[i].path + "\" can't be decoded (" + bitmap.error().message +
                  "), so coarse levels take it for white and opaque; save it as PNG, JPEG, WebP or TGA";
    }
  });
  std::ranges::copy_if(faults, std::back_inserter(state_->warnings), [](const auto& fault) { return !fault.empty(); });
}

Palette::~Palette() = default;

const Material& Palette::material(uint32_t index) const { return state_->materials[index]; }

void Palette::setVertexColours(uint32_t material, VertexColours meaning) {
  state_->materials[material].vertexColours = meaning;
}

const std::vector<std::string>& Palette::warnings() const { return state_->warnings; }

Palette::Corners Palette::cornersOf(const SourceMesh& mesh, size_t triangle, uint32_t material) const {
  const Material& m = state_->materials[material];
  Corners corners{.baseUvs = textureUvs(mesh, triangle, m.baseColourTexture),
                  .opacityUvs = textureUvs(mesh, triangle, m.opacityTexture),
                  .material = material};
  const bool coloured = !mesh.colourSets.empty() && !mesh.colourSets[0].empty();
  corners.evenlyColoured = !coloured;
  for (size_t k = 0; k < 3; ++k) {
    corners.colours[k] =
        glm::vec4(m.baseColour[0], m.baseColour[1], m.baseColour[2], m.baseColour[3]) *
        (coloured ? tintOf(mesh.colourSets[0][mesh.indices[3 * triangle + k]], m.vertexColours) : glm::vec4(1));
  }
  return corners;
}

glm::vec4 Palette::shade(const Corners& corners, glm::vec2 weights) const {
  const Material& m = material(corners.material);
  glm::vec4 colour(1);
  if (const Bitmap* base = state_->bitmapOf(m.baseColourTexture)) {
    const uint8_t* texel = texelAt(*base, m.baseColourTexture, interpolate(corners.baseUvs, weights));
    // Most of a leaf card is clear.
    if (texel[3] == 0 && hidesClearTexels(m)) return glm::vec4(0);
    colour = linear(texel);
  }
  colour *= corners.evenlyColoured ? corners.colours[0] : interpolate(corners.colours, weights);
  if (m.alphaMode == AlphaMode::Opaque) return {glm::vec3(colour), 1};
  if (const Bitmap* opacity = state_->bitmapOf(m.opacityTexture)) {
    const uint8_t* texel = texelAt(*opacity, m.opacityTexture, interpolate(corners.opacityUvs, weights));
    colour.a *= static_cast<float>(texel[opacity->hasAlpha ? 3 : 0]) / 255;
  }
  if (m.alphaMode == AlphaMode::Mask) return {glm::vec3(colour), colour.a >= m.alphaCutoff ? 1 : 0};
  return {glm::vec3(colour), std::clamp(colour.a, 0.F, 1.F)};
}

std::span<Fragment> Palette::dropClear(const Corners& corners, std::span<Fragment> fragments) const {
  const Material& m = material(corners.material);
  const Bitmap* base = state_->bitmapOf(m.baseColourTexture);
  if (base == nullptr || !hidesClearTexels(m)) return fragments;
  const std::vector<bool>& shown = state_->shownTexels[m.baseColourTexture.image];
  return keepFragments(fragments, [&](const Fragment& f) {
    return shown[texelIndex(*base, m.baseColourTexture, interpolate(corners.baseUvs, f.weights))];
  });
}

glm::vec4 Palette::shade(const SourceMesh& mesh, size_t triangle, glm::vec2 weights) const {
  return shade(cornersOf(mesh, triangle), weights);
}

glm::vec3 Palette::meanColour(uint32_t index) const {
  constexpr size_t kTexels = 4096;
  const Material& m = material(index);
  const glm::vec3 factor(m.baseColour[0], m.baseColour[1], m.baseColour[2]);
  const Bitmap* base = state_->bitmapOf(m.baseColourTexture);
  if (base == nullptr) return factor;
  glm::vec4 sum(0);
  const size_t texels = base->rgba.size() / 4;
  for (size_t i = 0; i < texels; i += texels / kTexels | 1) {
    const glm::vec4 colour = linear(&base->rgba[4 * i]);
    sum += glm::vec4(glm::vec3(colour), 1) * (m.alphaMode == AlphaMode::Opaque ? 1 : colour.a);
  }
  return sum.a > 0 ? factor * glm::vec3(sum) / sum.a : factor;
}

}  // namespace vgeo
