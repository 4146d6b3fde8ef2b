#include <vgeo/page_layout.h>
#include <vgeo/validate.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <string_view>

namespace vgeo {
namespace {

constexpr uint64_t kMaxBlobBytes = uint64_t{1} << 62;
// Above what zstd makes of the longest streams. With a blob to each page, reading every page costs the file's size.
constexpr uint64_t kMaxPageBlobBytes = uint64_t{32} * VGEO_PAGE_BYTES;

bool finite(const auto& numbers) {
  return std::ranges::all_of(numbers, [](auto number) { return std::isfinite(number); });
}
bool finite(const Sphere& sphere) {
  return finite(sphere.centre) && std::isfinite(sphere.radius) && sphere.radius >= 0;
}
bool holds(const Range& range, uint32_t index) { return index >= range.first && index - range.first < range.count; }
bool fits(const Range& range, size_t size) { return range.first <= size && range.count <= size - range.first; }

bool finite(const Transform& transform) {
  return std::ranges::all_of(transform.rows, [](const auto& row) { return finite(row); });
}

/// Hosts join it to a folder of their own, so it must not lead out of that.
bool isPlainFileName(std::string_view name) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyz0123456789._-";
  return !name.starts_with('.') && name.find_first_not_of(kAllowed) == std::string_view::npos;
}

/// Whether `range` is the next, non-empty part of a table. Moves `next` past it.
bool follows(const Range& range, uint32_t& next, size_t size) {
  if (range.first != next || range.count == 0 || !fits(range, size)) return false;
  next = range.end();
  return true;
}

/// Each step may rely on those before it, and stops at the first fault.
class Validator {
 public:
  explicit Validator(const Asset& asset) : asset_(asset) {}

  Status run() {
    if (blobs() && materials() && sceneNodes() && placements() && meshes() && tiling() && clusters() && levels() &&
        pages() && dependencies() && assembly()) {
      return {};
    }
    return Error{ErrorCode::Corrupt, fault_};
  }

 private:
  bool fail(const char* table, size_t index, const char* cause) {
    fault_ = std::string(table) + " " + std::to_string(index) + ": " + cause;
    return false;
  }

  bool blobs() {
    uint64_t next = 0;
    for (size_t i = 0; i < asset_.blobs.size(); ++i) {
      const Blob& blob = asset_.blobs[i];
      if (blob.offset != next || blob.bytes > kMaxBlobBytes - next) return fail("blob", i, "doesn't follow the last");
      next += blob.bytes;
    }
    for (size_t i = 0; i < asset_.images.size(); ++i) {
      const uint32_t blob = asset_.images[i].blob;
      if (blob != kNone && blob >= asset_.blobs.size()) return fail("image", i, "its blob is out of range");
      if (!isPlainFileName(asset_.images[i].sharedFile)) return fail("image", i, "its shared file has no plain name");
    }
    return true;
  }

  [[nodiscard]] bool isValid(const Texture& texture) const {
    return (texture.image == kNone || texture.image < asset_.images.size()) && texture.uvSet < kMaxUvSets &&
           texture.wrapU <= Wrap::Mirror && texture.wrapV <= Wrap::Mirror && finite(texture.uvTransform);
  }

  bool materials() {
    std::set<std::string_view> names;
    for (size_t i = 0; i < asset_.materials.size(); ++i) {
      const Material& m = asset_.materials[i];
      if (!names.insert(m.name).second) return fail("material", i, "its name is not unique");
      if (!finite(m.baseColour) || !finite(m.emissive) || m.alphaMode > AlphaMode::Blend ||
          !finite(std::array{m.metallic, m.roughness, m.normalScale, m.occlusionStrength, m.alphaCutoff})) {
        return fail("material", i, "a factor or its alpha mode is invalid");
      }
      if (m.vertexColours > VertexColours::Data) return fail("material", i, "its use of vertex colours is invalid");
      if (!std::ranges::all_of(kTextureSlots, [&](auto slot) { return isValid(m.*slot); })) {
        return fail("material", i, "a texture is invalid");
      }
      if (m.standsFor != kNone && (m.standsFor >= i || asset_.materials[m.standsFor].standsFor != kNone)) {
        return fail("material", i, "it stands for no earlier source material");
      }
    }
    return true;
  }

