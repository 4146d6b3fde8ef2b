// Figures about a cooked asset, from its tables alone.
#pragma once

#include <vgeo/asset_reader.h>
#include <vgeo/cut.h>

#include <string_view>

#include "measure/curve.h"

namespace vgeo {

/// The step that selectCut chooses in a view from makeErrorView.
size_t stepAt(const TriangleCurve& curve, const CutView& errorView, float errorMetres);

/// The triangles of the placed scene, for any error in world space.
class SceneCurve {
 public:
  explicit SceneCurve(const AssetReader& reader);
  [[nodiscard]] const TriangleCurve& ofMesh(uint32_t mesh) const { return curves_[mesh]; }
  /// What is drawn by the levels of its own mesh, ascending.
  [[nodiscard]] std::vector<uint32_t> placementsAt(float errorMetres) const;
  [[nodiscard]] Cut assemblyAt(float errorMetres) const;
  [[nodiscard]] uint64_t triangles(float errorMetres) const;
  /// An error at which there are at most so many triangles, and more just below it. Infinity if the roots have more.
  [[nodiscard]] float errorFor(uint64_t mostTriangles) const;

 private:
  const AssetReader& reader_;
  std::vector<TriangleCurve> curves_;
  std::vector<std::pair<uint32_t, CutView>> placements_;
};

struct LevelSummary {
  uint32_t groups = 0;
  uint32_t clusters = 0;
  uint64_t triangles = 0;
  uint64_t looseTriangles = 0;  ///< Those made under Bound::Loose.
  uint32_t parts = 0;           ///< The placements among the members of an assembly's level.
  float minError = 0;
  float maxError = 0;
  /// How many of its triangles each method made, most first. Full-detail triangles count as "source".
  std::vector<std::pair<std::string_view, uint64_t>> methods;
};

struct MeshSummary {
  uint32_t instances = 0;
  uint64_t sourceTriangles = 0;
  uint64_t rootTriangles = 0;
  std::vector<LevelSummary> levels;
};

struct AssetSummary {
  uint64_t sourceTriangles = 0;  ///< Each mesh counts once, however often it is placed.
  uint64_t rootTriangles = 0;
  uint64_t gpuBytes = 0;    ///< With every page resident: see gpuBytes().
  uint64_t imageBytes = 0;  ///< Of the embedded images.
  Double3 boundsMin{};      ///< Around the placed meshes' boxes.
  Double3 boundsMax{};
  std::vector<MeshSummary> meshes;
  uint64_t placedTriangles = 0;         ///< At full detail, with each mesh counted as often as it is placed.
  uint64_t farthestTriangles = 0;       ///< What one instance of the whole asset draws from any distance.
  std::optional<MeshSummary> assembly;  ///< Its `instances` are its parts, which count as no triangles in its levels.
};

AssetSummary summarise(const AssetReader& reader);

/// The pool slots of all pages (root pages at their true size), and the tables that selection reads.
uint64_t gpuBytes(const Asset& asset);

std::string_view methodName(Method method);

/// Such as "collapse", or "voxels 80%, collapse 20% (loose)".
std::string methodsText(const LevelSummary& level);

}  // namespace vgeo
