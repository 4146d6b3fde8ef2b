#pragma once

#include "import/image_set.h"

namespace vgeo {

/// The texels that the alpha of a colour image would cut away. Each image is decoded once.
class ClearTexels {
 public:
  explicit ClearTexels(const ImageSet& images) : images_(images) {}

  /// Whether the material's faces show any. Corners of an atlas that no face uses don't count. `meshes` are those that
  /// use the material.
  bool areShown(const SourceScene& scene, std::span<const uint32_t> meshes, uint32_t material);

 private:
  struct Mask {
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<bool> isClear;  ///< Empty if none is.
  };
  const Mask& maskOf(uint32_t image);

  const ImageSet& images_;
  std::map<uint32_t, Mask> masks_;
};

}  // namespace vgeo
