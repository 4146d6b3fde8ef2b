#include "import/node_selection.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <glm/geometric.hpp>

#include "scene/cook_error.h"
#include "scene/text.h"

namespace vgeo {
namespace {

using Flags = std::vector<bool>;

bool isCollisionName(std::string_view name) {
  const std::string prefix = lowerCase(name.substr(0, 4));
  return prefix == "ucx_" || prefix == "ubx_" || prefix == "usp_" || prefix == "ucp_";
}

bool matchesAny(const std::vector<std::string>& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matchesPattern(pattern, name); });
}

/// The nodes that the patterns let through.
Flags applyPatterns(const std::vector<ImportedNode>& nodes, const CookSettings& settings, ImportLog& log) {
  Flags included(nodes.size());
  Flags excluded(nodes.size());
  Flags wanted(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const ImportedNode& node = nodes[i];
    const bool isRoot = node.parent == kNone;
    included[i] = (isRoot ? settings.includeNodes.empty() : bool{included[node.parent]}) ||
                  matchesAny(settings.includeNodes, node.name);
    if (!isRoot && excluded[node.parent]) {
      excluded[i] = true;
    } else if (matchesAny(settings.excludeNodes, node.name)) {
      excluded[i] = true;
      log.note("skipped {}, as the settings ask", node.name);
    }
    wanted[i] = included[i] && !excluded[i];
  }
  for (const std::string& pattern : settings.includeNodes) {
    const auto matches = [&](const ImportedNode& node) { return matchesPattern(pattern, node.name); };
    if (std::ranges::none_of(nodes, matches)) log.note("no node's name matches {}", pattern);
  }
  // One that matches nothing is usual, since it serves a whole folder.
  for (const std::string& pattern : settings.excludeNodes) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (wanted[i] && matchesPattern(lowerCase(pattern), lowerCase(nodes[i].name)))
        log.note("kept {}, which an exclude pattern matches in another letter case", nodes[i].name);
    }
  }
  return wanted;
}

/// Collision hulls stay only when an include pattern asks for them as such.
void dropHulls(const std::vector<ImportedNode>& nodes, const CookSettings& settings, Flags& wanted, ImportLog& log) {
  std::vector<std::string> wantedHulls;
  std::ranges::copy_if(settings.includeNodes, std::back_inserter(wantedHulls), isCollisionName);
  Flags dropped(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const bool isHull = isCollisionName(nodes[i].name) && !matchesAny(wantedHulls, nodes[i].name);
    const bool underHull = nodes[i].parent != kNone && dropped[nodes[i].parent];
    if (isHull && !underHull && wanted[i]) log.note("skipped the meshes of collision hulls: {}", nodes[i].name);
    dropped[i] = isHull || underHull;
    if (dropped[i]) wanted[i] = false;
  }
}

void dropHidden(const std::vector<ImportedNode>& nodes, Flags& wanted, ImportLog& log) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i].hidden) continue;
    if (wanted[i] && nodes[i].mesh != kNone) log.note("skipped the meshes of hidden nodes: {}", nodes[i].name);
    wanted[i] = false;
  }
}

struct LodName {
  std::string family;  ///< What stands before the LOD, or else what stands after its number.
  uint32_t number = 0;
};

/// Finds the last LOD0, lod_1 or the like that starts a word.
std::optional<LodName> parseLodName(const std::string& name) {
  constexpr const char* kSeparators = "_-. ";
  const std::string lower = lowerCase(name);
  for (size_t at = lower.size(); at > 0 && (at = lower.rfind("lod", at - 1)) != std::string::npos;) {
    const bool afterLetter = at > 0 && lower[at - 1] >= 'a' && lower[at - 1] <= 'z';
    const bool startsWord = !afterLetter || (name[at] == 'L' && name[at - 1] == lower[at - 1]);
    const size_t digits = std::min(lower.find_first_not_of(kSeparators, at + 3), lower.size());
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(lower.data() + digits, lower.data() + lower.size(), number);
    if (!startsWord || error != std::errc{}) continue;
    const std::string before = lower.substr(0, at);
    const size_t length = before.find_last_not_of(kSeparators) + 1;
    return LodName{length > 0 ? before.substr(0, length) : '#' + lower.substr(end - lower.data()), number};
  }
  return std::nullopt;
}

