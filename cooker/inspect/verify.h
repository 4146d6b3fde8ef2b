// Checks that a cooked asset keeps the rules of the format, beyond what opening it has shown of its tables.
#pragma once

#include <vgeo/asset_reader.h>

#include "scene/source_scene.h"

namespace vgeo {

/// The most triangles in the root of a mesh whose border isn't locked.
inline constexpr uint64_t kMostRootTriangles = 32;

/// One message for each fault, with the file's name first. None for a good file.
std::vector<std::string> verifyAsset(const AssetReader& reader);

/// One cut of one mesh, measured against the source. Lengths are metres in mesh space.
struct Measurement {
  uint32_t mesh = 0;
  uint64_t triangles = 0;
  float error = 0;              ///< The largest that the cut's clusters state.
  Bound bound = Bound::Strict;  ///< The looser of their bounds.
  float max = 0;
  float p999 = 0;
  float p99 = 0;
  float pixelSize = 0;  ///< Of the pictures that gave the next three figures. See PictureDifference.
  float coverage = 1;
  float mismatch = 0;
  float colour = 0;
};

struct SourceVerdict {
  std::vector<Measurement> measurements;
  std::vector<std::string> faults;
};

/// Measures each mesh at full detail and at several errors. `source` must be imported with the cook's settings, and
/// the asset must have passed verifyAsset.
SourceVerdict verifyAgainstSource(const AssetReader& reader, SourceScene source);

}  // namespace vgeo