  bool sceneNodes() {
    for (size_t i = 0; i < asset_.sceneNodes.size(); ++i) {
      const SceneNode& node = asset_.sceneNodes[i];
      if (node.parent != kNone && node.parent >= i) return fail("scene node", i, "its parent is no earlier node");
      if (!finite(node.transform)) return fail("scene node", i, "its transform is not finite");
    }
    return true;
  }

  bool placements() {
    for (size_t i = 0; i < asset_.placements.size(); ++i) {
      const Placement& placement = asset_.placements[i];
      if (placement.mesh >= asset_.meshes.size()) return fail("placement", i, "its mesh is out of range");
      if (!finite(placement.transform)) return fail("placement", i, "its transform is not finite");
      if (placement.node != kNone && placement.node >= asset_.sceneNodes.size()) {
        return fail("placement", i, "its node is out of range");
      }
    }
    return true;
  }

  bool meshes() {
    for (size_t i = 0; i < asset_.meshes.size(); ++i) {
      const Mesh& mesh = asset_.meshes[i];
      const VertexFormat& format = mesh.format;
      if (format.normalBits < 4 || format.normalBits > 16 || (format.colourBits != 8 && format.colourBits != 16) ||
          format.uvSets > kMaxUvSets || format.colourSets > kMaxColourSets) {
        return fail("mesh", i, "its vertex format is invalid");
      }
      if (mesh.gridExponent < kMinGridExponent || mesh.gridExponent > kMaxGridExponent || !finite(mesh.origin) ||
          !finite(mesh.boundsMin) || !finite(mesh.boundsMax) || !finite(mesh.lodBounds) || !finite(mesh.cullBounds)) {
        return fail("mesh", i, "its grid or its bounds are invalid");
      }
    }
    return true;
  }

  bool tiling() {
    uint32_t level = 0;
    uint32_t group = 0;
    uint32_t cluster = 0;
    for (size_t i = 0; i < asset_.meshes.size(); ++i) {
      const Mesh& mesh = asset_.meshes[i];
      if (!follows(mesh.levels, level, asset_.levels.size()) || mesh.levels.count > kMaxLevels ||
          mesh.groups.first != group || mesh.clusters.first != cluster) {
        return fail("mesh", i, "its ranges don't follow the last mesh's");
      }
      for (uint32_t l = mesh.levels.first; l < level; ++l) {
        if (!tileLevel(mesh, l, group, cluster)) return false;
      }
      if (mesh.groups.count != group - mesh.groups.first || mesh.clusters.count != cluster - mesh.clusters.first) {
        return fail("mesh", i, "its ranges are not those of its levels");
      }
    }
    if (level != asset_.levels.size() || group != asset_.groups.size() || cluster != asset_.clusters.size()) {
      return fail("mesh", asset_.meshes.size(), "levels, groups or clusters are left that belong to no mesh");
    }
    return true;
  }

  bool tileLevel(const Mesh& mesh, uint32_t index, uint32_t& nextGroup, uint32_t& nextCluster) {
    const Level& level = asset_.levels[index];
    const bool isRoot = index + 1 == mesh.levels.end();
    if (!follows(level.groups, nextGroup, asset_.groups.size()) || level.clusters.first != nextCluster) {
      return fail("level", index, "its ranges don't follow the last level's");
    }
    if (isRoot && level.groups.count != 1) return fail("level", index, "a mesh's last level must be one group");
    for (uint32_t g = level.groups.first; g < nextGroup; ++g) {
      const Group& group = asset_.groups[g];
      if (!follows(group.clusters, nextCluster, asset_.clusters.size()) || group.level != index - mesh.levels.first) {
        return fail("group", g, "its clusters or its level are out of order");
      }
      if (group.method > Method::Voxels || group.bound > Bound::Loose || (group.method == Method::Root) != isRoot) {
        return fail("group", g, "its method or its bound is invalid");
      }
      if (!(group.error > 0 && group.error <= kRootError) || (group.error == kRootError) != isRoot) {
        return fail("group", g, "its error is not a positive number, or only a root's may be the largest");
      }
      if (!finite(group.lodBounds) || !finite(group.cullBounds) || !encloses(mesh.lodBounds, group.lodBounds)) {
        return fail("group", g, "its bounds are invalid or outside its mesh's");
      }
    }
    if (level.clusters.count == nextCluster - level.clusters.first) return true;
    return fail("level", index, "its clusters are not those of its groups");
  }