/// Only nodes that lead to a wanted mesh compete, so that patterns can pick a coarser one.
void dropCoarserLods(const std::vector<ImportedNode>& nodes, Flags& wanted, ImportLog& log) {
  Flags leadsToMesh(nodes.size());
  std::vector<std::optional<LodName>> lods(nodes.size());
  std::map<std::pair<uint32_t, std::string>, uint32_t> finest;
  for (size_t i = nodes.size(); i-- > 0;) {
    if (!leadsToMesh[i] && !(wanted[i] && nodes[i].mesh != kNone)) continue;
    if (nodes[i].parent != kNone) leadsToMesh[nodes[i].parent] = true;
    const bool inGroup = nodes[i].parent != kNone && nodes[nodes[i].parent].lodGroup;
    lods[i] = inGroup ? LodName{"", static_cast<uint32_t>(i)} : parseLodName(nodes[i].name);
    if (!lods[i]) lods[i] = {lowerCase(nodes[i].name), 0};  // "Rock" is the finest beside "Rock_LOD1".
    uint32_t& least = finest.try_emplace({nodes[i].parent, lods[i]->family}, lods[i]->number).first->second;
    least = std::min(least, lods[i]->number);
  }
  Flags dropped(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const bool coarser = lods[i] && lods[i]->number > finest[{nodes[i].parent, lods[i]->family}];
    if (coarser) log.note("skipped the meshes of coarser LOD nodes: {}", nodes[i].name);
    dropped[i] = coarser || (nodes[i].parent != kNone && dropped[nodes[i].parent]);
    if (dropped[i]) wanted[i] = false;
  }
}

void noteCamerasAndLights(const std::vector<ImportedNode>& nodes, const Flags& wanted, ImportLog& log) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (wanted[i] && nodes[i].cameraOrLight) log.note("kept only the nodes of cameras and lights: {}", nodes[i].name);
  }
}

Flags findSeparate(const std::vector<ImportedNode>& nodes, const CookSettings& settings, ImportLog& log) {
  Flags separate(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const ImportedNode& node = nodes[i];
    separate[i] = node.animated || (node.parent != kNone && separate[node.parent]) ||
                  matchesAny(settings.separateNodes, node.name);
  }
  for (const std::string& pattern : settings.separateNodes) {
    const auto matches = [&](const ImportedNode& node) { return matchesPattern(pattern, node.name); };
    if (std::ranges::none_of(nodes, matches)) log.note("no node's name matches {}", pattern);
  }
  return separate;
}

/// Whether the matrix leaves any area: a scale of 0 is how some tools hide a node.
bool leavesArea(const glm::dmat4& matrix) {
  const glm::dvec3 x(matrix[0]);
  const glm::dvec3 y(matrix[1]);
  const glm::dvec3 z(matrix[2]);
  return glm::length(glm::cross(x, y)) + glm::length(glm::cross(y, z)) + glm::length(glm::cross(z, x)) > 0;
}

bool isFinite(const Transform& transform) {
  return std::ranges::all_of(transform.rows, [](const std::array<double, 4>& row) {
    return std::ranges::all_of(row, [](double value) { return std::abs(value) <= std::numeric_limits<float>::max(); });
  });
}

/// Fills `stored` with the nodes that are `kept` and those above them. Gives each node's place there.
std::vector<uint32_t> storeNodes(const std::vector<ImportedNode>& nodes, Flags kept, std::vector<SceneNode>& stored,
                                 ImportLog& log) {
  for (size_t i = nodes.size(); i-- > 0;) {
    if (kept[i] && nodes[i].parent != kNone) kept[nodes[i].parent] = true;
  }
  std::vector<uint32_t> places(nodes.size(), kNone);
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!kept[i]) continue;
    const ImportedNode& node = nodes[i];
    const uint32_t parent = node.parent == kNone ? kNone : places[node.parent];
    places[i] = node.helper ? parent : static_cast<uint32_t>(stored.size());
    if (node.helper) continue;
    Transform transform = toTransform(node.world);
    if (!isFinite(transform)) {
      log.warn("the transform of {} is not finite, so its parent's is stored; reset it", node.name);
      transform = parent == kNone ? Transform() : stored[parent].transform;
    }
    stored.push_back({node.name, parent, transform, node.extras});
  }
  return places;
}

}  // namespace

NodeSelection selectNodes(const std::vector<ImportedNode>& nodes, const CookSettings& settings, ImportLog& log) {
  NodeSelection selection;
  Flags wanted = applyPatterns(nodes, settings, log);
  const std::vector<uint32_t> storedIndex = storeNodes(nodes, wanted, selection.nodes, log);
  noteCamerasAndLights(nodes, wanted, log);
  dropHulls(nodes, settings, wanted, log);
  dropHidden(nodes, wanted, log);
  dropCoarserLods(nodes, wanted, log);

  const Flags separate = findSeparate(nodes, settings, log);
  std::map<uint32_t, uint32_t> placedIndex;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!wanted[i] || nodes[i].mesh == kNone) continue;
    for (const glm::dmat4& matrix : nodes[i].copies) {
      const Transform transform = toTransform(matrix);
      if (!isFinite(transform)) {
        throw CookError("node " + inQuotes(nodes[i].name) + " has a transform that is not finite; reset it");
      }
      if (!leavesArea(matrix)) {
        log.note("skipped the meshes of nodes whose scale is 0: {}", nodes[i].name);
        continue;
      }
      const auto [entry, isNew] = placedIndex.try_emplace(nodes[i].mesh, selection.meshes.size());
      if (isNew) selection.meshes.push_back(nodes[i].mesh);
      selection.placements.push_back({nodes[i].name, entry->second, transform, separate[i], storedIndex[i]});
    }
  }
  return selection;
}

}  // namespace vgeo
