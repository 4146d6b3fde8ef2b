// The timestamps of each frame in flight. Views that share their passes share these too.
#pragma once

#include "context.h"

namespace vgeo {

class Timeline {
 public:
  explicit Timeline(const Context& context) : context_(context) {}
  Status open();
  void beginFrame() { count_ = 0; }

  /// Outside a render pass. Returns the stamp's number in this frame, or kNone if it can write none.
  uint32_t stamp(VkCommandBuffer cmd);
  /// Of a frame that has ended. 0 if either is kNone.
  [[nodiscard]] double msBetween(uint64_t frame, uint32_t from, uint32_t to) const;

 private:
  const Context& context_;
  Owned<VkQueryPool> queries_;
  uint32_t count_ = 0;
};

}  // namespace vgeo