  bool clusters() {
    std::vector<bool> hasOutput(asset_.groups.size());
    for (const Mesh& mesh : asset_.meshes) {
      for (uint32_t c = mesh.clusters.first; c < mesh.clusters.end(); ++c) {
        if (!cluster(mesh, c)) return false;
        if (asset_.clusters[c].producer != kNone) hasOutput[asset_.clusters[c].producer] = true;
      }
    }
    for (size_t g = 0; g < asset_.groups.size(); ++g) {
      if (!hasOutput[g] && asset_.groups[g].method != Method::Root) return fail("group", g, "nothing replaces it");
    }
    return true;
  }

  bool cluster(const Mesh& mesh, uint32_t index) {
    const Cluster& cluster = asset_.clusters[index];
    if (!holds(mesh.groups, cluster.group) || !holds(asset_.groups[cluster.group].clusters, index) ||
        cluster.material >= asset_.materials.size() || cluster.page >= asset_.pages.size()) {
      return fail("cluster", index, "its group, material or page is out of range");
    }
    if (cluster.triangleCount == 0 || cluster.triangleCount > kMaxClusterTriangles || cluster.vertexCount == 0 ||
        cluster.vertexCount > kMaxClusterVertices) {
      return fail("cluster", index, "it has too few or too many triangles or vertices");
    }
    const Group& group = asset_.groups[cluster.group];
    if (index != group.clusters.first && cluster.page - asset_.clusters[index - 1].page > 1) {
      return fail("cluster", index, "its group's pages are not consecutive");
    }
    if (group.method == Method::Root && cluster.page >= asset_.rootPageCount) {
      return fail("cluster", index, "it is a root outside the root pages");
    }
    if (cluster.producer == kNone) return true;
    if (!holds(mesh.groups, cluster.producer)) return fail("cluster", index, "its producer is out of range");
    const Group& producer = asset_.groups[cluster.producer];
    if (producer.level >= group.level) return fail("cluster", index, "its group's level is not above its producer's");
    if (producer.error > group.error) return fail("cluster", index, "its error is above its parent's");
    if (encloses(group.lodBounds, producer.lodBounds)) return true;
    return fail("cluster", index, "its LOD sphere is not inside its parent's");
  }

  bool levels() {
    nodeSeen_.assign(asset_.nodes.size(), false);
    groupSeen_.assign(asset_.groups.size(), false);
    for (size_t i = 0; i < asset_.levels.size(); ++i) {
      const Level& level = asset_.levels[i];
      Level expected = level;
      expected.triangles = 0;
      expected.minOwnError = expected.minParentError = kRootError;
      expected.maxOwnError = expected.maxParentError = 0;
      for (const Cluster& cluster : std::span(asset_.clusters).subspan(level.clusters.first, level.clusters.count)) {
        expected.triangles += cluster.triangleCount;
        expected.minOwnError = std::min(expected.minOwnError, ownError(asset_, cluster));
        expected.maxOwnError = std::max(expected.maxOwnError, ownError(asset_, cluster));
        expected.minParentError = std::min(expected.minParentError, asset_.groups[cluster.group].error);
        expected.maxParentError = std::max(expected.maxParentError, asset_.groups[cluster.group].error);
      }
      if (expected != level) return fail("level", i, "its triangles or error ranges are not those of its clusters");
      if (!tree(level, level.treeRoot, 1)) return false;
    }
    if (const auto g = std::ranges::find(groupSeen_, false); g != groupSeen_.end()) {
      return fail("group", g - groupSeen_.begin(), "its level's tree leaves it out");
    }
    const auto n = std::ranges::find(nodeSeen_, false);
    return n == nodeSeen_.end() || fail("node", n - nodeSeen_.begin(), "it is in no tree");
  }

