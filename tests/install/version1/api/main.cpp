// Uses the whole public API as a program written for version 1.0 does. Every later version must build and pass it
// unchanged. It takes a model of one closed mesh, and a folder to write to.
#include <vgeo/checksum.h>
#include <vgeo/cook.h>
#include <vgeo/cut_mesh.h>
#include <vgeo/files.h>
#include <vgeo/gpu_layout.h>
#include <vgeo/quantise.h>
#include <vgeo/scene.h>
#include <vgeo/validate.h>
#include <vgeo/version.h>

#include <cstring>
#include <iostream>
#include <source_location>

#include "host.h"

static_assert(VGEO_VERSION_MAJOR == 1);

namespace {

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) throw std::runtime_error("the expectation in line " + std::to_string(where.line()) + " fails");
}

/// An asset inside a larger file.
class PakSource : public vgeo::ByteSource {
 public:
  explicit PakSource(std::span<const uint8_t> bytes) : bytes_(bytes) {}
  [[nodiscard]] std::string name() const override { return "pak"; }
  [[nodiscard]] uint64_t size() const override { return bytes_.size(); }
  vgeo::Status read(uint64_t offset, std::span<uint8_t> out) const override {
    std::memcpy(out.data(), bytes_.subspan(offset).data(), out.size());
    return {};
  }

 private:
  std::span<const uint8_t> bytes_;
};

class FullAllocator : public vgeo::BufferAllocator {
 public:
  vgeo::Result<vgeo::AllocatedBuffer> allocate(const VkBufferCreateInfo&, vgeo::MemoryKind) override {
    return vgeo::Error{vgeo::ErrorCode::OutOfMemory, "the engine has no memory left"};
  }
  void free(const vgeo::AllocatedBuffer&) override {}
};

void useCooker(const std::filesystem::path& model, const std::filesystem::path& out) {
  const vgeo::CookSettings settings{.precisionMetres = 1e-4,
                                    .lockBorder = false,
                                    .foliage = true,
                                    .joinPlants = true,
                                    .merge = true,
                                    .embedImages = true,
                                    .includeNodes = {"*"},
                                    .excludeNodes = {},
                                    .materials = {{.pattern = "*", .doubleSided = true}}};
  double progress = 0;
  const auto note = [&](std::string_view, double fraction) { return (progress = fraction) >= 0; };
  const vgeo::CookedAsset cooked = check(vgeo::cookFile(model, settings, {.threads = 2, .progress = note}));
  expect(progress > 0 && cooked.warnings.empty() && cooked.dependencies.at(0) == model);
  check(vgeo::writeFileAtomically(out, cooked.bytes));
  check(vgeo::AssetReader::open(std::make_shared<PakSource>(cooked.bytes)));
  expect(vgeo::checksum(check(vgeo::readFile(out))) == vgeo::checksum(cooked.bytes));
  expect(vgeo::cookFile(model, {}, {.progress = [](auto, auto) { return false; }}).error().code ==
         vgeo::ErrorCode::Cancelled);
  expect(!vgeo::cookerVersion().empty());
}

void useFormat(const vgeo::AssetReader& reader) {
  const vgeo::Asset& asset = reader.asset();
  check(vgeo::validateTables(asset));
  expect(reader.formatVersion() == vgeo::kFormatVersion && asset.materials.at(0).doubleSided);
  expect(vgeo::encloses(asset.meshes[0].lodBounds, asset.groups[0].lodBounds));
  expect(vgeo::pagesOf(asset, asset.groups.back()).first == 0 && vgeo::ownError(asset, asset.clusters[0]) == 0);

  std::vector<uint8_t> bytes(reader.source().size());
  check(reader.source().read(0, bytes));
  const auto copy = vgeo::makeMemorySource("copy", bytes);
  expect(copy->size() == reader.source().size() && check(vgeo::AssetReader::open(copy)).asset() == asset);

  std::vector<uint32_t> words(asset.pages[0].decodedBytes / 4);
  check(reader.decodePage(0, check(reader.readBlob(asset.pages[0].blob)), words));
  expect(words == check(reader.readPage(0)) && reader.slotOf(reader.clustersOf(0).front()) == 0);
  const vgeo::ClusterView cluster(words, 0);
  const uint32_t corner = cluster.triangle(cluster.triangleCount() - 1)[0];
  expect(corner < cluster.vertexCount() && vgeo::encloses(cluster.cullBounds(), {cluster.position(corner), 0}));
  const vgeo::VertexFormat& format = asset.meshes[0].format;
  expect(cluster.vertex(corner).uvs[0][0] ==
         vgeo::dequantiseUv(cluster.code(corner, vgeo::channelLayout(format, false).uv)));
}

