#include "import/spellings.h"

#include <algorithm>

#include "scene/text.h"

namespace vgeo {

std::optional<std::string> Spellings::find(const std::filesystem::path& folder, const std::string& name) {
  const auto [listing, isNew] = listings_.try_emplace(folder);
  if (isNew) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      const std::string spelling = utf8FromPath(entry->path().filename());
      std::string& best = listing->second[foldedName(spelling)];
      best = std::max(best, spelling);  // Folders list their files in no fixed order.
    }
  }
  const auto match = listing->second.find(foldedName(name));
  return match == listing->second.end() ? std::nullopt : std::optional(match->second);
}

}  // namespace vgeo
