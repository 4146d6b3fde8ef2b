// The page that `vgcook --report` writes: one file, with no script and nothing to fetch.
#pragma once

#include <vgeo/asset_reader.h>

namespace vgeo {

/// HTML with an asset's pictures down its levels, its triangles against error, and each mesh's levels.
/// `imageFolder` is as for readLook. Throws CookError on a damaged file.
std::string reportSection(const AssetReader& reader, const std::filesystem::path& imageFolder);

struct ReportEntry {
  std::string name;
  std::string status;
  std::string error;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  uint64_t sourceTriangles = 0;  ///< 0 if nothing was cooked.
  uint64_t fileBytes = 0;
  uint64_t gpuBytes = 0;
  double cookSeconds = 0;
  std::string section;  ///< From reportSection. All other strings are plain text.
};

std::string reportPage(std::span<const ReportEntry> entries);

}  // namespace vgeo
