// An asset's image files, wherever the cook put them.
#pragma once

#include <vgeo/asset_reader.h>

#include <string_view>

namespace vgeo {

/// The folder, at the top of a cooked tree, that `vgcook --images shared` fills.
inline constexpr std::string_view kSharedImageFolder = "shared-images";

/// The bytes of one of Asset::images, which have the hash that the asset states. Any number of threads may call it.
///
/// An embedded image is read from the asset. For the others, `folder` says where to look, and by default it is the
/// folder in the name of the asset's source:
/// - A shared image is looked for in `folder`, then in a kSharedImageFolder in it, and in one in each folder above.
/// - An image that the asset only refers to is at its Image::path from `folder`.
Result<std::vector<uint8_t>> readImage(const AssetReader& reader, uint32_t image,
                                       const std::filesystem::path& folder = {});

/// Image::sharedFile for these bytes: their 128-bit XXH3 in hexadecimal, and the usual extension for the type.
std::string sharedImageName(std::span<const uint8_t> bytes, std::string_view mimeType);

/// Such as "jpg" or "dds". "bin" for a type that the cooker doesn't know.
std::string_view imageExtension(std::string_view mimeType);

}  // namespace vgeo
