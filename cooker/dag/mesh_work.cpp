#include "dag/mesh_work.h"

#include <numeric>
#include <set>
#include <unordered_map>

#include "dag/build_dag.h"
#include "dag/solid_step.h"
#include "geometry/parallel.h"

namespace vgeo {
namespace {

std::vector<uint32_t> materialsOf(const MeshPlan& plan) {
  std::vector<uint32_t> used = materialsAround(plan.source.materials);
  for (const LayerGuard& guard : plan.guards) used.push_back(guard.material);
  return materialsAround(used);
}

void addPlan(const MeshPlan& plan, Digest& digest) {
  // These bindings stop compiling when a struct gains a field. The name and the grid are only copied into the DAG, and
  // the last two are for warnings.
  const auto& [name, grid, source, pieces, lockBorder, standIns, hasBacks, isSeparatePart, foliage, guards, unmetStep,
               droppedCopies] = plan;
  addPatch(source, digest);
  digest.add(pieces.count, pieces.ofVertex, lockBorder, standIns, hasBacks, isSeparatePart, foliage.has_value(),
             guards.size());
  for (const auto& [point, normal, gap, overlayWidth, material, isTop] : guards) {
    digest.add(point, normal, gap, overlayWidth, material, isTop);
  }
  if (!foliage) return;
  const auto& [shapes, solidBelowDiagonal, leafy, diagonal] = *foliage;
  digest.add(solidBelowDiagonal, leafy, diagonal);
  for (const auto& [box, area, facing, triangles, seeThrough] : shapes)
    digest.add(box, area, facing, triangles, seeThrough);
}

/// `producerOf(member)` transfers the number of a member's producer, which is always an earlier group.
void transferGroup(auto& transfer, auto& group, const auto& producerOf) {
  auto& [members, lodBounds, error, level, method, bound] = group;
  transfer(lodBounds, error, level, method, bound);
  transfer.size(members);
  for (auto& member : members) {
    auto& [bytes, streamBytes, decodedBytes, cullBounds] = member.encoded;
    transfer(bytes, streamBytes, decodedBytes, cullBounds, member.material, member.triangleCount, member.vertexCount);
    producerOf(member);
  }
}

std::vector<uint8_t> encodeDag(const MeshDag& dag) {
  constexpr size_t kMostBytesAround = 80;  // Of a group or a cluster, beside the geometry.
  size_t mostBytes = kMostBytesAround;
  for (const auto& group : dag.groups) {
    mostBytes += kMostBytesAround;
    for (const DagCluster& member : group->members) mostBytes += kMostBytesAround + member.encoded.bytes.size();
  }
  WorkWriter write;
  write.bytes.reserve(mostBytes);
  touchPages(write.bytes.data(), mostBytes);
  write(dag.low, dag.high);
  write.size(dag.groups);
  std::unordered_map<const DagGroup*, uint32_t> numbers{{nullptr, kNone}};
  for (uint32_t g = 0; g < dag.groups.size(); ++g) {
    transferGroup(write, *dag.groups[g], [&](const DagCluster& member) { write(numbers.at(member.producer)); });
    numbers[dag.groups[g].get()] = g;
  }
  return std::move(write.bytes);
}

MeshDag decodeDag(std::span<const uint8_t> bytes, const MeshPlan& plan, size_t materials) {
  MeshDag dag{.name = plan.name, .grid = plan.grid, .format = plan.source.format, .borderLocked = plan.lockBorder};
  WorkReader read(bytes);
  read(dag.low, dag.high);
  read.size(dag.groups);
  WorkReader::require(!dag.groups.empty());
  for (uint32_t g = 0; g < dag.groups.size(); ++g) {
    dag.groups[g] = std::make_unique<DagGroup>();
    transferGroup(read, *dag.groups[g], [&](DagCluster& member) {
      uint32_t producer = kNone;
      read(producer);
      WorkReader::require((producer < g || producer == kNone) && member.material < materials);
      if (producer != kNone) member.producer = dag.groups[producer].get();
    });
  }
  return dag;
}

}  // namespace

MeshWork::MeshWork(MeshPlan plan, const CookMaterials& materials, WorkCache* cache)
    : plan_(std::move(plan)),
      numbers_(materialsOf(plan_)),
      sampler_(materials.sampler, numbers_),
      // A mesh that is its own root is built sooner than it is found.
      cache_(triangleCount() > kRootTriangles ? cache : nullptr) {
  for (const uint32_t number : numbers_) traits_.push_back(materials.traits[number]);
  const auto renumber = [&](uint32_t& material) {
    material = std::ranges::lower_bound(numbers_, material) - numbers_.begin();
  };
  parallelEach(triangleCount(), [&](size_t t) { renumber(plan_.source.materials[t]); });
  for (LayerGuard& guard : plan_.guards) renumber(guard.material);
  if (cache_ != nullptr) key_ = makeKey();
}

std::string MeshWork::makeKey() const {
  std::vector<uint32_t> own(numbers_.size());
  std::iota(own.begin(), own.end(), 0);
  Digest digest;
  digest.add(WorkKind::Mesh);
  addMaterials(own, sampler_, traits_, digest);
  addPlan(plan_, digest);
  return digest.text();
}

MeshDag MeshWork::withScenesMaterials(MeshDag dag) const {
  for (const auto& group : dag.groups) {
    for (DagCluster& member : group->members) member.material = numbers_[member.material];
  }
  return dag;
}

std::optional<MeshDag> MeshWork::tryToFinish(const std::function<void(size_t)>& progress, bool waitsNoLonger) {
  std::shared_ptr<void> claim;
  if (cache_ != nullptr) {
    claim = cache_->claim(key_);
    if (!claim && !waitsNoLonger) return {};
    if (const auto stored = cache_->find(WorkKind::Mesh, key_)) {
      progress(triangleCount());
      return withScenesMaterials(decodeDag(*stored, std::exchange(plan_, {}), numbers_.size()));
    }
  }
  MeshDag dag = buildDag(std::move(plan_), sampler_, traits_, progress);
  if (cache_ != nullptr) cache_->store(key_, encodeDag(dag));
  return withScenesMaterials(std::move(dag));
}

void addMaterials(std::span<const uint32_t> numbers, const MaterialSampler& sampler,
                  std::span<const MaterialTraits> traits, Digest& digest) {
  digest.add(numbers);
  for (const uint32_t number : numbers) {
    sampler.addLook(number, digest);
    const auto& [meanColour, texturedUvSets, guidingUvSets] = traits[number];
    digest.add(meanColour, texturedUvSets, guidingUvSets);
  }
}

std::vector<uint32_t> materialsAround(std::span<const uint32_t> used) {
  std::set<uint32_t> sources;
  for (size_t i = 0; i < used.size(); ++i) {
    if (i == 0 || used[i] != used[i - 1]) sources.insert(patchMaterial(sourceMaterial(used[i])));
  }
  std::vector<uint32_t> all;
  for (const uint32_t source : sources) {
    all.insert(all.end(), {source, standInFor(source, StandInKind::Sheer), standInFor(source, StandInKind::Opaque)});
  }
  return all;
}

void addPatch(const Patch& patch, Digest& digest) {
  const auto& [normalBits, colourBits, uvSets, colourSets, tangents] = patch.format;
  digest.add(normalBits, colourBits, uvSets, colourSets, tangents, patch.layout.count, patch.codes, patch.indices,
             patch.materials);
}

}  // namespace vgeo
