#include "dag/build_dag.h"

#include <glm/common.hpp>

#include "dag/foliage_step.h"
#include "dag/regions.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

std::vector<Material> withStandIns(const std::vector<Material>& sources) {
  std::vector<Material> all;
  for (const Material& source : sources) {
    const auto number = static_cast<uint32_t>(all.size());
    all.push_back(source);
    // A texture that would lower these factors has no UVs to be read with, and plants are neither metal nor lamps.
    const bool metalIsMapped = source.metallicRoughnessTexture.image != kNone;
    all.push_back({.name = source.name + " (stand-in)",
                   .emissive = source.emissiveTexture.image == kNone ? source.emissive : Float3{},
                   .metallic = metalIsMapped ? 0 : source.metallic,
                   .roughness = source.roughness,
                   .alphaMode = AlphaMode::Blend,
                   .doubleSided = source.doubleSided,
                   .standsFor = number});
  }
  return all;
}

void findBox(const Patch& source, MeshDag& dag) {
  std::vector<std::array<glm::ivec3, 2>> boxes((source.indices.size() + kCheapGrain - 1) / kCheapGrain);
  parallelRuns(source.indices.size(), kCheapGrain, [&](size_t begin, size_t end) {
    std::array box{source.point(source.indices[begin]), source.point(source.indices[begin])};
    for (size_t i = begin; i < end; ++i) {
      box = {glm::min(box[0], source.point(source.indices[i])), glm::max(box[1], source.point(source.indices[i]))};
    }
    boxes[begin / kCheapGrain] = box;
  });
  dag.low = boxes[0][0];
  dag.high = boxes[0][1];
  for (const auto& box : boxes) {
    dag.low = glm::min(dag.low, box[0]);
    dag.high = glm::max(dag.high, box[1]);
  }
}

/// Such that a large mesh is sampled at its vertices and on its few large triangles, and a small one densely.
float sourceSampleSpacing(const Patch& source) {
  const float splits = std::min(samplesPerTriangle(source.triangleCount()), 12.F);
  return 1.5F * source.meanEdgeLength() / splits;
}

}  // namespace

CookMaterials::CookMaterials(const SourceScene& scene)
    : materials(withStandIns(scene.materials)), palette(materials, scene.images), traits(materials.size()) {
  for (uint32_t m = 0; m < materials.size(); ++m) {
    traits[m].meanColour = palette.meanColour(m);
    for (const auto slot : kTextureSlots) {
      const Texture& texture = materials[m].*slot;
      if (texture.image != kNone) traits[m].texturedUvSets |= 1U << texture.uvSet;
    }
    traits[m].guidingUvSets = std::max(traits[m].texturedUvSets, 1U);
  }
}

MeshDag buildDag(SourceMesh mesh, const CookMaterials& materials, const CookSettings& settings,
                 const std::function<void(size_t)>& progress) {
  MeshDag dag{.name = mesh.name, .borderLocked = settings.lockBorder, .modelTriangles = mesh.triangleCount()};
  SnappedMesh snapped = snapMesh(std::move(mesh), settings.precisionMetres);
  const Patch& source = snapped.patch;
  dag.grid = snapped.grid;
  dag.format = source.format;
  dag.snappedTriangles = source.triangleCount();
  if (source.indices.empty()) return dag;
  findBox(source, dag);

  const TriangleIndex index(source.positions(), source.indices);
  const MeshContext context{
      {source, index, materials.traits}, materials.palette, sourceSampleSpacing(source), settings.lockBorder, progress};
  // Cards and stand-ins move open edges.
  std::optional<Branch> foliage =
      settings.foliage && !settings.lockBorder ? buildFoliage(context, snapped.places) : std::nullopt;
  snapped.places = std::vector<uint32_t>();
  Branch branch = foliage ? std::move(*foliage) : clusterSource(source, index.order(), context.sampleSpacing);
  // Foliage is left with more than its root only if it is wholly clear, so that no stand-in can be made of it.
  reduceSolid(branch, context, foliage ? kFoliageRootTriangles : kRootTriangles);
  closeRoot(branch);
  dag.groups = std::move(branch.groups);
  return dag;
}

}  // namespace vgeo
