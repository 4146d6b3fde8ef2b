// What the cluster encoder and the page decoder must agree on. docs/format.md describes the streams.
#pragma once

#include <vgeo/asset_writer.h>
#include <vgeo/quantise.h>

namespace vgeo {

/// Bytes of one kind lie together, so that zstd fits an entropy table to each.
enum Stream : uint8_t { kRanges, kSteps, kReferences, kPositions, kDirections, kUvs, kColours, kOverflows };
inline constexpr size_t kStreamCount = EncodedCluster::kStreams;
using StreamSizes = std::array<uint32_t, kStreamCount>;

/// A one-bit field takes a whole residual byte, and nothing else grows as much.
inline constexpr size_t kMaxStreamBytes = size_t{16} * VGEO_PAGE_BYTES;
inline constexpr uint32_t kEscape = 255;

inline Stream streamOf(uint32_t channel, const ChannelLayout& layout) {
  if (channel < VGEO_CHANNEL_NORMAL) return kPositions;
  if (channel < layout.uv) return kDirections;
  return channel < layout.colour ? kUvs : kColours;
}

inline uint32_t zigzag(uint32_t value) { return (value << 1) ^ (0U - (value >> 31)); }
inline uint32_t unzigzag(uint32_t value) { return (value >> 1) ^ (0U - (value & 1)); }
inline uint32_t wordsFor(uint32_t fields, uint32_t width) { return (fields * width + 31) / 32; }

/// A step byte is a Gate plus four times a Tip. Triangle (a, b, c) enters through the edge a-b and has the tip c.
enum Gate : uint8_t { kOnward, kOtherSide, kEarlierTriangle, kRestart };
enum Tip : uint8_t { kNewVertex, kBeforeGate, kAfterGate, kEarlierVertex };

using Corners = std::array<uint8_t, 3>;

/// The edge of `from` on `side` (0 is b-c, 1 is c-a) as the next triangle sees it: its a, its b, and the vertex behind.
inline Corners gateOf(const Corners& from, uint32_t side) {
  // By masks, since a branch on the side would be mispredicted at every other triangle.
  const auto pick = [mask = static_cast<uint8_t>(0U - side)](uint8_t onZero, uint8_t onOne) {
    return static_cast<uint8_t>(onZero ^ ((onZero ^ onOne) & mask));
  };
  return {pick(from[2], from[0]), pick(from[1], from[2]), pick(from[0], from[1])};
}

/// The outline of the triangles so far. A tip that is no new vertex is nearly always the gate's neighbour on it.
struct Outline {
  // The upper halves take the links that are not wanted, which saves a branch.
  std::array<uint8_t, size_t{2} * kMaxClusterVertices> before{};
  std::array<uint8_t, size_t{2} * kMaxClusterVertices> after{};
  uint32_t onwardSide = 0;

  void add(const Corners& triangle, Tip tip, bool restart) {
    const auto [a, b, c] = triangle;
    if (restart) link(a, b, false);
    link(b, c, tip == kBeforeGate);
    link(c, a, tip == kAfterGate);
    onwardSide = tip == kBeforeGate ? 1 : 0;
  }

  void link(uint8_t from, uint8_t to, bool unwanted) {
    const size_t half = static_cast<size_t>(unwanted) * kMaxClusterVertices;
    after[half + from] = to;
    before[half + to] = from;
  }
};

/// A vertex is predicted from three earlier ones: the ends of its gate and the vertex behind it.
inline uint32_t predict(const uint32_t* values, const Corners& from, bool parallelogram) {
  const uint32_t sum = values[from[0]] + values[from[1]];
  return parallelogram ? sum - values[from[2]] : sum >> 1;
}

/// A vertex with no gate is predicted to equal the one before it.
inline Corners predictorWithoutGate(uint32_t vertex) {
  const auto previous = static_cast<uint8_t>(vertex == 0 ? 0 : vertex - 1);
  return {previous, previous, previous};
}

inline Sphere boxSphere(const std::array<int32_t, 3>& minimum, const std::array<uint32_t, 3>& extent, uint64_t radius) {
  Sphere sphere{.radius = static_cast<float>(radius)};
  for (size_t i = 0; i < 3; ++i) sphere.centre[i] = static_cast<float>(minimum[i] + extent[i] / 2.0);
  return sphere;
}

}  // namespace vgeo
