// Clusters through the page codec and back, and values through their codes and back.
#include <gtest/gtest.h>
#include <vgeo/asset_writer.h>
#include <vgeo/page_view.h>
#include <vgeo/quantise.h>

#include <numeric>
#include <random>

#include "page_decoder.h"

namespace vgeo {
namespace {

using Random = std::mt19937;
using Corners = std::vector<uint8_t>;
constexpr VertexFormat kEverything{.uvSets = kMaxUvSets, .colourSets = kMaxColourSets, .tangents = true};

struct Plain {
  Corners corners;
  std::vector<int32_t> codes;
  uint32_t vertices = 0;
  bool baked = false;
};

/// Numbers the vertices that are used, and gives each channel random codes of up to `bits` bits.
Plain withCodes(Corners corners, const VertexFormat& format, bool baked, uint32_t bits, Random& random) {
  Corners used = corners;
  std::ranges::sort(used);
  used.erase(std::ranges::unique(used).begin(), used.end());
  for (uint8_t& corner : corners) corner = std::ranges::lower_bound(used, corner) - used.begin();
  const uint32_t channels = channelLayout(format, baked).count;
  Plain plain{corners, std::vector<int32_t>(used.size() * channels), static_cast<uint32_t>(used.size()), baked};
  for (uint32_t c = 0; c < channels; ++c) {
    const uint64_t span = uint64_t{1} << (bits == 32 ? 32 : random() % (bits + 1));
    const uint64_t base = random() % (1 << 20) - (1 << 19);
    for (size_t v = 0; v < used.size(); ++v)
      plain.codes[v * channels + c] = static_cast<int32_t>(base + random() % span);
  }
  return plain;
}

/// Quads with random diagonals and holes. A wrapped one is a closed torus, of at most 8 by 8.
Corners makeGrid(uint32_t across, uint32_t along, bool wrapped, uint32_t holePercent, Random& random) {
  Corners corners;
  const uint32_t rim = wrapped ? 0 : 1;
  for (uint32_t quad = 0; quad < across * along; ++quad) {
    const auto at = [&](uint32_t k) {
      const uint32_t u = quad / along + (k % 4 == 1 || k % 4 == 2 ? 1 : 0);
      const uint32_t v = quad % along + k % 4 / 2;
      return static_cast<uint8_t>(u % (across + rim) * (along + rim) + v % (along + rim));
    };
    const uint32_t diagonal = random() % 2;
    for (const uint32_t k : {diagonal, diagonal + 2}) {
      if (corners.empty() || random() % 100 >= holePercent)
        corners.insert(corners.end(), {at(k), at(k + 1), at(k + 2)});
    }
  }
  return corners;
}

/// With few vertices, it is full of duplicates, repeated corners and edges of many triangles.
Corners makeSoup(uint32_t triangles, uint32_t vertices, Random& random) {
  Corners corners(size_t{3} * triangles);
  for (uint8_t& corner : corners) corner = random() % vertices;
  return corners;
}

/// Sorted, and each from its least corner, since the codec keeps neither order.
std::vector<std::vector<int32_t>> trianglesOf(const Plain& plain) {
  const size_t channels = plain.codes.size() / plain.vertices;
  std::vector<std::vector<int32_t>> triangles;
  for (size_t first = 0; first < plain.corners.size(); first += 3) {
    std::array<std::vector<int32_t>, 3> turns;
    for (size_t k = 0; k < 9; ++k) {
      const int32_t* vertex = &plain.codes[plain.corners[first + (k / 3 + k) % 3] * channels];
      turns[k / 3].insert(turns[k / 3].end(), vertex, vertex + channels);
    }
    triangles.push_back(std::ranges::min(turns));
  }
  std::ranges::sort(triangles);
  return triangles;
}

Plain plainOf(const ClusterView& view, uint32_t channels) {
  Plain plain{.vertices = view.vertexCount()};
  for (uint32_t t = 0; t < view.triangleCount(); ++t) {
    for (const uint32_t corner : view.triangle(t)) plain.corners.push_back(corner);
  }
  for (uint32_t i = 0; i < plain.vertices * channels; ++i) plain.codes.push_back(view.code(i / channels, i % channels));
  return plain;
}

/// The decoded words of one page that holds `clusters`, on a grid of quarter metres.
std::vector<uint32_t> throughPage(const std::vector<Plain>& clusters, const VertexFormat& format) {
  Asset asset{.meshes = {{.gridExponent = -2, .format = format}}, .materials = {{}, {.standsFor = 0}}, .groups = {{}}};
  std::vector<EncodedCluster> encoded;
  encoded.reserve(clusters.size());
  std::vector<const EncodedCluster*> page;
  uint32_t bytes = 0;
  for (const Plain& plain : clusters) {
    page.push_back(&encoded.emplace_back(encodeCluster({format, plain.baked, plain.codes, plain.corners})));
    bytes += encoded.back().decodedBytes;
    asset.clusters.push_back({.material = plain.baked ? 1U : 0U,
                              .triangleCount = static_cast<uint8_t>(plain.corners.size() / 3),
                              .vertexCount = static_cast<uint8_t>(plain.vertices)});
  }
  asset.meshes[0].clusters.count = clusters.size();
  std::vector<uint32_t> numbers(clusters.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<uint32_t> words(decodedPageBytes(bytes) / 4, 0xdeadbeef);
  const Status decoded = decodePageBlob(asset, numbers, encodePage(page), words);
  if (!decoded) throw std::runtime_error(decoded.error().message);
  return words;
}

void expectRoundTrip(const std::vector<Plain>& clusters, const VertexFormat& format) {
  const std::vector<uint32_t> words = throughPage(clusters, format);
  EXPECT_EQ(words.back(), 0);
  for (uint32_t slot = 0; slot < clusters.size(); ++slot) {
    const ClusterView view(words, slot);
    const Plain decoded = plainOf(view, channelLayout(format, clusters[slot].baked).count);
    ASSERT_EQ(decoded.vertices, clusters[slot].vertices);
    ASSERT_TRUE(trianglesOf(decoded) == trianglesOf(clusters[slot])) << "slot " << slot;
    const auto [centre, radius] = view.cullBounds();
    for (uint32_t v = 0; v < decoded.vertices; ++v) {
      const auto offset = [&](size_t axis) { return double{view.position(v)[axis]} - centre[axis]; };
      ASSERT_LE(std::hypot(offset(0), offset(1), offset(2)), radius);
    }
  }
}

TEST(Codec, KeepsChannelsThatFillEveryWidth) {
  Random random(1);
  for (uint32_t width = 1; width <= 32; ++width) {
    SCOPED_TRACE(width);
    std::vector<Plain> clusters;
    for (const uint32_t triangles : {1, 6, 23, 128}) {
      Plain& plain = clusters.emplace_back(withCodes(makeSoup(triangles, 128, random), {}, false, 0, random));
      // Near the top, where a sum of two needs one bit more.
      const auto top = static_cast<uint32_t>((uint64_t{1} << width) - 1);
      for (int32_t& code : plain.codes)
        code = static_cast<int32_t>((random() % 8 == 0 ? 0 : top - random() % 2) - top / 2 - 1);
    }
    expectRoundTrip(clusters, {});
  }
}

TEST(Codec, KeepsIrregularClustersOfEveryFormat) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto upTo = [&](uint32_t most) { return static_cast<uint32_t>(1 + random() % most); };
    const VertexFormat format{.uvSets = static_cast<uint8_t>(seed % (kMaxUvSets + 1)),
                              .colourSets = static_cast<uint8_t>(seed / 2 % (kMaxColourSets + 1)),
                              .tangents = seed % 2 == 1};
    std::vector<Plain> clusters;
    const auto add = [&](const Corners& corners) {
      const bool baked = upTo(2) == 1;
      clusters.push_back(withCodes(corners, format, baked, upTo(31), random));
    };
    add(makeGrid(1 + seed % 8, upTo(8), seed % 3 == 0, seed % 4 * 10, random));
    add(makeSoup(1 + 2 * seed, upTo(12), random));
    add(makeSoup(120 - 2 * seed, upTo(kMaxClusterVertices), random));
    expectRoundTrip(clusters, format);
  }
}

TEST(Codec, KeepsFullClustersWhoseChannelsAre32BitsWide) {
  Random random(1);
  Corners all = makeSoup(kMaxClusterTriangles, kMaxClusterVertices, random);
  std::iota(all.begin(), all.begin() + kMaxClusterVertices, 0);
  Plain full = withCodes(all, kEverything, true, 32, random);
  ASSERT_EQ(full.codes.size(), kMaxClusterVertices * VGEO_MAX_CHANNELS);
  std::fill_n(full.codes.begin(), VGEO_MAX_CHANNELS, INT32_MIN);
  std::fill_n(full.codes.rbegin(), VGEO_MAX_CHANNELS, INT32_MAX);
  const Plain torus = withCodes(makeGrid(8, 8, true, 0, random), kEverything, false, 32, random);
  expectRoundTrip({full, torus, full}, kEverything);
}

TEST(Codec, KeepsCopiesOfOneTriangleAndAFanAroundOneEdge) {
  Random random(1);
  Corners copies;
  Corners fan;
  for (uint8_t t = 0; t < kMaxClusterTriangles; ++t) {
    const uint8_t flip = t % 2;
    copies.insert(copies.end(), {flip, static_cast<uint8_t>(1 - flip), 2});
    fan.insert(fan.end(), {flip, static_cast<uint8_t>(1 - flip), static_cast<uint8_t>(2 + t % 126)});
  }
  expectRoundTrip({withCodes(copies, {}, false, 9, random), withCodes(fan, {}, false, 9, random)}, {});
}

TEST(Codec, KeepsAPageOfTheMostClusters) {
  Random random(1);
  std::vector<Plain> clusters(VGEO_MAX_PAGE_CLUSTERS);
  for (Plain& cluster : clusters) cluster = withCodes({0, 1, 2}, {}, false, random() % 4, random);
  expectRoundTrip(clusters, {});
}

TEST(ClusterView, GivesEachChannelItsMeaning) {
  const VertexFormat format{.uvSets = 2, .colourSets = 1, .tangents = true};
  const Plain point{
      {0, 0, 0}, {4, -8, 1, 0, 511, 511, 0, 1, 16384, -32768, 0, 65536, 255, 0, 510, 255, 255, 0, 51, 0}, 1, true};
  const std::vector<uint32_t> words = throughPage({point}, format);
  const Vertex vertex = ClusterView(words, 0).vertex(0);
  EXPECT_EQ(vertex.position, (Float3{1, -2, 0.25F}));
  EXPECT_EQ(vertex.normal, (Float3{0, 1, 0}));
  EXPECT_EQ(vertex.tangent, (Float4{1, 0, 0, -1}));
  EXPECT_EQ(vertex.uvs[0], (Float2{0.5F, -1}));
  EXPECT_EQ(vertex.uvs[1], (Float2{0, 2}));
  EXPECT_EQ(vertex.colours[0], (Float4{1, 0, 2, 1}));
  EXPECT_EQ(vertex.baked, (Float4{1, 0, 0.2F * 0.2F, 0}));
}

TEST(Quantise, UvsAreWithinHalfAStepNearZeroAndExactBeyond) {
  Random random(1);
  for (int i = 0; i < 4000; ++i) {
    const float value = std::ldexp(static_cast<float>(static_cast<int32_t>(random())), i % 116 - 50);
    const float back = dequantiseUv(quantiseUv(value));
    ASSERT_LE(std::abs(back - value), std::abs(value) < 256 ? 0x1p-16F : 0) << value;
    ASSERT_EQ(quantiseUv(back), quantiseUv(value));
  }
  constexpr float kLargest = std::numeric_limits<float>::max();
  for (const float value : {0.F, 1.F, -1.F, 0.5F, 256.F, -256.F, kLargest, -kLargest}) {
    EXPECT_EQ(dequantiseUv(quantiseUv(value)), value);
  }
}

TEST(Quantise, UvCodesRiseWithTheirValuesAcrossTheChangeOfScale) {
  EXPECT_EQ(quantiseUv(256 - 0x1p-15F) + 1, quantiseUv(256));
  EXPECT_EQ(quantiseUv(std::nextafter(256.F, 0.F)), quantiseUv(256));
  EXPECT_EQ(quantiseUv(256) + 1, quantiseUv(256 + 0x1p-15F));
}

TEST(Quantise, DirectionsStayCloseAndAxesAreExact) {
  Random random(1);
  for (uint32_t bits = 4; bits <= 16; ++bits) {
    const auto through = [&](const Float3& direction) {
      const auto [x, y] = quantiseDirection(direction, bits);
      return dequantiseDirection(x, y, bits);
    };
    for (size_t axis = 0; axis < 6; ++axis) {
      Float3 direction{};
      direction[axis % 3] = axis < 3 ? 1 : -1;
      ASSERT_EQ(through(direction), direction);
    }
    for (int i = 0; i < 300; ++i) {
      Float3 given{};
      for (float& value : given) value = static_cast<float>(static_cast<int32_t>(random()));
      const Float3 back = through(given);
      const auto off = [&](size_t k) { return back[k] - given[k] / std::hypot(given[0], given[1], given[2]); };
      // Half a step in both coordinates moves a direction by up to 2.13 steps, at the middle of a face.
      ASSERT_LE(std::hypot(off(0), off(1), off(2)), 2.2F / static_cast<float>((1 << (bits - 1)) - 1)) << bits;
    }
    EXPECT_EQ(through({0, 0, 0}), (Float3{0, 0, 1}));
    EXPECT_EQ(through({NAN, 0, INFINITY}), (Float3{0, 0, 1}));
  }
}

TEST(Quantise, ColoursKeepEveryByteAndValuesOutsideTheUnitRange) {
  for (const uint32_t bits : {8, 16}) {
    for (int byte = 0; byte < 256; ++byte) {
      const float value = static_cast<float>(byte) / 255;
      ASSERT_EQ(dequantiseColour(quantiseColour(value, bits), bits), value);
    }
    for (const float value : {-3.F, 100.F}) EXPECT_EQ(dequantiseColour(quantiseColour(value, bits), bits), value);
    EXPECT_NEAR(dequantiseColour(quantiseColour(1e30F, bits), bits), 32767, 0.01F);
    EXPECT_NEAR(dequantiseColour(quantiseColour(-1e30F, bits), bits), -32767, 0.01F);
  }
}

TEST(Quantise, BakedColoursAreFineInTheDarkAndClamped) {
  EXPECT_NEAR(dequantiseBaked(quantiseBaked({0.002F, 0, 0, 0}))[0], 0.002F, 0.0002F);
  EXPECT_EQ(dequantiseBaked(quantiseBaked({-1, 1, 7, 0.2F})), (Float4{0, 1, 1, 0.2F}));
}

}  // namespace
}  // namespace vgeo
