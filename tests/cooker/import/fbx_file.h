// Writes small FBX files for tests and for the fuzzers' seeds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

struct BinaryRecord {
  std::string key;
  std::vector<std::string> values;
  std::vector<BinaryRecord> within;

  void appendTo(std::string& file, size_t wordBytes) const {
    const auto word = [&](uint64_t number) { return std::string(reinterpret_cast<const char*>(&number), wordBytes); };
    std::string joined;
    for (const std::string& value : values) joined += value;
    const size_t start = file.size();
    file += word(0) + word(values.size()) + word(joined.size()) + static_cast<char>(key.size()) + key + joined;
    for (const BinaryRecord& record : within) record.appendTo(file, wordBytes);
    if (!within.empty()) file.append(3 * wordBytes + 1, '\0');
    file.replace(start, wordBytes, word(file.size()));
  }
};

/// One triangle at the nodes a, b, c and d, which paint it red, blue, green and blue.
inline std::string paintedBinaryFbx(uint32_t version) {
  const auto raw = [](auto... numbers) {
    return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
  };
  const auto id = [&](int64_t number) { return 'L' + raw(number); };
  const auto text = [&](const std::string& letters) { return 'S' + raw(static_cast<int>(letters.size())) + letters; };
  const auto object = [&](const std::string& kind, int number, const std::string& name,
                          const std::vector<BinaryRecord>& within) {
    return BinaryRecord{kind, {id(number), text(name + std::string("\0\1", 2) + kind), text("Mesh")}, within};
  };
  const BinaryRecord paint{"LayerElementMaterial",
                           {'I' + raw(0)},
                           {{"MappingInformationType", {text("AllSame")}},
                            {"ReferenceInformationType", {text("IndexToDirect")}},
                            {"Materials", {'i' + raw(1, 0, 4, 0)}}}};
  const BinaryRecord layer{"LayerElement", {}, {{"Type", {text(paint.key)}}, {"TypedIndex", {'I' + raw(0)}}}};
  BinaryRecord objects{"Objects"};
  BinaryRecord connections{"Connections"};
  int number = 20;
  for (const char* name : {"red", "blue", "green"})
    objects.within.push_back(object("Material", number++, name, {{"ShadingModel", {text("phong")}}}));
  objects.within.push_back(object("Geometry", 1, "wedge",
                                  {{"Vertices", {'d' + raw(9, 0, 72, 0., 0., 0., 1., 0., 0., 0., 0., 2.)}},
                                   {"PolygonVertexIndex", {'i' + raw(3, 0, 12, 0, 1, -3)}},
                                   paint,
                                   {"Layer", {'I' + raw(0)}, {layer}}}));
  for (int node = 10; node < 14; ++node) {
    const BinaryRecord rank{"P", {text("rank"), text("int"), text("Integer"), text("U"), 'I' + raw(-node)}};
    objects.within.push_back(
        object("Model", node, {"abcd"[node - 10]}, {{"Version", {'I' + raw(232)}}, {"Properties70", {}, {rank}}}));
    for (const auto& [member, owner] : {std::pair(node, 0), {1, node}, {node == 13 ? 21 : node + 10, node}})
      connections.within.push_back({"C", {text("OO"), id(member), id(owner)}});
  }
  const size_t wordBytes = version >= 7500 ? 8 : 4;
  std::string file = std::string("Kaydara FBX Binary  \0\x1a\0", 23) + raw(version);
  const BinaryRecord header{"FBXHeaderExtension", {}, {{"FBXVersion", {'I' + raw(version)}}}};
  for (const BinaryRecord& record : {header, objects, connections}) record.appendTo(file, wordBytes);
  return file.append(3 * wordBytes + 1, '\0');
}

}  // namespace vgeo::test
