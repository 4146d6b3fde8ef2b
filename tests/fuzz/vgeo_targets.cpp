#include <vgeo/asset_writer.h>
#include <vgeo/checksum.h>
#include <vgeo/cut.h>
#include <vgeo/cut_mesh.h>
#include <vgeo/quantise.h>
#include <zstd.h>

#include <cstring>
#include <random>

#include "fuzz/targets.h"
#include "header.h"
#include "page_decoder.h"
#include "support/random_asset.h"
#include "tables.h"

namespace vgeo::fuzz {
namespace {

using Bytes = std::vector<uint8_t>;

// An input is a list of parts, each after its length, with nothing compressed or checksummed: a mutation of those
// would never get past the check.
std::vector<Bytes> splitParts(std::string_view input) {
  std::vector<Bytes> parts;
  for (uint16_t size = 0; input.size() >= sizeof size;) {
    std::memcpy(&size, input.data(), sizeof size);
    const std::string_view part = input.substr(sizeof size, size);
    parts.emplace_back(part.begin(), part.end());
    input.remove_prefix(sizeof size + part.size());
  }
  return parts;
}

void appendPart(std::string& input, const Bytes& part) {
  require(part.size() <= UINT16_MAX, "a seed's part fits its length");
  input += {static_cast<char>(part.size()), static_cast<char>(part.size() >> 8)};
  input.append(part.begin(), part.end());
}

Bytes compressed(const Bytes& bytes) {
  static const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  Bytes out(ZSTD_compressBound(bytes.size()));
  out.resize(ZSTD_compressCCtx(context.get(), out.data(), out.size(), bytes.data(), bytes.size(), -1));
  return out;
}

Bytes decompressed(const Bytes& bytes) {
  Bytes out(UINT16_MAX);
  out.resize(ZSTD_decompress(out.data(), out.size(), bytes.data(), bytes.size()));
  return out;
}

/// A file of exactly these tables, whose blobs are zeros.
Bytes sealTables(const Bytes& tables, uint64_t blobBytes) {
  const Bytes stored = compressed(tables);
  Header header{kMagic,        kFormatVersion,  0, sizeof header + stored.size() + blobBytes, stored.size(),
                tables.size(), checksum(stored)};
  header.headerChecksum = checksum({reinterpret_cast<const uint8_t*>(&header), offsetof(Header, headerChecksum)});
  Bytes file(header.fileBytes);
  std::memcpy(file.data(), &header, sizeof header);
  std::memcpy(file.data() + sizeof header, stored.data(), stored.size());
  return file;
}

void walkCluster(const ClusterView& view, const Cluster& cluster) {
  require(view.triangleCount() == cluster.triangleCount && view.vertexCount() == cluster.vertexCount,
          "a page agrees with the tables");
  for (uint32_t t = 0; t < view.triangleCount(); ++t) {
    for (const uint32_t corner : view.triangle(t)) require(corner < view.vertexCount(), "corners are in range");
  }
  for (uint32_t v = 0; v < view.vertexCount(); ++v) {
    require(view.vertex(v).position == view.position(v), "a position is a number, however it is read");
  }
}

void walkCuts(const AssetReader& reader, uint32_t mesh, const Transform& transform) {
  const Asset& asset = reader.asset();
  const CutView view = makeCutView(asset.meshes[mesh], transform, {.eye = {3, 1, 2}, .projScale = 500});
  for (const float thresholdPx : {0.F, 20.F, INFINITY}) {
    const Cut cut = selectCut(asset, mesh, view, thresholdPx);
    const bool whole = findHoles(asset, mesh, cut).empty() && findOverlaps(asset, mesh, cut).empty();
    require(whole || thresholdPx != INFINITY, "the root is a whole cut");
    const Band band{thresholdPx, 2};
    for (const BlendedCluster& blended : selectBlendCut(asset, mesh, view, band)) {
      require(blended.cluster < asset.clusters.size() && blended.endStep <= kBlendSteps, "a blended cut is in range");
    }
    const LevelRange range = guaranteedRange(asset, mesh, view, band).value_or(instanceRange(asset, mesh, view, band));
    require(range.clusters.count <= asset.meshes[mesh].clusters.count, "a range lies within its mesh");
    if (const Result<CutMesh> triangles = readCutMesh(reader, cut)) {
      for (const uint32_t index : triangles->indices)
        require(index < triangles->positions.size(), "indices are in range");
    }
  }
}

void walkAsset(const AssetReader& reader) {
  const Asset& asset = reader.asset();
  for (uint32_t page = 0; page < asset.pages.size(); ++page) {
    const Result<std::vector<uint32_t>> words = reader.readPage(page);
    if (!words) continue;
    for (const uint32_t cluster : reader.clustersOf(page)) {
      walkCluster(ClusterView(*words, reader.slotOf(cluster)), asset.clusters[cluster]);
    }
  }
  for (uint32_t mesh = 0; mesh < asset.meshes.size(); ++mesh) walkCuts(reader, mesh, {});
  for (const Placement& placement : asset.placements) walkCuts(reader, placement.mesh, placement.transform);
}

/// The first part is the tables, and the others are the blobs.
bool runReader(std::string_view input) {
  constexpr uint64_t kMostBlobBytes = 1 << 16;
  const auto open = [](Bytes file) { return AssetReader::open(makeMemorySource("fuzz.vgeo", std::move(file))); };
  std::vector<Bytes> parts = splitParts(input);
  if (parts.empty()) return false;
  const Result<Asset> asset = parseTables(parts.front());
  const Blob last = asset && !asset->blobs.empty() ? asset->blobs.back() : Blob{};
  const Result<AssetReader> bare = open(sealTables(parts.front(), std::min(last.offset + last.bytes, kMostBlobBytes)));
  if (!bare) {
    require(bare.error().message.starts_with("fuzz.vgeo: "), "an error names the file");
    return false;
  }
  for (uint32_t blob = 0; blob < asset->blobs.size(); ++blob) static_cast<void>(bare->readBlob(blob));
  parts.erase(parts.begin());
  parts.resize(asset->blobs.size());
  for (Bytes& part : parts) part = compressed(part);
  const Result<AssetReader> reader = open(writeAsset(*asset, parts));
  require(static_cast<bool>(reader), "valid tables stay valid when they are written again");
  walkAsset(*reader);
  return true;
}

std::vector<std::string> readerSeeds() {
  std::vector<std::string> seeds;
  for (const uint32_t sourceClusters : {1, 6, 30}) {
    const auto reader = AssetReader::open(makeMemorySource("seed", test::makeRandomAsset(1, sourceClusters)));
    Asset asset = reader->asset();
    asset.images.push_back({"a.png", "image/png", 0, 0});
    asset.materials.front().baseColourTexture.image = 0;
    asset.materials.push_back({.name = "stand-in", .standsFor = 0});
    asset.placements.push_back({"placed"});
    for (uint32_t blob = 0; blob < asset.blobs.size(); ++blob) asset.blobs[blob] = {blob, 1};
    std::string& seed = seeds.emplace_back();
    appendPart(seed, serialiseTables(asset));
    if (sourceClusters > 1) continue;  // Their pages would draw most mutations away from the tables.
    for (uint32_t blob = 0; blob < asset.blobs.size(); ++blob) appendPart(seed, decompressed(*reader->readBlob(blob)));
  }
  return seeds;
}

/// What the tables would say of a page.
enum PageFact : uint8_t { kUvSets, kColourSets, kTangents, kNormalBits, kSizeLow, kSizeHigh, kFirstCluster };
constexpr size_t kFactsPerCluster = 3;  // Triangles - 1, vertices - 1, and whether it is baked.

Asset assetOfPage(const Bytes& facts) {
  Asset asset{.meshes = {Mesh{}}, .materials = {{}, {.standsFor = 0}}, .groups = {Group{}}};
  asset.meshes[0].format = {.normalBits = static_cast<uint8_t>(4 + facts[kNormalBits] % 13),
                            .uvSets = static_cast<uint8_t>(facts[kUvSets] % (kMaxUvSets + 1)),
                            .colourSets = static_cast<uint8_t>(facts[kColourSets] % (kMaxColourSets + 1)),
                            .tangents = facts[kTangents] % 2 != 0};
  for (size_t at = kFirstCluster; at + kFactsPerCluster <= facts.size(); at += kFactsPerCluster) {
    asset.clusters.push_back({.material = facts[at + 2] % 2U,
                              .triangleCount = static_cast<uint8_t>(facts[at] % kMaxClusterTriangles + 1),
                              .vertexCount = static_cast<uint8_t>(facts[at + 1] % kMaxClusterVertices + 1)});
  }
  asset.meshes[0].clusters.count = static_cast<uint32_t>(asset.clusters.size());
  return asset;
}

/// The first part is the facts, and the others are the streams.
bool runPage(std::string_view input) {
  std::vector<Bytes> parts = splitParts(input);
  parts.resize(1 + EncodedCluster::kStreams);
  const Bytes& facts = parts.front();
  if (facts.size() < kFirstCluster + kFactsPerCluster) return false;
  const Asset asset = assetOfPage(facts);
  std::vector<uint32_t> words(size_t{4} * ((facts[kSizeLow] | facts[kSizeHigh] << 8) % (VGEO_PAGE_BYTES / 16 + 1)));
  if (words.size() <= asset.clusters.size() * VGEO_CLUSTER_WORDS) return false;  // As validateTables demands.
  Bytes streams(EncodedCluster::kStreams * sizeof(uint32_t));
  for (size_t s = 0; s < EncodedCluster::kStreams; ++s) {
    const auto size = static_cast<uint32_t>(parts[1 + s].size());
    std::memcpy(&streams[s * sizeof size], &size, sizeof size);
    streams.insert(streams.end(), parts[1 + s].begin(), parts[1 + s].end());
  }
  std::vector<uint32_t> clusters(asset.clusters.size());
  for (uint32_t c = 0; c < clusters.size(); ++c) clusters[c] = c;
  if (!decodePageBlob(asset, clusters, compressed(streams), words)) return false;
  for (const uint32_t c : clusters) walkCluster(ClusterView(words, c), asset.clusters[c]);
  return true;
}

/// One cluster: a grid of `side` by `side` vertices, whose codes span `bits` bits.
std::string pageSeed(uint8_t side, uint32_t bits, const VertexFormat& format, bool baked) {
  std::mt19937 random(side);
  std::vector<int32_t> codes(size_t{side} * side * channelLayout(format, baked).count);
  for (int32_t& code : codes) code = static_cast<int32_t>(random() >> (32 - bits));
  Bytes corners;
  for (int v = 0; v < side * (side - 1); ++v) {
    if (v % side == side - 1) continue;
    for (const int corner : {0, 1, side + 1, 0, side + 1, int{side}}) corners.push_back(v + corner);
  }
  const EncodedCluster cluster = encodeCluster({format, baked, codes, corners});
  const uint32_t size = decodedPageBytes(cluster.decodedBytes) / 16;
  std::string seed;
  appendPart(seed, {format.uvSets, format.colourSets, format.tangents, 0, uint8_t(size), uint8_t(size >> 8),
                    uint8_t(corners.size() / 3 - 1), uint8_t(side * side - 1), baked});
  auto at = cluster.bytes.begin();
  for (const uint16_t bytes : cluster.streamBytes) {
    appendPart(seed, {at, at + bytes});
    at += bytes;
  }
  return seed;
}

std::vector<std::string> pageSeeds() {
  return {pageSeed(2, 1, {}, false), pageSeed(9, 6, {}, false), pageSeed(4, 12, {.uvSets = 1}, true),
          pageSeed(3, 24, {.uvSets = kMaxUvSets, .colourSets = kMaxColourSets, .tangents = true}, true)};
}

}  // namespace

const Target kReader{"reader", runReader, readerSeeds};
const Target kPage{"page", runPage, pageSeeds};

}  // namespace vgeo::fuzz
