#include "import/import_log.h"

#include "scene/text.h"

namespace vgeo {
namespace {

std::string listOf(const std::set<std::string>& names) {
  constexpr size_t kMostNamed = 5;
  std::string list;
  size_t named = 0;
  for (const std::string& name : names) {
    if (named == kMostNamed) return list + " and " + std::to_string(names.size() - named) + " more";
    list += (named++ == 0 ? "" : ", ") + (name.empty() ? "(no name)" : inQuotes(name));
  }
  return list;
}

}  // namespace

std::vector<std::string> ImportLog::lines(const Entries& entries) {
  std::vector<std::string> result;
  for (const auto& [text, names] : entries) {
    result.push_back(text);
    if (!names.empty()) result.back().replace(text.find("{}"), 2, listOf(names));
  }
  return result;
}

}  // namespace vgeo
