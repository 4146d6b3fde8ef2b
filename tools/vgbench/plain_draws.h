// What an engine without levels of detail does: one instanced draw a mesh, at full detail, with no culling but of back
// faces. It has no textures, so it flatters the baseline.
#pragma once

#include "field.h"
#include "renderer/resources.h"

namespace vgeo::bench {

class PlainDraws {
 public:
  PlainDraws(const Gpu& gpu, const std::vector<Model>& models, const Field& field, VkExtent2D size);

  /// Draws a frame, waits for it, and returns its GPU time in milliseconds.
  [[nodiscard]] double render(const Camera& camera) const;
  [[nodiscard]] Bitmap readImage() const;

 private:
  struct Batch {
    GpuBuffer positions;
    GpuBuffer indices;
    GpuBuffer transforms;
    uint32_t indexCount = 0;
    uint32_t instanceCount = 0;
    bool doubleSided = false;
  };

  void addMesh(const AssetReader& reader, uint32_t mesh, const std::vector<Transform>& instances);

  const Gpu& gpu_;
  GpuImage colour_;
  GpuImage depth_;
  GpuHandle<VkPipelineLayout> layout_;
  GpuHandle<VkPipeline> pipeline_;
  GpuTimer timer_;
  std::vector<Batch> batches_;
};

}  // namespace vgeo::bench
