#include "import/fbx/document.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "scene/text.h"

namespace vgeo::fbx {
namespace {

using Json = nlohmann::ordered_json;

/// A property has a name, two types and flags, and then up to four values.
constexpr size_t kHeadValues = 4;
constexpr size_t kPropertyValues = 8;

std::string_view textOf(const Value& value) { return value.text.value_or(""); }

/// U is the flag of a user's property, and H that of a hidden one.
bool isUsers(const Value& flags) {
  return textOf(flags).find('U') != std::string_view::npos && textOf(flags).find('H') == std::string_view::npos;
}

/// Text files write "Model::name", binary ones "name\0\1Model".
std::string objectName(std::string_view kind, std::string_view text) {
  const std::string prefix = std::string(kind) + "::";
  return validUtf8(text.starts_with(prefix) ? text.substr(prefix.size()) : text.substr(0, text.find('\0')));
}

Json numberJson(double number) {
  constexpr double kLargestExact = 0x1p53;
  const bool isWhole = number == std::floor(number) && std::abs(number) <= kLargestExact;
  return isWhole ? Json(static_cast<int64_t>(number)) : Json(number);
}

/// A number may be followed by its range, and an enumeration by the names of its values.
Json valueJson(const std::string& type, std::span<const Value> values) {
  if (values.empty()) return "";
  if (values[0].text) return validUtf8(textOf(values[0]));
  if (type == "bool") return values[0].number != 0;
  if (!type.starts_with("vector") && !type.starts_with("color")) return numberJson(values[0].number);
  Json list = Json::array();
  for (const Value& value : values) list.push_back(numberJson(value.number));
  return list;
}

}  // namespace

Properties::Properties(const Record& own, const Record& defaults) {
  for (const Record* table : {&own, &defaults}) {
    std::map<std::string, Entry> stated;
    for (const Record& property : table->within) {
      const std::vector<Value> values = property.values(kPropertyValues);
      if (values.size() <= kHeadValues) continue;
      // MotionBuilder and Blender carry another program's properties along as a user's, and they no longer apply.
      const bool isCarried = isUsers(values[3]) && textOf(values[0]).find('|') != std::string_view::npos;
      if (isCarried) continue;
      stated[lowerCase(textOf(values[0]))] = {{values.begin() + kHeadValues, values.end()}, table == &own};
    }
    values_.merge(stated);
  }
}

double Properties::number(const std::string& name, double fallback) const {
  return has(name) ? values_.at(name).values[0].number : fallback;
}

glm::dvec3 Properties::vector(const std::string& name, glm::dvec3 fallback) const {
  if (!has(name)) return fallback;
  const std::vector<Value>& values = values_.at(name).values;
  if (values.size() == 1) return glm::dvec3(values[0].number);
  return {values[0].number, values[1].number, values.size() > 2 ? values[2].number : fallback.z};
}

std::string_view Properties::text(const std::string& name) const {
  return has(name) ? textOf(values_.at(name).values[0]) : "";
}

std::string_view Properties::textEndingIn(std::string_view suffix) const {
  for (const auto& [name, entry] : values_) {
    if (name.ends_with(suffix) && !text(name).empty()) return text(name);
  }
  return "";
}

std::vector<const Object*> Object::membersOf(std::string_view wanted) const {
  std::vector<const Object*> found;
  for (const Member& member : members) {
    if (member.property.empty() && member.object->kind == wanted) found.push_back(member.object);
  }
  return found;
}

std::string Object::extras() const {
  Json extras;
  for (const Record& property : (*record)["Properties70"].within) {
    const std::vector<Value> values = property.values(kPropertyValues);
    if (values.size() < kHeadValues || !isUsers(values[3])) continue;
    extras[validUtf8(textOf(values[0]))] =
        valueJson(lowerCase(textOf(values[1])), std::span(values).subspan(kHeadValues));
  }
  return extras.empty() ? "" : extras.dump();
}

Document::Document(std::string_view file) : records_(readRecords(file)) {
  static const Record none;
  std::map<std::string_view, const Record*> templates;
  for (const Record& kind : records_["Definitions"].within) {
    templates[kind.text()] = &kind["PropertyTemplate"]["Properties70"];
  }
  objects_[0] = {.record = &records_["GlobalSettings"], .defaults = &none};
  for (const Record& record : records_["Objects"].within) {
    const std::vector<Value> values = record.values(3);
    if (values.size() < 3 || values[0].id == 0) continue;
    objects_[values[0].id] = {record.key, textOf(values[2]), objectName(record.key, textOf(values[1])), &record,
                              templates.try_emplace(record.key, &none).first->second};
  }
  for (const Record& connection : records_["Connections"].within) {
    const std::vector<Value> values = connection.values(4);
    if (values.size() < 3 || values[1].id == 0) continue;
    const bool servesProperty = textOf(values[0]) == "OP" && values.size() == 4;
    const auto member = objects_.find(values[1].id);
    const auto owner = objects_.find(values[2].id);
    if (member == objects_.end() || owner == objects_.end() || (!servesProperty && textOf(values[0]) != "OO")) continue;
    owner->second.members.push_back({&member->second, servesProperty ? textOf(values[3]) : ""});
  }
}

bool Document::isFromBlender() const { return records_["FBXHeaderExtension"]["Creator"].text().starts_with("Blender"); }

}  // namespace vgeo::fbx
