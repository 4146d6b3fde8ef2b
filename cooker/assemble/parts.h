// The placements of a cooked asset, as its assembly sees them. Lengths are in steps of the assembly's grid.
#pragma once

#include <vgeo/asset_reader.h>

#include <deque>
#include <mutex>
#include <optional>

#include "dag/whole.h"
#include "geometry/box.h"
#include "measure/curve.h"

namespace vgeo {

struct Part {
  uint32_t placement = 0;
  uint32_t mesh = 0;
  glm::dmat4 toGrid{1};  ///< From the mesh's space.
  float stretch = 1;     ///< Of `toGrid`.
  Box box;
  Sphere cullBounds;
  bool isFoliage = false;
  bool isSlender = false;  ///< A bar or a plank, and no block or plate.
};

/// The grid for the assembly of these placements. Nothing if they span more than any grid.
std::optional<Grid> assemblyGrid(const Asset& asset, std::span<const uint32_t> placements);

/// Threads may share one.
class Parts {
 public:
  /// `patchMaterials` gives the number that patches have for each of the asset's materials.
  Parts(const AssetReader& reader, std::span<const uint32_t> placements, std::span<const uint32_t> patchMaterials,
        const Grid& grid);

  [[nodiscard]] std::span<const Part> all() const { return parts_; }
  /// It has room for what any part's vertices hold.
  [[nodiscard]] const VertexFormat& format() const { return format_; }

  [[nodiscard]] size_t trianglesAt(const Part& part, float error) const;
  /// Adds the part's coarsest cut that is within `error`, in its place.
  void appendCut(const Part& part, float error, Original& to) const;
  [[nodiscard]] float rootArea(const Part& part) const;

 private:
  /// One step of a mesh's curve, read when it is first needed. Its positions are codes of the mesh's own grid.
  struct StoredCut {
    std::once_flag read;
    Patch patch;
    Bound bound = Bound::Strict;
  };

  [[nodiscard]] size_t stepAt(const Part& part, float error) const;
  [[nodiscard]] const StoredCut& cutOf(uint32_t mesh, size_t step) const;

  const AssetReader& reader_;
  std::span<const uint32_t> patchMaterials_;
  VertexFormat format_;
  std::vector<Part> parts_;
  std::vector<TriangleCurve> curves_;
  mutable std::deque<std::vector<StoredCut>> cuts_;
};

}  // namespace vgeo
