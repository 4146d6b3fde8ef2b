// Cooks without files. These throw on failure, which fails the test with the error's message.
#pragma once

#include <vgeo/asset_reader.h>

#include <stdexcept>

#include "pipeline/cook_scene.h"

namespace vgeo::test {

template <class T>
T valueOf(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

/// The cooked bytes, as a runtime loads them.
inline std::shared_ptr<ByteSource> cookToSource(SourceScene scene, const CookSettings& settings = {}) {
  return makeMemorySource("cooked.vgeo", cookScene(std::move(scene), settings).bytes);
}

inline AssetReader cookToReader(SourceScene scene, const CookSettings& settings = {}) {
  return valueOf(AssetReader::open(cookToSource(std::move(scene), settings)));
}

}  // namespace vgeo::test
