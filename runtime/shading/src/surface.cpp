#include <vgeo/surface.h>
#include <vgeo/surface_layout.h>

#include <bit>
#include <cstddef>
#include <span>

namespace vgeo {
namespace {

static_assert(sizeof(SurfaceMaterial) == size_t{4} * VGEO_SURFACE_WORDS);
static_assert(offsetof(SurfaceMaterial, user) == size_t{4} * VGEO_SURFACE_USER);
static_assert(VGEO_SURFACE_TEXTURES + kTextureSlots.size() * VGEO_SURFACE_TEXTURE_WORDS == VGEO_SURFACE_WORDS);
static_assert(kTextureSlots[VGEO_SLOT_NORMAL] == &Material::normalTexture &&
              kTextureSlots[VGEO_SLOT_EMISSIVE] == &Material::emissiveTexture &&
              kTextureSlots[VGEO_SLOT_OPACITY] == &Material::opacityTexture);

using Words = std::array<uint32_t, VGEO_SURFACE_WORDS>;

void putFloats(Words& words, uint32_t first, std::span<const float> values) {
  for (size_t i = 0; i < values.size(); ++i) words[first + i] = std::bit_cast<uint32_t>(values[i]);
}

void putTexture(Words& words, uint32_t slot, const Texture& texture, const BoundTexture& bound) {
  const uint32_t first = VGEO_SURFACE_TEXTURES + slot * VGEO_SURFACE_TEXTURE_WORDS;
  putFloats(words, first, std::span(texture.uvTransform).first(3));
  words[first + 3] = bound.index;
  putFloats(words, first + 4, std::span(texture.uvTransform).last(3));
  words[first + 7] = texture.uvSet | (bound.channels == 4 ? VGEO_TEXTURE_HAS_ALPHA : 0) |
                     (bound.channels == 2 ? VGEO_TEXTURE_LACKS_BLUE : 0) | (bound.isSigned ? VGEO_TEXTURE_SIGNED : 0);
}

uint32_t flagsOf(const Asset& asset, const Material& material) {
  const Material& source = material.standsFor == kNone ? material : asset.materials[material.standsFor];
  uint32_t flags = source.alphaMode == AlphaMode::Opaque ? 0 : VGEO_SURFACE_POROUS;
  if (needsAlphaTest(material))
    flags |= material.alphaMode == AlphaMode::Mask ? VGEO_SURFACE_MASKED : VGEO_SURFACE_BLENDED;
  return flags;
}

}  // namespace

SurfaceMaterial describeSurface(const Asset& asset, uint32_t material, const TextureBinder& bindTexture) {
  const Material& own = asset.materials[material];
  Words words{};
  putFloats(words, VGEO_SURFACE_BASE_COLOUR, own.baseColour);
  putFloats(words, VGEO_SURFACE_EMISSIVE_AND_FLAGS, own.emissive);
  words[VGEO_SURFACE_EMISSIVE_AND_FLAGS + 3] = flagsOf(asset, own);
  putFloats(words, VGEO_SURFACE_FACTORS,
            std::array{own.metallic, own.roughness, own.normalScale, own.occlusionStrength});
  words[VGEO_SURFACE_CUTOFF] = std::bit_cast<uint32_t>(own.alphaCutoff);
  for (uint32_t slot = 0; slot < kTextureSlots.size(); ++slot) {
    const Texture& texture = own.*kTextureSlots[slot];
    const bool isSrgb = slot == VGEO_SLOT_BASE_COLOUR || slot == VGEO_SLOT_EMISSIVE;
    putTexture(words, slot, texture, texture.image == kNone ? BoundTexture() : bindTexture(texture, isSrgb));
  }
  return std::bit_cast<SurfaceMaterial>(words);
}

bool needsAlphaTest(const Material& material) {
  const bool passesAll = material.alphaMode == AlphaMode::Mask && material.alphaCutoff <= 0;
  return material.alphaMode != AlphaMode::Opaque && material.standsFor == kNone && !passesAll;
}

}  // namespace vgeo
