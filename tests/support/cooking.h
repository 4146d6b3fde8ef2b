// Cooks without files. These throw on failure, which fails the test with the error's message.
#pragma once

#include <vgeo/asset_reader.h>

#include "pipeline/cook_scene.h"
#include "support/value_of.h"

namespace vgeo::test {

/// The cooked bytes, as a runtime loads them.
inline std::shared_ptr<ByteSource> cookToSource(SourceScene scene, const CookSettings& settings = {}) {
  return makeMemorySource("cooked.vgeo", cookSource(std::move(scene), settings).bytes);
}

inline AssetReader cookToReader(SourceScene scene, const CookSettings& settings = {}) {
  return valueOf(AssetReader::open(cookToSource(std::move(scene), settings)));
}

}  // namespace vgeo::test
