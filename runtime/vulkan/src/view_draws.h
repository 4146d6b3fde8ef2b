// Records the graphics commands of a view.
#pragma once

#include "view_state.h"

namespace vgeo {

enum class Phase : uint32_t { First, Second };

void recordDraw(const Context& context, const ViewState& view, VkCommandBuffer cmd, Phase phase, uint32_t bucket,
                Variant variant);

/// The export pipeline must be bound.
void recordDepthExport(const Context& context, const ViewState& view, VkCommandBuffer cmd, VkImageView depth);

}  // namespace vgeo
