#include "import/gltf/normalise.h"

#include <algorithm>
#include <cmath>

#include "import/gltf/compression.h"
#include "import/gltf/material_reader.h"
#include "import/gltf/nodes.h"
#include "import/input_limits.h"

namespace vgeo {
namespace {

using gltf::Accessor;
using gltf::Field;
using Role = PlainBuffer::Role;
using std::to_string;

enum Mode : uint8_t { kTriangles = 4, kTriangleStrip = 5, kTriangleFan = 6 };
/// What Assimp allocates for a primitive, however small.
constexpr uint64_t kPrimitiveBytes = 4096;

struct Attribute {
  std::string name;
  uint32_t leastWidth = 0;
  uint32_t width = 0;
};

/// The attributes that a cooked mesh can hold. Sets run from 0 to the highest that the primitive has, with no gap.
std::vector<Attribute> keptAttributes(const Field& attributes) {
  std::vector<Attribute> kept{{"POSITION", 3, 3}};
  if (attributes["NORMAL"]) kept.push_back({"NORMAL", 3, 3});
  if (attributes["NORMAL"] && attributes["TANGENT"]) kept.push_back({"TANGENT", 4, 4});
  const auto addSets = [&](const Attribute& kind, uint32_t count) {
    while (count > 0 && !attributes[kind.name + to_string(count - 1)]) --count;
    for (uint32_t set = 0; set < count; ++set)
      kept.push_back({kind.name + to_string(set), kind.leastWidth, kind.width});
  };
  addSets({"TEXCOORD_", 2, 2}, kMaxUvSets);
  addSets({"COLOR_", 3, 4}, kMaxColourSets);
  return kept;
}

/// Adds an item to the inside of a JSON array or object. No text from the model ever goes this way.
void append(std::string& list, const std::string& item) { list += (list.empty() ? "" : ",") + item; }

class Normaliser {
 public:
  Normaliser(const std::shared_ptr<ByteSource>& file, ImportContext& context)
      : context_(context), document_(file, context.files), materials_(document_, context) {}

  PlainGltf run() {
    NodeSelection selection = selectNodes(gltf::readNodes(document_, context_.log), context_.settings, context_.log);
    plain_.scene.placements = std::move(selection.placements);
    for (const uint32_t index : selection.meshes) addMesh(document_["meshes"].element(index));
    if (document_["animations"].size() > 0) context_.log.note("skipped the animations");
    plain_.scene.materials = materials_.materials();
    plain_.json = writeJson();
    return std::move(plain_);
  }

 private:
  void addMesh(const Field& mesh) {
    plain_.scene.meshes.push_back({std::string(mesh["name"].text())});
    const std::string label(mesh["name"].text(mesh.place()));
    const Field primitives = mesh["primitives"];
    for (size_t i = 0; i < primitives.size(); ++i) {
      const Field primitive = primitives.element(i);
      const Field attributes = primitive["attributes"];
      const uint64_t mode = primitive["mode"].whole(kTriangles);
      if (mode > kTriangleFan) primitive["mode"].fail("is " + to_string(mode) + ", which glTF doesn't define");
      if (mode < kTriangles) context_.log.note(kSkippedPointsAndLines, label);
      if (!attributes["POSITION"]) context_.log.note("skipped primitives without positions in {}", label);
      if (mode < kTriangles || !attributes["POSITION"]) continue;
      if (attributes["JOINTS_0"] || primitive["targets"].size() > 0) context_.log.warn(kRestPose, label);
      if (attributes["TEXCOORD_" + to_string(kMaxUvSets)] || attributes["COLOR_" + to_string(kMaxColourSets)]) {
        context_.log.warn(kTooManySets, label);
      }
      for (const std::string& name : attributes.keys()) {
        if (name.starts_with('_')) context_.log.note("skipped custom attributes: {}", name);
      }
      addPrimitive(primitive, static_cast<Mode>(mode));
    }
  }

  void addPrimitive(const Field& primitive, Mode mode) {
    document_.chargeDecoded(primitive, kPrimitiveBytes);
    std::optional<gltf::DracoMesh> draco;
    if (const Field extension = primitive.extension("KHR_draco_mesh_compression")) draco.emplace(document_, extension);
    std::vector<std::pair<Attribute, Accessor>> attributes = openAttributes(primitive["attributes"], draco);
    const uint64_t vertices = attributes.front().second.count();
    std::optional<Accessor> indices;
    if (draco) {
      indices = {primitive.place(), draco->indices()};
      mode = kTriangles;
    } else if (primitive["indices"]) {
      indices = gltf::openIndices(document_, primitive["indices"]);
    }
    const uint64_t corners = indices ? indices->count() : vertices;
    if (corners == 0) return;
    if (vertices == 0) primitive.fail("has indices but no vertices");
    if (mode == kTriangles ? corners % 3 != 0 : corners < 3) {
      primitive.fail("has " + to_string(corners) + " corners, which don't make whole triangles");
    }
    const uint64_t triangles = mode == kTriangles ? corners / 3 : corners - 2;
    checkLimit("the model, with " + primitive.place() + ',', triangles_ += triangles, kMaxSourceTriangles, "triangles");
    document_.chargeDecoded(primitive, triangles * 3 * sizeof(uint32_t));

    std::string attributeList;
    for (auto& [attribute, accessor] : attributes) {
      const Field reference = primitive["attributes"][attribute.name];
      const Role role = attribute.name == "POSITION" ? Role::Positions : Role::Attribute;
      const size_t buffer = addBuffer({std::move(accessor), role, attribute.width}, reference, corners, !draco);
      append(attributeList, '"' + attribute.name + "\":" + to_string(buffer));
    }
    std::string text = R"({"attributes":{)" + attributeList + R"(},"mode":)" + to_string(mode);
    if (indices) {
      const PlainBuffer buffer{*indices, Role::Indices, 1, vertices};
      text += R"(,"indices":)" + to_string(addBuffer(buffer, primitive["indices"], corners, false));
    }
    append(meshList_, R"({"name":")" + to_string(plain_.primitives.size()) + R"(","primitives":[)" + text + "}]}");
    const auto mesh = static_cast<uint32_t>(plain_.scene.meshes.size() - 1);
    plain_.primitives.push_back({mesh, materials_.indexOf(primitive["material"])});
  }

