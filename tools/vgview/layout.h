// A layout says where the copies of each model stand. It is text with a line for each: NAME X Y Z [YAW [SCALE]].
#pragma once

#include <vgeo/asset.h>

#include <filesystem>
#include <map>

namespace vgeo::viewer {

/// By the name of a model's file, without its folder and extension.
using Layout = std::map<std::string, std::vector<Transform>>;

/// An empty path gives an empty layout. Throws RenderError for a file that can't be read, or for a wrong line.
Layout readLayout(const std::filesystem::path& path);

}  // namespace vgeo::viewer
