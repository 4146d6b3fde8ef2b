#include "cast.h"

#include <vgeo/page_view.h>
#include <vgeo/quantise.h>
#include <vgeo/transform_math.h>

#include "vectors.h"

namespace vgeo::rays {
namespace {

Line transformLine(const Transform& transform, const Line& line) {
  return {transformPoint(transform, line.origin), transformDirection(transform, line.direction)};
}

/// Normals go by the transpose of the map back.
Double3 turnNormal(const Transform& back, const Double3& normal) {
  Double3 turned{};
  for (size_t r = 0; r < 3; ++r)
    turned = plus(turned, times({back.rows[r][0], back.rows[r][1], back.rows[r][2]}, normal[r]));
  return turned;
}

/// A placed mesh while the ray is in it.
struct Visit {
  const MeshTrees& trees;
  const Part* part;  ///< Null for the assembly.
  double meshError;  ///< The target's error, in mesh space.
  LocalRay ray;
};

struct Found {
  const MeshTrees* trees = nullptr;
  const Part* part = nullptr;
  const PageTrees* page = nullptr;
  uint32_t slot = 0;
  const TrianglePack* pack = nullptr;
  size_t place = 0;  ///< In the pack.
  TriangleHit hit{};
};

/// Its steps return true to end the cast.
class Cast {
 public:
  Cast(const Target& target, const Ray& ray, Wanted wanted)
      : target_(target),
        trees_(*target.trees),
        ray_(ray),
        wanted_(wanted),
        unwantedKinds_(unwantedKinds(target.options.filter)),
        inAsset_(transformLine(target.toAsset, {ray.origin, ray.direction})),
        maxDistance_(ray.maxDistance) {}

  Result<std::optional<RayHit>> run() {
    const PageCache::Use use(*trees_.cache);
    const bool isWhole = target_.options.mesh == kNone;
    if (!enterEdited() && isWhole && !enterSeparate()) enterAssembly();
    if (!status_) return status_.error();
    if (!found_) return std::optional<RayHit>();
    return std::optional(wanted_ == Wanted::Any ? RayHit{maxDistance_} : describe(*found_));
  }

 private:
  [[nodiscard]] LocalRay rayAmongParts(const Box& bounds) const {
    const Line line{minus(inAsset_.origin, trees_.origin), inAsset_.direction};
    return {line, bounds, ray_.minDistance, maxDistance_, target_.partMargin};
  }

  [[nodiscard]] double meshErrorAt(double stretch) const {
    constexpr double kMostError = kRootError / 2;  // Nothing replaces a root, so a cast must never accept its error.
    return std::min(target_.options.errorMetres / stretch, kMostError);
  }

  [[nodiscard]] double stretchOf(const Part& part) const {
    if (target_.keepsAngles || part.placement == kNone) return double{target_.stretch} * part.stretch;
    return stretchBound(compose(target_.toWorld, *inverseOf(part.toMesh)));
  }

  [[nodiscard]] bool isOpen(const Visit& visit, uint32_t group) const {
    return visit.trees.groups[group].error > visit.meshError ||
           (unwantedKinds_ != 0 && (visit.trees.kinds.ofOutput[group] & unwantedKinds_) != 0);
  }

  /// For a member of an open group.
  [[nodiscard]] bool isInCut(const Visit& visit, uint32_t cluster, uint32_t producer) const {
    if (producer != kNone && isOpen(visit, producer)) return false;
    if (unwantedKinds_ != 0 && (visit.trees.kinds.ofCluster[cluster] & unwantedKinds_) != 0) return false;
    const SurfaceFilter& filter = target_.options.filter;
    const Asset& asset = visit.trees.reader.asset();
    return filter.materials.empty() || passesMaterial(filter, asset, asset.clusters[cluster].material);
  }

  bool enterEdited() {
    return std::ranges::any_of(target_.edits, [this](const auto& entry) {
      const Target::Edit& edit = entry.second;
      return !edit.hidden && edit.part && enterPart(*edit.part);
    });
  }

  bool enterSeparate() {
    if (trees_.separate.root == kNone) return false;
    LocalRay ray = rayAmongParts(trees_.separate.box);
    return enterParts(trees_.separate.root, ray);
  }

  bool enterAssembly() {
    if (!trees_.assembly) return false;
    Visit visit{*trees_.assembly, nullptr, meshErrorAt(target_.stretch),
                rayAmongParts(trees_.assembly->boxes->boxOf(0))};
    return enterMesh(visit, 0);
  }

