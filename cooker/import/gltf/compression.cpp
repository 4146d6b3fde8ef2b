#include "import/gltf/compression.h"

#include <draco/compression/decode.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <meshoptimizer.h>

#include <cstring>

#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo::gltf {
namespace {

// meshoptimizer asserts on a stride that doesn't suit a mode or filter, so each is checked here.
void applyFilter(const Field& filter, std::vector<uint8_t>& bytes, size_t stride) {
  const std::string_view name = filter.text("NONE");
  const size_t count = bytes.size() / stride;
  if (name == "OCTAHEDRAL" && stride <= 8) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (name == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (name == "COLOR" && stride <= 8) {
    meshopt_decodeFilterColor(bytes.data(), count, stride);
  } else if (name == "EXPONENTIAL") {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (name != "NONE") {
    filter.fail("is " + inQuotes(name) + ", which is unknown or doesn't suit a stride of " + std::to_string(stride));
  }
}

struct DracoCounts {
  uint32_t triangles = 0;
  uint32_t points = 0;
};

/// What the stream says that it holds. Draco allocates that much before it finds out whether it is true.
DracoCounts claimedCounts(const Field& extension, draco::DecoderBuffer stream) {
  struct {
    std::array<char, 5> magic;
    uint8_t major, minor, type, method, flagsLow, flagsHigh;
  } header{};
  if (!stream.Decode(&header) || std::string_view(header.magic.data(), header.magic.size()) != "DRACO") {
    extension.fail("holds no Draco data");
  }
  if (header.major != 2 || header.minor != 2) extension.fail("is not of Draco bitstream 2.2, which glTF prescribes");
  stream.set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
  draco::GeometryMetadata metadata;
  bool read = (header.flagsHigh << 8 & METADATA_FLAG_MASK) == 0 ||
              draco::MetadataDecoder().DecodeGeometryMetadata(&stream, &metadata);
  DracoCounts counts;
  if (uint8_t traversal = 0; header.method == draco::MESH_EDGEBREAKER_ENCODING) {
    read = read && stream.Decode(&traversal) && draco::DecodeVarint(&counts.points, &stream) &&
           draco::DecodeVarint(&counts.triangles, &stream);
  } else {
    read = read && draco::DecodeVarint(&counts.triangles, &stream) && draco::DecodeVarint(&counts.points, &stream);
  }
  if (!read) extension.fail("holds damaged Draco data");
  return counts;
}

}  // namespace

std::vector<uint8_t> decodeMeshopt(const Field& extension, std::span<const uint8_t> stored, uint64_t size) {
  constexpr uint64_t kMaxStride = 256;
  const uint64_t stride = extension["byteStride"].whole();
  const uint64_t count = extension["count"].whole();
  if (stride == 0 || stride > kMaxStride || count * stride != size) {
    extension.fail("has a count and a stride that don't make the buffer view's length");
  }
  std::vector<uint8_t> bytes(size);
  if (size == 0) return bytes;
  const std::string_view mode = extension["mode"].text();
  const bool indexStride = stride == 2 || stride == 4;
  int status = 0;
  if (mode == "ATTRIBUTES" && stride % 4 == 0) {
    status = meshopt_decodeVertexBuffer(bytes.data(), count, stride, stored.data(), stored.size());
    if (status == 0) applyFilter(extension["filter"], bytes, stride);
  } else if (mode == "TRIANGLES" && indexStride && count % 3 == 0) {
    status = meshopt_decodeIndexBuffer(bytes.data(), count, stride, stored.data(), stored.size());
  } else if (mode == "INDICES" && indexStride) {
    status = meshopt_decodeIndexSequence(bytes.data(), count, stride, stored.data(), stored.size());
  } else {
    extension["mode"].fail("is " + inQuotes(mode) + ", which is unknown or doesn't suit the count and stride");
  }
  if (status != 0) extension.fail("holds damaged data");
  return bytes;
}

DracoMesh::DracoMesh(Document& document, const Field& extension) : extension_(extension) {
  const std::vector<uint8_t> stored = document.view(extension["bufferView"]).readAll();
  draco::DecoderBuffer stream;
  stream.Init(reinterpret_cast<const char*>(stored.data()), stored.size());
  const DracoCounts counts = claimedCounts(extension, stream);
  checkLimit(extension.place(), counts.triangles, kMaxSourceTriangles, "triangles");
  document.chargeDecoded(extension, (uint64_t{counts.triangles} + counts.points) * 3 * sizeof(float) + stored.size());
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&stream);
  if (!decoded.ok()) extension.fail("holds damaged Draco data (" + decoded.status().error_msg_string() + ')');
  mesh_ = std::move(decoded).value();
}

DracoMesh::~DracoMesh() = default;

Elements DracoMesh::indices() const {
  constexpr size_t kFaceBytes = 3 * sizeof(uint32_t);
  std::vector<uint8_t> bytes(mesh_->num_faces() * kFaceBytes);
  for (uint32_t face = 0; face < mesh_->num_faces(); ++face) {
    const auto& [a, b, c] = mesh_->face(draco::FaceIndex(face));
    const std::array<uint32_t, 3> corners{a.value(), b.value(), c.value()};
    std::memcpy(&bytes[face * kFaceBytes], corners.data(), kFaceBytes);
  }
  return elementsIn(std::move(bytes), Component::Uint32, 1);
}

void DracoMesh::supply(const std::string& name, Accessor& accessor) const {
  const Field id = extension_["attributes"][name];
  if (!id) return;
  const int32_t index = id.whole() <= UINT32_MAX ? mesh_->GetAttributeIdByUniqueId(id.whole()) : -1;
  if (index < 0) id.fail("names an attribute that the Draco data lacks");
  draco::PointAttribute& attribute = *mesh_->attribute(index);
  const uint32_t width = accessor.elements.width;
  if (attribute.num_components() != width) id.fail("has other components than " + accessor.place);
  attribute.set_normalized(accessor.elements.normalised);
  const size_t stride = width * sizeof(float);
  std::vector<uint8_t> bytes(mesh_->num_points() * stride);
  for (uint32_t point = 0; point < mesh_->num_points(); ++point) {
    std::array<float, 4> value{};
    const draco::AttributeValueIndex at = attribute.mapped_index(draco::PointIndex(point));
    if (at.value() >= attribute.size() || !attribute.ConvertValue(at, value.data())) id.fail("holds damaged values");
    std::memcpy(&bytes[point * stride], value.data(), stride);
  }
  accessor = {accessor.place, elementsIn(std::move(bytes), Component::Float, width)};
}

}  // namespace vgeo::gltf
