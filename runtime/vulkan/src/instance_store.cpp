#include "instance_store.h"

#include <vgeo/asset_cut.h>

#include <algorithm>
#include <cmath>

#include "describe_camera.h"

namespace vgeo {
namespace {

static_assert(sizeof(VgeoInstance) == VGEO_INSTANCE_WORDS * 4 && offsetof(VgeoInstance, transform) == 0);
static_assert(offsetof(VgeoInstance, user) == VGEO_INSTANCE_USER * 4);
static_assert(offsetof(VgeoInstance, movedFrame) == VGEO_INSTANCE_MOVED_FRAME * 4);
static_assert(offsetof(VgeoInstance, previous) == VGEO_INSTANCE_PREVIOUS * 4);

/// Far beyond any world, and low enough that products of such numbers stay floats.
constexpr double kLargestValue = 1e12;

bool isInRange(const Transform& transform) {
  return std::ranges::all_of(transform.rows, [](const auto& row) {
    return std::ranges::all_of(row, [](double value) { return std::abs(value) <= kLargestValue; });
  });
}

Double3 transformPoint(const Transform& transform, const Double3& point) {
  Double3 moved{};
  for (size_t r = 0; r < 3; ++r) {
    const auto& row = transform.rows[r];
    moved[r] = row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3];
  }
  return moved;
}

bool mirrors(const Transform& transform) {
  const auto& [x, y, z] = transform.rows;
  return x[0] * (y[1] * z[2] - y[2] * z[1]) + x[1] * (y[2] * z[0] - y[0] * z[2]) + x[2] * (y[0] * z[1] - y[1] * z[0]) <
         0;
}

VgeoTransform describeTransform(const Transform& transform, const Double3& meshOrigin) {
  const SplitPosition translation = split(transformPoint(transform, meshOrigin));
  VgeoTransform described{.low = translation.low, .stretch = stretchBound(transform)};
  for (size_t r = 0; r < 3; ++r) {
    for (size_t c = 0; c < 3; ++c) described.rows[r][c] = static_cast<float>(transform.rows[r][c]);
    described.rows[r][3] = translation.high[r];
  }
  return described;
}

}  // namespace

bool InstanceStore::isAlive(InstanceId id) const {
  return id.index < slots_.size() && slots_[id.index].generation == id.generation &&
         slots_[id.index].placeInAsset != kNone;
}

uint32_t InstanceStore::takeSlot() {
  if (unused_.empty()) {
    slots_.emplace_back();
    return static_cast<uint32_t>(slots_.size() - 1);
  }
  const uint32_t index = unused_.back();
  unused_.pop_back();
  return index;
}

InstanceStore::Slot& InstanceStore::edit(uint32_t index) {
  Slot& slot = slots_[index];
  if (!std::exchange(slot.edited, true)) edited_.push_back(index);
  return slot;
}

void InstanceStore::locate(uint32_t index, const Transform& transform) {
  Slot& slot = edit(index);
  const Asset& asset = assets_.find(slot.asset)->reader->asset();
  const Mesh& mesh = asset.meshes[slot.mesh];
  const Transform placed =
      slot.placement == kNone ? transform : compose(transform, asset.placements[slot.placement].transform);
  slot.gpu.transform = describeTransform(placed, mesh.origin);
  slot.gpu.mirrored = mirrors(placed) ? 1 : 0;

  const Float3& centre = mesh.cullBounds.centre;
  CellMap::Member& member = slot.member;
  member.centre =
      transformPoint(placed, {mesh.origin[0] + centre[0], mesh.origin[1] + centre[1], mesh.origin[2] + centre[2]});
  member.radius = mesh.cullBounds.radius * slot.gpu.transform.stretch + slot.gpu.paddingMetres;
  // A file may place a mesh beyond what floats hold. It is never drawn, and must not spoil its cell's bounds.
  if (!(std::abs(member.centre[0]) + std::abs(member.centre[1]) + std::abs(member.centre[2]) + member.radius <
        kLargestValue * kLargestValue)) {
    member.centre = {};
    member.radius = -1;
  }
  member.key = CellMap::keyOf(member.centre, index);
}

void InstanceStore::refreshMember(uint32_t index, const CellMap::Key& oldKey) {
  Slot& slot = edit(index);
  slot.gpu.mask = slot.member.mask = slot.hidden || slot.member.radius < 0 ? 0 : slot.mask;
  slot.member.drawDistance = assets_.find(slot.asset)->meshes[slot.mesh].drawDistance;
  if (oldKey.second == kNone) {
    cells_.insert(slot.member);
  } else {
    cells_.replace(oldKey, slot.member);
  }
}

Result<InstanceId> InstanceStore::place(AssetId assetId, const Transform& transform, const InstanceOptions& options) {
  const LoadedAsset* loaded = assets_.find(assetId);
  if (loaded == nullptr) return invalid("place: the asset is not open");
  const Asset& asset = loaded->reader->asset();
  const bool whole = options.mesh == kNone;
  const size_t count = whole ? asset.placements.size() : 1;
  if (count == 0) return invalid("place: " + loaded->reader->source().name() + " places no mesh; name one");
  if (!whole && options.mesh >= asset.meshes.size()) return invalid("place: the asset has no such mesh");
  if (!isInRange(transform)) return invalid("place: the transform must be finite, and within 1e12");
  if (!(options.paddingMetres >= 0) || std::isinf(options.paddingMetres)) {
    return invalid("place: paddingMetres must be finite and not negative");
  }
  if (slots_.size() + count > context_.maxBufferBytes / sizeof(VgeoInstance) + unused_.size()) {
    return Error{ErrorCode::OutOfMemory, "place: the device's largest buffer holds no more instances"};
  }

  uint32_t first = kNone;
  for (auto i = static_cast<uint32_t>(count); i-- > 0;) {
    const uint32_t index = takeSlot();
    const uint32_t mesh = whole ? asset.placements[i].mesh : options.mesh;
    Slot& slot = slots_[index];
    slot = {.gpu = {.mesh = loaded->meshAddress(mesh), .user = options.user, .paddingMetres = options.paddingMetres},
            .asset = assetId,
            .mesh = mesh,
            .placement = whole ? i : kNone,
            .next = first,
            .generation = slot.generation,
            .mask = options.mask};
    locate(index, transform);
    refreshMember(index, {0, kNone});
    first = index;
    ++count_;
  }
  if (firstSlots_.size() <= assetId.index) firstSlots_.resize(assetId.index + 1);
  slots_[first].placeInAsset = static_cast<uint32_t>(firstSlots_[assetId.index].size());
  firstSlots_[assetId.index].push_back(first);
  return InstanceId{first, slots_[first].generation};
}

