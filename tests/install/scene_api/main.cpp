// A procedural tool: cooks a hill from arrays, verifies it, and writes a coarse cut as a .glb.
// It prints the number of that cut's triangles.
#include <vgeo/inspect.h>

#include <cmath>
#include <fstream>
#include <iostream>

namespace {

vgeo::SceneData makeHill() {
  constexpr uint32_t kSide = 40;
  vgeo::MeshData mesh;
  for (uint32_t z = 0; z <= kSide; ++z) {
    for (uint32_t x = 0; x <= kSide; ++x) {
      const float u = static_cast<float>(x) / kSide;
      const float v = static_cast<float>(z) / kSide;
      mesh.positions.push_back({u, 0.2F * std::sin(3 * u) * std::sin(3 * v), v});
      if (x == kSide || z == kSide) continue;
      const uint32_t i = z * (kSide + 1) + x;
      mesh.indices.insert(mesh.indices.end(), {i, i + kSide + 1, i + 1, i + 1, i + kSide + 1, i + kSide + 2});
    }
  }
  return {.name = "hill", .meshes = {mesh}};
}

int fail(const std::string& message) {
  std::cerr << message << '\n';
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return fail("usage: vgeo_scene_api OUT.glb");
  const vgeo::SceneData scene = makeHill();
  auto cooked = vgeo::cookScene(scene);
  if (!cooked) return fail(cooked.error().message);
  const auto reader = vgeo::AssetReader::open(vgeo::makeMemorySource("hill.vgeo", std::move(cooked->bytes)));
  if (!reader) return fail(reader.error().message);

  const auto verdict = vgeo::verifyAgainstScene(*reader, scene);
  if (!verdict) return fail(verdict.error().message);
  if (!verdict->faults.empty()) return fail(verdict->faults[0]);
  if (verdict->measurements.empty()) return fail("nothing was measured");

  const auto coarse = vgeo::extract(*reader, {.errorMetres = 0.01F});
  if (!coarse) return fail(coarse.error().message);
  const auto glb = vgeo::encodeGlb(coarse->scene);
  if (!glb) return fail(glb.error().message);
  std::ofstream(argv[1], std::ios::binary) << std::string(glb->begin(), glb->end());

  vgeo::SceneData broken = scene;
  broken.meshes[0].positions.pop_back();
  const auto refused = vgeo::cookScene(broken);
  if (refused || refused.error().code != vgeo::ErrorCode::InvalidArgument)
    return fail("a broken scene was not refused");

  std::cout << coarse->scene.meshes[0].indices.size() / 3 << '\n';
  return 0;
}