  bool tree(const Level& level, uint32_t index, uint32_t depth) {
    if (index >= asset_.nodes.size() || nodeSeen_[index] || depth > kMaxTreeDepth) {
      return fail("node", index, "it is out of range, too deep or reached twice");
    }
    nodeSeen_[index] = true;
    const Node& node = asset_.nodes[index];
    if (node.children.count == 0 || node.children.count > kTreeWidth || !finite(node.lodBounds) ||
        !finite(node.cullBounds) || !std::isfinite(node.maxError) ||
        !fits(node.children, node.leaf ? asset_.groups.size() : asset_.nodes.size())) {
      return fail("node", index, "its children or its bounds are invalid");
    }
    const auto covers = [&](const Sphere& lodBounds, const Sphere& cullBounds, float error) {
      return (encloses(node.lodBounds, lodBounds) && encloses(node.cullBounds, cullBounds) && error <= node.maxError) ||
             fail("node", index, "its bounds or its error don't cover a child's");
    };
    for (uint32_t c = node.children.first; c < node.children.end(); ++c) {
      if (node.leaf) {
        if (!holds(level.groups, c) || groupSeen_[c]) return fail("node", index, "a group is not its level's alone");
        groupSeen_[c] = true;
        if (!covers(asset_.groups[c].lodBounds, asset_.groups[c].cullBounds, asset_.groups[c].error)) return false;
      } else {
        if (c <= index) return fail("node", index, "a child comes before it");
        const Node& child = asset_.nodes[c];
        if (!tree(level, c, depth + 1) || !covers(child.lodBounds, child.cullBounds, child.maxError)) return false;
      }
    }
    return true;
  }

  bool pages() {
    if (asset_.rootPageCount > asset_.pages.size()) return fail("page", asset_.rootPageCount, "too many root pages");
    std::vector<uint32_t> clusterCounts(asset_.pages.size());
    for (const Cluster& cluster : asset_.clusters) ++clusterCounts[cluster.page];
    std::vector<bool> blobTaken(asset_.blobs.size());
    uint32_t next = 0;
    for (uint32_t i = 0; i < asset_.pages.size(); ++i) {
      const Page& page = asset_.pages[i];
      if (page.blob >= blobTaken.size() || blobTaken[page.blob] || asset_.blobs[page.blob].bytes > kMaxPageBlobBytes) {
        return fail("page", i, "its blob is out of range, too large or another page's");
      }
      blobTaken[page.blob] = true;
      if (clusterCounts[i] == 0 || clusterCounts[i] > VGEO_MAX_PAGE_CLUSTERS || page.decodedBytes % 16 != 0 ||
          page.decodedBytes > VGEO_PAGE_BYTES || page.decodedBytes <= clusterCounts[i] * VGEO_CLUSTER_WORDS * 4) {
        return fail("page", i, "its size or its number of clusters is invalid");
      }
      if (page.dependencies.first != next || !fits(page.dependencies, asset_.pageDependencies.size())) {
        return fail("page", i, "its dependencies don't follow the last page's");
      }
      next = page.dependencies.end();
      const auto needs = dependenciesOf(i);
      if (std::ranges::adjacent_find(needs, std::greater_equal()) != needs.end() ||
          (!needs.empty() && needs.back() >= i)) {
        return fail("page", i, "its dependencies are not lower pages in ascending order");
      }
    }
    if (next == asset_.pageDependencies.size()) return true;
    return fail("page", asset_.pages.size(), "dependencies are left that belong to no page");
  }

