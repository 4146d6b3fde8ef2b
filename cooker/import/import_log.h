// What an import tells the author. Each thing is said once, and things of one kind share a line.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace vgeo {

class ImportLog {
 public:
  void warn(const std::string& text) { warnings_[text]; }
  void note(const std::string& text) { notes_[text]; }
  /// The {} in `text` becomes a list of all the names that were given with that text.
  void warn(const std::string& text, const std::string& name) { warnings_[text].insert(name); }
  void note(const std::string& text, const std::string& name) { notes_[text].insert(name); }

  [[nodiscard]] std::vector<std::string> warnings() const { return lines(warnings_); }
  [[nodiscard]] std::vector<std::string> notes() const { return lines(notes_); }

 private:
  using Entries = std::map<std::string, std::set<std::string>>;
  static std::vector<std::string> lines(const Entries& entries);

  Entries warnings_;
  Entries notes_;
};

// What more than one reader says.
inline constexpr const char* kSkippedPointsAndLines = "skipped the points and lines of {}";
inline constexpr const char* kSkippedSurfaces =
    "the NURBS or patch surfaces of {} are left out; convert them to polygons when you export";
inline constexpr const char* kTooManySets =
    "only the first 8 UV sets and 2 colour sets of {} are kept; delete the sets that you don't need";

}  // namespace vgeo
