#include "pipeline/plants.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "dag/build_dag.h"
#include "foliage/parts.h"
#include "geometry/parallel.h"
#include "import/placed_meshes.h"

namespace vgeo {
namespace {

// More than one plant ever has. Larger sets are scenes, and looking at them would take time and memory.
constexpr size_t kMaxPlantMeshes = 32;
constexpr size_t kMaxPlantTriangles = 2000000;
// Of the smaller mesh's width, along each axis.
constexpr float kMinOverlap = 0.6F;

struct Member {
  uint32_t placement = 0;
  Part shape;  ///< As placed.
  bool foliage = false;
};

/// The placements of meshes that are placed once, and whose materials no other mesh has.
std::vector<uint32_t> findCandidates(const SourceScene& scene) {
  std::vector<uint32_t> uses(scene.meshes.size());
  for (const Placement& placement : scene.placements) ++uses[placement.mesh];
  if (scene.meshes.size() < 2) return {};
  std::vector<uint32_t> owners(scene.materials.size(), kNone);
  for (uint32_t m = 0; m < scene.meshes.size(); ++m) {
    for (const uint32_t material : scene.meshes[m].materials) {
      const uint32_t owner = std::exchange(owners[material], m);
      if (owner != kNone && owner != m) uses[owner] = uses[m] = 0;
    }
  }
  std::vector<uint32_t> placements;
  size_t triangles = 0;
  for (uint32_t p = 0; p < scene.placements.size(); ++p) {
    if (uses[scene.placements[p].mesh] != 1) continue;
    placements.push_back(p);
    triangles += scene.meshes[scene.placements[p].mesh].triangleCount();
  }
  if (placements.size() > kMaxPlantMeshes || triangles > kMaxPlantTriangles) return {};
  return placements;
}

Member describe(const SourceScene& scene, uint32_t placement, const Palette& palette) {
  const SourceMesh& mesh = scene.meshes[scene.placements[placement].mesh];
  const auto placed = [&](size_t corner) {
    const glm::dvec4 point(mesh.positions[mesh.indices[corner]], 1);
    const auto row = [&](size_t r) {
      return glm::dot(glm::make_vec4(scene.placements[placement].transform.rows[r].data()), point);
    };
    return glm::vec3(row(0), row(1), row(2));
  };
  Member member{placement};
  for (size_t i = 0; i < mesh.indices.size(); i += 3)
    member.shape.add(partOf({placed(i), placed(i + 1), placed(i + 2)}));
  const SnappedMesh snapped = snapMesh(mesh, 0);
  member.foliage = findFoliage(snapped.patch, snapped.places, palette).has_value();
  return member;
}

/// Foliage must share the crown's space. A trunk or a pot need only stand under it.
bool belongsTo(const Part& crown, const Member& member) {
  const Part& shape = member.shape;
  const glm::vec3 shared = glm::min(crown.high, shape.high) - glm::max(crown.low, shape.low);
  const glm::bvec3 overlaps =
      glm::greaterThanEqual(shared, kMinOverlap * glm::min(crown.high - crown.low, shape.high - shape.low));
  if (!overlaps.x || !overlaps.z || shape.diagonal() > 2 * crown.diagonal()) return false;
  return member.foliage ? overlaps.y : shape.area < crown.area && shared.y > -crown.diagonal() / 4;
}

/// Takes the largest foliage, and all that belongs to it, out of `members`, which are sorted.
std::vector<uint32_t> takePlant(std::vector<Member>& members) {
  Part crown = members[0].shape;
  std::vector<uint32_t> plant{members[0].placement};
  for (const Member& member : std::span(members).subspan(1)) {
    if (!belongsTo(crown, member)) continue;
    if (member.foliage) crown.add(member.shape);
    plant.push_back(member.placement);
  }
  std::ranges::sort(plant);
  std::erase_if(members, [&](const Member& member) { return std::ranges::binary_search(plant, member.placement); });
  return plant;
}

/// The first placement takes the joined mesh, and the others are left with empty ones.
void join(SourceScene& scene, std::span<const uint32_t> placements) {
  SourceScene plant{.materials = scene.materials};
  for (const uint32_t p : placements) {
    plant.placements.push_back(
        {.mesh = static_cast<uint32_t>(plant.meshes.size()), .transform = scene.placements[p].transform});
    plant.meshes.push_back(std::exchange(scene.meshes[scene.placements[p].mesh], {}));
  }
  const std::string name = plant.meshes[0].name;
  mergePlacements(plant);
  Placement& first = scene.placements[placements[0]];
  first.transform = plant.placements[0].transform;
  scene.meshes[first.mesh] = std::move(plant.meshes[0]);
  scene.meshes[first.mesh].name = name;
}

}  // namespace

std::vector<std::string> joinSplitPlants(SourceScene& scene) {
  const std::vector<uint32_t> candidates = findCandidates(scene);
  if (candidates.size() < 2) return {};
  const CookMaterials materials(scene);
  std::vector<Member> members(candidates.size());
  parallelTasks(members.size(), [&](size_t i) { members[i] = describe(scene, candidates[i], materials.palette); });
  std::ranges::stable_sort(members, std::greater(), [](const Member& m) { return std::pair(m.foliage, m.shape.area); });

  std::vector<std::string> notes;
  while (!members.empty() && members[0].foliage) {
    const std::vector<uint32_t> plant = takePlant(members);
    if (plant.size() < 2) continue;
    join(scene, plant);
    notes.push_back("joined " + std::to_string(plant.size()) + " meshes, one plant split by material, as \"" +
                    scene.meshes[scene.placements[plant[0]].mesh].name + "\"; --join-plants off keeps them apart");
  }
  dropEmptyMeshes(scene);
  return notes;
}

}  // namespace vgeo
