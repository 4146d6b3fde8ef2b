// The files that a window shows, kept up to date with what is on disk.
#pragma once

#include <chrono>

#include "renderer/renderer.h"

namespace vgeo::viewer {

class Models {
 public:
  Models(Renderer& renderer, uint32_t grid) : renderer_(renderer), grid_(grid) {}

  /// Shows these files and no others. If one can't be loaded it throws, and shows what it did before.
  void open(std::span<const std::filesystem::path> files);
  /// Call every frame. Loads again the files that have changed, and returns a line about each.
  /// One that no longer loads stays as it was.
  std::vector<std::string> reloadChanged();
  [[nodiscard]] bool empty() const { return models_.empty(); }
  [[nodiscard]] std::string names() const;

 private:
  struct Model {
    std::filesystem::path path;
    std::filesystem::file_time_type written;
    AssetId asset;
  };

  Model load(const std::filesystem::path& path);

  Renderer& renderer_;
  uint32_t grid_;
  std::vector<Model> models_;
  std::chrono::steady_clock::time_point nextCheck_;
};

}  // namespace vgeo::viewer
