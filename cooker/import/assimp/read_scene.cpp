#include "import/assimp/read_scene.h"

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <utility>

#include "import/assimp/convert_material.h"
#include "import/assimp/copy_mesh.h"
#include "import/assimp/load.h"
#include "import/assimp/preflight.h"
#include "import/node_selection.h"
#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo {
namespace {

/// Assimp spreads an FBX node's pivots over a chain of nodes, and names each after it with this mark.
constexpr std::string_view kPivotMark = "_$AssimpFbx$";

std::string nameOf(const aiString& name) {
  const std::string_view text = name.C_Str();
  return text.starts_with(kModelStem) ? "" : validUtf8(text.substr(0, text.find(kPivotMark)));
}

/// Assimp has turned an FBX scene to Y up, but has left its unit.
double unitMetresOf(const aiScene& scene, ModelFormat format) {
  if (format != ModelFormat::Fbx) return 1;
  float centimetres = 1;
  if (scene.mMetaData != nullptr) scene.mMetaData->Get("UnitScaleFactor", centimetres);
  if (!(centimetres > 0) || !std::isfinite(centimetres)) throw CookError("the UnitScaleFactor is not a length");
  return centimetres / 100.0;
}

struct Hierarchy {
  std::vector<ImportedNode> nodes;
  std::vector<std::vector<unsigned>> meshParts;  ///< For each ImportedNode::mesh, Assimp's meshes.
};

Hierarchy readHierarchy(const aiScene& scene, double unitMetres) {
  std::set<std::string> camerasAndLights;
  for (const aiCamera* camera : std::span(scene.mCameras, scene.mNumCameras))
    camerasAndLights.insert(nameOf(camera->mName));
  for (const aiLight* light : std::span(scene.mLights, scene.mNumLights)) camerasAndLights.insert(nameOf(light->mName));
  struct Visit {
    const aiNode* node;
    uint32_t parent;
    glm::dmat4 parentWorld;
  };
  Hierarchy hierarchy;
  std::map<std::vector<unsigned>, uint32_t> meshIndices;
  std::vector<Visit> waiting{{scene.mRootNode, kNone, glm::dmat4(glm::dmat3(unitMetres))}};
  while (!waiting.empty()) {
    const auto [node, parent, parentWorld] = waiting.back();
    waiting.pop_back();
    const glm::dmat4 world = parentWorld * glm::dmat4(glm::transpose(glm::make_mat4(&node->mTransformation.a1)));
    // The root and the pivots are Assimp's own, so patterns and LOD siblings must not see them.
    const bool isPivot = std::string_view(node->mName.C_Str()).find(kPivotMark) != std::string_view::npos;
    uint32_t index = parent;
    if (node->mNumMeshes > 0 || (!isPivot && node != scene.mRootNode)) {
      index = static_cast<uint32_t>(hierarchy.nodes.size());
      ImportedNode& entry = hierarchy.nodes.emplace_back(nameOf(node->mName), parent);
      entry.world = world * glm::dmat4(glm::dmat3(1 / unitMetres));
      entry.cameraOrLight = camerasAndLights.contains(entry.name);
      if (const std::vector parts(node->mMeshes, node->mMeshes + node->mNumMeshes); !parts.empty()) {
        const auto [known, isNew] = meshIndices.try_emplace(parts, hierarchy.meshParts.size());
        if (isNew) hierarchy.meshParts.push_back(parts);
        entry.mesh = known->second;
        entry.copies = {world};
      }
    }
    for (unsigned child = node->mNumChildren; child-- > 0;) waiting.push_back({node->mChildren[child], index, world});
  }
  checkLimit("the model", hierarchy.nodes.size(), kMaxSourceNodes, "nodes");
  return hierarchy;
}

void addExtras(std::span<const FbxNode> extras, std::span<ImportedNode> nodes, ImportLog& log) {
  if (extras.empty()) return;
  if (extras.size() != nodes.size()) {
    log.warn(
        "some nodes could not be read, so user properties, visibility and LOD groups are ignored; export the file "
        "again");
    return;
  }
  for (size_t i = 0; i < nodes.size(); ++i) {
    nodes[i].extras = extras[i].extras;
    nodes[i].hidden = extras[i].hidden;
    nodes[i].lodGroup = extras[i].lodGroup;
  }
}

/// The only file that Assimp may ask for, beside the model, is an OBJ's material library.
std::shared_ptr<ByteSource> openMaterialLibrary(std::string name, ImportContext& context) {
  if (name.find(kModelStem) != std::string::npos) return nullptr;  // Its guess after a failure.
  name.erase(name.find_last_not_of(" \t\"") + 1).erase(0, name.find_first_not_of(" \t\""));
  if (const std::optional<std::string> path = context.files.search(name)) {
    if (!lowerCase(*path).ends_with(".mtl"))
      throw CookError("the material library " + inQuotes(name) + " is no .mtl file");
    context.files.searchBeside(*path);
    return context.files.open(pathFromUtf8(*path));
  }
  context.log.warn(
      "the material library {} was not found, so its colours and textures are lost; put it beside the model", name);
  return nullptr;
}

/// Scanners and painting tools write the colours of OBJ, PLY and STL vertices as they look on a screen.
void coloursToLinear(SourceMesh& mesh) {
  if (mesh.colourSets.empty()) return;
  std::vector<glm::vec4>& colours = mesh.colourSets.front();
  // OBJ has no rule for them, and some scanners count to 255.
  const bool bytes = std::ranges::any_of(colours, [](const glm::vec4& c) { return std::max({c.r, c.g, c.b}) >= 2; });
  for (glm::vec4& colour : colours) {
    for (int c = 0; c < 3; ++c) {
      const double value = std::clamp(bytes ? colour[c] / 255 : colour[c], 0.F, 1.F);
      colour[c] = static_cast<float>(value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
    }
  }
}

/// These formats can hold more digits than Assimp's floats, and surveys in map coordinates need them.
void warnOfRounding(const SourceMesh& mesh, ImportLog& log) {
  if (mesh.positions.empty()) return;
  glm::vec3 least = mesh.positions.front();
  glm::vec3 most = least;
  for (const glm::vec3& position : mesh.positions) {
    least = glm::min(least, position);
    most = glm::max(most, position);
  }
  // From here, floats are coarser than the 1/16,384 of the diagonal that a cooked mesh keeps.
  constexpr float kDiagonalsFromOrigin = 1024;
  if (glm::length(most) <= kDiagonalsFromOrigin * glm::distance(least, most)) return;
  log.warn(
      "vertices so far from their origin lose detail as 32-bit numbers, in {}; move the origin to the mesh, and place "
      "it with a transform",
      mesh.name);
}

const char* extensionOf(ModelFormat format) {
  constexpr std::array kExtensions{"gltf", "fbx", "obj", "ply", "stl"};
  return kExtensions[static_cast<size_t>(format)];
}

}  // namespace

ReadScene readScene(ModelFormat format, ImportContext& context) {
  CheckedModel model = preflight(format, context.files.model(), context.log);
  const std::unique_ptr<aiScene> loaded =
      loadScene(std::exchange(model.file, nullptr), extensionOf(format), [&](const std::string& name) {
        return format == ModelFormat::Obj ? openMaterialLibrary(name, context) : nullptr;
      });
  ReadScene result{.unitMetres = unitMetresOf(*loaded, format)};
  SourceScene& scene = result.scene;
  Hierarchy hierarchy = readHierarchy(*loaded, result.unitMetres);
  addExtras(model.extras.nodes, hierarchy.nodes, context.log);
  NodeSelection selection = selectNodes(hierarchy.nodes, context.settings, context.log);
  scene.placements = std::move(selection.placements);
  scene.nodes = std::move(selection.nodes);

  std::map<unsigned, uint32_t> materialIndices;
  for (const uint32_t selected : selection.meshes) {
    std::vector<MeshPart> parts;
    for (const unsigned index : hierarchy.meshParts[selected]) {
      const aiMesh* part = loaded->mMeshes[index];
      const auto [known, isNew] = materialIndices.try_emplace(part->mMaterialIndex, scene.materials.size());
      if (isNew) {
        scene.materials.push_back(convertMaterial(*loaded, *loaded->mMaterials[known->first], format, context));
        scene.materials.back().extras = model.extras.materials[scene.materials.back().name];
      }
      parts.push_back({part, known->second});
    }
    SourceMesh& mesh = scene.meshes.emplace_back(nameOf(parts.front().mesh->mName));
    copyMesh(parts, mesh, context.log);
    warnOfRounding(mesh, context.log);
    if (format != ModelFormat::Fbx) coloursToLinear(mesh);
    // An STL's normals only repeat its winding. Kept, they would make every curved surface faceted.
    if (format == ModelFormat::Stl) mesh.normals = std::vector<glm::vec3>();
  }
  return result;
}

}  // namespace vgeo
