#include "dag/build_dag.h"

#include <glm/common.hpp>

#include "dag/far_step.h"
#include "dag/foliage_step.h"
#include "dag/regions.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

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

/// Neighbours together. Where pieces lie within one another, as stacked sheets do, a run of neighbours would hold a
/// scrap of each, with all its vertices locked. Then each piece's triangles stay together.
std::vector<uint32_t> clusteringOrder(const MeshPlan& plan, const TriangleIndex& index) {
  constexpr size_t kMinTrianglesPerChange = 4;
  std::vector<uint32_t> order = index.order();
  if (plan.pieces.count == 1) return order;
  Pieces byFirstMeeting = plan.pieces;
  std::vector<uint32_t> numbers(plan.pieces.count, kNone);
  uint32_t met = 0;
  size_t changes = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    const uint32_t piece = plan.pieces.ofTriangle(plan.source, order[i]);
    if (numbers[piece] == kNone) numbers[piece] = met++;
    changes += i > 0 && piece != plan.pieces.ofTriangle(plan.source, order[i - 1]) ? 1 : 0;
  }
  if (changes * kMinTrianglesPerChange < order.size()) return order;
  for (uint32_t& piece : byFirstMeeting.ofVertex) piece = piece == kNone ? kNone : numbers[piece];
  return sortByPiece(plan.source, byFirstMeeting, order).triangles;
}

}  // namespace

MeshDag buildDag(const MeshPlan& plan, const CookMaterials& materials, const std::function<void(size_t)>& progress) {
  const Patch& source = plan.source;
  MeshDag dag{.name = plan.name, .grid = plan.grid, .format = source.format, .borderLocked = plan.lockBorder};
  findBox(source, dag);

  const TriangleIndex index(source.positions(), source.indices);
  const LayerGuards guards(plan.guards);
  const MeshContext context{plan,   {source, index, materials.traits}, materials.palette,
                            guards, sourceSampleSpacing(source),       progress};
  Branch branch =
      plan.foliage ? buildFoliage(context) : clusterSource(source, clusteringOrder(plan, index), context.sampleSpacing);
  if (plan.standIns && !plan.foliage) {
    reduceWholeSolid(branch, context, glm::distance(glm::vec3(dag.low), glm::vec3(dag.high)));
  } else if (branch.hasSourceMaterials()) {
    // Foliage is left with more than its root only if it is wholly clear, so that no stand-in can be made of it.
    reduceSolid(branch, context, plan.foliage ? kFoliageRootTriangles : kRootTriangles);
  }
  closeRoot(branch);
  dag.groups = std::move(branch.groups);
  return dag;
}

}  // namespace vgeo
