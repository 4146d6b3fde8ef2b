#include "import/udim.h"

#include <cmath>

#include "scene/text.h"

namespace vgeo {
namespace {

constexpr uint32_t kFirstTile = 1001;
constexpr std::string_view kPlaceholder = "<udim>";

constexpr std::array kMaps{&LooseMaterial::colourMap,    &LooseMaterial::opacityMap,   &LooseMaterial::normalMap,
                           &LooseMaterial::bumpMap,      &LooseMaterial::occlusionMap, &LooseMaterial::emissionMap,
                           &LooseMaterial::metalnessMap, &LooseMaterial::roughnessMap};

/// Nothing if the path is no tile's.
std::optional<std::string> pathOfTile(std::string path, uint32_t tile) {
  if (const size_t at = lowerCase(path).find(kPlaceholder); at != std::string::npos) {
    return path.replace(at, kPlaceholder.size(), std::to_string(tile));
  }
  const std::string_view stem = std::string_view(path).substr(0, path.rfind('.'));
  if (!stem.ends_with(".1001") && !stem.ends_with("_1001")) return std::nullopt;
  return path.replace(stem.size() - 4, 4, std::to_string(tile));
}

}  // namespace

const LooseMap* findTiledMap(const LooseMaterial& material) {
  for (const auto map : kMaps) {
    if (pathOfTile((material.*map).path, kFirstTile)) return &(material.*map);
  }
  return nullptr;
}

uint32_t tileOf(const SourceMesh& mesh, size_t triangle, const LooseMap& map) {
  constexpr float kColumns = 10;
  constexpr float kRows = 99;
  if (map.texture.uvSet >= mesh.uvSets.size()) return kFirstTile;
  glm::vec2 sum(0);
  for (size_t corner = 0; corner < 3; ++corner)
    sum += mesh.uvSets[map.texture.uvSet][mesh.indices[3 * triangle + corner]];
  const float column = std::floor(sum.x / 3);
  const float row = std::floor(1 - sum.y / 3);
  const bool isOnATile = column >= 0 && column < kColumns && row >= 0 && row < kRows;
  return kFirstTile + (isOnATile ? static_cast<uint32_t>(column + kColumns * row) : 0);
}

LooseMaterial onTile(const LooseMaterial& material, uint32_t tile, ImportContext& context) {
  LooseMaterial result = material;
  for (const auto member : kMaps) {
    LooseMap& map = result.*member;
    const std::optional<std::string> path = pathOfTile(map.path, tile);
    if (!path || *path == map.path) continue;
    const bool namesFirstTile = pathOfTile(map.path, kFirstTile) == map.path;
    if (namesFirstTile && !context.files.search(*path)) {
      context.log.warn(
          "the UVs reach UDIM tiles whose images were not found, so tile 1001 repeats in place of {}; put them beside "
          "it, or rename it if it is no tile",
          *path);
      continue;
    }
    if (namesFirstTile) {
      context.log.note("took {} for the first of a set of UDIM tiles; rename it if it is none", map.path);
    }
    map = {.path = *path, .texture = map.texture};
    if (tile != kFirstTile) result.name = material.name + '.' + std::to_string(tile);
  }
  return result;
}

std::string_view withoutTile(std::string_view name) {
  const size_t dot = name.rfind(".1");
  const bool hasTile = dot != std::string_view::npos && dot + 5 == name.size() &&
                       name.find_first_not_of("0123456789", dot + 1) == std::string_view::npos;
  return hasTile ? name.substr(0, dot) : name;
}

}  // namespace vgeo
