// Triangles are coded as a walk across shared edges, and each vertex by its difference from a prediction.
#include <cassert>

#include "cluster_codec.h"

namespace vgeo {
namespace {

using Streams = std::array<std::vector<uint8_t>, kStreamCount>;
constexpr uint8_t kUnseen = 0xff;

void putVarint(std::vector<uint8_t>& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<uint8_t>(value | 0x80));
  out.push_back(static_cast<uint8_t>(value));
}

/// Visits every triangle once, turning the same way where it can, and numbers vertices as it meets them.
class Walk {
 public:
  Walk(std::span<const uint8_t> corners, Streams& streams) : corners_(corners), streams_(streams) {
    number_.fill(kUnseen);
    for (auto& row : triangleAt_) row.fill(kUnseen);
    for (size_t i = 0; i < corners.size(); i += 3) {
      for (size_t k = 0; k < 3; ++k) triangleAt_[corners[i + k]][corners[i + (k + 1) % 3]] = i / 3;
    }
    while (triangleCount_ < corners.size() / 3) {
      if (!continueFromLast() && !continueFromEarlier()) restart();
    }
  }

  uint32_t vertexCount = 0;
  std::array<uint8_t, kMaxClusterVertices> original{};  ///< By new number.
  std::array<Corners, kMaxClusterVertices> predictors{};

 private:
  bool continueFromLast() {
    if (triangleCount_ == 0) return false;
    const Corners last = triangles_[triangleCount_ - 1];
    return cross(gateOf(last, onwardSide_), kOnward) || cross(gateOf(last, 1 - onwardSide_), kOtherSide);
  }

  bool continueFromEarlier() {
    for (; openCount_ > 0; --openCount_) {
      const uint32_t from = open_[openCount_ - 1];
      for (uint32_t side = 0; side < 2; ++side) {
        const Corners gate = gateOf(triangles_[from], side);
        if (unvisitedAt(gate) == kUnseen) continue;
        streams_[kReferences].push_back((triangleCount_ - 1 - from) * 2 + side);
        return cross(gate, kEarlierTriangle);
      }
    }
    return false;
  }

  void restart() {
    while (visited_[firstUnvisited_]) ++firstUnvisited_;
    const uint8_t* corner = &corners_[size_t{3} * firstUnvisited_];
    // The walk never leaves through a restart's a-b edge, so that should be one with nothing beyond it.
    size_t first = 0;
    while (first < 2 && triangleAt_[corner[(first + 1) % 3]][corner[first]] != kUnseen) ++first;
    Corners triangle{};
    for (size_t k = 0; k < 3; ++k) {
      const uint8_t vertex = corner[(first + k) % 3];
      const bool isNew = number_[vertex] == kUnseen;
      streams_[kReferences].push_back(isNew ? 0 : vertexCount - number_[vertex]);
      triangle[k] = isNew ? addVertex(vertex, predictorWithoutGate(vertexCount)) : number_[vertex];
    }
    addTriangle(firstUnvisited_, triangle, kRestart, kNewVertex);
  }

  [[nodiscard]] uint8_t unvisitedAt(const Corners& gate) const {
    const uint8_t triangle = triangleAt_[original[gate[0]]][original[gate[1]]];
    return triangle == kUnseen || visited_[triangle] ? kUnseen : triangle;
  }

  bool cross(const Corners& gate, Gate how) {
    const uint8_t triangle = unvisitedAt(gate);
    if (triangle == kUnseen) return false;
    const uint8_t* corner = &corners_[size_t{3} * triangle];
    const uint8_t vertex = corner[0] ^ corner[1] ^ corner[2] ^ original[gate[0]] ^ original[gate[1]];
    uint8_t c = number_[vertex];
    Tip tip = kEarlierVertex;
    if (c == kUnseen) {
      tip = kNewVertex;
      c = addVertex(vertex, gate);
    } else if (c == outline_.before[gate[1]]) {
      tip = kBeforeGate;
    } else if (c == outline_.after[gate[0]]) {
      tip = kAfterGate;
    } else {
      streams_[kReferences].push_back(vertexCount - c);
    }
    addTriangle(triangle, {gate[0], gate[1], c}, how, tip);
    return true;
  }

  uint8_t addVertex(uint8_t vertex, const Corners& predictor) {
    original[vertexCount] = vertex;
    predictors[vertexCount] = predictor;
    number_[vertex] = vertexCount++;
    return number_[vertex];
  }

  void addTriangle(uint32_t source, const Corners& triangle, Gate gate, Tip tip) {
    visited_[source] = true;
    streams_[kSteps].push_back(gate + 4 * tip);
    outline_.add(triangle, tip, gate == kRestart);
    onwardSide_ = onwardSideAfter(tip);
    open_[openCount_++] = triangleCount_;
    triangles_[triangleCount_++] = triangle;
  }

