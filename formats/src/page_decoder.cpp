#include "page_decoder.h"

#include <zstd.h>

#include <cstring>
#include <memory>

#include "cluster_codec.h"

namespace vgeo {
namespace {

/// One stream. Past its end it gives zeros and remembers, so that callers test once per page.
struct Cursor {
  const uint8_t* at = nullptr;
  const uint8_t* end = nullptr;
  bool overrun = false;

  /// `count` is at most a cluster's triangles or vertices.
  const uint8_t* take(uint32_t count) {
    static constexpr std::array<uint8_t, kMaxClusterTriangles> kZeros{};
    if (count <= end - at) return std::exchange(at, at + count);
    overrun = true;
    return kZeros.data();
  }

  uint8_t byte() { return *take(1); }

  uint64_t varint() {
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < 35; shift += 7) {
      const uint8_t next = byte();
      value |= uint64_t{next & 0x7fU} << shift;
      if (next < 0x80) break;
    }
    return value;
  }
};
using Cursors = std::array<Cursor, kStreamCount>;

/// Packs fields into whole words. It may write one word past the last.
void packFields(const uint32_t* values, uint32_t count, uint32_t width, uint32_t* out) {
  const uint64_t mask = (uint64_t{1} << width) - 1;
  uint64_t pending = 0;
  uint32_t bits = 0;
  const auto put = [&](uint64_t field, uint32_t fieldBits) {
    pending |= field << bits;
    bits += fieldBits;
    *out = static_cast<uint32_t>(pending);
    out += bits >> 5;
    pending >>= bits & 32;
    bits &= 31;
  };
  uint32_t i = 0;
  // Each step waits for the last, so narrow fields go three at a time.
  for (; 3 * width <= 32 && i + 3 <= count; i += 3) {
    put((values[i] & mask) | (values[i + 1] & mask) << width | (values[i + 2] & mask) << 2 * width, 3 * width);
  }
  for (; i < count; ++i) put(values[i] & mask, width);
  *out = static_cast<uint32_t>(pending);
}

struct Topology {
  std::array<uint32_t, kMaxClusterTriangles> fields;
  std::array<Corners, kMaxClusterVertices + 1> predictors;
};

/// A plain copy would load two bytes that were just stored one by one, which stalls the processor.
void copyByBytes(const Corners& from, Corners& to) {
  const uint32_t packed = from[0] | from[1] << 8 | from[2] << 16;
  to = {static_cast<uint8_t>(packed), static_cast<uint8_t>(packed >> 8), static_cast<uint8_t>(packed >> 16)};
}

bool decodeRestart(Cursor& references, Topology& out, uint32_t& vertices, Corners& triangle) {
  for (uint8_t& corner : triangle) {
    const uint32_t back = references.byte();
    if (back > vertices || vertices - back >= kMaxClusterVertices) return false;
    corner = vertices - back;
    if (back != 0) continue;
    out.predictors[vertices] = predictorWithoutGate(vertices);
    ++vertices;
  }
  return true;
}

/// Follows the encoder's walk. Every vertex number that it accepts is below the count so far.
bool decodeTopology(const Cluster& cluster, Cursors& streams, Topology& out) {
  const uint8_t* steps = streams[kSteps].take(cluster.triangleCount);
  if ((steps[0] & 3) != kRestart) return false;
  std::array<Corners, kMaxClusterTriangles> triangles;
  Outline outline;
  Corners triangle{};
  uint32_t vertices = 0;
  for (uint32_t t = 0; t < cluster.triangleCount; ++t) {
    const uint32_t gate = steps[t] & 3;
    const auto tip = static_cast<Tip>(steps[t] >> 2 & 3);
    if (gate == kRestart) {
      if (!decodeRestart(streams[kReferences], out, vertices, triangle)) return false;
    } else {
      uint32_t side = outline.onwardSide ^ gate;
      if (gate == kEarlierTriangle) {
        const uint32_t reference = streams[kReferences].byte();
        if (reference / 2 >= t) return false;
        triangle = triangles[t - 1 - reference / 2];
        side = reference & 1;
      }
      triangle = gateOf(triangle, side);
      copyByBytes(triangle, out.predictors[vertices]);
      // A table lookup, since a branch on the tip would be mispredicted at every other triangle.
      std::array<uint32_t, 4> tips{vertices, outline.before[triangle[1]], outline.after[triangle[0]], 0};
      if (tip == kEarlierVertex) tips[kEarlierVertex] = vertices - streams[kReferences].byte();
      vertices += tip == kNewVertex ? 1 : 0;
      if (tips[tip] >= vertices || vertices > kMaxClusterVertices) return false;
      triangle[2] = tips[tip];
    }
    outline.add(triangle, tip, gate == kRestart);
    copyByBytes(triangle, triangles[t]);
    out.fields[t] = triangle[0] | triangle[1] << 7 | triangle[2] << 14;
  }
  return vertices == cluster.vertexCount;
}

template <bool kParallelogram>
void decodeValues(const uint8_t* residuals, Cursor& overflows, const Topology& topology, uint32_t first,
                  std::span<uint32_t> values) {
  const auto residual = [&](size_t v) {
    return unzigzag(residuals[v] == kEscape ? kEscape + static_cast<uint32_t>(overflows.varint()) : residuals[v]);
  };
  values[0] = first + residual(0);
  for (size_t v = 1; v < values.size(); ++v) {
    values[v] = predict(values.data(), topology.predictors[v], kParallelogram) + residual(v);
  }
}

constexpr uint32_t kMaxBodyWords =
    VGEO_MAX_CHANNELS * (VGEO_CHANNEL_WORDS + kMaxClusterVertices) + kMaxClusterTriangles;

struct Body {
  std::array<uint32_t, kMaxBodyWords + 1> words;
  uint32_t wordCount = 0;
  Sphere cullBounds;  ///< In grid steps.
};

bool decodeBody(const Cluster& cluster, const ChannelLayout& layout, Cursors& streams, Body& body) {
  Topology topology;
  if (!decodeTopology(cluster, streams, topology)) return false;
  body.wordCount = layout.count * VGEO_CHANNEL_WORDS;
  packFields(topology.fields.data(), cluster.triangleCount, VGEO_TRIANGLE_BITS, &body.words[body.wordCount]);
  body.wordCount += wordsFor(cluster.triangleCount, VGEO_TRIANGLE_BITS);

  std::array<int32_t, 3> boxMinimum{};
  std::array<uint32_t, 3> boxExtent{};
  std::array<uint32_t, kMaxClusterVertices> values;
  for (uint32_t c = 0; c < layout.count; ++c) {
    const uint32_t minimum = unzigzag(static_cast<uint32_t>(streams[kRanges].varint()));
    const uint64_t extentAndMode = streams[kRanges].varint();
    const auto extent = static_cast<uint32_t>(extentAndMode >> 1);
    const uint32_t width = std::bit_width(extent);
    body.words[c * VGEO_CHANNEL_WORDS + VGEO_CHANNEL_MINIMUM] = minimum;
    body.words[c * VGEO_CHANNEL_WORDS + VGEO_CHANNEL_PLACE] = width | body.wordCount << 8;
    if (c < 3) {
      boxMinimum[c] = static_cast<int32_t>(minimum);
      boxExtent[c] = extent;
    }
    if (extent == 0) continue;
    const auto decode = (extentAndMode & 1) != 0 ? decodeValues<true> : decodeValues<false>;
    decode(streams[streamOf(c, layout)].take(cluster.vertexCount), streams[kOverflows], topology, extent / 2,
           std::span(values).first(cluster.vertexCount));
    packFields(values.data(), cluster.vertexCount, width, &body.words[body.wordCount]);
    body.wordCount += wordsFor(cluster.vertexCount, width);
  }
  body.cullBounds = boxSphere(boxMinimum, boxExtent, streams[kRanges].varint());
  return true;
}

const Mesh& meshOf(const Asset& asset, uint32_t cluster) {
  return *std::ranges::upper_bound(asset.meshes, cluster, {}, [](const Mesh& mesh) { return mesh.clusters.end(); });
}

bool isBaked(const Asset& asset, const Cluster& cluster) {
  return asset.materials[cluster.material].standsFor != kNone;
}

using ClusterHeader = std::array<uint32_t, VGEO_CLUSTER_WORDS>;

ClusterHeader makeHeader(const Asset& asset, const Mesh& mesh, uint32_t index, const Sphere& bounds, uint32_t toBody) {
  const Cluster& cluster = asset.clusters[index];
  const VertexFormat& format = mesh.format;
  const float step = std::ldexp(1.F, mesh.gridExponent);
  const bool baked = isBaked(asset, cluster);
  const bool loose = cluster.producer != kNone && asset.groups[cluster.producer].bound == Bound::Loose;
  const uint32_t flags = (format.tangents ? VGEO_CLUSTER_HAS_TANGENTS : 0) | (baked ? VGEO_CLUSTER_IS_BAKED : 0) |
                         (loose ? VGEO_CLUSTER_IS_LOOSE : 0);
  ClusterHeader header{};
  for (size_t i = 0; i < 3; ++i)
    header[VGEO_CLUSTER_CULL_SPHERE + i] = std::bit_cast<uint32_t>(bounds.centre[i] * step);
  header[VGEO_CLUSTER_CULL_SPHERE + 3] = std::bit_cast<uint32_t>(bounds.radius * step);
  header[VGEO_CLUSTER_COUNTS] =
      cluster.triangleCount | cluster.vertexCount << 8 | channelLayout(format, baked).count << 16 | flags << 24;
  header[VGEO_CLUSTER_BODY] = toBody;
  header[VGEO_CLUSTER_MATERIAL] = cluster.material;
  header[VGEO_CLUSTER_PRODUCER] = cluster.producer;
  header[VGEO_CLUSTER_GROUP] = cluster.group;
  header[VGEO_CLUSTER_INDEX] = index;
  header[VGEO_CLUSTER_GRID_STEP] = std::bit_cast<uint32_t>(step);
  header[VGEO_CLUSTER_FORMAT] = format.normalBits | format.colourBits << 8 | format.uvSets << 16 |
                                format.colourSets << 20 | asset.groups[cluster.group].level << 24;
  return header;
}

/// The streams lie in a buffer of the calling thread's, until its next call.
bool decompressStreams(std::span<const uint8_t> blob, Cursors& streams) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  thread_local std::vector<uint8_t> buffer(kMaxStreamBytes);
  const size_t size = ZSTD_decompressDCtx(context.get(), buffer.data(), buffer.size(), blob.data(), blob.size());
  StreamSizes sizes{};
  if (ZSTD_isError(size) != 0 || size < sizeof sizes) return false;
  std::memcpy(sizes.data(), buffer.data(), sizeof sizes);
  size_t at = sizeof sizes;
  for (size_t s = 0; s < kStreamCount; ++s) {
    if (sizes[s] > size - at) return false;
    streams[s] = {buffer.data() + at, buffer.data() + at + sizes[s]};
    at += sizes[s];
  }
  return at == size;
}

