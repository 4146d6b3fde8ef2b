#include <vgeo/page_view.h>
#include <vgeo/quantise.h>

namespace vgeo {
namespace {

uint32_t readField(const uint32_t* words, uint32_t number, uint32_t width) {
  const uint32_t bit = number * width;
  const uint64_t pair = words[bit / 32] | uint64_t{words[bit / 32 + 1]} << 32;
  return static_cast<uint32_t>(pair >> bit % 32 & ((uint64_t{1} << width) - 1));
}

}  // namespace

ClusterView::ClusterView(std::span<const uint32_t> pageWords, uint32_t slot)
    : header_(&pageWords[size_t{slot} * VGEO_CLUSTER_WORDS]), body_(header_ + header_[VGEO_CLUSTER_BODY]) {}

uint32_t ClusterView::triangleCount() const { return header_[VGEO_CLUSTER_COUNTS] & 0xff; }

uint32_t ClusterView::vertexCount() const { return header_[VGEO_CLUSTER_COUNTS] >> 8 & 0xff; }

Sphere ClusterView::cullBounds() const {
  const auto at = [&](size_t i) { return std::bit_cast<float>(header_[VGEO_CLUSTER_CULL_SPHERE + i]); };
  return {{at(0), at(1), at(2)}, at(3)};
}

std::array<uint32_t, 3> ClusterView::triangle(uint32_t number) const {
  const size_t channels = header_[VGEO_CLUSTER_COUNTS] >> 16 & 0xff;
  const uint32_t field = readField(body_ + channels * VGEO_CHANNEL_WORDS, number, VGEO_TRIANGLE_BITS);
  return {field & 0x7f, field >> 7 & 0x7f, field >> 14};
}

int32_t ClusterView::code(uint32_t vertex, uint32_t channel) const {
  const uint32_t* descriptor = body_ + size_t{channel} * VGEO_CHANNEL_WORDS;
  const uint32_t place = descriptor[VGEO_CHANNEL_PLACE];
  return static_cast<int32_t>(descriptor[VGEO_CHANNEL_MINIMUM] + readField(body_ + (place >> 8), vertex, place & 0xff));
}

Float3 ClusterView::position(uint32_t vertex) const {
  const auto step = std::bit_cast<float>(header_[VGEO_CLUSTER_GRID_STEP]);
  const auto at = [&](uint32_t axis) { return static_cast<float>(code(vertex, VGEO_CHANNEL_POSITION + axis)) * step; };
  return {at(0), at(1), at(2)};
}

Vertex ClusterView::vertex(uint32_t vertex) const {
  const uint32_t flags = header_[VGEO_CLUSTER_COUNTS] >> 24;
  const uint32_t packed = header_[VGEO_CLUSTER_FORMAT];
  const VertexFormat format{.normalBits = static_cast<uint8_t>(packed),
                            .colourBits = static_cast<uint8_t>(packed >> 8),
                            .uvSets = static_cast<uint8_t>(packed >> 16 & 0xf),
                            .colourSets = static_cast<uint8_t>(packed >> 20 & 0xf),
                            .tangents = (flags & VGEO_CLUSTER_HAS_TANGENTS) != 0};
  const ChannelLayout layout = channelLayout(format, (flags & VGEO_CLUSTER_IS_BAKED) != 0);
  const auto at = [&](uint32_t channel) { return code(vertex, channel); };
  const auto direction = [&](uint32_t first) {
    return dequantiseDirection(at(first), at(first + 1), format.normalBits);
  };

  Vertex out{.position = position(vertex), .normal = direction(VGEO_CHANNEL_NORMAL)};
  if (format.tangents) {
    const auto [x, y, z] = direction(layout.tangent);
    out.tangent = {x, y, z, at(layout.tangent + 2) != 0 ? -1.F : 1.F};
  }
  for (uint32_t i = 0; i < 2U * format.uvSets; ++i) out.uvs[i / 2][i % 2] = dequantiseUv(at(layout.uv + i));
  for (uint32_t i = 0; i < 4U * format.colourSets; ++i) {
    out.colours[i / 4][i % 4] = dequantiseColour(at(layout.colour + i), format.colourBits);
  }
  if (layout.count > layout.baked) {
    out.baked = dequantiseBaked({at(layout.baked), at(layout.baked + 1), at(layout.baked + 2), at(layout.baked + 3)});
  }
  return out;
}

}  // namespace vgeo
