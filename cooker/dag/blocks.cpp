#include "dag/blocks.h"

#include <atomic>
#include <bit>
#include <numeric>

#include "geometry/parallel.h"

namespace vgeo {
namespace {

// A block's border is locked in each of its rounds. After two, that has cost the smallest block a fiftieth of its
// level.
constexpr int kRounds = 2;
constexpr size_t kSmallestBlock = size_t{1} << 18;
// Each thread holds one block, so this bounds the memory. Within the two sizes, there are enough to keep all busy.
constexpr size_t kLargestBlock = size_t{1} << 20;
constexpr size_t kWantedBlocks = 64;
// A group that would stray farther, as a share of the diagonal, waits for the steps that watch the whole picture.
constexpr float kMostError = 1.F / 90;

/// For each vertex, whether triangles of more than one block touch its place.
std::vector<uint8_t> findSharedVertices(const Patch& source, size_t blockTriangles) {
  const std::vector<uint32_t> places = source.places();
  const auto forEachCorner = [&](const auto& visit) {
    parallelRuns(source.indices.size(), 3 * blockTriangles, [&](size_t begin, size_t end) {
      const auto block = static_cast<uint32_t>(begin / (3 * blockTriangles));
      for (size_t corner = begin; corner < end; ++corner) visit(places[source.indices[corner]], block);
    });
  };
  // Whichever block writes last, any other one at that place then finds a number that is not its own.
  auto owners = unsetVector<uint32_t>(places.size());
  forEachCorner(
      [&](uint32_t place, uint32_t block) { std::atomic_ref(owners[place]).store(block, std::memory_order_relaxed); });
  auto sharedPlaces = largeVector<uint8_t>(places.size());
  forEachCorner([&](uint32_t place, uint32_t block) {
    if (owners[place] != block) std::atomic_ref(sharedPlaces[place]).store(1, std::memory_order_relaxed);
  });
  auto shared = largeVector<uint8_t>(places.size());
  parallelEach(shared.size(), [&](size_t v) { shared[v] = sharedPlaces[places[v]]; });
  return shared;
}

}  // namespace

Branch reduceInBlocks(const MeshContext& context, float diagonal) {
  const Patch& source = context.reference.source;
  // A power of two, since only such runs of the sorted triangles are compact.
  const size_t blockTriangles =
      std::clamp(std::bit_floor(source.triangleCount() / kWantedBlocks), kSmallestBlock, kLargestBlock);
  const std::vector<uint8_t> shared = findSharedVertices(source, blockTriangles);
  std::vector<Branch> branches((source.triangleCount() + blockTriangles - 1) / blockTriangles);
  parallelRuns(source.triangleCount(), blockTriangles, [&](size_t begin, size_t end) {
    Block block{.shareOfMesh = static_cast<float>(end - begin) / static_cast<float>(source.triangleCount())};
    for (const uint32_t v : std::span(source.indices).subspan(3 * begin, 3 * (end - begin))) {
      if (shared[v] != 0) block.border.insert(source.point(v));
    }
    std::vector<uint32_t> triangles(end - begin);
    std::iota(triangles.begin(), triangles.end(), begin);
    Branch& branch = branches[begin / blockTriangles];
    branch = clusterSource(source, triangles, context.sampleSpacing);
    SolidRounds rounds(branch, context, &block);
    for (int round = 0; round < kRounds; ++round) {
      if (!rounds.step(kMostError * diagonal)) break;
    }
  });
  return joinBranches(branches);
}

}  // namespace vgeo
