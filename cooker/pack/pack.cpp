#include "pack/pack.h"

#include <vgeo/checksum.h>
#include <vgeo/validate.h>

#include <set>

#include "geometry/parallel.h"
#include "pack/mesh_tables.h"
#include "pack/paging.h"
#include "scene/cook_error.h"

namespace vgeo {
namespace {

/// Source materials keep the scene's numbers. The stand-ins in use follow them.
void numberMaterials(const std::vector<Material>& materials, Asset& asset) {
  std::vector<uint32_t> numbers(materials.size(), kNone);
  std::set<std::string> names;
  const auto add = [&](uint32_t m) {
    Material material = materials[m];
    while (!names.insert(material.name).second) material.name += '\'';
    if (isStandIn(m)) material.standsFor = numbers[material.standsFor];
    numbers[m] = static_cast<uint32_t>(asset.materials.size());
    asset.materials.push_back(std::move(material));
  };
  for (uint32_t m = 0; m < materials.size(); ++m) {
    if (!isStandIn(m)) add(m);
  }
  for (Cluster& cluster : asset.clusters) {
    if (numbers[cluster.material] == kNone) add(cluster.material);
    cluster.material = numbers[cluster.material];
  }
}

std::vector<std::vector<uint8_t>> encodePages(const Asset& asset, std::span<const EncodedCluster* const> geometry) {
  std::vector<std::vector<const EncodedCluster*>> contents(asset.pages.size());
  for (size_t c = 0; c < geometry.size(); ++c) contents[asset.clusters[c].page].push_back(geometry[c]);
  std::vector<std::vector<uint8_t>> blobs(asset.pages.size());
  parallelTasks(blobs.size(), [&](size_t page) { blobs[page] = encodePage(contents[page]); });
  return blobs;
}

}  // namespace

std::vector<uint8_t> packAsset(PackInput input) {
  Asset asset{.placements = std::move(input.placements)};
  std::vector<const EncodedCluster*> geometry;
  for (const MeshDag& dag : input.meshes) appendMesh(dag, asset, geometry);
  numberMaterials(input.materials, asset);
  assignPages(asset, geometry);
  std::vector<std::vector<uint8_t>> blobs = encodePages(asset, geometry);

  for (SourceImage& image : input.images) {
    asset.images.push_back({image.path, image.mimeType, checksum(image.bytes)});
    if (!input.embedImages && !image.insideModel) continue;
    asset.images.back().blob = static_cast<uint32_t>(blobs.size());
    blobs.push_back(std::move(image.bytes));
  }

  // No file leaves the cooker that the reader would refuse.
  asset.blobs.resize(blobs.size());
  if (const Status valid = validateTables(asset); !valid) {
    throw CookError("the cooked tables break a rule of the format (" + valid.error().message + ")");
  }
  return writeAsset(std::move(asset), blobs);
}

}  // namespace vgeo
