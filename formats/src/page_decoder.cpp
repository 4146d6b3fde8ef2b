#include "page_decoder.h"

#include <zstd.h>

#include <cstring>
#include <memory>

#include "channel_decoder.h"

namespace vgeo {
namespace {

constexpr uint32_t kMaxBodyWords =
    VGEO_MAX_CHANNELS * (VGEO_CHANNEL_WORDS + kMaxClusterVertices) + kMaxClusterTriangles;

struct Body {
  std::array<uint32_t, kMaxBodyWords + kSpillWords> words;
  uint32_t wordCount = 0;
  Sphere cullBounds;  ///< In grid steps.
};

bool decodeBody(const Cluster& cluster, const ChannelLayout& layout, Cursors& streams, Body& body) {
  Predictors predictors;
  body.wordCount = layout.count * VGEO_CHANNEL_WORDS;
  if (!decodeTriangles(cluster, streams, predictors, &body.words[body.wordCount])) return false;
  body.wordCount += wordsFor(cluster.triangleCount, VGEO_TRIANGLE_BITS);

  std::array<int32_t, 3> boxMinimum{};
  std::array<uint32_t, 3> boxExtent{};
  std::array<CodedChannel, VGEO_MAX_CHANNELS> coded;
  size_t codedCount = 0;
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
    coded[codedCount++] = {streams[streamOf(c, layout)].take(cluster.vertexCount), extent, (extentAndMode & 1) != 0,
                           &body.words[body.wordCount]};
    body.wordCount += wordsFor(cluster.vertexCount, width);
  }
  decodeChannels(std::span(coded).first(codedCount), predictors, cluster.vertexCount, streams[kOverflows]);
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
  const VertexColours colours = asset.materials[cluster.material].vertexColours;
  const uint32_t flags = (format.tangents ? VGEO_CLUSTER_HAS_TANGENTS : 0) | (baked ? VGEO_CLUSTER_IS_BAKED : 0) |
                         (loose ? VGEO_CLUSTER_IS_LOOSE : 0) |
                         (colours == VertexColours::Data ? VGEO_CLUSTER_RGB_IS_DATA : 0) |
                         (colours != VertexColours::Colour ? VGEO_CLUSTER_ALPHA_IS_DATA : 0);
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
  thread_local std::vector<uint8_t> buffer(kMaxStreamBytes + kReadableBytes);
  const size_t size = ZSTD_decompressDCtx(context.get(), buffer.data(), kMaxStreamBytes, blob.data(), blob.size());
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
