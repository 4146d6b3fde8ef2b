#include "support/random_asset.h"

#include <vgeo/asset_writer.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

namespace vgeo::test {
namespace {

constexpr uint32_t kMeshes = 2;
constexpr uint32_t kRuns = 40;
constexpr uint32_t kSeparateEvery = 40;
constexpr Sphere kEverything{{0, 0, 0}, 100};

/// A cluster that no group has consumed yet. Its LOD sphere spans `left` to `right` on the X axis.
struct Loose {
  uint32_t producer = kNone;
  float left = 0;
  float right = 0;
};

Sphere sphereOver(float left, float right) { return {{(left + right) / 2, 0, 0}, (right - left) / 2}; }

class Builder {
 public:
  explicit Builder(uint32_t seed) : random_(seed) {}

  std::vector<uint8_t> build(uint32_t meshes, uint32_t sourceClusters) {
    return write(addMeshes(meshes, sourceClusters));
  }

  std::vector<uint8_t> buildWithAssembly(uint32_t sourceClusters) {
    std::vector<std::vector<uint8_t>> blobs = addMeshes(kMeshes, sourceClusters);
    Builder assembly(random_());
    asset_.assembly.blob = sizeOf(blobs);
    blobs.push_back(assembly.build(1, kRuns));
    asset_.placements.clear();
    for (uint32_t cluster = 0; cluster < assembly.asset_.clusters.size(); ++cluster) {
      if (assembly.asset_.clusters[cluster].producer == kNone) addRun(cluster);
    }
    std::ranges::shuffle(asset_.assembly.parts, random_);
    return write(blobs);
  }

 private:
  std::vector<uint8_t> write(const std::vector<std::vector<uint8_t>>& blobs) const { return writeAsset(asset_, blobs); }

  /// Returns the pages' blobs.
  std::vector<std::vector<uint8_t>> addMeshes(uint32_t meshes, uint32_t sourceClusters) {
    asset_.materials.push_back({.name = "plain"});
    for (uint32_t mesh = 0; mesh < meshes; ++mesh) addMesh(sourceClusters);
    assignPages();
    addDependencies();
    return encodePages();
  }

  void addRun(uint32_t cluster) {
    Assembly& assembly = asset_.assembly;
    const Range parts{sizeOf(assembly.parts), assembly.runs.empty() ? kMaxRunParts : between(1, 6)};
    assembly.runs.push_back({cluster, parts});
    while (assembly.parts.size() < parts.end()) {
      const uint32_t index = sizeOf(asset_.placements);
      Placement placement{.name = "part" + std::to_string(index),
                          .mesh = between(0, kMeshes - 1),
                          .separate = index % kSeparateEvery == 0};
      const double scale = 0.3 / (1 << between(0, 4));
      for (auto& row : placement.transform.rows) {
        for (double& value : row) value = scale * (between(0, 2000) / 1000. - 1);
        row[3] = between(0, 1000) / 100.;
      }
      if (!placement.separate) assembly.parts.push_back(index);
      asset_.placements.push_back(placement);
    }
  }

  uint32_t between(uint32_t low, uint32_t high) { return low + random_() % (high - low + 1); }
  static uint32_t sizeOf(const auto& table) { return static_cast<uint32_t>(table.size()); }

  void addMesh(uint32_t sourceClusters) {
    Mesh mesh{.name = "mesh" + std::to_string(asset_.meshes.size()),
              .origin = {3, -2, 7},
              .gridExponent = -16,
              .cullBounds = kEverything,
              .levels = {sizeOf(asset_.levels)},
              .groups = {sizeOf(asset_.groups)},
              .clusters = {sizeOf(asset_.clusters)}};
    std::vector<Loose> loose(sourceClusters);
    for (uint32_t i = 0; i < sourceClusters; ++i) {
      loose[i] = {kNone, 10.F * i / sourceClusters, 10.F * (i + 1) / sourceClusters};
    }
    while (!loose.empty()) loose = addLevel(loose, mesh.levels.count++);
    mesh.groups.count = sizeOf(asset_.groups) - mesh.groups.first;
    mesh.clusters.count = sizeOf(asset_.clusters) - mesh.clusters.first;
    mesh.lodBounds = asset_.groups.back().lodBounds;
    asset_.placements.push_back({.name = mesh.name, .mesh = sizeOf(asset_.meshes)});
    asset_.meshes.push_back(mesh);
  }

  /// Returns what is left for coarser levels.
  std::vector<Loose> addLevel(std::span<const Loose> loose, uint32_t number) {
    Level level{.groups = {sizeOf(asset_.groups)}, .clusters = {sizeOf(asset_.clusters)}};
    const bool isRoot = loose.size() <= 2;
    std::vector<Loose> left;
    while (!loose.empty()) {
      const uint32_t members = std::min(between(2, 7), sizeOf(loose));
      if (!left.empty() && between(0, 7) == 0) {
        left.insert(left.end(), loose.begin(), loose.begin() + members);  // They skip this level.
      } else {
        const Loose output = addGroup(loose.first(members), number, isRoot);
        if (!isRoot) left.insert(left.end(), (members + 1) / 2, output);
      }
      loose = loose.subspan(members);
    }
    level.groups.count = sizeOf(asset_.groups) - level.groups.first;
    level.clusters.count = sizeOf(asset_.clusters) - level.clusters.first;
    level.treeRoot = sizeOf(asset_.nodes);
    asset_.nodes.emplace_back();
    fillNode(level.treeRoot, level.groups);
    summarise(level);
    asset_.levels.push_back(level);
    return left;
  }