  bool enterParts(uint32_t root, LocalRay& ray) {
    return walk(trees_.partNodes, root, ray.forBoxes(), [&](uint32_t index) {
      const Part& part = trees_.parts[index];
      if (target_.edits.contains(part.placement)) return false;
      const bool ends = enterPart(part);
      ray.shorten(maxDistance_);
      return ends;
    });
  }

  bool enterPart(const Part& part) {
    const double meshError = target_.options.errorMetres > 0 ? meshErrorAt(stretchOf(part)) : 0;
    Visit visit{
        trees_.meshes,
        &part,
        meshError,
        {transformLine(part.toMesh, inAsset_), trees_.meshes.boxes->boxOf(part.mesh), ray_.minDistance, maxDistance_}};
    return enterMesh(visit, part.mesh);
  }

  bool enterMesh(Visit& visit, uint32_t mesh) {
    const Range levels = visit.trees.reader.asset().meshes[mesh].levels;
    // Coarse first, since an assembly's largest parts lie there, and they are the likeliest to stop a ray.
    for (uint32_t index = levels.end(); index-- > levels.first;) {
      const MeshTrees::LevelEntry& level = visit.trees.levels[index];
      const bool mayBeOpen = level.maxParentError > visit.meshError || (level.outputKinds & unwantedKinds_) != 0;
      if (!mayBeOpen || level.minOwnError > visit.meshError) continue;
      const auto enter = [&](uint32_t group) { return enterGroup(visit, group); };
      if (walk(visit.trees.boxes->nodes(), level.root, visit.ray.forBoxes(), enter)) return true;
    }
    return false;
  }

  bool enterGroup(Visit& visit, uint32_t index) {
    const MeshTrees::GroupEntry& group = visit.trees.groups[index];
    if (!isOpen(visit, index)) return false;
    if (group.partRoot != kNone && enterParts(group.partRoot, visit.ray)) return true;
    if (!visit.ray.mayTouch(group.cullBounds)) return false;
    for (uint32_t number = group.pages.first; number < group.pages.end(); ++number) {
      const PageTrees* page = trees_.cache->find(visit.trees.pages[number]);
      if (page == nullptr) page = readIfNeeded(visit, index, number);
      if (!status_) return true;
      const uint32_t root = page != nullptr ? page->rootOf(index) : kNone;
      const auto enter = [&](uint32_t slot) { return enterCluster(visit, *page, slot); };
      if (root != kNone && walk(page->nodes, root, visit.ray.forBoxes(), enter)) return true;
    }
    return false;
  }

  /// Null if the page has no cluster of the group in the cut, and on failure.
  const PageTrees* readIfNeeded(const Visit& visit, uint32_t group, uint32_t page) {
    const AssetReader& reader = visit.trees.reader;
    const bool isAssembly = visit.part == nullptr;
    const bool isNeeded = std::ranges::any_of(reader.clustersOf(page), [&](uint32_t index) {
      const Cluster& cluster = reader.asset().clusters[index];
      if (cluster.group != group || (isAssembly && cluster.producer == kNone)) return false;
      return isInCut(visit, index, cluster.producer);
    });
    if (!isNeeded) return nullptr;
    Result<PageTrees> read = PageTrees::read(reader, page, isAssembly);
    if (!read) {
      status_ = read.error();
      return nullptr;
    }
    visit.trees.boxes->notePage(page, *read);
    return trees_.cache->add(visit.trees.pages[page], *std::move(read));
  }

  bool enterCluster(Visit& visit, const PageTrees& page, uint32_t slot) {
    const PageTrees::ClusterTree& cluster = page.clusters[slot];
    if (!isInCut(visit, cluster.cluster, cluster.producer)) return false;
    return walk(page.nodes, cluster.root, visit.ray.forBoxes(), [&](uint32_t index) {
      const TrianglePack& pack = page.packs[index];
      for (uint32_t candidates = visit.ray.mayHit(pack); candidates != 0; candidates &= candidates - 1) {
        const auto i = static_cast<size_t>(std::countr_zero(candidates));
        const std::optional<TriangleHit> hit = visit.ray.hit(pack, i);
        if (!hit || !offer({&visit.trees, visit.part, &page, slot, &pack, i, *hit})) continue;
        if (wanted_ == Wanted::Any) return true;
        visit.ray.shorten(maxDistance_);
      }
      return false;
    });
  }

