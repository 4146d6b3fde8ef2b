#include "timeline.h"

namespace vgeo {
namespace {

/// Enough for a hundred views that are selected one by one.
constexpr uint32_t kStampsPerFrame = 1024;
constexpr uint32_t kStampsPerReset = 32;

}  // namespace

Status Timeline::open() {
  if (context_.msPerTick == 0) return {};
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = context_.options.framesInFlight * kStampsPerFrame};
  return keep(context_.create("vkCreateQueryPool", info, context_.vk.CreateQueryPool, context_.vk.DestroyQueryPool),
              queries_);
}

uint32_t Timeline::stamp(VkCommandBuffer cmd) {
  if (queries_.handle == VK_NULL_HANDLE || count_ == kStampsPerFrame) return kNone;
  const uint32_t query = context_.frameInFlight() * kStampsPerFrame + count_;
  if (count_ % kStampsPerReset == 0) context_.vk.CmdResetQueryPool(cmd, queries_.handle, query, kStampsPerReset);
  context_.vk.CmdWriteTimestamp2(cmd, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, queries_.handle, query);
  return count_++;
}

double Timeline::msBetween(uint64_t frame, uint32_t from, uint32_t to) const {
  if (from == kNone || to == kNone) return 0;
  const auto first = static_cast<uint32_t>(frame % context_.options.framesInFlight) * kStampsPerFrame;
  std::array<uint64_t, 2> ticks{};
  for (size_t i = 0; i < ticks.size(); ++i) {
    const VkResult result =
        context_.vk.GetQueryPoolResults(context_.options.device, queries_.handle, first + (i == 0 ? from : to), 1,
                                        sizeof(uint64_t), &ticks[i], sizeof(uint64_t), VK_QUERY_RESULT_64_BIT);
    if (result != VK_SUCCESS) return 0;
  }
  const uint64_t elapsed = (ticks[1] - ticks[0]) & context_.tickMask;
  // Stamps with no work between them may be written out of order.
  return elapsed > context_.tickMask / 2 ? 0 : static_cast<double>(elapsed) * context_.msPerTick;
}

}  // namespace vgeo
