#include "dag/build_dag.h"

#include <glm/common.hpp>

#include "dag/solid_step.h"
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
  constexpr size_t kEdges = 4096;
  constexpr float kMaxSplits = 12;
  const size_t stride = source.indices.size() / kEdges | 1;
  double sum = 0;
  double count = 0;
  for (size_t i = 0; i < source.indices.size(); i += stride, ++count) {
    sum += glm::distance(source.position(source.indices[i]), source.position(source.indices[i - i % 3 + (i + 1) % 3]));
  }
  const float splits = (1 + samplesPerTriangle(source.triangleCount())) / 2;
  return static_cast<float>(1.5 * sum / count) / std::min(splits, kMaxSplits);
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
  }
}

MeshDag buildDag(SourceMesh mesh, const CookMaterials& materials, const CookSettings& settings,
                 const std::function<void(size_t)>& progress) {
  MeshDag dag{.name = mesh.name, .borderLocked = settings.lockBorder};
  SnappedMesh snapped = snapMesh(std::move(mesh), settings.precisionMetres);
  const Patch& source = snapped.patch;
  dag.grid = snapped.grid;
  dag.format = source.format;
  if (source.indices.empty()) return dag;
  findBox(source, dag);

  const TriangleIndex index(source.positions(), source.indices);
  const MeshContext context{{source, index, materials.traits}, settings.lockBorder, progress};
  Branch branch = clusterSource(source, index.order(), sourceSampleSpacing(source));
  reduceSolid(branch, context, kRootTriangles);
  closeRoot(branch);
  dag.groups = std::move(branch.groups);
  return dag;
}

}  // namespace vgeo
