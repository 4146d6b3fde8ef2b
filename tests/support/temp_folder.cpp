#include "support/temp_folder.h"

#include <fstream>
#include <random>

namespace vgeo::test {

TempFolder::TempFolder() {
  std::random_device random;
  do {
    path_ = std::filesystem::temp_directory_path() / ("vgeo-test-" + std::to_string(random()));
  } while (!std::filesystem::create_directory(path_));
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::write(const std::filesystem::path& relative, std::string_view contents) const {
  std::filesystem::path file = path_ / relative;
  std::filesystem::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << contents << std::flush)) {
    throw std::runtime_error("can't write " + file.string());
  }
  return file;
}

std::string TempFolder::read(const std::filesystem::path& relative) const {
  std::ifstream stream(path_ / relative, std::ios::binary);
  if (!stream) throw std::runtime_error("can't read " + (path_ / relative).string());
  return {std::istreambuf_iterator<char>(stream), {}};
}

}  // namespace vgeo::test
