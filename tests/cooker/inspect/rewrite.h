// Makes files that are wrong in one chosen way, with checksums that hold.
#pragma once

#include <vgeo/asset_reader.h>
#include <vgeo/asset_writer.h>
#include <vgeo/page_view.h>
#include <vgeo/quantise.h>

#include <algorithm>
#include <functional>

#include "support/value_of.h"

namespace vgeo::test {

struct ClusterData {
  uint32_t index = 0;
  uint32_t mesh = 0;
  uint32_t channels = 0;
  std::vector<int32_t> codes;
  std::vector<uint8_t> corners;
};

using ClusterChange = std::function<void(ClusterData&)>;

inline AssetReader open(std::vector<uint8_t> bytes) {
  return valueOf(AssetReader::open(makeMemorySource("bad.vgeo", std::move(bytes))));
}

inline EncodedCluster encodeChanged(const Asset& asset, uint32_t index, const ClusterView& view,
                                    const ClusterChange& change) {
  ClusterData data{.index = index};
  while (index >= asset.meshes[data.mesh].clusters.end()) ++data.mesh;
  const VertexFormat format = asset.meshes[data.mesh].format;
  const bool baked = asset.materials[asset.clusters[index].material].standsFor != kNone;
  data.channels = channelLayout(format, baked).count;
  for (uint32_t i = 0; i < view.vertexCount() * data.channels; ++i) {
    data.codes.push_back(view.code(i / data.channels, i % data.channels));
  }
  for (uint32_t i = 0; i < 3 * view.triangleCount(); ++i) data.corners.push_back(view.triangle(i / 3)[i % 3]);
  change(data);
  return encodeCluster({format, baked, data.codes, data.corners});
}

/// Writes the asset again with other tables, and with `change` applied to every cluster.
inline AssetReader rewrite(const AssetReader& reader, Asset asset, const ClusterChange& change = {}) {
  std::vector<std::vector<uint8_t>> blobs(asset.blobs.size());
  for (uint32_t blob = 0; blob < blobs.size(); ++blob) blobs[blob] = valueOf(reader.readBlob(blob));
  for (uint32_t page = 0; change && page < asset.pages.size(); ++page) {
    const std::vector<uint32_t> words = valueOf(reader.readPage(page));
    std::vector<EncodedCluster> encoded;
    for (const uint32_t cluster : reader.clustersOf(page)) {
      encoded.push_back(encodeChanged(asset, cluster, ClusterView(words, reader.slotOf(cluster)), change));
    }
    std::vector<const EncodedCluster*> pointers;
    uint32_t bytes = 0;
    for (const EncodedCluster& cluster : encoded) {
      pointers.push_back(&cluster);
      bytes += cluster.decodedBytes;
    }
    asset.pages[page].decodedBytes = decodedPageBytes(bytes);
    blobs[asset.pages[page].blob] = encodePage(pointers);
  }
  return open(writeAsset(std::move(asset), blobs));
}

/// The same for one cluster.
inline AssetReader rewrite(const AssetReader& reader, Asset asset, uint32_t victim, const ClusterChange& change) {
  return rewrite(reader, std::move(asset), [&](ClusterData& data) {
    if (data.index == victim) change(data);
  });
}

inline void liftAll(ClusterData& data, int32_t steps) {
  for (size_t y = 1; y < data.codes.size(); y += data.channels) data.codes[y] += steps;
}

inline Asset withErrorsDividedBy(Asset asset, float factor) {
  const auto shrink = [&](float& error) { error = error == kRootError ? error : error / factor; };
  for (Group& group : asset.groups) shrink(group.error);
  for (Node& node : asset.nodes) shrink(node.maxError);
  for (Level& level : asset.levels) {
    for (float* error : {&level.minOwnError, &level.maxOwnError, &level.minParentError, &level.maxParentError})
      shrink(*error);
  }
  return asset;
}

}  // namespace vgeo::test