void useCodes() {
  const auto [x, y] = vgeo::quantiseDirection({0, 1, 0}, 10);
  expect(vgeo::dequantiseDirection(x, y, 10) == vgeo::Float3{0, 1, 0});
  expect(vgeo::dequantiseUv(vgeo::quantiseUv(0.25F)) == 0.25F);
  expect(vgeo::dequantiseColour(vgeo::quantiseColour(1, 8), 8) == 1);
  expect(vgeo::dequantiseBaked(vgeo::quantiseBaked({0, 1, 0, 1})) == vgeo::Float4{0, 1, 0, 1});
}

void useCut(const vgeo::AssetReader& reader) {
  const vgeo::Asset& asset = reader.asset();
  const vgeo::Transform& placed = asset.placements.at(0).transform;
  const vgeo::Cut coarse = vgeo::selectCut(asset, 0, vgeo::makeErrorView(placed), 0.02F);
  expect(vgeo::findHoles(asset, 0, coarse).empty() && vgeo::findOverlaps(asset, 0, coarse).empty());
  expect(check(vgeo::readCutMesh(reader, coarse)).indices.size() == 3 * vgeo::countTriangles(asset, coarse));
  size_t visited = 0;
  check(vgeo::visitClusters(reader, coarse, [&](uint32_t, const vgeo::ClusterView&) { ++visited; }));
  expect(visited == coarse.size() && vgeo::stretchBound(placed) == 1);

  const vgeo::CutView far = vgeo::makeCutView(asset.meshes[0], placed, {.eye = {0, 0, 1e6}, .projScale = 500});
  const vgeo::Band band{.thresholdPx = 1, .blend = 2};
  expect(vgeo::blendStep(vgeo::projectErrorPx(far, asset.groups[0].lodBounds, asset.groups[0].error), band) == 0);
  expect(vgeo::selectBlendCut(asset, 0, far, band).at(0).endStep == vgeo::kBlendSteps);
  expect(vgeo::guaranteedRange(asset, 0, far, band) == vgeo::instanceRange(asset, 0, far, band));
}

void useStreamer(const std::filesystem::path& file) {
  const vgeo::JobSystem atOnce = [](const std::function<void()>& job) { job(); };
  vgeo::Streamer streamer = check(vgeo::Streamer::create({.poolBytes = 4 << 20, .framesInFlight = 1, .jobs = atOnce}));
  const vgeo::AssetId first = check(streamer.load(check(vgeo::openFileSource(file))));
  const vgeo::AssetId second = streamer.loadAsync([&] { return vgeo::openFileSource(file); });
  streamer.waitForReads();
  expect(streamer.update().ready.size() == 2);
  streamer.unload(second);
  streamer.want(first, 0, 1);
  streamer.wantSlot(0, 1);
  expect(!streamer.update().uploads.empty() && streamer.residentGroups(first)[0] != 0);
  expect(vgeo::firstWholeLevel(streamer.reader(first)->asset(), 0, streamer.residentGroups(first)) > 0);
  expect(streamer.state(second) == vgeo::AssetState::Unloaded && streamer.stats().residentBytes > 0);
}

