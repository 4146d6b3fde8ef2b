// Small lit pictures of a cooked asset, drawn on the CPU.
#pragma once

#include <vgeo/asset_reader.h>

namespace vgeo {

inline constexpr uint32_t kPreviewSide = 176;

struct Preview {
  uint32_t level = 0;     ///< kNone in an asset with an assembly, where no one mesh has a say.
  float errorMetres = 0;  ///< In world space.
  uint64_t triangles = 0;
  std::vector<uint8_t> png;
};

struct Previews {
  uint32_t mesh = 0;  ///< The one that gives the scene the most triangles. Its levels choose the errors.
  std::vector<Preview> levels;
};

/// The placed scene at several levels from fine to the root, all from one view. Cuts of many millions of triangles
/// are passed over. `imageFolder` is as for readLook.
Previews drawPreviews(const AssetReader& reader, const std::filesystem::path& imageFolder);

}  // namespace vgeo
