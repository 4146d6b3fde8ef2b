#include "inspect/plain_materials.h"

#include <algorithm>
#include <cmath>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>
#include <utility>

#include "image/bitmap.h"
#include "image/readable.h"
#include "scene/cook_error.h"

namespace vgeo {
namespace {

constexpr const char* kPng = "image/png";

Bitmap decode(const SourceImage& image) {
  Result<Bitmap> bitmap = decodeImage(readableBytes(image));
  if (!bitmap) throw CookError("image " + image.path + ": " + bitmap.error().message);
  return *std::move(bitmap);
}

glm::dmat3 uvMatrix(const Texture& texture) {
  const auto& t = texture.uvTransform;
  return {t[0], t[3], 0, t[1], t[4], 0, t[2], t[5], 1};
}

size_t texelIndex(double coordinate, uint32_t size, Wrap wrap) {
  if (!std::isfinite(coordinate)) return 0;
  if (wrap == Wrap::Repeat) coordinate -= std::floor(coordinate);
  if (wrap == Wrap::Mirror) coordinate = std::abs(coordinate - 2 * std::round(coordinate / 2));
  return static_cast<size_t>(std::clamp(coordinate * size, 0.0, size - 1.0));
}

const uint8_t* texel(const Bitmap& bitmap, const Texture& texture, const glm::dvec3& uv) {
  const size_t x = texelIndex(uv.x, bitmap.width, texture.wrapU);
  const size_t y = texelIndex(uv.y, bitmap.height, texture.wrapV);
  return &bitmap.rgba[4 * (y * bitmap.width + x)];
}

/// The image for `base` whose alpha is multiplied by `opacity`. Without an image, `base` is white.
Bitmap mergeOpacity(const Texture& base, const Texture& opacity, const std::vector<SourceImage>& images) {
  const Bitmap white{.width = 1, .height = 1, .rgba = {255, 255, 255, 255}};
  const Bitmap colours = base.image == kNone ? white : decode(images[base.image]);
  const Bitmap mask = decode(images[opacity.image]);
  const glm::dmat3 baseToMask = uvMatrix(opacity) * glm::inverse(uvMatrix(base));

  Bitmap merged{std::max(colours.width, mask.width), std::max(colours.height, mask.height), true, {}};
  merged.rgba.reserve(size_t{4} * merged.width * merged.height);
  for (uint32_t y = 0; y < merged.height; ++y) {
    for (uint32_t x = 0; x < merged.width; ++x) {
      const glm::dvec3 uv{(x + 0.5) / merged.width, (y + 0.5) / merged.height, 1};
      const uint8_t* colour = texel(colours, base, uv);
      const int alpha = texel(mask, opacity, baseToMask * uv)[mask.hasAlpha ? 3 : 0];
      merged.rgba.insert(merged.rgba.end(), colour, colour + 3);
      merged.rgba.push_back(static_cast<uint8_t>((colour[3] * alpha + 127) / 255));
    }
  }
  return merged;
}

}  // namespace

bool isPlainImage(const SourceImage& image) { return image.mimeType == kPng || image.mimeType == "image/jpeg"; }

PlainMaterials makePlainMaterials(const SourceScene& scene) {
  PlainMaterials plain{.materials = scene.materials};
  const auto add = [&](SourceImage image) {
    plain.images.push_back(std::move(image));
    return static_cast<uint32_t>(plain.images.size() - 1);
  };
  std::vector<uint32_t> kept(scene.images.size(), kNone);
  for (Material& material : plain.materials) {
    const Texture opacity = std::exchange(material.opacityTexture, {});
    const bool merges = opacity.image != kNone && material.alphaMode != AlphaMode::Opaque;
    for (const auto slot : kTextureSlots) {
      Texture& texture = material.*slot;
      if (merges && slot == &Material::baseColourTexture) {
        if (texture.image == kNone) {
          texture = opacity;
          texture.image = kNone;
        }
        texture.image = add({material.name + ".png", kPng, encodePng(mergeOpacity(texture, opacity, scene.images))});
      } else if (texture.image != kNone) {
        const SourceImage& image = scene.images[texture.image];
        uint32_t& number = kept[texture.image];
        if (number == kNone) {
          number = add(isPlainImage(image) ? image : SourceImage{image.path, kPng, encodePng(decode(image))});
        }
        texture.image = number;
      }
    }
  }
  return plain;
}

}  // namespace vgeo