/// One instance is left to be seen.
void useAssetsAndInstances(vgeo::Scene& scene, const std::filesystem::path& file) {
  const vgeo::AssetId asset = check(scene.load(file));
  scene.unload(check(scene.load(check(vgeo::openFileSource(file)))));
  scene.unload(scene.loadAsync(check(vgeo::openFileSource(file))));
  expect(scene.state(asset) == vgeo::AssetState::Opened && scene.reader(asset) != nullptr);
  check(scene.bindMaterial(asset, 0, {.bucket = 1, .id = 7, .occludes = true}));
  check(scene.setDrawDistance(asset, 0, 100));

  const vgeo::InstanceId seen = check(scene.place(asset, {}, {.mesh = 0, .user = 1, .mask = 1, .paddingMetres = 0.1F}));
  check(scene.move(seen, {{{{1, 0, 0, 0.1}, {0, 1, 0, 0}, {0, 0, 1, 0}}}}));
  scene.setUser(seen, 2);
  scene.setHidden(check(scene.place(asset, {})), true);
  scene.setMask(check(scene.place(asset, {})), 2);
  scene.remove(check(scene.place(asset, {})));
}

void useRuntime(const std::filesystem::path& file) {
  Host host;
  FullAllocator full;
  const auto starved =
      vgeo::Scene::create({.physicalDevice = host.physicalDevice, .device = host.device, .allocator = &full});
  expect(!starved && starved.error().code == vgeo::ErrorCode::OutOfMemory);
  vgeo::Scene scene = check(vgeo::Scene::create({.physicalDevice = host.physicalDevice,
                                                 .device = host.device,
                                                 .features = host.features,
                                                 .queueFamily = host.queueFamily,
                                                 .framesInFlight = kFramesInFlight,
                                                 .poolBytes = 8 << 20,
                                                 .uploadBytesPerFrame = 1 << 20,
                                                 .bucketCount = 2,
                                                 .workerThreads = 0,
                                                 .instance = host.instance,
                                                 .getInstanceProcAddr = vkGetInstanceProcAddr}));
  useAssetsAndInstances(scene, file);
  const vgeo::AssetId missing = scene.loadAsync(file / "missing");
  const vgeo::ViewId view =
      check(scene.addView({.path = vgeo::Path::ComputeDepth, .maxTriangles = 1 << 16, .maxClusters = 1024}));
  const vgeo::ViewId unselected = check(scene.addView({.maxTriangles = 1024, .maxClusters = 128}));
  check(scene.setRasterShader(0, {}));
  const vgeo::Camera camera = vgeo::makeCamera({.eye = {0, 1, 5}, .target = {0, 0, 0}, .widthPx = 64, .heightPx = 48});
  expect(scene.address(view) != 0 && !vgeo::cutCameraOf(camera).orthographic);
  const Image depth = host.makeImage({64, 48}, kDepthFormat, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  const Buffer cut = host.makeReadbackBuffer(sizeof(vgeo::VgeoVisible));

  for (int frame = 0; frame < 3; ++frame) {
    VkCommandBuffer cmd = host.beginFrame();
    check(scene.beginFrame(cmd));
    check(scene.select(cmd, view,
                       {.camera = camera, .thresholdPx = 1, .blend = 1, .mask = 1, .occlusion = vgeo::Occlusion::On}));
    check(scene.rasterise(cmd, view));
    changeLayout(cmd, depth, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
    check(scene.exportDepth(cmd, view, depth.view, kDepthFormat));
    scene.draw(cmd, unselected, 0, vgeo::Variant::Plain);  // It records nothing. samples/embed really draws.
    scene.copyCut(cmd, view, cut.buffer, 1);
    scene.endFrame(cmd);
    host.submit();
    host.waitIdle();
    scene.catchUp();
  }
  vgeo::VgeoVisible visible{};
  std::memcpy(&visible, cut.bytes.data(), sizeof visible);
  expect(visible.materialId == 7 && scene.stats(view).instances == 1 && scene.stats(view).triangles > 0);
  expect(scene.stats().instances == 3 && scene.stats().deviceBytes > scene.stats().streaming.poolBytes);
  expect(scene.state(missing) == vgeo::AssetState::Failed && scene.takeErrors().size() == 1);
  scene.removeView(view);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    expect(argc == 3);
    const std::filesystem::path cooked = std::filesystem::path(argv[2]) / "api.vgeo";
    useCooker(argv[1], cooked);
    const vgeo::AssetReader reader = check(vgeo::AssetReader::open(cooked));
    useFormat(reader);
    useCodes();
    useCut(reader);
    useStreamer(cooked);
    useRuntime(cooked);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
