// Writes small FBX files for tests and for the fuzzers' seeds.
#pragma once

#include <string>

namespace vgeo::test {

/// A text FBX. It starts with geometry 1, the triangle (0, 0, 0), (100, 0, 0), (0, 0, 200), and no node.
struct FbxFile {
  std::string settings;
  std::string objects = R"(Geometry: 1, "Geometry::wedge", "Mesh" {
    Vertices: *9 { a: 0,0,0,100,0,0,0,0,200 }
    PolygonVertexIndex: *3 { a: 0,1,-3 }
    LayerElementUV: 0 {
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *6 { a: 0,0,1,0,0,0.25 }
    }
    LayerElementMaterial: 0 {
      MappingInformationType: "AllSame"
      ReferenceInformationType: "IndexToDirect"
      Materials: *1 { a: 0 }
    }
    Layer: 0 {
      LayerElement: { Type: "LayerElementUV"
        TypedIndex: 0 }
      LayerElement: { Type: "LayerElementMaterial"
        TypedIndex: 0 }
    }
  }
  )";
  std::string connections;

  void connect(int member, int owner, const std::string& property = "") {
    connections += (property.empty() ? "C: \"OO\"," : "C: \"OP\",") + std::to_string(member) + ',' +
                   std::to_string(owner) + (property.empty() ? "\n" : ", \"" + property + "\"\n");
  }

  /// `body` is what stands between the braces.
  void add(const std::string& kind, int id, const std::string& name, const std::string& type, const std::string& body) {
    objects +=
        kind + ": " + std::to_string(id) + ", \"" + kind + "::" + name + "\", \"" + type + "\" {\n" + body + "\n}\n";
  }

  void addNode(int id, const std::string& name, int parent = 0, bool hasMesh = true,
               const std::string& properties = "") {
    add("Model", id, name, hasMesh ? "Mesh" : "Null", "Version: 232\nProperties70: {\n" + properties + "\n}");
    connect(id, parent);
    if (hasMesh) connect(1, id);
  }

  void addMaterial(int id, const std::string& name, int node, const std::string& properties = "") {
    add("Material", id, name, "", "ShadingModel: \"phong\"\nProperties70: {\n" + properties + "\n}");
    connect(id, node);
  }

  void addTexture(int id, const std::string& path, int material, const std::string& slot = "DiffuseColor",
                  const std::string& properties = "") {
    add("Texture", id, "map", "", "RelativeFilename: \"" + path + "\"\nProperties70: {\n" + properties + "\n}");
    connect(id, material, slot);
  }

  [[nodiscard]] std::string text() const {
    return "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: {\nProperties70: "
           "{\n" +
           settings + "\n}\n}\nObjects: {\n" + objects + "}\nConnections: {\n" + connections + "}\n";
  }
};

/// The start of a binary FBX: `depth` records, each within the last and each with the one value `value`.
inline std::string binaryFbx(const std::string& value, size_t depth) {
  const auto word = [](size_t number) { return std::string(reinterpret_cast<const char*>(&number), 4); };
  constexpr size_t kEndBytes = 13;
  std::string file = std::string("Kaydara FBX Binary  \0\x1a\0", 23) + word(7400);
  const size_t deepestEnd = file.size() + depth * (kEndBytes + 1 + value.size());
  for (size_t level = depth; level > 0; --level) {
    file += word(deepestEnd + (level - 1) * kEndBytes) + word(1) + word(value.size()) + "\1A" + value;
  }
  return file.append(depth * kEndBytes, '\0');
}

}  // namespace vgeo::test
