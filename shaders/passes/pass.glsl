// What every pass of a view starts with.
#include "tables.glsl"

layout(push_constant) uniform Push {
  uvec2 viewAddress;
  uvec2 stateAddress;
  uint argument;
}
push;

#define view View(push.viewAddress).v
#define state State(push.stateAddress).s
#define lane gl_LocalInvocationIndex

const float kRootError = 3.402823466e38;
// No other error projects to more, and no threshold is higher, so a root is above them all.
const float kHighestPx = 1e30;
// Early passes distrust their arithmetic by this share, and leave close calls to the cluster pass.
const float kMargin = 1e-3;

const VgeoList kEmptyList = VgeoList(0u, 1u, 1u, 0u);

// For each of a list's clusters that has VGEO_VISIBLE_PART, the address of its part.
#define partsOf(list) Pairs(offsetAddress(list, view.partsWord * 4u))

// Histograms have four bins an octave, from 2^-16 to 2^16 pixels.
uint binOf(float px) { return uint(clamp(log2(max(px, 1e-30)) * 4.0 + 64.0, 0.0, float(VGEO_HISTOGRAM_BINS - 1u))); }
float binStartPx(uint bin) { return exp2((float(bin) - 64.0) / 4.0); }