Error corrupt(std::string message) { return {ErrorCode::Corrupt, std::move(message)}; }

}  // namespace

Status decodePageBlob(const Asset& asset, std::span<const uint32_t> clusters, std::span<const uint8_t> blob,
                      std::span<uint32_t> words) {
  Cursors streams;
  if (!decompressStreams(blob, streams)) return corrupt("its streams don't decompress");

  Body body;
  auto used = static_cast<uint32_t>(clusters.size() * VGEO_CLUSTER_WORDS);
  for (uint32_t slot = 0; slot < clusters.size(); ++slot) {
    const Cluster& cluster = asset.clusters[clusters[slot]];
    const Mesh& mesh = meshOf(asset, clusters[slot]);
    if (!decodeBody(cluster, channelLayout(mesh.format, isBaked(asset, cluster)), streams, body)) {
      return corrupt("the triangles of cluster " + std::to_string(clusters[slot]) + " don't decode");
    }
    if (used + body.wordCount > words.size()) return corrupt("it decodes to more than its stated size");
    const uint32_t headerAt = slot * VGEO_CLUSTER_WORDS;
    std::ranges::copy(makeHeader(asset, mesh, clusters[slot], body.cullBounds, used - headerAt), &words[headerAt]);
    std::copy_n(body.words.begin(), body.wordCount, &words[used]);
    used += body.wordCount;
  }
  if (std::ranges::any_of(streams, [](const Cursor& stream) { return stream.overrun || stream.at != stream.end; })) {
    return corrupt("its streams are not as long as its clusters");
  }
  if (decodedPageBytes(used * 4) != words.size_bytes()) return corrupt("it doesn't decode to its stated size");
  std::ranges::fill(words.subspan(used), 0);
  return {};
}

}  // namespace vgeo
