#include "import/assimp/fbx_extras.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "scene/text.h"

namespace vgeo {
namespace {

using Json = nlohmann::ordered_json;

Json numberJson(double number) {
  constexpr double kLargestExact = 0x1p53;
  const bool isWhole = number == std::floor(number) && std::abs(number) <= kLargestExact;
  return isWhole ? Json(static_cast<int64_t>(number)) : Json(number);
}

/// A number may be followed by its range, and an enumeration by the names of its values.
Json valueJson(const FbxProperty& property) {
  const std::string type = lowerCase(property.type);
  if (property.numbers.empty()) return validUtf8(property.text);
  if (type == "bool") return property.numbers[0] != 0;
  if (!type.starts_with("vector") && !type.starts_with("color")) return numberJson(property.numbers[0]);
  Json list = Json::array();
  for (const double number : property.numbers) list.push_back(numberJson(number));
  return list;
}

std::string extrasOf(uint64_t id, const FbxOutline& outline) {
  Json extras;
  for (auto [entry, end] = outline.userProperties.equal_range(id); entry != end; ++entry) {
    extras[validUtf8(entry->second.name)] = valueJson(entry->second);
  }
  return extras.empty() ? "" : extras.dump();
}

void listNodes(uint64_t parent, bool isParentHidden, const FbxOutline& outline, std::vector<FbxNode>& nodes) {
  for (auto [child, end] = outline.children.equal_range(parent); child != end; ++child) {
    if (!outline.models.contains(child->second)) continue;
    const bool hidden = isParentHidden || outline.hidden.contains(child->second);
    nodes.push_back({extrasOf(child->second, outline), hidden, outline.lodGroups.contains(child->second)});
    listNodes(child->second, hidden, outline, nodes);
  }
}

}  // namespace

FbxExtras findExtras(const FbxOutline& outline, ImportLog& log) {
  FbxExtras extras;
  listNodes(0, false, outline, extras.nodes);
  if (std::ranges::all_of(extras.nodes, [](const FbxNode& node) { return node == FbxNode(); })) extras.nodes.clear();
  for (const auto& [id, name] : outline.materials) {
    const std::string own = extrasOf(id, outline);
    if (extras.materials.try_emplace(validUtf8(name), own).first->second == own) continue;
    log.warn("materials of one name have different user properties, and all get the first's: {}; rename them",
             validUtf8(name));
  }
  return extras;
}

}  // namespace vgeo
