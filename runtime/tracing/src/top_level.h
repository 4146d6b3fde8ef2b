// The top-level instances, which the GPU writes, and the structure over them.
#pragma once

#include <vgeo/tracing_layout.h>

#include "pipelines.h"
#include "structures.h"

namespace vgeo {

/// What a frame's passes found.
struct TracingFeedback {
  uint64_t frame = 0;
  VgeoTracing figures{};
  std::span<const float> pxPerMetre;  ///< It lasts until the next upload.

  /// At the threshold that was asked for.
  [[nodiscard]] uint32_t neededExtras() const {
    return (figures.overflowedTries & 1) != 0 ? kNone : figures.extrasByTry[0];
  }
};

class TopLevel {
 public:
  TopLevel(Context& context, const Pipelines& pipelines, const Structures& structures)
      : context_(context), pipelines_(pipelines), structures_(structures), readbacks_(context.options.framesInFlight) {}
  Status open();

  /// The newest of the frames up to `lastEnded`, if it is new.
  std::optional<TracingFeedback> collect(uint64_t lastEnded);
  /// `tracing` has its tables, its counts and its hit group.
  Status upload(const VgeoView& view, VgeoTracing tracing, uint32_t scaleCount, const TraceSelection& selection,
                Uploader& uploader);
  /// Before the uploads are recorded.
  void clear(VkCommandBuffer cmd) const;
  /// After them.
  void writeInstances(VkCommandBuffer cmd);
  Status build(VkCommandBuffer cmd);

  [[nodiscard]] TopInstances instances() const { return {instances_.handle, instances_.address, instanceCount_}; }
  [[nodiscard]] VkAccelerationStructureKHR structure() const { return structure_.owned.handle; }
  [[nodiscard]] VkDeviceAddress address() const { return header_.address; }

 private:
  struct Readback {
    Buffer buffer;
    uint64_t frame = 0;
    uint32_t scaleCount = 0;
  };

  void dispatch(VkCommandBuffer cmd, const Owned<VkPipeline>& pipeline, uint32_t groups) const;
  Status makeRoom(const VkAccelerationStructureBuildGeometryInfoKHR& build);

  Context& context_;
  const Pipelines& pipelines_;
  const Structures& structures_;
  Owned<VkPipeline> countExtras_;
  Owned<VkPipeline> writeInstances_;
  Owned<VkPipeline> writeExtras_;
  Buffer header_;
  Buffer instances_;
  Buffer records_;
  Buffer jobs_;
  Buffer scales_;
  std::vector<Readback> readbacks_;  ///< By frame in flight.
  uint64_t collectedFrame_ = 0;
  VgeoTracing tracing_{};
  uint32_t givenInstances_ = 0;  ///< Of the host's, from the CPU.
  uint32_t instanceCount_ = 0;
  Buffer memory_;
  Buffer scratch_;
  Structure structure_;
  uint64_t structureBytes_ = 0;
};

}  // namespace vgeo
