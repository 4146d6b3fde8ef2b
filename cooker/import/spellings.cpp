#include "import/spellings.h"

#include <algorithm>

#include "scene/text.h"

namespace vgeo {
namespace {

namespace fs = std::filesystem;

/// By their canonical paths.
std::map<fs::path, Spellings::Listing> listedAhead;

Spellings::Listing list(const fs::path& folder) {
  Spellings::Listing listing;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string spelling = utf8FromPath(entry->path().filename());
    std::string& best = listing[foldedName(spelling)];
    best = std::max(best, spelling);  // Folders list their files in no fixed order.
  }
  return listing;
}

}  // namespace

std::optional<std::string> Spellings::find(const fs::path& folder, const std::string& name) {
  std::error_code error;
  const auto ahead = listedAhead.empty() ? listedAhead.end() : listedAhead.find(fs::canonical(folder, error));
  if (ahead == listedAhead.end() && !listings_.contains(folder)) listings_[folder] = list(folder);
  const Listing& listing = ahead != listedAhead.end() ? ahead->second : listings_[folder];
  const auto match = listing.find(foldedName(name));
  return match == listing.end() ? std::nullopt : std::optional(match->second);
}

ListedAhead::ListedAhead(const std::set<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    std::error_code error;
    const fs::path real = fs::canonical(folder, error);
    if (!error && !listedAhead.contains(real)) listedAhead[real] = list(real);
  }
}

ListedAhead::~ListedAhead() { listedAhead.clear(); }

}  // namespace vgeo