  Loose addGroup(std::span<const Loose> members, uint32_t level, bool isRoot) {
    Loose output{sizeOf(asset_.groups), members[0].left, members[0].right};
    const Range clusters{sizeOf(asset_.clusters), sizeOf(members)};
    float error = 0.001F;
    for (const Loose& member : members) {
      const auto triangles = static_cast<uint8_t>(between(1, kMaxClusterVertices / 3));
      asset_.clusters.push_back({.group = output.producer,
                                 .producer = member.producer,
                                 .triangleCount = triangles,
                                 .vertexCount = static_cast<uint8_t>(3 * triangles)});
      error = std::max(error, ownError(asset_, asset_.clusters.back()));
      output.left = std::min(output.left, member.left - 0.001F);
      output.right = std::max(output.right, member.right + 0.001F);
    }
    asset_.groups.push_back({.lodBounds = sphereOver(output.left, output.right),
                             .error = isRoot ? kRootError : error * between(4, 12) / 4,
                             .cullBounds = kEverything,
                             .clusters = clusters,
                             .level = static_cast<uint8_t>(level),
                             .method = isRoot ? Method::Root : Method::Collapse});
    return output;
  }

  void fillNode(uint32_t index, Range groups) {
    Node node{kEverything, kRootError, kEverything, groups, groups.count <= kTreeWidth};
    if (!node.leaf) {
      node.children = {sizeOf(asset_.nodes), 2};
      asset_.nodes.resize(node.children.end());
      const uint32_t half = groups.count / 2;
      fillNode(node.children.first, {groups.first, half});
      fillNode(node.children.first + 1, {groups.first + half, groups.count - half});
    }
    asset_.nodes[index] = node;
  }

  void summarise(Level& level) const {
    level.minOwnError = level.minParentError = kRootError;
    for (const Cluster& cluster : std::span(asset_.clusters).subspan(level.clusters.first, level.clusters.count)) {
      level.triangles += cluster.triangleCount;
      level.minOwnError = std::min(level.minOwnError, ownError(asset_, cluster));
      level.maxOwnError = std::max(level.maxOwnError, ownError(asset_, cluster));
      level.minParentError = std::min(level.minParentError, asset_.groups[cluster.group].error);
      level.maxParentError = std::max(level.maxParentError, asset_.groups[cluster.group].error);
    }
  }

  void assignPages() {
    std::vector<Group> coarseFirst = asset_.groups;
    std::ranges::stable_sort(coarseFirst, std::greater(), [](const Group& group) {
      return group.method == Method::Root ? kMaxLevels : group.level;
    });
    uint32_t room = 0;
    for (const Group& group : coarseFirst) {
      for (uint32_t cluster = group.clusters.first; cluster < group.clusters.end(); ++cluster, --room) {
        if (room == 0) {
          room = between(1, 9);
          asset_.pages.push_back({.blob = sizeOf(asset_.pages)});
        }
        asset_.clusters[cluster].page = sizeOf(asset_.pages) - 1;
      }
      if (group.method == Method::Root) asset_.rootPageCount = sizeOf(asset_.pages);
    }
  }

  void addDependencies() {
    std::vector<std::set<uint32_t>> needs(asset_.pages.size());
    for (const Cluster& cluster : asset_.clusters) {
      const Range pages = pagesOf(asset_, asset_.groups[cluster.group]);
      if (cluster.page != pages.first) needs[cluster.page].insert(cluster.page - 1);
      if (cluster.producer != kNone)
        needs[pagesOf(asset_, asset_.groups[cluster.producer]).first].insert(pages.end() - 1);
    }
    for (uint32_t page = 0; page < needs.size(); ++page) {
      needs[page].erase(page);
      asset_.pages[page].dependencies = {sizeOf(asset_.pageDependencies), sizeOf(needs[page])};
      asset_.pageDependencies.insert(asset_.pageDependencies.end(), needs[page].begin(), needs[page].end());
    }
  }

  std::vector<std::vector<uint8_t>> encodePages() {
    constexpr uint32_t kChannels = 5;
    std::vector<EncodedCluster> encoded;
    for (const Cluster& cluster : asset_.clusters) {
      std::vector<int32_t> codes(cluster.vertexCount * kChannels);
      for (size_t i = 0; i < codes.size(); ++i) codes[i] = between(0, i % kChannels < 3 ? 0xfffff : 200);
      std::vector<uint8_t> corners(cluster.vertexCount);
      std::iota(corners.begin(), corners.end(), 0);
      encoded.push_back(encodeCluster({.codes = codes, .corners = corners}));
    }
    std::vector<std::vector<const EncodedCluster*>> byPage(asset_.pages.size());
    for (size_t i = 0; i < encoded.size(); ++i) byPage[asset_.clusters[i].page].push_back(&encoded[i]);
    std::vector<std::vector<uint8_t>> blobs;
    for (size_t page = 0; page < byPage.size(); ++page) {
      uint32_t bytes = 0;
      for (const EncodedCluster* cluster : byPage[page]) bytes += cluster->decodedBytes;
      asset_.pages[page].decodedBytes = decodedPageBytes(bytes);
      blobs.push_back(encodePage(byPage[page]));
    }
    return blobs;
  }

  std::mt19937 random_;
  Asset asset_;
};

}  // namespace

std::vector<uint8_t> makeRandomAsset(uint32_t seed, uint32_t sourceClusters) {
  return Builder(seed).build(kMeshes, sourceClusters);
}

std::vector<uint8_t> makeRandomAssembly(uint32_t seed, uint32_t sourceClusters) {
  return Builder(seed).buildWithAssembly(sourceClusters);
}

}  // namespace vgeo::test