  [[nodiscard]] std::span<const uint32_t> dependenciesOf(uint32_t page) const {
    const Range& range = asset_.pages[page].dependencies;
    return std::span(asset_.pageDependencies).subspan(range.first, range.count);
  }

  [[nodiscard]] bool needs(uint32_t page, uint32_t other) const {
    return page == other || std::ranges::binary_search(dependenciesOf(page), other);
  }

  // A group's last page stands for all of it, since each of its pages needs the one before.
  bool dependencies() {
    for (size_t i = 0; i < asset_.clusters.size(); ++i) {
      const Cluster& cluster = asset_.clusters[i];
      const Group& group = asset_.groups[cluster.group];
      if (i != group.clusters.first && !needs(cluster.page, asset_.clusters[i - 1].page)) {
        return fail("page", cluster.page, "it doesn't depend on the earlier part of its first group");
      }
      if (cluster.producer == kNone) continue;
      const uint32_t finer = pagesOf(asset_, asset_.groups[cluster.producer]).first;
      if (!needs(finer, pagesOf(asset_, group).end() - 1)) {
        return fail("page", finer, "it doesn't depend on a coarser group that holds its output");
      }
    }
    return true;
  }

  bool assembly() {
    const Assembly& assembly = asset_.assembly;
    if (assembly.blob == kNone) return true;
    if (assembly.blob >= asset_.blobs.size()) return fail("assembly", 0, "its blob is out of range");
    uint32_t next = 0;
    for (size_t i = 0; i < assembly.runs.size(); ++i) {
      const Range& parts = assembly.runs[i].parts;
      if (!follows(parts, next, assembly.parts.size()) || parts.count > kMaxRunParts) {
        return fail("run", i, "its parts don't follow the last run's, or are too many");
      }
    }
    if (next != assembly.parts.size()) return fail("run", assembly.runs.size(), "parts are left that belong to no run");
    std::vector<bool> taken(asset_.placements.size());
    for (size_t i = 0; i < assembly.parts.size(); ++i) {
      const uint32_t placement = assembly.parts[i];
      if (placement >= taken.size() || taken[placement]) return fail("part", i, "it is out of range, or named twice");
      taken[placement] = true;
    }
    return true;
  }

  const Asset& asset_;
  std::string fault_;
  std::vector<bool> nodeSeen_;
  std::vector<bool> groupSeen_;
};

}  // namespace

bool encloses(const Sphere& outer, const Sphere& inner) {
  constexpr double kRounding = 1e-6;
  double squared = 0;
  for (size_t i = 0; i < 3; ++i) {
    const double offset = double{outer.centre[i]} - inner.centre[i];
    squared += offset * offset;
  }
  return std::sqrt(squared) + inner.radius <= outer.radius * (1 + kRounding);
}

Status validateTables(const Asset& asset) { return Validator(asset).run(); }

Status validateAssembly(const Asset& asset, const Asset& assembly) {
  const auto fail = [](const char* cause) { return Error{ErrorCode::Corrupt, std::string("its assembly ") + cause}; };
  if (assembly.meshes.size() != 1 || assembly.assembly.blob != kNone) return fail("is not one plain mesh");
  const auto standsFor = [](const Material& material) { return material.standsFor; };
  if (!std::ranges::equal(asset.materials, assembly.materials, {}, standsFor, standsFor)) {
    return fail("has other materials");
  }
  std::vector<uint32_t> sources;
  for (uint32_t c = 0; c < assembly.clusters.size(); ++c) {
    if (assembly.clusters[c].producer != kNone) continue;
    if (assembly.groups[assembly.clusters[c].group].method == Method::Root) return fail("has parts in its root");
    sources.push_back(c);
  }
  if (!std::ranges::equal(sources, asset.assembly.runs, {}, {}, &PartRun::cluster)) {
    return fail("doesn't have one run of parts for each source cluster");
  }
  return {};
}

}  // namespace vgeo
