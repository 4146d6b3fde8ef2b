#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace vgeo::test {

/// A new, empty folder that goes with all its contents when this does.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& relative) const { return path_ / relative; }

  /// Writes a file, and the folders on the way. Returns its whole path.
  std::filesystem::path write(const std::filesystem::path& relative, std::string_view contents) const;
  [[nodiscard]] std::string read(const std::filesystem::path& relative) const;

 private:
  std::filesystem::path path_;
};

}  // namespace vgeo::test
