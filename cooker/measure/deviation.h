// Dense comparison of two surfaces: for far levels and foliage, and for `vgcook verify --source` and the tests.
#pragma once

#include "geometry/triangle_index.h"
#include "measure/raster.h"

namespace vgeo {

/// The two-way distance between opaque surfaces, by area, in the meshes' units.
struct Deviation {
  float max = 0;
  float p999 = 0;
  float p99 = 0;
  /// The 99.4th percentile. Where a plant has a few far tips, the 99th of one set of samples says little about that
  /// of another, and this is safely above it.
  float p994 = 0;
};

struct Surface {
  const SourceMesh& mesh;
  const MaterialSampler& sampler;
};

/// A point with less opacity than this is no surface.
inline constexpr float kClearOpacity = 0.05F;

struct SurfacePoint {
  glm::vec3 position;
  float opacity;
  uint32_t triangle;
};

/// Seeded points on the opaque area of a surface, spread by area and in the order of its triangles. Of `tries` points,
/// those on clear texels are left out.
std::vector<SurfacePoint> sampleSurface(const Surface& surface, size_t tries);

/// For each triangle, the share of the mesh's area that it and all before it have. Empty if there is no area.
std::vector<double> areaShares(const SourceMesh& mesh);
/// For a surface that is sampled again and again.
std::vector<SurfacePoint> sampleSurface(const Surface& surface, std::span<const double> shares, size_t tries);

std::vector<glm::vec3> positionsOf(std::span<const SurfacePoint> points);

/// A view of the sphere around a mesh's box.
OrthoView frame(const SourceMesh& mesh);

/// Of the distances from `points` to `to`. Those under `floor` count as `floor`, which is several times quicker.
Deviation deviationOf(std::span<const glm::vec3> points, const TriangleIndex& to, float floor = 0);

/// Seeded: the same meshes give the same figures.
Deviation measureDeviation(const Surface& source, const Surface& cut, size_t samplesEachWay = 100000);

/// A surface that is measured many times, or against many others.
struct IndexedSurface : Surface {
  explicit IndexedSurface(const Surface& surface) : Surface(surface), index(mesh.positions, mesh.indices) {}
  TriangleIndex index;
};

Deviation measureDeviation(const IndexedSurface& source, const IndexedSurface& cut, size_t samplesEachWay);

/// Leaves out the points that lie farther than `tolerated` from `to`, and that the rest of `from` hides from outside.
/// The bound of a cut with stand-ins says nothing of those.
void dropHiddenStrays(std::vector<glm::vec3>& points, const IndexedSurface& from, const TriangleIndex& to,
                      float tolerated);

/// As measureDeviation, without the hidden strays of either surface.
Deviation measureVisibleDeviation(const IndexedSurface& source, const IndexedSurface& cut, size_t samplesEachWay,
                                  float tolerated);

/// The share of the source's visible area where the cut has no face toward the eye, farther than `reach` from any
/// outline. No distance shows a face that is turned away, or a hole that is narrower than the error.
float measureHoles(const IndexedSurface& source, const IndexedSurface& cut, float reach, size_t samples);

/// How two surfaces' pictures differ, over several directions.
struct PictureDifference {
  float coverage = 1;       ///< The cut's covered area over the source's.
  float mismatch = 0;       ///< The sum of per-pixel coverage differences over the source's covered area.
  float shading = 0;        ///< The same sum for the normals, in lengths of a unit vector.
  float colour = 0;         ///< The distance between the mean colours over the length of the source's.
  float albedo = 0;         ///< The sum of per-pixel colour differences over the source's.
  glm::vec3 colourGain{1};  ///< What turns the cut's mean colour into the source's.
};

/// Sums over the pixels of pairs of pictures.
class PictureSums {
 public:
  PictureSums() = default;
  /// Of one source against an empty picture.
  explicit PictureSums(const SparsePicture& source);
  /// Puts a cut in place of that empty picture, in time that follows the cut's covered pixels.
  [[nodiscard]] PictureSums against(std::span<const Pixel> source, const SparsePicture& cut) const;
  void add(const PictureSums& other);
  [[nodiscard]] PictureDifference difference() const;

 private:
  glm::dvec4 source_{0};
  glm::dvec4 cut_{0};
  double mismatch_ = 0;
  double shading_ = 0;
  double albedo_ = 0;
};

/// The pictures have about `subsamplesAcross` samples along each side, and at least two for each pixel. They are
/// taken from `views` directions above the horizon.
PictureDifference comparePictures(const Surface& source, const Surface& cut, float pixelSize,
                                  uint32_t subsamplesAcross = 384, uint32_t views = 8);

}  // namespace vgeo