Status InstanceStore::move(InstanceId id, const Transform& transform) {
  if (!isAlive(id)) return invalid("move: there is no such instance");
  if (!isInRange(transform)) return invalid("move: the transform must be finite, and within 1e12");
  if (assets_.find(slots_[id.index].asset) == nullptr) return invalid("move: the instance's asset has failed");
  const auto nextFrame = static_cast<uint32_t>(context_.frame() + 1);
  for (uint32_t index = id.index; index != kNone; index = slots_[index].next) {
    Slot& slot = slots_[index];
    if (slot.uploaded && std::exchange(slot.gpu.movedFrame, nextFrame) != nextFrame) {
      slot.gpu.previous = slot.gpu.transform;
    }
    const CellMap::Key oldKey = slot.member.key;
    locate(index, transform);
    refreshMember(index, oldKey);
  }
  return {};
}

void InstanceStore::setHidden(InstanceId id, bool hidden) {
  if (!isAlive(id)) return;
  for (uint32_t index = id.index; index != kNone; index = slots_[index].next) slots_[index].hidden = hidden;
  setMask(id, slots_[id.index].mask);
}

void InstanceStore::setMask(InstanceId id, uint32_t mask) {
  if (!isAlive(id) || assets_.find(slots_[id.index].asset) == nullptr) return;
  for (uint32_t index = id.index; index != kNone; index = slots_[index].next) {
    slots_[index].mask = mask;
    refreshMember(index, CellMap::Key(slots_[index].member.key));
  }
}

void InstanceStore::setUser(InstanceId id, uint32_t user) {
  if (!isAlive(id)) return;
  for (uint32_t index = id.index; index != kNone; index = slots_[index].next) edit(index).gpu.user = user;
}

void InstanceStore::remove(InstanceId id) {
  if (!isAlive(id)) return;
  Slot& first = slots_[id.index];
  std::vector<uint32_t>& siblings = firstSlots_[first.asset.index];
  siblings[first.placeInAsset] = siblings.back();
  slots_[siblings.back()].placeInAsset = first.placeInAsset;
  siblings.pop_back();
  first.placeInAsset = kNone;
  for (uint32_t index = id.index; index != kNone; index = slots_[index].next) {
    Slot& slot = edit(index);
    slot.gpu.mask = 0;
    ++slot.generation;
    cells_.erase(slot.member.key);
    removed_.push_back(index);
    --count_;
  }
}

void InstanceStore::removeAllOf(AssetId asset) {
  if (asset.index >= firstSlots_.size()) return;
  const std::vector<uint32_t>& firsts = firstSlots_[asset.index];
  while (!firsts.empty() && slots_[firsts.back()].asset == asset) {
    remove({firsts.back(), slots_[firsts.back()].generation});
  }
}

void InstanceStore::refreshAllOf(AssetId asset, uint32_t mesh) {
  if (asset.index >= firstSlots_.size()) return;
  for (const uint32_t first : firstSlots_[asset.index]) {
    for (uint32_t index = first; index != kNone; index = slots_[index].next) {
      if (slots_[index].mesh == mesh) refreshMember(index, CellMap::Key(slots_[index].member.key));
    }
  }
}

Status InstanceStore::update(VkCommandBuffer cmd, Uploader& uploader) {
  VGEO_TRY(growBuffer(context_, instanceBuffer_, slots_.size() * sizeof(VgeoInstance), cmd));
  VGEO_TRY(growBuffer(context_, cellBuffer_, cells_.cellCount() * sizeof(VgeoCell), cmd));
  VGEO_TRY(growBuffer(context_, visibleCellBuffer_, cells_.cellCount() * sizeof(uint32_t)));
  for (const uint32_t index : std::exchange(edited_, {})) {
    Slot& slot = slots_[index];
    slot.edited = false;
    slot.uploaded = true;
    const bool moved = slot.gpu.movedFrame == static_cast<uint32_t>(context_.frame());
    uploader.patch(
        instanceBuffer_.address + uint64_t{index} * sizeof(VgeoInstance),
        std::as_bytes(std::span(&slot.gpu, 1)).first(moved ? sizeof(VgeoInstance) : offsetof(VgeoInstance, previous)));
  }
  for (const uint32_t cell : cells_.takeEdited()) {
    uploader.patchValue(cellBuffer_.address + uint64_t{cell} * sizeof(VgeoCell), cells_.describe(cell));
    uploadedCells_ = std::max(uploadedCells_, cell + 1);
  }
  unused_.insert(unused_.end(), removed_.begin(), removed_.end());
  removed_.clear();
  return {};
}

void InstanceStore::describe(VgeoView& view) const {
  view.instances = instanceBuffer_.address;
  view.cells = cellBuffer_.address;
  view.visibleCells = visibleCellBuffer_.address;
  view.cellCount = uploadedCells_;
}

}  // namespace vgeo
