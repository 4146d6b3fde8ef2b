#include "instance_store.h"

#include <vgeo/asset_cut.h>
#include <vgeo/memory_check.h>

#include <algorithm>
#include <cmath>

namespace vgeo {
namespace {

static_assert(sizeof(VgeoInstance) == VGEO_INSTANCE_WORDS * 4 && offsetof(VgeoInstance, transform) == 0);
static_assert(offsetof(VgeoInstance, user) == VGEO_INSTANCE_USER * 4);
static_assert(offsetof(VgeoInstance, paddingMetres) == VGEO_INSTANCE_PADDING * 4);
static_assert(offsetof(VgeoInstance, movedFrame) == VGEO_INSTANCE_MOVED_FRAME * 4);
static_assert(offsetof(VgeoInstance, bits) == VGEO_INSTANCE_BITS * 4);
static_assert(offsetof(VgeoInstance, placement) == VGEO_INSTANCE_PLACEMENT * 4);
static_assert(offsetof(VgeoInstance, mesh) == VGEO_INSTANCE_MESH * 4);
static_assert(sizeof(VgeoExtra) == VGEO_EXTRA_WORDS * 4 &&
              offsetof(VgeoExtra, toInstance) == VGEO_EXTRA_TO_INSTANCE * 4);
static_assert(offsetof(VgeoInstance, previous) == VGEO_INSTANCE_PREVIOUS * 4);

constexpr size_t kRecordBytes = sizeof(VgeoInstance) + sizeof(VgeoExtra);

Status checkPlacing(const LoadedAsset* loaded, const Transform& transform, const InstanceOptions& options) {
  if (loaded == nullptr) return invalid("place: the asset is not open");
  const Asset& asset = loaded->reader->asset();
  const bool whole = options.mesh == kNone;
  if (whole && asset.placements.empty()) {
    return invalid("place: " + loaded->reader->source().name() + " places no mesh; name one");
  }
  if (!whole && options.mesh >= asset.meshes.size()) return invalid("place: the asset has no such mesh");
  if (!isInRange(transform)) return invalid("place: the transform must be finite, and within 1e12");
  if (!(options.paddingMetres >= 0) || std::isinf(options.paddingMetres)) {
    return invalid("place: paddingMetres must be finite and not negative");
  }
  return {};
}

}  // namespace

template <class Visit>
void InstanceStore::forEachRecord(uint32_t first, const Visit& visit) {
  visit(first);
  for (const uint32_t index : records_[first].others) visit(index);
}

bool InstanceStore::isAlive(InstanceId id) const {
  return id.index < records_.size() && records_[id.index].generation == id.generation &&
         records_[id.index].placeInAsset != kNone;
}

uint32_t InstanceStore::takeRecord() {
  if (unused_.empty()) {
    records_.emplace_back();
    return static_cast<uint32_t>(records_.size() - 1);
  }
  const uint32_t index = unused_.back();
  unused_.pop_back();
  return index;
}

InstanceStore::Record& InstanceStore::edit(uint32_t index) {
  Record& record = records_[index];
  if (!std::exchange(record.edited, true)) edited_.push_back(index);
  return record;
}

const VgeoMesh& InstanceStore::meshOf(const Record& record) const {
  const LoadedAsset& loaded = *assets_.find(record.asset);
  return record.mesh == kNone ? assets_.assemblyOf(loaded).meshes[0] : loaded.meshes[record.mesh];
}

void InstanceStore::locate(uint32_t index, uint32_t first) {
  Record& record = edit(index);
  const LoadedAsset& loaded = *assets_.find(record.asset);
  const Asset& asset = loaded.reader->asset();
  const Mesh& mesh = record.mesh == kNone ? loaded.reader->assembly()->asset().meshes[0] : asset.meshes[record.mesh];
  const Transform& transform = records_[first].transform;
  Transform placed = transform;
  if (record.gpu.placement != kNone) {
    placed = compose(transform,
                     record.movedPlacement ? *record.movedPlacement : asset.placements[record.gpu.placement].transform);
  }
  record.gpu.transform = describeTransform(placed, mesh.origin);
  record.gpu.bits = first | (mirrors(placed) ? VGEO_INSTANCE_MIRRORED : 0);
  const Double3 origin = transformPoint(placed, mesh.origin);
  Float3 toInstance{};
  for (size_t axis = 0; axis < 3; ++axis) toInstance[axis] = static_cast<float>(transform.rows[axis][3] - origin[axis]);
  if (std::exchange(record.extra.toInstance, toInstance) != toInstance) record.extraEdited = true;

  FarSphere bounds = placeBounds(mesh, placed, record.gpu.transform.stretch);
  bounds.radius += record.gpu.paddingMetres + meshOf(record).paddingMetres;
  const bool drawable = isInRange(bounds);
  if (!drawable) bounds = {.radius = -1};
  record.member = {.key = CellMap::keyOf(bounds.centre, index), .centre = bounds.centre, .radius = bounds.radius};
  if (records_[first].others.empty() || !drawable) return;

  const Double3 centre = transformPoint(transform, loaded.bounds.centre);
  const float radius = loaded.bounds.radius * stretchBound(transform) + record.gpu.paddingMetres + loaded.paddingMetres;
  for (size_t axis = 0; axis < 3; ++axis) record.gpu.whole[axis] = static_cast<float>(centre[axis] - origin[axis]);
  record.gpu.whole[3] = record.member.wholeRadius = radius;
  record.member.wholeReach = static_cast<float>(distanceBetween(centre, bounds.centre)) + radius;
}

void InstanceStore::refreshMember(uint32_t index, const CellMap::Key& oldKey) {
  Record& record = edit(index);
  record.gpu.mask = record.member.mask =
      record.hidden || record.placementHidden || record.member.radius < 0 ? 0 : record.mask;
  record.member.drawDistance = meshOf(record).drawDistance;
  if (oldKey.second == kNone) {
    cells_.insert(record.member);
  } else {
    cells_.replace(oldKey, record.member);
  }
}

void InstanceStore::refreshMember(uint32_t index) { refreshMember(index, CellMap::Key(records_[index].member.key)); }

void InstanceStore::relocate(uint32_t index, uint32_t first) {
  const auto nextFrame = static_cast<uint32_t>(context_.frame() + 1);
  Record& record = records_[index];
  if (record.uploaded && std::exchange(record.gpu.movedFrame, nextFrame) != nextFrame) {
    record.gpu.previous = record.gpu.transform;
  }
  const CellMap::Key oldKey = record.member.key;
  locate(index, first);
  refreshMember(index, oldKey);
}

uint32_t InstanceStore::addRecord(const LoadedAsset& loaded, uint32_t placement, const InstanceOptions& options) {
  const uint32_t mesh = placement == kNone ? options.mesh : loaded.reader->asset().placements[placement].mesh;
  const Asset& tables = (mesh == kNone ? *loaded.reader->assembly() : *loaded.reader).asset();
  const Level& root = tables.levels[tables.meshes[mesh == kNone ? 0 : mesh].levels.end() - 1];
  roots_.clusters += root.clusters.count;
  roots_.triangles += static_cast<uint32_t>(root.triangles);
  const uint32_t index = takeRecord();
  Record& record = records_[index];
  record = {.gpu = {.mesh = mesh == kNone ? assets_.assemblyOf(loaded).meshAddress(0) : loaded.meshAddress(mesh),
                    .user = options.user,
                    .paddingMetres = options.paddingMetres,
                    .placement = placement},
            .asset = loaded.id,
            .mesh = mesh,
            .rootClusters = root.clusters.count,
            .rootTriangles = static_cast<uint32_t>(root.triangles),
            .generation = record.generation,
            .mask = options.mask};
  std::ranges::copy(options.userData, record.extra.userData);
  return index;
}

Status InstanceStore::makeRoomFor(size_t newRecords) {
  // Asking costs more than placing does, so it asks for many at a time.
  constexpr size_t kRecordsAtATime = 4096;
  // A record, its place in a cell, and its copy on the way to the GPU, each in a list that may just have doubled.
  constexpr size_t kBytesPerNewRecord = sizeof(Record) + 2 * (sizeof(CellMap::Member) + kRecordBytes);
  // For the lists that hold every record's number, when they move.
  constexpr size_t kBytesPerOldRecord = 4 * sizeof(uint32_t);
  const size_t needed = records_.size() + newRecords - std::min(newRecords, unused_.size());
  if (needed <= recordsWithRoom_) return {};
  VGEO_TRY(
      checkMemory((newRecords + kRecordsAtATime) * kBytesPerNewRecord + records_.size() * kBytesPerOldRecord, "place"));
  recordsWithRoom_ = needed + kRecordsAtATime;
  return {};
}

Result<InstanceId> InstanceStore::place(AssetId assetId, const Transform& transform, const InstanceOptions& options) {
  const LoadedAsset* loaded = assets_.find(assetId);
  VGEO_TRY(checkPlacing(loaded, transform, options));
  const bool whole = options.mesh == kNone;
  const bool assembled = whole && options.useAssembly && loaded->hasAssembly();
  const auto placedMeshes = static_cast<uint32_t>(whole ? loaded->reader->asset().placements.size() : 1);
  const size_t recordCount = assembled ? 1 + loaded->separate.size() : placedMeshes;
  if (records_.size() + recordCount > context_.maxBufferBytes / sizeof(VgeoInstance) + unused_.size()) {
    return Error{ErrorCode::OutOfMemory, "place: the device's largest buffer holds no more instances"};
  }

  VGEO_TRY(makeRoomFor(recordCount));

  const uint32_t first = addRecord(*loaded, whole && !assembled ? 0 : kNone, options);
  Record& instance = records_[first];
  instance.transform = transform;
  instance.firstFrame = context_.frame() + 1;
  instance.placedMeshes = placedMeshes;
  for (uint32_t i = 1; i < recordCount; ++i) {
    instance.others.push_back(addRecord(*loaded, assembled ? loaded->separate[i - 1] : i, options));
  }
  forEachRecord(first, [&](uint32_t index) {
    locate(index, first);
    refreshMember(index, {0, kNone});
  });
  placedMeshes_ += placedMeshes;
  if (firstRecords_.size() <= assetId.index) firstRecords_.resize(assetId.index + 1);
  instance.placeInAsset = static_cast<uint32_t>(firstRecords_[assetId.index].size());
  firstRecords_[assetId.index].push_back(first);
  return InstanceId{first, instance.generation};
}

Status InstanceStore::move(InstanceId id, const Transform& transform) {
  if (!isAlive(id)) return invalid("move: there is no such instance");
  if (!isInRange(transform)) return invalid("move: the transform must be finite, and within 1e12");
  if (assets_.find(records_[id.index].asset) == nullptr) return invalid("move: the instance's asset has failed");
  records_[id.index].transform = transform;
  forEachRecord(id.index, [&](uint32_t index) { relocate(index, id.index); });
  return {};
}

Result<uint32_t> InstanceStore::findPlacement(const std::string& call, InstanceId id, uint32_t placement) const {
  if (!isAlive(id)) return invalid(call + ": there is no such instance");
  const Record& first = records_[id.index];
  const LoadedAsset* loaded = assets_.find(first.asset);
  if (loaded == nullptr) return invalid(call + ": the instance's asset has failed");
  if (first.mesh != kNone && first.gpu.placement == kNone) {
    return invalid(call + ": the instance is one mesh, and has no placements");
  }
  const std::vector<Placement>& placements = loaded->reader->asset().placements;
  if (placement >= placements.size()) return invalid(call + ": the asset has no such placement");
  if (first.gpu.placement == placement) return id.index;
  const auto placementOf = [&](uint32_t index) { return records_[index].gpu.placement; };
  const auto found = std::ranges::lower_bound(first.others, placement, {}, placementOf);
  if (found != first.others.end() && placementOf(*found) == placement) return *found;
  return invalid(call + ": " + loaded->reader->source().name() + ": placement " + std::to_string(placement) + " (" +
                 placements[placement].name +
                 ") is merged in the assembly; cook it as a separate node, or clear InstanceOptions::useAssembly");
}

Status InstanceStore::movePlacement(InstanceId id, uint32_t placement, const Transform& transform) {
  const Result<uint32_t> index = findPlacement("movePlacement", id, placement);
  VGEO_TRY(index);
  if (!isInRange(transform)) return invalid("movePlacement: the transform must be finite, and within 1e12");
  records_[*index].movedPlacement = std::make_unique<Transform>(transform);
  relocate(*index, id.index);
  return {};
}

Status InstanceStore::setPlacementHidden(InstanceId id, uint32_t placement, bool hidden) {
  const Result<uint32_t> index = findPlacement("setPlacementHidden", id, placement);
  VGEO_TRY(index);
  records_[*index].placementHidden = hidden;
  refreshMember(*index);
  return {};
}

void InstanceStore::setHidden(InstanceId id, bool hidden) {
  if (!isAlive(id)) return;
  forEachRecord(id.index, [&](uint32_t index) { records_[index].hidden = hidden; });
  setMask(id, records_[id.index].mask);
}

void InstanceStore::setMask(InstanceId id, uint32_t mask) {
  if (!isAlive(id) || assets_.find(records_[id.index].asset) == nullptr) return;
  forEachRecord(id.index, [&](uint32_t index) {
    records_[index].mask = mask;
    refreshMember(index);
  });
}

void InstanceStore::setUser(InstanceId id, uint32_t user) {
  if (!isAlive(id)) return;
  forEachRecord(id.index, [&](uint32_t index) { edit(index).gpu.user = user; });
}

void InstanceStore::setUserData(InstanceId id, const UserData& data) {
  if (!isAlive(id)) return;
  forEachRecord(id.index, [&](uint32_t index) {
    std::ranges::copy(data, edit(index).extra.userData);
    records_[index].extraEdited = true;
  });
}

InstanceId InstanceStore::idInFrame(uint32_t index, uint64_t frame) const {
  if (index >= records_.size() || records_[index].placeInAsset == kNone || records_[index].firstFrame > frame)
    return {};
  return {index, records_[index].generation};
}

void InstanceStore::remove(InstanceId id) {
  if (!isAlive(id)) return;
  Record& first = records_[id.index];
  std::vector<uint32_t>& siblings = firstRecords_[first.asset.index];
  siblings[first.placeInAsset] = siblings.back();
  records_[siblings.back()].placeInAsset = first.placeInAsset;
  siblings.pop_back();
  first.placeInAsset = kNone;
  placedMeshes_ -= first.placedMeshes;
  forEachRecord(id.index, [&](uint32_t index) {
    Record& record = edit(index);
    record.gpu.mask = 0;
    ++record.generation;
    roots_.clusters -= record.rootClusters;
    roots_.triangles -= record.rootTriangles;
    cells_.erase(record.member.key);
    removed_.push_back(index);
  });
}

void InstanceStore::removeAllOf(AssetId asset) {
  if (asset.index >= firstRecords_.size()) return;
  const std::vector<uint32_t>& firsts = firstRecords_[asset.index];
  while (!firsts.empty() && records_[firsts.back()].asset == asset) {
    remove({firsts.back(), records_[firsts.back()].generation});
  }
}

void InstanceStore::refreshAllOf(AssetId asset, uint32_t mesh) {
  if (asset.index >= firstRecords_.size()) return;
  for (const uint32_t first : firstRecords_[asset.index]) {
    forEachRecord(first, [&](uint32_t index) {
      if (records_[index].mesh == mesh || records_[index].mesh == kNone) refreshMember(index);
    });
  }
}

void InstanceStore::repadAllOf(AssetId asset) {
  if (asset.index >= firstRecords_.size()) return;
  for (const uint32_t first : firstRecords_[asset.index]) {
    forEachRecord(first, [&](uint32_t index) {
      const CellMap::Key oldKey = records_[index].member.key;
      locate(index, first);
      refreshMember(index, oldKey);
    });
  }
}

Status InstanceStore::update(VkCommandBuffer cmd, Uploader& uploader) {
  VGEO_TRY(checkMemory(2 * edited_.size() * kRecordBytes, "beginFrame"));
  VGEO_TRY(growBuffer(context_, instanceBuffer_, records_.size() * sizeof(VgeoInstance), cmd));
  VGEO_TRY(growBuffer(context_, extraBuffer_, records_.size() * sizeof(VgeoExtra), cmd));
  VGEO_TRY(growBuffer(context_, cellBuffer_, cells_.cellCount() * sizeof(VgeoCell), cmd));
  for (const uint32_t index : std::exchange(edited_, {})) {
    Record& record = records_[index];
    record.edited = false;
    record.uploaded = true;
    const bool moved = record.gpu.movedFrame == static_cast<uint32_t>(context_.frame());
    uploader.patch(instanceBuffer_.address + uint64_t{index} * sizeof(VgeoInstance),
                   std::as_bytes(std::span(&record.gpu, 1))
                       .first(moved ? sizeof(VgeoInstance) : offsetof(VgeoInstance, previous)));
    if (std::exchange(record.extraEdited, false)) {
      uploader.patchValue(extraBuffer_.address + uint64_t{index} * sizeof(VgeoExtra), record.extra);
    }
  }
  for (const uint32_t cell : cells_.takeEdited()) {
    uploader.patchValue(cellBuffer_.address + uint64_t{cell} * sizeof(VgeoCell), cells_.describe(cell));
    uploadedCells_ = std::max(uploadedCells_, cell + 1);
  }
  unused_.insert(unused_.end(), removed_.begin(), removed_.end());
  removed_.clear();
  uploadedRecords_ = static_cast<uint32_t>(records_.size());
  return {};
}

void InstanceStore::describe(VgeoView& view) const {
  view.instances = instanceBuffer_.address;
  view.extras = extraBuffer_.address;
  view.cells = cellBuffer_.address;
  view.cellCount = uploadedCells_;
}

}  // namespace vgeo
