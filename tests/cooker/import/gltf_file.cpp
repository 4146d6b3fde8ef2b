#include "cooker/import/gltf_file.h"

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include <nlohmann/json.hpp>

#include "image/bitmap.h"

namespace vgeo::test {
namespace {

using Json = nlohmann::json;

const std::vector<float> kCorners{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
const std::vector<uint32_t> kIndices{0, 1, 2, 0, 2, 3};

}  // namespace

std::string pngOf(uint8_t red, bool hasAlpha) { return bytesOf(encodePng({1, 1, hasAlpha, {red, 0, 0, 128}})); }

GltfFile::GltfFile()
    : json_(std::make_unique<Json>(Json::parse(R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "square", "mesh": 0}], "meshes": [{"primitives": [{}]}]})"))) {
  attribute("POSITION", kCorners, 3).indices(kIndices);
}

GltfFile::~GltfFile() = default;

GltfFile& GltfFile::set(const std::string& place, const std::string& json) {
  (*json_)[Json::json_pointer(place)] = Json::parse(json);
  return *this;
}

GltfFile& GltfFile::remove(const std::string& place) {
  const Json::json_pointer pointer(place);
  json_->at(pointer.parent_pointer()).erase(pointer.back());
  return *this;
}

std::string GltfFile::addView(const std::string& bytes) {
  Json& views = (*json_)["bufferViews"];
  views.push_back({{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", bytes.size()}});
  binary_ += bytes + std::string(-bytes.size() % 4, '\0');
  set("/buffers/0/byteLength", std::to_string(binary_.size()));
  return std::to_string(views.size() - 1);
}

std::string GltfFile::addAccessor(const std::string& bytes, uint32_t componentType, size_t count, uint32_t width,
                                  bool normalised) {
  const std::string type = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : "VEC" + std::to_string(width);
  const int view = std::stoi(addView(bytes));
  Json& accessors = (*json_)["accessors"];
  accessors.push_back({{"bufferView", view}, {"componentType", componentType}, {"count", count}, {"type", type}});
  if (normalised) accessors.back()["normalized"] = true;
  return std::to_string(accessors.size() - 1);
}

GltfFile& GltfFile::textured(const std::string& imageJson) {
  return attribute<float>("TEXCOORD_0", {0, 1, 1, 1, 1, 0, 0, 0}, 2)
      .set("/meshes/0/primitives/0/material", "0")
      .set("/materials/0", R"({"name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})")
      .set("/textures/0/source", "0")
      .set("/images/0", imageJson);
}

GltfFile& GltfFile::compressWithMeshopt(const std::string& extension) {
  const auto replace = [&](int view, std::vector<uint8_t>& stream, size_t size, const char* mode, int count,
                           int stride) {
    stream.resize(size);
    Json stored = (*json_)["bufferViews"][std::stoi(addView(bytesOf(stream)))];
    stored.update({{"mode", mode}, {"count", count}, {"byteStride", stride}});
    (*json_)["bufferViews"][view].update({{"buffer", 1}, {"extensions", {{extension, stored}}}});
  };
  std::vector<uint8_t> stream(meshopt_encodeVertexBufferBound(4, 12));
  replace(0, stream, meshopt_encodeVertexBuffer(stream.data(), stream.size(), kCorners.data(), 4, 12), "ATTRIBUTES", 4,
          12);
  stream.resize(meshopt_encodeIndexBufferBound(6, 4));
  replace(1, stream, meshopt_encodeIndexBuffer(stream.data(), stream.size(), kIndices.data(), 6), "TRIANGLES", 6, 4);
  return set("/buffers/1", R"({"byteLength": 72})").set("/extensionsRequired/0", '"' + extension + '"');
}

GltfFile& GltfFile::compressWithDraco() {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(2);
  const int positions = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  for (uint32_t face = 0; face < 2; ++face) {
    const auto corner = [&](uint32_t c) { return &kCorners[size_t{3} * kIndices[3 * face + c]]; };
    builder.SetAttributeValuesForFace(positions, draco::FaceIndex(face), corner(0), corner(1), corner(2));
  }
  draco::Encoder encoder;
  encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 8);
  draco::EncoderBuffer stream;
  if (!encoder.EncodeMeshToBuffer(*builder.Finalize(), &stream).ok()) throw std::runtime_error("Draco can't encode");
  return set("/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression",
             R"({"attributes": {"POSITION": 0}, "bufferView": )" + addView({stream.data(), stream.size()}) + "}")
      .remove("/accessors/0/bufferView")
      .remove("/accessors/1/bufferView")
      .set("/extensionsRequired/0", R"("KHR_draco_mesh_compression")");
}

std::string GltfFile::json() const { return json_->dump(); }

std::string GltfFile::packGlb(std::string json, const std::string& binary) {
  json.append(-json.size() % 4, ' ');
  const auto word = [](size_t value) { return bytesOf<uint32_t>({static_cast<uint32_t>(value)}); };
  const std::string chunks = word(json.size()) + "JSON" + json + word(binary.size()) + "BIN" + '\0' + binary;
  return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
}

}  // namespace vgeo::test
