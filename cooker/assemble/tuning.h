// The tuned numbers of the assemble stage.
#pragma once

#include <cstddef>

namespace vgeo {

struct AssembleTuning {
  /// A region is split while its parts' roots have more triangles. Smaller regions would merge parts nearer to the
  /// eye, but each has levels of its own to build and to store.
  size_t leafTriangles = 32000;
  size_t maxChildren = 8;
  /// A part that is longer than this share of a region joins none of its children, whose boxes it would stretch.
  float heldShare = 1.F / 3;
  /// A region hands over to its parent at this size, where its error nears that of the parent's first level.
  size_t joinTriangles = 1400;
  /// Solids and foliage stay apart down to this size, since each has a kind of stand-in that suits it.
  size_t lastApartTriangles = 72;
  float leastFoliageShare = 0.25F;  ///< Of the area, for the two together to be judged as foliage.
  /// A root of this size is cheap at any distance.
  size_t freeTriangles = 32;
  /// Levels are built from a cut at this share of the first one's error, or from the finest within the budget.
  float originalErrorShare = 1.F / 12;
  size_t originalTrianglesPerKept = 48;
  size_t leastOriginalTriangles = 20000;
  /// Blocks of a neighbouring region, up to this share of a region's diagonal, are built into its levels too.
  float apronPartShare = 1.F / 8;
  size_t runParts = 32;  ///< Parts that are culled together.
};

inline constexpr AssembleTuning kAssembleTuning;

}  // namespace vgeo