  std::span<const uint8_t> corners_;
  Streams& streams_;
  std::array<std::array<uint8_t, kMaxClusterVertices>, kMaxClusterVertices> triangleAt_;  ///< By directed edge.
  std::array<uint8_t, kMaxClusterVertices> number_{};
  std::array<bool, kMaxClusterTriangles> visited_{};
  std::array<Corners, kMaxClusterTriangles> triangles_{};
  std::array<uint8_t, kMaxClusterTriangles> open_{};  ///< Triangles that may still have an unvisited neighbour.
  Outline outline_;
  uint32_t onwardSide_ = 0;
  uint32_t triangleCount_ = 0;
  uint32_t openCount_ = 0;
  uint32_t firstUnvisited_ = 0;
};

struct Channel {
  int32_t minimum = 0;
  uint32_t extent = 0;
  std::array<uint32_t, kMaxClusterVertices> values{};  ///< Above the minimum, in the walk's order.
};

Channel gatherChannel(std::span<const int32_t> codes, uint32_t stride, const Walk& walk) {
  int32_t low = codes[0];
  int32_t high = codes[0];
  for (size_t v = 0; v < walk.vertexCount; ++v) {
    low = std::min(low, codes[v * stride]);
    high = std::max(high, codes[v * stride]);
  }
  Channel channel{.minimum = low, .extent = static_cast<uint32_t>(high) - static_cast<uint32_t>(low)};
  for (size_t v = 0; v < walk.vertexCount; ++v) {
    channel.values[v] = static_cast<uint32_t>(codes[size_t{walk.original[v]} * stride]) - static_cast<uint32_t>(low);
  }
  return channel;
}

/// A vertex is predicted from three earlier ones: the ends of its gate and the vertex behind it.
uint32_t predict(const uint32_t* values, const Corners& from, bool parallelogram) {
  const uint32_t sum = values[from[0]] + values[from[1]];
  return parallelogram ? sum - values[from[2]] : sum >> 1;
}

void encodeChannel(const Channel& channel, const Walk& walk, Stream stream, Streams& streams) {
  std::array<std::array<uint32_t, kMaxClusterVertices>, 2> residuals;
  std::array<uint32_t, 2> bits{};
  for (size_t mode = 0; mode < 2; ++mode) {
    residuals[mode][0] = zigzag(channel.values[0] - channel.extent / 2);
    for (size_t v = 1; v < walk.vertexCount; ++v) {
      residuals[mode][v] = zigzag(channel.values[v] - predict(channel.values.data(), walk.predictors[v], mode == 1));
      bits[mode] += std::bit_width(residuals[mode][v] | 1);
    }
  }
  const size_t mode = bits[1] < bits[0] ? 1 : 0;
  putVarint(streams[kRanges], zigzag(static_cast<uint32_t>(channel.minimum)));
  putVarint(streams[kRanges], uint64_t{channel.extent} * 2 + mode);
  if (channel.extent == 0) return;
  for (const uint32_t residual : std::span(residuals[mode]).first(walk.vertexCount)) {
    streams[stream].push_back(std::min(residual, kEscape));
    if (residual >= kEscape) putVarint(streams[kOverflows], residual - kEscape);
  }
}

/// About the centre of the box, in whole grid steps, with room for the rounding of large codes to floats.
uint64_t cullRadius(std::span<const int32_t> codes, uint32_t stride, const Float3& centre) {
  double farthest = 0;
  for (size_t i = 0; i < codes.size(); i += stride) {
    double squared = 0;
    for (size_t k = 0; k < 3; ++k) {
      const double offset = codes[i + k] - double{centre[k]};
      squared += offset * offset;
    }
    farthest = std::max(farthest, squared);
  }
  return static_cast<uint64_t>(std::sqrt(farthest) * (1 + 1e-6)) + 1;
}

}  // namespace

EncodedCluster encodeCluster(const ClusterCodes& cluster) {
  const ChannelLayout layout = channelLayout(cluster.format, cluster.baked);
  const auto triangleCount = static_cast<uint32_t>(cluster.corners.size() / 3);
  assert(triangleCount > 0 && triangleCount <= kMaxClusterTriangles);

  thread_local Streams streams;
  for (auto& stream : streams) stream.clear();
  const Walk walk(cluster.corners, streams);
  assert(size_t{walk.vertexCount} * layout.count == cluster.codes.size());

  uint32_t words = VGEO_CLUSTER_WORDS + layout.count * VGEO_CHANNEL_WORDS + wordsFor(triangleCount, VGEO_TRIANGLE_BITS);
  std::array<int32_t, 3> minimum{};
  std::array<uint32_t, 3> extent{};
  for (uint32_t c = 0; c < layout.count; ++c) {
    const Channel channel = gatherChannel(cluster.codes.subspan(c), layout.count, walk);
    encodeChannel(channel, walk, streamOf(c, layout), streams);
    words += wordsFor(walk.vertexCount, std::bit_width(channel.extent));
    if (c < 3) {
      minimum[c] = channel.minimum;
      extent[c] = channel.extent;
    }
  }
  const uint64_t radius = cullRadius(cluster.codes, layout.count, boxSphere(minimum, extent, 0).centre);
  putVarint(streams[kRanges], radius);

  EncodedCluster encoded{.decodedBytes = words * 4, .cullBounds = boxSphere(minimum, extent, radius)};
  size_t total = 0;
  for (const auto& stream : streams) total += stream.size();
  encoded.bytes.reserve(total);
  for (size_t s = 0; s < kStreamCount; ++s) {
    encoded.streamBytes[s] = static_cast<uint16_t>(streams[s].size());
    encoded.bytes.insert(encoded.bytes.end(), streams[s].begin(), streams[s].end());
  }
  return encoded;
}

}  // namespace vgeo