  /// Returns whether it is the nearest so far.
  bool offer(const Found& found) {
    const RayOptions& options = target_.options;
    if (!(found.hit.distance >= ray_.minDistance && found.hit.distance <= maxDistance_)) return false;
    if (!options.backFaces && !found.hit.frontFacing &&
        !trees_.reader->asset().materials[materialOf(found)].doubleSided)
      return false;
    if (options.accepts && !options.accepts(describe(found))) return false;
    found_ = found;
    maxDistance_ = found.hit.distance;
    return true;
  }

  static uint32_t materialOf(const Found& found) {
    return found.page->words[size_t{found.slot} * VGEO_CLUSTER_WORDS + VGEO_CLUSTER_MATERIAL];
  }

  [[nodiscard]] Float3 normalInWorld(const Found& found, const Double3& normal) const {
    const Double3 inAsset = found.part != nullptr ? turnNormal(found.part->toMesh, normal) : normal;
    return narrow(unit(turnNormal(target_.toAsset, inAsset)));
  }

  [[nodiscard]] RayHit describe(const Found& found) const {
    const uint32_t cluster = found.page->clusters[found.slot].cluster;
    RayHit hit{.distance = found.hit.distance,
               .position = plus(ray_.origin, times(ray_.direction, found.hit.distance)),
               .material = materialOf(found),
               .placement = found.part != nullptr ? found.part->placement : kNone,
               .cluster = cluster,
               .triangle = found.pack->numbers[found.place],
               .frontFacing = found.hit.frontFacing,
               .isFoliage = (found.trees->kinds.ofCluster[cluster] & kFoliageKind) != 0};
    const VertexFormat& format =
        found.trees->reader.asset().meshes[found.part != nullptr ? found.part->mesh : 0].format;
    const bool isStandIn = (found.trees->kinds.ofCluster[cluster] & kStandInKind) != 0;
    const ChannelLayout channels = channelLayout(format, isStandIn);
    const uint32_t uvSet = target_.options.uvSet;
    const ClusterView view(found.page->words, found.slot);
    const std::array<uint8_t, 3>& vertices = found.pack->vertices[found.place];
    Double3 normal{};
    double opacity = 0;
    for (size_t corner = 0; corner < 3; ++corner) {
      const auto code = [&](uint32_t channel) { return view.code(vertices[corner], channel); };
      const double weight = found.hit.weights[corner];
      const Float3 own =
          dequantiseDirection(code(VGEO_CHANNEL_NORMAL), code(VGEO_CHANNEL_NORMAL + 1), format.normalBits);
      normal = plus(normal, times(widen(own), weight));
      for (uint32_t i = 0; i < 2 && uvSet < format.uvSets; ++i) {
        hit.uv[i] += static_cast<float>(weight * dequantiseUv(code(channels.uv + 2 * uvSet + i)));
      }
      if (isStandIn) opacity += weight * dequantiseBaked({0, 0, 0, code(channels.baked + 3)})[3];
    }
    if (isStandIn) hit.opacity = static_cast<float>(opacity);
    const auto cornerAt = [&](size_t corner) {
      const auto& axes = found.pack->corners[corner];
      return Double3{axes[0][found.place], axes[1][found.place], axes[2][found.place]};
    };
    const Double3 face = cross(minus(cornerAt(1), cornerAt(0)), minus(cornerAt(2), cornerAt(0)));
    // Rounding can give a triangle without area a sliver that is hit, and opposite normals can cancel.
    hit.faceNormal = dot(face, face) > 0 ? normalInWorld(found, face) : narrow(times(ray_.direction, -1));
    hit.normal = dot(normal, normal) > 0 ? normalInWorld(found, normal) : hit.faceNormal;
    return hit;
  }

  const Target& target_;
  const AssetTrees& trees_;
  const Ray& ray_;
  Wanted wanted_;
  uint8_t unwantedKinds_;
  Line inAsset_;
  double maxDistance_;
  std::optional<Found> found_;
  Status status_;
};

}  // namespace

Result<std::optional<RayHit>> cast(const Target& target, const Ray& ray, Wanted wanted) {
  const AssetTrees& trees = *target.trees;
  trees.meshes.boxes->tighten(*trees.cache);
  if (trees.assembly) trees.assembly->boxes->tighten(*trees.cache);
  return Cast(target, ray, wanted).run();
}

}  // namespace vgeo::rays
