#include "scene/arrays.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <span>

#include "scene/input_limits.h"
#include "scene/overrides.h"
#include "scene/placed_meshes.h"
#include "scene/text.h"

namespace vgeo {
namespace {

/// Between std::array and glm's vector of the same floats. The input is freed.
template <class To, class From>
std::vector<To> convert(std::vector<From>& from) {
  std::vector<To> to(from.size());
  std::ranges::transform(from, to.begin(), [](const From& value) { return std::bit_cast<To>(value); });
  from = std::vector<From>();
  return to;
}

template <class To, class From>
To convertMesh(From& from) {
  To to{.name = std::move(from.name), .indices = std::move(from.indices), .materials = std::move(from.materials)};
  const auto take = []<class T>(std::vector<T>& values, auto& given) { values = convert<T>(given); };
  take(to.positions, from.positions);
  take(to.normals, from.normals);
  take(to.tangents, from.tangents);
  for (auto& set : from.uvSets) take(to.uvSets.emplace_back(), set);
  for (auto& set : from.colourSets) take(to.colourSets.emplace_back(), set);
  return to;
}

bool isFinite(const auto& numbers) {
  return std::ranges::all_of(numbers, [](auto number) { return std::isfinite(number); });
}

[[noreturn]] void refuse(const char* kind, size_t number, const std::string& name, const std::string& cause) {
  throw CookError(std::format("{} {} ({}): {}", kind, number, inQuotes(name), cause));
}

/// What is wrong with an attribute, or nothing.
template <class T>
std::string attributeFault(const char* name, const std::vector<T>& values, size_t positions) {
  if (!values.empty() && values.size() != positions) {
    return std::format("it has {} {} for {} positions; give one for each, or none", values.size(), name, positions);
  }
  const auto bad = std::ranges::find_if_not(values, [](const T& value) { return isFinite(value); });
  if (bad == values.end()) return {};
  return std::format("its {} are NaN or infinite at vertex {}", name, bad - values.begin());
}

std::string indexFault(const char* name, const std::vector<uint32_t>& indices, size_t count) {
  const auto bad = std::ranges::find_if(indices, [&](uint32_t index) { return index >= count; });
  if (bad == indices.end()) return {};
  return std::format("{}[{}] is {}, and must be below {}", name, bad - indices.begin(), *bad, count);
}

void checkMesh(const MeshData& mesh, size_t number, size_t materials) {
  const auto expect = [&](const std::string& fault) {
    if (!fault.empty()) refuse("mesh", number, mesh.name, fault);
  };
  const size_t vertices = mesh.positions.size();
  if (mesh.indices.size() % 3 != 0) expect(std::format("its {} indices are no whole triangles", mesh.indices.size()));
  if (mesh.materials.size() != mesh.indices.size() / 3) {
    expect(std::format("it has {} materials for {} triangles; give one for each, or none", mesh.materials.size(),
                       mesh.indices.size() / 3));
  }
  if (mesh.uvSets.size() > kMaxUvSets || mesh.colourSets.size() > kMaxColourSets) {
    expect(std::format("it may have {} UV sets and {} colour sets", kMaxUvSets, kMaxColourSets));
  }
  expect(indexFault("indices", mesh.indices, vertices));
  expect(indexFault("materials", mesh.materials, materials));
  expect(attributeFault("positions", mesh.positions, vertices));
  expect(attributeFault("normals", mesh.normals, vertices));
  expect(attributeFault("tangents", mesh.tangents, vertices));
  for (const auto& set : mesh.uvSets) expect(attributeFault("UVs", set, vertices));
  for (const auto& set : mesh.colourSets) expect(attributeFault("colours", set, vertices));
}

bool isExtras(const std::string& text) { return text.empty() || nlohmann::json::accept(text); }

void checkMaterial(const Material& m, size_t number, size_t images) {
  const auto expect = [&](bool holds, const char* cause) {
    if (!holds) refuse("material", number, m.name, cause);
  };
  expect(isFinite(m.baseColour) && isFinite(m.emissive) &&
             isFinite(std::array{m.metallic, m.roughness, m.normalScale, m.occlusionStrength, m.alphaCutoff}),
         "a factor is NaN or infinite");
  expect(m.alphaMode <= AlphaMode::Blend && m.vertexColours <= VertexColours::Data, "a mode has no meaning");
  expect(m.standsFor == kNone, "only the cooker makes stand-ins; leave standsFor at kNone");
  expect(isExtras(m.extras), "its extras are not JSON");
  for (const auto slot : kTextureSlots) {
    const Texture& texture = m.*slot;
    expect(texture.image == kNone || texture.image < images, "a texture names an image that the scene lacks");
    expect(texture.uvSet < kMaxUvSets && std::max(texture.wrapU, texture.wrapV) <= Wrap::Mirror &&
               isFinite(texture.uvTransform),
           "a texture's UV set, wrapping or transform is invalid");
  }
}

bool isFiniteTransform(const Transform& transform) {
  return std::ranges::all_of(transform.rows, [](const auto& row) { return isFinite(row); });
}

void checkPlacement(const Placement& placement, size_t number, size_t meshes, size_t nodes) {
  const auto expect = [&](bool holds, const char* cause) {
    if (!holds) refuse("placement", number, placement.name, cause);
  };
  expect(placement.mesh < meshes, "it names a mesh that the scene lacks");
  expect(placement.node == kNone || placement.node < nodes, "it names a node that the scene lacks");
  expect(isFiniteTransform(placement.transform), "its transform is NaN or infinite");
}

void checkNode(const SceneNode& node, size_t number) {
  const auto expect = [&](bool holds, const char* cause) {
    if (!holds) refuse("node", number, node.name, cause);
  };
  expect(node.parent == kNone || node.parent < number, "its parent must come before it");
  expect(isFiniteTransform(node.transform), "its transform is NaN or infinite");
  expect(isExtras(node.extras), "its extras are not JSON");
}

void checkTextureUvs(const SourceMesh& mesh, size_t number, std::span<const Material> materials) {
  for (const uint32_t material : std::set(mesh.materials.begin(), mesh.materials.end())) {
    for (const auto slot : kTextureSlots) {
      const Texture& texture = materials[material].*slot;
      if (texture.image == kNone || texture.uvSet < mesh.uvSets.size()) continue;
      refuse("mesh", number, mesh.name,
             std::format("it lacks UV set {}, which a texture of material {} reads", texture.uvSet,
                         inQuotes(materials[material].name)));
    }
  }
}

/// The components of a longer normal could add up to more than a float holds.
void shortenHugeNormals(SourceMesh& mesh) {
  constexpr float kLongest = 1e30F;
  for (glm::vec3& normal : mesh.normals) {
    if (std::max({std::abs(normal.x), std::abs(normal.y), std::abs(normal.z)}) > kLongest) normal /= kLongest;
  }
}

void fillInDefaults(SceneData& data) {
  if (data.materials.empty()) data.materials.push_back({.name = "default", .metallic = 0});
  const bool placesEach = data.placements.empty();
  for (uint32_t m = 0; m < data.meshes.size(); ++m) {
    MeshData& mesh = data.meshes[m];
    mesh.name = mesh.name.empty() ? "mesh" + std::to_string(m) : validUtf8(mesh.name);
    if (mesh.materials.empty()) mesh.materials.resize(mesh.indices.size() / 3);
    for (auto& set : mesh.uvSets) set.resize(set.empty() ? mesh.positions.size() : set.size());
    for (auto& set : mesh.colourSets) set.resize(set.empty() ? mesh.positions.size() : set.size(), {1, 1, 1, 1});
    if (placesEach) data.placements.push_back({mesh.name, m});
  }
  for (Placement& placement : data.placements) placement.name = validUtf8(placement.name);
  for (SceneNode& node : data.nodes) node.name = validUtf8(node.name);
  for (Material& material : data.materials) material.name = validUtf8(material.name);
}

void selectPlacements(SourceScene& scene, const CookSettings& settings) {
  std::erase_if(scene.placements, [&](const Placement& placement) {
    const auto matches = [&](const std::string& pattern) { return matchesPattern(pattern, placement.name); };
    return std::ranges::any_of(settings.excludeNodes, matches) ||
           (!settings.includeNodes.empty() && std::ranges::none_of(settings.includeNodes, matches));
  });
  for (Placement& placement : scene.placements) {
    const auto matches = [&](const std::string& pattern) { return matchesPattern(pattern, placement.name); };
    placement.separate = placement.separate || std::ranges::any_of(settings.separateNodes, matches);
  }
  std::vector<bool> placed(scene.meshes.size());
  for (const Placement& placement : scene.placements) placed[placement.mesh] = true;
  for (size_t m = 0; m < placed.size(); ++m) {
    if (!placed[m]) scene.meshes[m] = {};
  }
  dropEmptyMeshes(scene);
  if (scene.meshes.empty()) throw CookError("no placed mesh has a triangle");
}

void overrideMaterials(SourceScene& scene, const CookSettings& settings) {
  for (const MaterialOverride& change : settings.materials) {
    const std::string path = utf8FromPath(change.opacityImage);
    const auto image = std::ranges::find(scene.images, path, &SourceImage::path);
    if (!path.empty() && image == scene.images.end()) {
      throw CookError("the opacity image " + inQuotes(path) + " is none of the scene's images");
    }
    for (uint32_t m = 0; m < scene.materials.size(); ++m) {
      if (!matchesPattern(change.pattern, scene.materials[m].name)) continue;
      applyOverride(change, static_cast<uint32_t>(image - scene.images.begin()), m, scene);
    }
  }
}

}  // namespace

SourceScene adoptScene(SceneData data, const CookSettings& settings) {
  fillInDefaults(data);
  SourceScene scene{
      .placements = std::move(data.placements), .materials = std::move(data.materials), .nodes = std::move(data.nodes)};
  for (ImageData& image : data.images) {
    scene.images.push_back({.path = validUtf8(image.path),
                            .mimeType = validUtf8(image.mimeType),
                            .bytes = std::move(image.bytes),
                            .fallback = std::move(image.fallback)});
  }
  overrideMaterials(scene, settings);
  for (size_t m = 0; m < scene.materials.size(); ++m) checkMaterial(scene.materials[m], m, scene.images.size());
  for (size_t n = 0; n < scene.nodes.size(); ++n) checkNode(scene.nodes[n], n);
  for (size_t p = 0; p < scene.placements.size(); ++p) {
    checkPlacement(scene.placements[p], p, data.meshes.size(), scene.nodes.size());
  }
  uint64_t triangles = 0;
  for (size_t m = 0; m < data.meshes.size(); ++m) {
    checkMesh(data.meshes[m], m, scene.materials.size());
    scene.meshes.push_back(convertMesh<SourceMesh>(data.meshes[m]));
    checkTextureUvs(scene.meshes.back(), m, scene.materials);
    shortenHugeNormals(scene.meshes.back());
    triangles += scene.meshes.back().triangleCount();
  }
  checkLimit("the scene", triangles, kMaxSourceTriangles, "triangles");
  selectPlacements(scene, settings);
  if (settings.merge) mergePlacements(scene);
  return scene;
}

SceneData toSceneData(SourceScene scene) {
  SceneData data{.placements = std::move(scene.placements),
                 .materials = std::move(scene.materials),
                 .nodes = std::move(scene.nodes)};
  for (SourceMesh& mesh : scene.meshes) data.meshes.push_back(convertMesh<MeshData>(mesh));
  for (SourceImage& image : scene.images) {
    data.images.push_back(
        {std::move(image.path), std::move(image.mimeType), std::move(image.bytes), std::move(image.fallback)});
  }
  return data;
}

}  // namespace vgeo
