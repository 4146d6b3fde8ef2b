// Finds files whose names were written on a system that spells them otherwise.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace vgeo {

/// Lists each folder once.
class Spellings {
 public:
  /// The entry of `folder` that has the same foldedName as `name`.
  std::optional<std::string> find(const std::filesystem::path& folder, const std::string& name);

 private:
  std::map<std::filesystem::path, std::map<std::string, std::string>> listings_;
};

}  // namespace vgeo
