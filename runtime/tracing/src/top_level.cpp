#include "top_level.h"

#include <algorithm>
#include <cstring>

namespace vgeo {
namespace {

// clang-format off
constexpr uint32_t kCountExtras[] =
#include "shaders/count_extras.comp.inc"
;
constexpr uint32_t kWriteInstances[] =
#include "shaders/write_instances.comp.inc"
;
constexpr uint32_t kWriteExtras[] =
#include "shaders/write_extras.comp.inc"
;
// clang-format on

constexpr uint64_t kInstanceBytes = sizeof(VkAccelerationStructureInstanceKHR);

static_assert(sizeof(VgeoView) == VGEO_VIEW_WORDS * 4 && offsetof(VgeoTracing, records) == 16);
static_assert(sizeof(VgeoTracedRecord) == VGEO_TRACED_RECORD_WORDS * 4 && kFirstTracedIndex == VGEO_TRACED_BIT);

}  // namespace

Status TopLevel::open() {
  VGEO_TRY(keep(pipelines_.makeCompute(kCountExtras, pipelines_.layout()), countExtras_));
  VGEO_TRY(keep(pipelines_.makeCompute(kWriteInstances, pipelines_.layout()), writeInstances_));
  VGEO_TRY(keep(pipelines_.makeCompute(kWriteExtras, pipelines_.layout()), writeExtras_));
  return keep(context_.makeBuffer(sizeof(VgeoView) + sizeof(VgeoTracing), MemoryKind::Device), header_);
}

std::optional<TracingFeedback> TopLevel::collect(uint64_t lastEnded) {
  const auto endedFrame = [&](const Readback& readback) { return readback.frame <= lastEnded ? readback.frame : 0; };
  const Readback& newest = *std::ranges::max_element(readbacks_, {}, endedFrame);
  if (endedFrame(newest) <= collectedFrame_) return std::nullopt;
  collectedFrame_ = newest.frame;
  const auto* figures = static_cast<const VgeoTracing*>(newest.buffer.mapped);
  return TracingFeedback{newest.frame, *figures, {reinterpret_cast<const float*>(figures + 1), newest.scaleCount}};
}

Status TopLevel::upload(const VgeoView& view, VgeoTracing tracing, uint32_t scaleCount, const TraceSelection& selection,
                        Uploader& uploader) {
  const uint32_t recordCount = tracing.placedCount + tracing.extraCapacity;
  givenInstances_ = static_cast<uint32_t>(selection.hostInstances.size());
  const uint32_t hostCount = givenInstances_ + selection.hostRoom;
  instanceCount_ = hostCount + recordCount;
  VGEO_TRY(growBuffer(context_, instances_, instanceCount_ * kInstanceBytes, VK_NULL_HANDLE, kBuildInputUsage));
  VGEO_TRY(growBuffer(context_, records_, recordCount * sizeof(VgeoTracedRecord)));
  VGEO_TRY(growBuffer(context_, jobs_, tracing.extraCapacity * sizeof(VgeoExtrasJob)));
  VGEO_TRY(growBuffer(context_, scales_, scaleCount * sizeof(float)));
  Readback& readback = readbacks_[context_.frameInFlight()];
  if (readback.buffer.bytes < sizeof(VgeoTracing) + scales_.bytes) {
    VGEO_TRY(keep(context_.makeBuffer(sizeof(VgeoTracing) + scales_.bytes, MemoryKind::Readback), readback.buffer));
  }
  readback.frame = context_.frame();
  readback.scaleCount = scaleCount;

  tracing.records = records_.address;
  tracing.instances = instances_.address + hostCount * kInstanceBytes;
  tracing.jobs = jobs_.address;
  tracing.scales = scales_.address;
  tracing_ = tracing;
  uploader.patchValue(header_.address, view);
  uploader.patchValue(header_.address + sizeof(view), tracing);
  return uploader.copy({instances_.handle}, std::as_bytes(selection.hostInstances));
}

void TopLevel::clear(VkCommandBuffer cmd) const {
  context_.vk.CmdFillBuffer(cmd, scales_.handle, 0, VK_WHOLE_SIZE, 0);
  if (instanceCount_ == givenInstances_) return;
  context_.vk.CmdFillBuffer(cmd, instances_.handle, givenInstances_ * kInstanceBytes,
                            (instanceCount_ - givenInstances_) * kInstanceBytes, 0);
}

void TopLevel::dispatch(VkCommandBuffer cmd, const Owned<VkPipeline>& pipeline, uint32_t groups) const {
  pipelines_.bind(cmd, pipeline.handle, {{header_.address}});
  context_.vk.CmdDispatch(cmd, std::max(groups, 1U), 1, 1);
  context_.barrier(cmd, kCompute, kTransferAndCompute);
}

void TopLevel::writeInstances(VkCommandBuffer cmd) {
  dispatch(cmd, countExtras_, divideUp(tracing_.placedCount, VGEO_PASS_THREADS));
  dispatch(cmd, writeInstances_, divideUp(tracing_.placedCount, VGEO_PASS_THREADS));
  // A job has one extra at the least, and most have many.
  constexpr uint32_t kExtrasPerGroup = 16;
  dispatch(cmd, writeExtras_, std::min(divideUp(tracing_.extraCapacity, kExtrasPerGroup), VGEO_MAX_PASS_GROUPS));

  const Readback& readback = readbacks_[context_.frameInFlight()];
  const VkBufferCopy figures{sizeof(VgeoView), 0, sizeof(VgeoTracing)};
  const VkBufferCopy scales{0, sizeof(VgeoTracing), readback.scaleCount * sizeof(float)};
  context_.vk.CmdCopyBuffer(cmd, header_.handle, readback.buffer.handle, 1, &figures);
  if (scales.size != 0) context_.vk.CmdCopyBuffer(cmd, scales_.handle, readback.buffer.handle, 1, &scales);
  context_.barrier(cmd, kTransferAndCompute, kHostRead);
}

Status TopLevel::makeRoom(const VkAccelerationStructureBuildGeometryInfoKHR& build) {
  const VkAccelerationStructureBuildSizesInfoKHR sizes = structures_.sizesOf(build, &instanceCount_);
  VGEO_TRY(growBuffer(context_, scratch_, sizes.buildScratchSize + structures_.scratchAlignment()));
  if (structureBytes_ >= sizes.accelerationStructureSize) return {};
  context_.retire(std::exchange(structure_, {}).owned.owner);
  structureBytes_ = 0;
  VGEO_TRY(growBuffer(context_, memory_, sizes.accelerationStructureSize, VK_NULL_HANDLE, kStructureUsage));
  VGEO_TRY(keep(structures_.create(build.type, {memory_.handle}, memory_.bytes), structure_));
  structureBytes_ = memory_.bytes;
  return {};
}

Status TopLevel::build(VkCommandBuffer cmd) {
  const VkAccelerationStructureGeometryKHR geometry{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
      .geometry = {.instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                                 .data = {instances_.address}}}};
  VkAccelerationStructureBuildGeometryInfoKHR build{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
      .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
      .geometryCount = 1,
      .pGeometries = &geometry};
  VGEO_TRY(makeRoom(build));
  build.dstAccelerationStructure = structure_.owned.handle;
  build.scratchData.deviceAddress = alignUp(scratch_.address, structures_.scratchAlignment());
  const VkAccelerationStructureBuildRangeInfoKHR range{instanceCount_};
  const auto* ranges = &range;
  context_.barrier(cmd, kEverything, kEverything);
  context_.vk.CmdUpdateBuffer(cmd, header_.handle, sizeof(VgeoView) + offsetof(VgeoTracing, topLevel),
                              sizeof(structure_.address), &structure_.address);
  structures_.cmdBuild(cmd, 1, &build, &ranges);
  context_.barrier(cmd, kEverything, kEverything);
  return {};
}

}  // namespace vgeo
