#include "asset_store.h"

#include <algorithm>
#include <cstring>

namespace vgeo {
namespace {

/// The pool is split into buffers of this size, half of what every device allows.
constexpr uint64_t kPoolBufferBytes = uint64_t{512} << 20;
static_assert(kPoolBufferBytes % VGEO_PAGE_BYTES == 0);
/// A cluster's entry holds its page above its slot.
constexpr uint32_t kSlotBits = 8;
static_assert(VGEO_MAX_PAGE_CLUSTERS <= 1U << kSlotBits);
static_assert(sizeof(VgeoMesh) == 112 && sizeof(VgeoLevel) == 48 && sizeof(VgeoNode) == 48);
static_assert(VGEO_BLEND_STEPS == kBlendSteps && VGEO_FAST_PATH_CLUSTERS == kFastPathMaxClusters);
static_assert(2 * VGEO_MAX_TREE_PASSES >= kMaxTreeDepth, "the passes must reach the leaves of every valid tree");

Float4 toFloats(const Sphere& sphere) { return {sphere.centre[0], sphere.centre[1], sphere.centre[2], sphere.radius}; }

TableLayout layOut(const Asset& asset) {
  uint64_t end = asset.meshes.size() * sizeof(VgeoMesh);
  const auto next = [&](uint64_t bytes) { return std::exchange(end, alignUp(end + bytes, 16)); };
  return {.levels = next(asset.levels.size() * sizeof(VgeoLevel)),
          .groups = next(asset.groups.size() * sizeof(VgeoNode)),
          .nodes = next(asset.nodes.size() * sizeof(VgeoNode)),
          .clusters = next(asset.clusters.size() * sizeof(uint32_t)),
          .pages = next(asset.pages.size() * sizeof(VkDeviceAddress)),
          .materials = next(asset.materials.size() * sizeof(VgeoMaterial)),
          .end = end};
}

/// Children come after their parents, so one pass from the end finds every height.
uint32_t countTreePasses(const Asset& asset) {
  std::vector<uint32_t> heights(asset.nodes.size(), 1);
  uint32_t tallest = 0;
  for (size_t index = asset.nodes.size(); index-- > 0;) {
    const Node& node = asset.nodes[index];
    for (uint32_t child = node.children.first; !node.leaf && child < node.children.end(); ++child) {
      heights[index] = std::max(heights[index], heights[child] + 1);
    }
    tallest = std::max(tallest, heights[index]);
  }
  return (tallest + 1) / 2;
}

/// The format allows more than the passes' fields do. No cooked file comes near.
Status checkLimits(const AssetReader& reader) {
  const Asset& asset = reader.asset();
  const auto refuse = [&](const char* what) {
    return Error{ErrorCode::Unsupported, reader.source().name() + ": " + what + " for the runtime; cook it again"};
  };
  if (asset.pages.size() > 1U << (32 - kSlotBits)) return refuse("it has too many pages");
  const auto isHuge = [](const Group& group) { return group.clusters.count > VGEO_NODE_COUNT_MASK; };
  if (std::ranges::any_of(asset.groups, isHuge)) return refuse("a group has too many clusters");
  return {};
}

uint32_t groupBits(const Asset& asset, const Group& group, bool resident) {
  const bool pinned = pagesOf(asset, group).end() <= asset.rootPageCount;
  return group.clusters.count | (resident ? VGEO_GROUP_RESIDENT : 0) | (pinned ? VGEO_GROUP_PINNED : 0);
}

VgeoMaterial describeMaterial(const Material& material, const MaterialBinding& binding) {
  const bool occludes = binding.occludes && material.alphaMode == AlphaMode::Opaque;
  return {binding.id, binding.bucket | (material.doubleSided ? VGEO_VISIBLE_DOUBLE_SIDED : 0) |
                          (occludes ? VGEO_VISIBLE_OCCLUDES : 0)};
}

VgeoMesh describeMesh(const LoadedAsset& loaded, const Mesh& mesh) {
  const VkDeviceAddress start = loaded.tables.region.address;
  return {.lodBounds = toFloats(mesh.lodBounds),
          .cullBounds = toFloats(mesh.cullBounds),
          .levels = start + loaded.layout.levels + uint64_t{mesh.levels.first} * sizeof(VgeoLevel),
          .groups = start + loaded.layout.groups,
          .nodes = start + loaded.layout.nodes,
          .clusters = start + loaded.layout.clusters,
          .pages = start + loaded.layout.pages,
          .materials = start + loaded.layout.materials,
          .drawDistance = std::numeric_limits<float>::max(),
          .assetIndex = loaded.id.index,
          .assetGeneration = loaded.id.generation};
}

VgeoLevel describeLevel(const Level& level, float reachError) {
  return {.firstGroup = level.groups.first,
          .endGroup = level.groups.end(),
          .firstCluster = level.clusters.first,
          .endCluster = level.clusters.end(),
          .minOwnError = level.minOwnError,
          .maxOwnError = level.maxOwnError,
          .minParentError = level.minParentError,
          .maxParentError = level.maxParentError,
          .reachError = reachError,
          .treeRoot = level.treeRoot,
          .triangles = static_cast<uint32_t>(std::min<uint64_t>(level.triangles, kNone))};
}

/// With every group absent.
std::vector<std::byte> buildTables(const LoadedAsset& loaded) {
  const Asset& asset = loaded.reader->asset();
  const TableLayout& layout = loaded.layout;
  std::vector<std::byte> bytes(layout.end);
  const auto put = [&](uint64_t table, size_t index, const auto& value) {
    std::memcpy(&bytes[table + index * sizeof(value)], &value, sizeof(value));
  };
  for (size_t i = 0; i < asset.meshes.size(); ++i) {
    put(0, i, loaded.meshes[i]);
    float reachError = 0;
    for (uint32_t level = asset.meshes[i].levels.first; level < asset.meshes[i].levels.end(); ++level) {
      reachError = std::max(reachError, asset.levels[level].maxParentError);
      put(layout.levels, level, describeLevel(asset.levels[level], reachError));
    }
  }
  for (size_t i = 0; i < asset.groups.size(); ++i) {
    const Group& group = asset.groups[i];
    put(layout.groups, i,
        VgeoNode{toFloats(group.lodBounds), toFloats(group.cullBounds), group.error, group.clusters.first,
                 groupBits(asset, group, false)});
  }
  for (size_t i = 0; i < asset.nodes.size(); ++i) {
    const Node& node = asset.nodes[i];
    put(layout.nodes, i,
        VgeoNode{toFloats(node.lodBounds), toFloats(node.cullBounds), node.maxError, node.children.first,
                 node.children.count | (node.leaf ? VGEO_NODE_LEAF : 0)});
  }
  for (uint32_t page = 0; page < asset.pages.size(); ++page) {
    uint32_t entry = page << kSlotBits;
    for (const uint32_t cluster : loaded.reader->clustersOf(page)) put(layout.clusters, cluster, entry++);
  }
  for (size_t i = 0; i < asset.materials.size(); ++i) put(layout.materials, i, loaded.materials[i]);
  return bytes;
}

/// Patches each listed record once, and clears the list.
template <class Record>
void patchRecords(Uploader& uploader, VkDeviceAddress table, const std::vector<Record>& records,
                  std::vector<uint32_t>& edited) {
  std::ranges::sort(edited);
  edited.erase(std::unique(edited.begin(), edited.end()), edited.end());
  for (const uint32_t index : edited) uploader.patchValue(table + uint64_t{index} * sizeof(Record), records[index]);
  edited.clear();
}

}  // namespace

AssetStore::AssetStore(Context& context, Streamer streamer)
    : context_(context), streamer_(std::move(streamer)), heap_(context) {}

Status AssetStore::allocatePool() {
  const uint64_t bytes = streamer_.stats().poolBytes;
  for (uint64_t done = 0; done < bytes; done += kPoolBufferBytes) {
    VGEO_TRY(
        keep(context_.makeBuffer(std::min(kPoolBufferBytes, bytes - done), MemoryKind::Device), pool_.emplace_back()));
  }
  return {};
}

LoadedAsset& AssetStore::add(AssetId id) {
  if (assets_.size() <= id.index) assets_.resize(id.index + 1);
  return assets_[id.index] = {.id = id};
}

Status AssetStore::open(LoadedAsset& loaded) {
  std::shared_ptr<const AssetReader> reader = streamer_.reader(loaded.id);
  if (!reader) return {};
  const Asset& asset = reader->asset();
  loaded.treePasses = countTreePasses(asset);
  VGEO_TRY(checkLimits(*reader));
  loaded.layout = layOut(asset);
  if (const Status status = keep(heap_.allocate(loaded.layout.end), loaded.tables); !status) {
    return Error{status.error().code, reader->source().name() + ": no room for its tables: " + status.error().message};
  }
  for (const Mesh& mesh : asset.meshes) loaded.meshes.push_back(describeMesh(loaded, mesh));
  for (uint32_t i = 0; i < asset.materials.size(); ++i) {
    loaded.materials.push_back(describeMaterial(asset.materials[i], {.id = i}));
  }
  loaded.reader = std::move(reader);
  loaded.newTables = true;
  edited_.push_back(loaded.id.index);
  ++assetsByTreePasses_[loaded.treePasses];
  return {};
}

Result<AssetId> AssetStore::load(std::shared_ptr<ByteSource> source) {
  const Result<AssetId> id = streamer_.load(std::move(source));
  VGEO_TRY(id);
  const Status opened = open(add(*id));
  if (opened) return *id;
  unload(*id);
  return opened.error();
}

AssetId AssetStore::loadAsync(Streamer::SourceOpener open) { return add(streamer_.loadAsync(std::move(open))).id; }

void AssetStore::unload(AssetId id) {
  if (id.index >= assets_.size() || assets_[id.index].id != id) return;
  LoadedAsset& loaded = assets_[id.index];
  if (loaded.reader) --assetsByTreePasses_[loaded.treePasses];
  context_.retire(loaded.tables.owner);
  loaded = {};
  streamer_.unload(id);
}

AssetState AssetStore::state(AssetId id) const {
  const bool refused = id.index < assets_.size() && assets_[id.index].id == id && assets_[id.index].refused;
  return refused ? AssetState::Failed : streamer_.state(id);
}

const LoadedAsset* AssetStore::find(AssetId id) const {
  if (id.index >= assets_.size()) return nullptr;
  const LoadedAsset& loaded = assets_[id.index];
  return loaded.id == id && loaded.reader && !loaded.refused ? &loaded : nullptr;
}

LoadedAsset* AssetStore::edit(AssetId id) {
  if (find(id) == nullptr) return nullptr;
  edited_.push_back(id.index);
  return &assets_[id.index];
}

Status AssetStore::bindMaterial(AssetId id, uint32_t material, const MaterialBinding& binding) {
  LoadedAsset* loaded = edit(id);
  if (loaded == nullptr) return invalid("bindMaterial: the asset is not open");
  if (material >= loaded->materials.size()) return invalid("bindMaterial: the asset has no such material");
  if (binding.bucket >= context_.options.bucketCount)
    return invalid("bindMaterial: the bucket is not below bucketCount");
  loaded->materials[material] = describeMaterial(loaded->reader->asset().materials[material], binding);
  loaded->editedMaterials.push_back(material);
  return {};
}

Status AssetStore::setDrawDistance(AssetId id, uint32_t mesh, float metres) {
  LoadedAsset* loaded = edit(id);
  if (loaded == nullptr) return invalid("setDrawDistance: the asset is not open");
  if (mesh >= loaded->meshes.size()) return invalid("setDrawDistance: the asset has no such mesh");
  if (!(metres >= 0)) return invalid("setDrawDistance: the distance must not be negative");
  loaded->meshes[mesh].drawDistance = std::min(metres, std::numeric_limits<float>::max());
  loaded->editedMeshes.push_back(mesh);
  return {};
}

void AssetStore::want(const VgeoWantCounts& counts, std::span<const VgeoWant> wants) {
  const auto report = [&](std::span<const VgeoWant> some) {
    for (const VgeoWant& want : some)
      streamer_.want({want.assetIndex, want.assetGeneration}, want.group, want.priority);
  };
  report(wants.first(std::min<size_t>(counts.urgent, wants.size())));
  // Streaming needs to know what is in use only to choose what to evict. While the pool has ample room for all that is
  // absent, the others aren't even read, so that a frame's cost doesn't grow with the meshes in view.
  constexpr uint64_t kRoomyShare = 4;
  constexpr uint64_t kPagesPerAbsentGroup = 4;
  const StreamingStats stats = streamer_.stats();
  const uint64_t needed =
      stats.residentBytes + (stats.loadingPages + counts.absent * kPagesPerAbsentGroup) * VGEO_PAGE_BYTES;
  const bool roomy = stats.loadingAssets == 0 && needed + stats.poolBytes / kRoomyShare < stats.poolBytes;
  if (!roomy) report(wants.last(std::min<size_t>(counts.others, wants.size())));
}

Status AssetStore::uploadPage(const StreamingUpdate::Upload& page, Uploader& uploader) {
  const LoadedAsset* loaded = find(page.asset);
  if (loaded == nullptr) return {};
  const Buffer& buffer = pool_[page.poolOffset / kPoolBufferBytes];
  const uint64_t offset = page.poolOffset % kPoolBufferBytes;
  const Region region{buffer.handle, offset, buffer.address + offset};
  uploader.patchValue(loaded->meshes[0].pages + uint64_t{page.page} * sizeof(VkDeviceAddress), region.address);
  return uploader.copy(region, std::as_bytes(std::span(page.words)));
}

void AssetStore::applyResidency(const StreamingUpdate& update, Uploader& uploader) {
  for (const StreamingUpdate::GroupChange& change : update.groups) {
    const LoadedAsset* loaded = find(change.asset);
    if (loaded == nullptr) continue;
    const Asset& asset = loaded->reader->asset();
    uploader.patchValue(loaded->meshes[0].groups + uint64_t{change.group} * sizeof(VgeoNode) + offsetof(VgeoNode, bits),
                        groupBits(asset, asset.groups[change.group], change.resident));
  }
  for (const StreamingUpdate::MeshChange& change : update.meshes) {
    LoadedAsset* loaded = edit(change.asset);
    if (loaded == nullptr) continue;
    const Asset& asset = loaded->reader->asset();
    const Range levels = asset.meshes[change.mesh].levels;
    VgeoMesh& mesh = loaded->meshes[change.mesh];
    mesh.levelCount = change.wholeFromLevel < levels.count ? levels.count : 0;
    mesh.wholeFromLevel = change.wholeFromLevel;
    mesh.absentError = -1;
    for (uint32_t level = 0; level < std::min(change.wholeFromLevel, levels.count); ++level) {
      mesh.absentError = std::max(mesh.absentError, asset.levels[levels.first + level].maxParentError);
    }
    loaded->editedMeshes.push_back(change.mesh);
  }
}

Status AssetStore::uploadEdits(Uploader& uploader) {
  for (const uint32_t index : edited_) {
    LoadedAsset& loaded = assets_[index];
    if (std::exchange(loaded.newTables, false)) VGEO_TRY(uploader.copy(loaded.tables.region, buildTables(loaded)));
    const VkDeviceAddress start = loaded.tables.region.address;
    patchRecords(uploader, start, loaded.meshes, loaded.editedMeshes);
    patchRecords(uploader, start + loaded.layout.materials, loaded.materials, loaded.editedMaterials);
  }
  edited_.clear();
  return {};
}

Status AssetStore::update(Uploader& uploader) {
  const StreamingUpdate& update = streamer_.update();
  for (const AssetId id : update.opened) {
    if (const Status opened = open(assets_[id.index]); !opened) {
      assets_[id.index].refused = true;
      errors_.push_back(opened.error());
    }
  }
  for (const StreamingUpdate::Failure& failure : update.failures) {
    if (failure.page == kNone) assets_[failure.asset.index].refused = true;
    errors_.push_back(failure.error);
  }
  for (const StreamingUpdate::Upload& page : update.uploads) VGEO_TRY(uploadPage(page, uploader));
  applyResidency(update, uploader);
  return uploadEdits(uploader);
}

uint32_t AssetStore::treePasses() const {
  uint32_t passes = VGEO_MAX_TREE_PASSES;
  while (passes > 0 && assetsByTreePasses_[passes] == 0) --passes;
  return passes;
}

}  // namespace vgeo
