// The files that vgview shows, kept up to date with what is on disk.
#pragma once

#include <chrono>

#include "layout.h"
#include "renderer/renderer.h"

namespace vgeo::viewer {

class Models {
 public:
  /// A file that the layout names is placed as it says, and any other in a grid.
  Models(Renderer& renderer, uint32_t grid, Layout layout)
      : renderer_(renderer), grid_(grid), layout_(std::move(layout)) {}

  /// Shows these files and no others. If one can't be loaded it throws, and shows what it did before.
  void open(std::span<const std::filesystem::path> files);
  /// Call every frame. Loads again the files that have changed, and returns a line about each.
  /// One that no longer loads stays as it was.
  std::vector<std::string> reloadChanged();
  [[nodiscard]] bool empty() const { return models_.empty(); }
  [[nodiscard]] std::string names() const;
  /// What all the copies of all the files have at full detail.
  [[nodiscard]] uint64_t sourceTriangles() const;

 private:
  struct Model {
    std::filesystem::path path;
    std::filesystem::file_time_type written;
    AssetId asset;
    uint64_t copies = 0;
  };

  Model load(const std::filesystem::path& path);

  Renderer& renderer_;
  uint32_t grid_;
  Layout layout_;
  std::vector<Model> models_;
  std::chrono::steady_clock::time_point nextCheck_;
};

}  // namespace vgeo::viewer
