#include "plain_draws.h"

#include <vgeo/cut_mesh.h>

namespace vgeo::bench {
namespace {

// clang-format off
constexpr uint32_t kVertex[] =
#include "shaders/plain.vert.inc"
;
constexpr uint32_t kFragment[] =
#include "shaders/plain.frag.inc"
;
// clang-format on

struct Push {
  std::array<float, 16> clipFromRelative;
  Float4 eye;
  VkDeviceAddress positions;
  VkDeviceAddress transforms;
};

/// From mesh space to the world.
std::array<Float4, 3> rowsOf(const Transform& instance, const Transform& placement, const Double3& origin) {
  std::array<Float4, 3> rows{};
  for (size_t r = 0; r < 3; ++r) {
    std::array<double, 4> row{0, 0, 0, instance.rows[r][3]};
    for (size_t c = 0; c < 4; ++c) {
      for (size_t k = 0; k < 3; ++k) row[c] += instance.rows[r][k] * placement.rows[k][c];
    }
    row[3] += row[0] * origin[0] + row[1] * origin[1] + row[2] * origin[2];
    std::ranges::transform(row, rows[r].begin(), [](double value) { return static_cast<float>(value); });
  }
  return rows;
}

}  // namespace

PlainDraws::PlainDraws(const Gpu& gpu, const std::vector<Model>& models, const Field& field, VkExtent2D size)
    : gpu_(gpu),
      colour_(
          makeImage(gpu, size, kColourFormat, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT)),
      depth_(makeImage(gpu, size, kDepthFormat, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)),
      layout_(makePipelineLayout(gpu, VK_SHADER_STAGE_VERTEX_BIT, sizeof(Push))),
      pipeline_(makeGraphicsPipeline(gpu, {kVertex, kFragment, layout_.get()})),
      timer_(gpu, 2) {
  for (uint32_t model = 0; model < models.size(); ++model) {
    std::vector<Transform> instances;
    for (const Field::Item& item : field.items()) {
      if (item.model == model) instances.push_back(item.transform);
    }
    const AssetReader reader = check(AssetReader::open(models[model].source));
    for (uint32_t mesh = 0; mesh < reader.asset().meshes.size(); ++mesh) addMesh(reader, mesh, instances);
  }
}

void PlainDraws::addMesh(const AssetReader& reader, uint32_t mesh, const std::vector<Transform>& instances) {
  const Asset& asset = reader.asset();
  std::vector<std::array<Float4, 3>> transforms;
  for (const Placement& placement : asset.placements) {
    if (placement.mesh != mesh) continue;
    for (const Transform& instance : instances) {
      transforms.push_back(rowsOf(instance, placement.transform, asset.meshes[mesh].origin));
    }
  }
  if (transforms.empty()) return;
  const CutMesh full = check(readCutMesh(reader, selectCut(asset, mesh, makeErrorView({}), 0)));
  batches_.push_back({uploadBuffer(gpu_, std::as_bytes(std::span(full.positions))),
                      uploadBuffer(gpu_, std::as_bytes(std::span(full.indices)), VK_BUFFER_USAGE_INDEX_BUFFER_BIT),
                      uploadBuffer(gpu_, std::as_bytes(std::span(transforms))),
                      static_cast<uint32_t>(full.indices.size()), static_cast<uint32_t>(transforms.size()),
                      std::ranges::any_of(full.materials, [&](uint32_t m) { return asset.materials[m].doubleSided; })});
}

double PlainDraws::render(const Camera& camera) const {
  gpu_.run([&](VkCommandBuffer cmd) {
    timer_.mark(cmd, 0);
    beginRendering(cmd, {&colour_, &depth_, {}, camera.reversedDepth});
    vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_.get());
    const Float4 eye{static_cast<float>(camera.eye[0]), static_cast<float>(camera.eye[1]),
                     static_cast<float>(camera.eye[2]), 0};
    for (const Batch& batch : batches_) {
      const Push push{camera.clipFromRelative, eye, batch.positions.address, batch.transforms.address};
      vkCmdPushConstants(cmd, layout_.get(), VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(push), &push);
      vkCmdSetCullMode(cmd, batch.doubleSided ? VK_CULL_MODE_NONE : VK_CULL_MODE_BACK_BIT);
      vkCmdBindIndexBuffer(cmd, batch.indices.buffer.get(), 0, VK_INDEX_TYPE_UINT32);
      vkCmdDrawIndexed(cmd, batch.indexCount, batch.instanceCount, 0, 0, 0);
    }
    vkCmdEndRendering(cmd);
    timer_.mark(cmd, 1);
    changeLayout(cmd, colour_, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  });
  return timer_.read()[0];
}

Bitmap PlainDraws::readImage() const {
  return {colour_.extent.width, colour_.extent.height, true, downloadImage(gpu_, colour_)};
}

}  // namespace vgeo::bench
