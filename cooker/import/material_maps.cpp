#include "import/material_maps.h"

#include <algorithm>
#include <cmath>

#include "image/bitmap.h"
#include "image/readable.h"
#include "scene/text.h"

namespace vgeo {
namespace {

constexpr size_t kRed = 0;
constexpr size_t kGreen = 1;
constexpr size_t kBlue = 2;

/// A white texel for a map without an image.
std::optional<Bitmap> decodeMap(uint32_t index, ImportContext& context) {
  if (index == kNone) return Bitmap{1, 1, false, {255, 255, 255, 255}};
  context.images.findFallback(index);
  const SourceImage& image = context.images.image(index);
  Result<Bitmap> bitmap = decodeImage(readableBytes(image));
  if (bitmap) return std::move(*bitmap);
  context.log.warn("the texture " + inQuotes(image.path) + ' ' + bitmap.error().message +
                   ", so its material's metalness and roughness maps are left out; save it as PNG, JPEG, WebP or TGA");
  return std::nullopt;
}

/// A grey map has its value in every channel, a packed one where glTF has it, and some have it in red alone.
size_t channelOf(const Bitmap& map, size_t gltfChannel) {
  for (size_t at = 0; at < map.rgba.size(); at += 4) {
    if (map.rgba[at + kGreen] != 0 || map.rgba[at + kBlue] != 0) return gltfChannel;
  }
  return kRed;
}

/// The two texels of a row or column that a place lies between.
struct Neighbours {
  size_t first = 0;
  size_t second = 0;
  double share = 0;  ///< Of the second.
};

Neighbours neighboursOf(uint32_t texel, uint32_t size, uint32_t sourceSize) {
  const double place = std::clamp((texel + 0.5) * sourceSize / size - 0.5, 0.0, sourceSize - 1.0);
  const auto first = static_cast<size_t>(place);
  return {first, std::min<size_t>(first + 1, sourceSize - 1), place - static_cast<double>(first)};
}

/// Stretches `map`, which is no larger than `packed`, over one channel of it.
void fillChannel(const Bitmap& map, size_t channel, bool inverted, Bitmap& packed) {
  const size_t from = channelOf(map, channel);
  std::vector<Neighbours> columns(packed.width);
  for (uint32_t x = 0; x < packed.width; ++x) columns[x] = neighboursOf(x, packed.width, map.width);
  for (uint32_t y = 0; y < packed.height; ++y) {
    const Neighbours rows = neighboursOf(y, packed.height, map.height);
    for (uint32_t x = 0; x < packed.width; ++x) {
      const auto inRow = [&](size_t row) {
        const auto texel = [&](size_t column) -> double { return map.rgba[4 * (row * map.width + column) + from]; };
        return std::lerp(texel(columns[x].first), texel(columns[x].second), columns[x].share);
      };
      const long value = std::lround(std::lerp(inRow(rows.first), inRow(rows.second), rows.share));
      packed.rgba[4 * (size_t{y} * packed.width + x) + channel] = static_cast<uint8_t>(inverted ? 255 - value : value);
    }
  }
}

uint32_t packImages(const PackedMaps& maps, ImportContext& context) {
  const std::optional<Bitmap> metalness = decodeMap(maps.metalness, context);
  const std::optional<Bitmap> roughness = decodeMap(maps.roughness, context);
  if (!metalness || !roughness) return kNone;
  Bitmap packed{std::max(metalness->width, roughness->width), std::max(metalness->height, roughness->height)};
  packed.rgba.assign(4 * size_t{packed.width} * packed.height, 255);
  if (maps.metalness != kNone) fillChannel(*metalness, kBlue, false, packed);
  if (maps.roughness != kNone) fillChannel(*roughness, kGreen, maps.roughnessIsGloss, packed);
  return context.images.addEmbedded(encodePng(packed), "metallic-roughness", "the packed metalness and roughness");
}

}  // namespace

Texture packMetalRoughness(const Texture& metalness, const Texture& roughness, bool roughnessIsGloss,
                           ImportContext& context) {
  Texture packed = roughness.image != kNone ? roughness : metalness;
  if (packed.image == kNone) return {};
  if (metalness.image != kNone && (metalness.uvSet != packed.uvSet || metalness.uvTransform != packed.uvTransform)) {
    context.log.warn(
        "metalness and roughness share one texture, so {} follows its roughness map's UVs; give both maps the same UV "
        "set and tiling",
        context.images.image(metalness.image).path);
  }
  if (metalness.image == roughness.image && !roughnessIsGloss) return packed;  // It is packed already.
  const PackedMaps maps{metalness.image, roughness.image, roughnessIsGloss};
  if (!context.packedImages.contains(maps)) context.packedImages[maps] = packImages(maps, context);
  packed.image = context.packedImages[maps];
  return packed.image == kNone ? Texture() : packed;
}

}  // namespace vgeo
