#include "memory.h"

#include <algorithm>
#include <cstring>

#include "pipelines.h"

namespace vgeo {
namespace {

constexpr uint64_t kAlignment = 16;
constexpr uint64_t kTableChunkBytes = 8 << 20;
constexpr uint64_t kStagingBytes = 4 << 20;
constexpr uint64_t kSmallestGrownBytes = 64 << 10;

}  // namespace

void TableHeap::Chunk::release(uint64_t offset, uint64_t bytes) {
  auto run = freeRuns.emplace(offset, bytes).first;
  if (const auto next = std::next(run); next != freeRuns.end() && next->first == offset + bytes) {
    run->second += next->second;
    freeRuns.erase(next);
  }
  if (run == freeRuns.begin()) return;
  if (const auto previous = std::prev(run); previous->first + previous->second == offset) {
    previous->second += run->second;
    freeRuns.erase(run);
  }
}

std::optional<TableHeap::Block> TableHeap::takeFrom(const std::shared_ptr<Chunk>& chunk, uint64_t bytes) {
  const auto run = std::ranges::find_if(chunk->freeRuns, [&](const auto& free) { return free.second >= bytes; });
  if (run == chunk->freeRuns.end()) return std::nullopt;
  const uint64_t offset = run->first;
  if (run->second > bytes) chunk->freeRuns.emplace(offset + bytes, run->second - bytes);
  chunk->freeRuns.erase(run);
  return Block{{chunk->buffer.handle, offset, chunk->buffer.address + offset},
               {nullptr, [chunk, offset, bytes](void*) { chunk->release(offset, bytes); }}};
}

Result<TableHeap::Block> TableHeap::allocate(uint64_t bytes) {
  bytes = alignUp(std::max<uint64_t>(bytes, 1), alignment_);
  std::erase_if(chunks_, [](const std::weak_ptr<Chunk>& chunk) { return chunk.expired(); });
  for (const std::weak_ptr<Chunk>& chunk : chunks_) {
    if (std::optional<Block> block = takeFrom(chunk.lock(), bytes)) return *std::move(block);
  }
  Result<Buffer> buffer = context_.makeBuffer(std::max(bytes, kTableChunkBytes), MemoryKind::Device, moreUsage_);
  VGEO_TRY(buffer);
  const auto chunk = std::make_shared<Chunk>(Chunk{*buffer, {{0, buffer->bytes}}});
  chunks_.push_back(chunk);
  return *takeFrom(chunk, bytes);
}

void Uploader::begin() {
  // What a burst of edits added beyond a frame of streaming goes back.
  const uint64_t kept = context_.options.uploadBytesPerFrame / kStagingBytes + 1;
  std::vector<Buffer>& buffers = staging_[context_.frameInFlight()];
  if (buffers.size() > kept) buffers.resize(kept);
  buffersUsed_ = 0;
  bytesUsed_ = 0;
}

Result<BufferRegion> Uploader::stage(std::span<const std::byte> bytes) {
  assert(bytes.size() <= kStagingBytes);
  std::vector<Buffer>& buffers = staging_[context_.frameInFlight()];
  if (buffersUsed_ == 0 || bytesUsed_ + bytes.size() > kStagingBytes) {
    if (buffersUsed_ == buffers.size()) {
      Result<Buffer> buffer = context_.makeBuffer(kStagingBytes, MemoryKind::Upload);
      VGEO_TRY(buffer);
      buffers.push_back(*std::move(buffer));
    }
    ++buffersUsed_;
    bytesUsed_ = 0;
  }
  const Buffer& buffer = buffers[buffersUsed_ - 1];
  const BufferRegion region{buffer.handle, bytesUsed_, buffer.address + bytesUsed_};
  std::memcpy(static_cast<std::byte*>(buffer.mapped) + bytesUsed_, bytes.data(), bytes.size());
  bytesUsed_ = alignUp(bytesUsed_ + bytes.size(), kAlignment);
  return region;
}

Status Uploader::copy(const BufferRegion& target, std::span<const std::byte> bytes) {
  for (uint64_t done = 0; done < bytes.size(); done += kStagingBytes) {
    const auto part = bytes.subspan(done, std::min<uint64_t>(kStagingBytes, bytes.size() - done));
    const Result<BufferRegion> source = stage(part);
    VGEO_TRY(source);
    copies_.push_back({source->buffer, target.buffer, {source->offset, target.offset + done, part.size()}});
  }
  return {};
}

void Uploader::patch(VkDeviceAddress target, std::span<const std::byte> bytes) {
  assert(bytes.size() % sizeof(uint32_t) == 0);
  if (batches_.empty() || batches_.back().bytes.size() + bytes.size() > kStagingBytes ||
      (batches_.back().patches.size() + 1) * sizeof(VgeoPatch) > kStagingBytes) {
    batches_.emplace_back();
  }
  PatchBatch& batch = batches_.back();
  batch.patches.push_back({target, static_cast<uint32_t>(batch.bytes.size() / sizeof(uint32_t)),
                           static_cast<uint32_t>(bytes.size() / sizeof(uint32_t))});
  batch.bytes.insert(batch.bytes.end(), bytes.begin(), bytes.end());
}

void Uploader::recordCopies(VkCommandBuffer cmd) {
  std::vector<VkBufferCopy> regions;
  for (size_t i = 0; i < copies_.size(); ++i) {
    const Copy& copy = copies_[i];
    regions.push_back(copy.region);
    if (i + 1 < copies_.size() && copies_[i + 1].source == copy.source && copies_[i + 1].target == copy.target)
      continue;
    context_.vk.CmdCopyBuffer(cmd, copy.source, copy.target, static_cast<uint32_t>(regions.size()), regions.data());
    regions.clear();
  }
  copies_.clear();
}

Status Uploader::record(VkCommandBuffer cmd, const Pipelines& pipelines) {
  recordCopies(cmd);
  if (batches_.empty()) return {};
  context_.barrier(cmd, kTransferAndCompute, kCompute);
  for (const PatchBatch& batch : batches_) {
    const Result<BufferRegion> patches = stage(std::as_bytes(std::span(batch.patches)));
    const Result<BufferRegion> words = stage(batch.bytes);
    VGEO_TRY(patches);
    VGEO_TRY(words);
    const auto count = static_cast<uint32_t>(batch.patches.size());
    pipelines.bind(cmd, Pass::Patch, {{patches->address, words->address}, count});
    const uint32_t groups = divideUp(count, VGEO_PASS_THREADS / VGEO_PATCH_LANES);
    context_.vk.CmdDispatch(cmd, std::min(groups, VGEO_MAX_PASS_GROUPS), 1, 1);
  }
  batches_.clear();
  return {};
}

Status growBuffer(Context& context, Buffer& buffer, uint64_t bytes, VkCommandBuffer cmd, VkBufferUsageFlags moreUsage) {
  if (buffer.handle != VK_NULL_HANDLE && buffer.bytes >= bytes) return {};
  const uint64_t roomy = std::clamp(buffer.bytes * 2, kSmallestGrownBytes, context.maxBufferBytes);
  Result<Buffer> larger = context.makeBuffer(std::max(bytes, roomy), MemoryKind::Device, moreUsage);
  VGEO_TRY(larger);
  if (cmd != VK_NULL_HANDLE && buffer.handle != VK_NULL_HANDLE) {
    const VkBufferCopy all{.size = buffer.bytes};
    context.vk.CmdCopyBuffer(cmd, buffer.handle, larger->handle, 1, &all);
  }
  context.retire(buffer.owner);
  buffer = *std::move(larger);
  return {};
}

}  // namespace vgeo
