// What a batch does with the images of a cooked asset: it compresses them, and moves them into files that assets share.
#pragma once

#include <functional>

#include "batch/cache.h"
#include "batch/compressor.h"

namespace vgeo {

struct ImageOptions {
  const Compressors& compressors;
  CompressorCache cache;
  bool share = false;
  std::function<void()> onProgress;  ///< Called before each image is compressed.
};

/// Rewrites `product.bytes`, and lists the shared images in the product and its record. Images that the asset only
/// refers to stay as they are. Throws CookError.
void finishImages(Product& product, const ImageOptions& options);

/// Writes those that the folder lacks. Throws CookError.
void writeSharedImages(const Product& product, const std::filesystem::path& folder, Fingerprinter& files);

/// The files in the shared folder of the tree `root` that vgcook wrote, that nobody has changed, and that no asset in
/// the tree names, apart from the `leaving` ones. None if any folder or asset there can't be read.
std::vector<std::filesystem::path> findUnusedSharedImages(const std::filesystem::path& root,
                                                          std::span<const std::filesystem::path> leaving);

}  // namespace vgeo
