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
template <typename T>
T unzigzag(T value) {
  return static_cast<T>(value >> 1) ^ static_cast<T>(0 - (value & 1));
}
inline uint32_t wordsFor(uint32_t fields, uint32_t width) { return (fields * width + 31) / 32; }

/// A step byte is a Gate plus four times a Tip. Triangle (a, b, c) enters through the edge a-b and has the tip c.
enum Gate : uint8_t { kOnward, kOtherSide, kEarlierTriangle, kRestart };
enum Tip : uint8_t { kNewVertex, kBeforeGate, kAfterGate, kEarlierVertex };

using Corners = std::array<uint32_t, 3>;

/// What a damaged walk can count up to before its end shows the damage.
inline constexpr size_t kMaxWalkVertices = kMaxClusterVertices + kMaxClusterTriangles;

/// By masks, since a branch on a step would be mispredicted at every other triangle.
inline uint32_t pick(bool condition, uint32_t ifTrue, uint32_t ifFalse) {
  return ifFalse ^ ((ifFalse ^ ifTrue) & (0U - static_cast<uint32_t>(condition)));
}

/// The edge of `from` on `side` (0 is b-c, 1 is c-a) as the next triangle sees it: its a, its b, and the vertex behind.
inline Corners gateOf(const Corners& from, uint32_t side) {
  const auto [a, b, c] = from;
  return {pick(side != 0, a, c), pick(side != 0, c, b), pick(side != 0, b, a)};
}

/// The side that keeps the walk turning the same way.
inline uint32_t onwardSideAfter(Tip tip) { return tip == kBeforeGate ? 1 : 0; }

/// The outline of the triangles so far. A tip that is no new vertex is nearly always the gate's neighbour on it.
struct Outline {
  // The upper halves take the links that are not wanted, which saves a branch.
  std::array<uint8_t, 2 * kMaxWalkVertices> before{};
  std::array<uint8_t, 2 * kMaxWalkVertices> after{};

  void add(const Corners& triangle, Tip tip, bool restart) {
    const auto [a, b, c] = triangle;
    if (restart) link(a, b, false);
    link(b, c, tip == kBeforeGate);
    link(c, a, tip == kAfterGate);
  }

  void link(uint32_t from, uint32_t to, bool unwanted) {
    const size_t half = static_cast<size_t>(unwanted) * kMaxWalkVertices;
    after[half + from] = to;
    before[half + to] = from;
  }
};

/// A vertex with no gate is predicted to equal the one before it.
inline Corners predictorWithoutGate(uint32_t vertex) {
  const uint32_t previous = vertex == 0 ? 0 : vertex - 1;
  return {previous, previous, previous};
}

inline Sphere boxSphere(const std::array<int32_t, 3>& minimum, const std::array<uint32_t, 3>& extent, uint64_t radius) {
  Sphere sphere{.radius = static_cast<float>(radius)};
  for (size_t i = 0; i < 3; ++i) sphere.centre[i] = static_cast<float>(minimum[i] + extent[i] / 2.0);
  return sphere;
}

}  // namespace vgeo