  std::vector<std::pair<Attribute, Accessor>> openAttributes(const Field& attributes,
                                                             const std::optional<gltf::DracoMesh>& draco) {
    std::vector<std::pair<Attribute, Accessor>> opened;
    for (const Attribute& attribute : keptAttributes(attributes)) {
      const Field reference = attributes[attribute.name];
      Accessor accessor;
      if (reference) {
        accessor = gltf::openAccessor(document_, reference, attribute.leastWidth, attribute.width);
        if (draco) draco->supply(attribute.name, accessor);
      } else {
        accessor.elements.count = opened.front().second.count();  // A gap in the sets: all ones.
      }
      if (!opened.empty() && accessor.count() != opened.front().second.count()) {
        reference.fail("has " + to_string(accessor.count()) + " elements, and POSITION has " +
                       to_string(opened.front().second.count()));
      }
      opened.emplace_back(attribute, std::move(accessor));
    }
    return opened;
  }

  /// Primitives often share one large vertex array. It is read once, and Assimp copies out what each one uses.
  size_t addBuffer(PlainBuffer buffer, const Field& reference, uint64_t corners, bool shareable) {
    if (shareable && reference) {
      const auto [known, isNew] = shared_.try_emplace({reference.whole(), buffer.width}, plain_.buffers.size());
      if (!isNew) {
        document_.chargeDecoded(reference, std::min(corners, buffer.accessor.count()) * buffer.width * sizeof(float));
        return known->second;
      }
    }
    document_.chargeDecoded(reference, buffer.size());
    plain_.buffers.push_back(std::move(buffer));
    return plain_.buffers.size() - 1;
  }

  [[nodiscard]] std::string writeJson() const {
    std::string buffers;
    std::string views;
    std::string accessors;
    for (size_t i = 0; i < plain_.buffers.size(); ++i) {
      const PlainBuffer& buffer = plain_.buffers[i];
      const std::string length = R"("byteLength":)" + to_string(buffer.size());
      const std::string type = buffer.role == Role::Indices ? R"(5125,"type":"SCALAR")"
                                                            : R"(5126,"type":"VEC)" + to_string(buffer.width) + '"';
      append(buffers, R"({"uri":")" + to_string(i) + "\"," + length + '}');
      append(views, R"({"buffer":)" + to_string(i) + ',' + length + '}');
      append(accessors, R"({"bufferView":)" + to_string(i) + R"(,"count":)" + to_string(buffer.accessor.count()) +
                            R"(,"componentType":)" + type + '}');
    }
    std::string nodes;
    std::string roots;
    for (size_t i = 0; i < plain_.primitives.size(); ++i) {
      append(nodes, R"({"mesh":)" + to_string(i) + '}');
      append(roots, to_string(i));
    }
    return R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[)" + roots + R"(]}],"nodes":[)" + nodes +
           R"(],"meshes":[)" + meshList_ + R"(],"accessors":[)" + accessors + R"(],"bufferViews":[)" + views +
           R"(],"buffers":[)" + buffers + "]}";
  }

  ImportContext& context_;
  gltf::Document document_;
  gltf::MaterialReader materials_;
  PlainGltf plain_;
  std::string meshList_;
  std::map<std::pair<uint64_t, uint32_t>, size_t> shared_;  ///< Buffers by the model's accessor and their width.
  uint64_t triangles_ = 0;
};

}  // namespace

void PlainBuffer::read(std::span<uint8_t> out) const {
  if (role == Role::Indices) {
    accessor.readIndices(vertexCount, {reinterpret_cast<uint32_t*>(out.data()), accessor.count()});
    return;
  }
  const std::span values(reinterpret_cast<float*>(out.data()), accessor.count() * width);
  accessor.readFloats(width, values);
  if (role != Role::Positions) return;
  const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
  if (bad == values.end()) return;
  throw CookError(accessor.place + " has a position that is NaN or infinite, at vertex " +
                  to_string((bad - values.begin()) / width) + "; delete that vertex, or move it");
}

PlainGltf normaliseGltf(const std::shared_ptr<ByteSource>& file, ImportContext& context) {
  return Normaliser(file, context).run();
}

}  // namespace vgeo
