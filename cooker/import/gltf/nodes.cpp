#include "import/gltf/nodes.h"

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "import/gltf/accessor.h"
#include "scene/input_limits.h"

namespace vgeo::gltf {
namespace {

glm::dmat4 compose(const glm::dvec3& translation, const glm::dvec4& rotation, const glm::dvec3& scale) {
  // Rounded and quantised quaternions are only nearly of unit length, which would show as a scale.
  glm::dmat4 matrix = glm::mat4_cast(glm::normalize(glm::dquat::wxyz(rotation.w, rotation.x, rotation.y, rotation.z)));
  for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
  matrix[3] = glm::dvec4(translation, 1);
  return matrix;
}

glm::dmat4 localMatrix(const Field& node) {
  if (const Field matrix = node["matrix"]) return glm::make_mat4(matrix.numbers<16>({}).data());
  return compose(glm::make_vec3(node["translation"].numbers<3>({0, 0, 0}).data()),
                 glm::make_vec4(node["rotation"].numbers<4>({0, 0, 0, 1}).data()),
                 glm::make_vec3(node["scale"].numbers<3>({1, 1, 1}).data()));
}

/// All of a file's nodes, known to form trees.
struct Forest {
  std::vector<uint32_t> parents;
  std::vector<uint32_t> order;  ///< Depth first, so parents come before their children.
  std::vector<glm::dmat4> worlds;
};

std::vector<uint32_t> findParents(const Field& nodes) {
  std::vector<uint32_t> parents(nodes.size(), kNone);
  for (uint32_t i = 0; i < parents.size(); ++i) {
    const Field children = nodes.element(i)["children"];
    for (size_t c = 0; c < children.size(); ++c) {
      const uint32_t child = children.element(c).indexInto(nodes);
      if (parents[child] != kNone) {
        nodes.element(child).fail("is a child of both nodes[" + std::to_string(parents[child]) + "] and nodes[" +
                                  std::to_string(i) + "]; nodes must form trees, with no cycle or shared child");
      }
      parents[child] = i;
    }
  }
  return parents;
}

Forest readForest(const Field& nodes) {
  checkLimit(nodes.place(), nodes.size(), kMaxSourceNodes, "nodes");
  Forest forest{findParents(nodes), {}, std::vector(nodes.size(), glm::dmat4(1))};
  std::vector<uint32_t> depths(nodes.size(), 0);
  std::vector<uint32_t> waiting;
  for (auto i = static_cast<uint32_t>(nodes.size()); i-- > 0;) {
    if (forest.parents[i] == kNone) waiting.push_back(i);
  }
  while (!waiting.empty()) {
    const uint32_t i = waiting.back();
    waiting.pop_back();
    const Field node = nodes.element(i);
    const uint32_t parent = forest.parents[i];
    depths[i] = parent == kNone ? 1 : depths[parent] + 1;
    checkLimit(node.place(), depths[i], kMaxNesting, "levels of nesting");
    forest.worlds[i] = parent == kNone ? localMatrix(node) : forest.worlds[parent] * localMatrix(node);
    forest.order.push_back(i);
    const Field children = node["children"];
    for (size_t c = children.size(); c-- > 0;) waiting.push_back(children.element(c).indexInto(nodes));
  }
  for (size_t i = 0; i < depths.size(); ++i) {
    if (depths[i] == 0) nodes.element(i).fail("is in or under a cycle of nodes");
  }
  return forest;
}

/// Which trees are shown. A file without scenes shows them all.
std::vector<bool> sceneRoots(const Document& document, const Forest& forest, ImportLog& log) {
  const Field scenes = document["scenes"];
  std::vector<bool> shown(forest.parents.size(), scenes.size() == 0);
  const Field scene = document["scene"] ? document["scene"].targetIn(scenes) : scenes.element(0);
  if (scenes.size() > 1) log.note("skipped every scene but " + scene.place());
  const Field roots = scene["nodes"];
  for (size_t i = 0; i < roots.size(); ++i) {
    const uint32_t root = roots.element(i).indexInto(document["nodes"]);
    if (forest.parents[root] != kNone) roots.element(i).fail("is also a node's child; a scene lists only roots");
    shown[root] = true;
  }
  return shown;
}

/// A skinned mesh ignores its node's transform and follows its joints, which in the rest pose all agree.
glm::dmat4 restPoseMatrix(Document& document, const Field& skin, const Forest& forest) {
  const glm::dmat4& joint = forest.worlds[skin["joints"].element(0).indexInto(document["nodes"])];
  if (!skin["inverseBindMatrices"]) return joint;
  const Accessor accessor = openAccessor(document, skin["inverseBindMatrices"], 16, 16);
  if (accessor.count() == 0) skin["inverseBindMatrices"].fail("is empty");
  document.chargeDecoded(skin, accessor.count() * sizeof(glm::mat4));
  std::vector<float> values(accessor.count() * 16);
  accessor.readFloats(16, values);
  return joint * glm::dmat4(glm::make_mat4(values.data()));
}

std::vector<glm::dmat4> gpuInstances(Document& document, const Field& attributes, const glm::dmat4& world) {
  const std::vector<std::string> names = attributes.keys();
  if (names.empty()) attributes.fail("is empty");
  const uint64_t count = attributes[names.front()].targetIn(document["accessors"])["count"].whole();
  checkLimit(attributes.place(), count, kMaxSourceNodes, "instances");
  const auto read = [&](const char* name, uint32_t width) {
    std::vector<float> values;
    if (!attributes[name]) return values;
    const Accessor accessor = openAccessor(document, attributes[name], width, width);
    if (accessor.count() != count) attributes[name].fail("has another count than " + names.front());
    document.chargeDecoded(attributes, count * width * sizeof(float));
    values.resize(count * width);
    accessor.readFloats(width, values);
    return values;
  };
  const std::vector<float> translations = read("TRANSLATION", 3);
  const std::vector<float> rotations = read("ROTATION", 4);
  const std::vector<float> scales = read("SCALE", 3);
  document.chargeDecoded(attributes, count * (sizeof(glm::dmat4) + sizeof(Placement)));
  std::vector<glm::dmat4> copies(count);
  for (size_t i = 0; i < count; ++i) {
    copies[i] = world * compose(translations.empty() ? glm::vec3(0) : glm::make_vec3(&translations[3 * i]),
                                rotations.empty() ? glm::vec4(0, 0, 0, 1) : glm::make_vec4(&rotations[4 * i]),
                                scales.empty() ? glm::vec3(1) : glm::make_vec3(&scales[3 * i]));
  }
  return copies;
}

std::vector<glm::dmat4> copiesOf(Document& document, const Forest& forest, uint32_t index) {
  const Field node = document["nodes"].element(index);
  if (node["skin"]) return {restPoseMatrix(document, node["skin"].targetIn(document["skins"]), forest)};
  const Field instancing = node.extension("EXT_mesh_gpu_instancing");
  if (!instancing) return {forest.worlds[index]};
  return gpuInstances(document, instancing["attributes"], forest.worlds[index]);
}

/// Animations are not imported, so one that names no node of the file is no reason to refuse it.
std::vector<bool> findAnimated(const Document& document) {
  std::vector<bool> animated(document["nodes"].size());
  const Field animations = document["animations"];
  for (size_t a = 0; a < animations.size(); ++a) {
    const Field channels = animations.element(a)["channels"];
    for (size_t c = 0; c < channels.size(); ++c) {
      const uint64_t node = channels.element(c)["target"]["node"].whole(kNone);
      if (node < animated.size()) animated[node] = true;
    }
  }
  return animated;
}

bool usesQuantisation(const Document& document) {
  const Field used = document["extensionsUsed"];
  for (size_t i = 0; i < used.size(); ++i) {
    if (used.element(i).text() == "KHR_mesh_quantization") return true;
  }
  return false;
}

/// Tools that quantise a mesh move it to such a node, whose transform undoes the quantisation.
bool holdsOnlyAMesh(const Field& node) {
  return node["mesh"] && node.name().empty() && !node["extras"] && node["children"].size() == 0;
}

}  // namespace

std::vector<ImportedNode> readNodes(Document& document, ImportLog& log) {
  const Field nodes = document["nodes"];
  const Forest forest = readForest(nodes);
  const std::vector<bool> shownRoots = sceneRoots(document, forest, log);
  const std::vector<bool> animated = findAnimated(document);
  const bool quantised = usesQuantisation(document);
  std::vector<ImportedNode> result;
  std::vector<uint32_t> resultIndex(nodes.size(), kNone);
  uint64_t copies = 0;
  for (const uint32_t i : forest.order) {
    const uint32_t parent = forest.parents[i];
    if (parent == kNone ? !shownRoots[i] : resultIndex[parent] == kNone) continue;
    const Field node = nodes.element(i);
    ImportedNode entry{node.name()};
    entry.parent = parent == kNone ? kNone : resultIndex[parent];
    entry.world = forest.worlds[i];
    entry.extras = node.extras();
    entry.hidden = !node.extension("KHR_node_visibility")["visible"].flag(true) ||
                   (parent != kNone && result[entry.parent].hidden);
    entry.helper = quantised && parent != kNone && holdsOnlyAMesh(node);
    entry.cameraOrLight = node["camera"] || node.extension("KHR_lights_punctual");
    entry.animated = animated[i];
    if (node["mesh"]) {
      entry.mesh = node["mesh"].indexInto(document["meshes"]);
      entry.copies = copiesOf(document, forest, i);
      const size_t nameBytes = entry.name.size() + document["meshes"].element(entry.mesh).name().size();
      document.chargeDecoded(node, entry.copies.size() * nameBytes);
      checkLimit(node.place(), copies += entry.copies.size(), kMaxSourceNodes, "instances");
    }
    resultIndex[i] = static_cast<uint32_t>(result.size());
    result.push_back(std::move(entry));
  }
  return result;
}

}  // namespace vgeo::gltf
