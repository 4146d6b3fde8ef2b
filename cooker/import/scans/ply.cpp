#include <algorithm>
#include <cmath>

#include "import/scans/ply_rows.h"
#include "import/scans/readers.h"
#include "scene/input_limits.h"

namespace vgeo {
namespace {

using Names = std::initializer_list<const char*>;
using Column = std::optional<size_t>;

/// The property of the first of `names` that the element has.
Column findColumn(const PlyElement& element, Names names, bool isList = false) {
  for (const char* name : names) {
    const auto found = std::ranges::find(element.properties, name, &PlyProperty::name);
    if (found != element.properties.end() && found->lengthType.has_value() == isList) {
      return found - element.properties.begin();
    }
  }
  return std::nullopt;
}

/// All of them, or none.
std::vector<size_t> findColumns(const PlyElement& element, std::initializer_list<Names> components) {
  std::vector<size_t> columns;
  for (const Names names : components) {
    const Column column = findColumn(element, names);
    if (!column) return {};
    columns.push_back(*column);
  }
  return columns;
}

std::vector<size_t> findColourColumns(const PlyElement& element) {
  std::vector<size_t> columns = findColumns(
      element, {{"red", "diffuse_red", "r"}, {"green", "diffuse_green", "g"}, {"blue", "diffuse_blue", "b"}});
  if (const Column alpha = findColumn(element, {"alpha", "diffuse_alpha"}); alpha && !columns.empty()) {
    columns.push_back(*alpha);
  }
  return columns;
}

/// Whole numbers count to 255, or to 65,535 if they pass that. So do the floats of some programs.
void scaleColours(const PlyElement& element, std::span<const size_t> columns, std::span<glm::vec4> colours) {
  for (size_t first = 0; first < columns.size(); first += 3) {  // The colour, and then its alpha.
    const int end = first == 0 ? 3 : 4;
    float most = 0;
    for (const glm::vec4& colour : colours) {
      for (auto c = static_cast<int>(first); c < end; ++c) most = std::max(most, colour[c]);
    }
    const bool isWhole = element.properties[columns[first]].type.kind != PlyType::Kind::Real;
    const float full = most > 255 ? 65535.F : isWhole || most >= 2 ? 255.F : 1.F;
    for (glm::vec4& colour : colours) {
      for (auto c = static_cast<int>(first); c < end; ++c) colour[c] /= full;
    }
  }
}

class PlyReader {
 public:
  PlyReader(const ByteSource& file, ImportLog& log) : rows_(file), log_(log) {}

  Scan run() {
    const std::vector<PlyElement>& elements = rows_.elements();
    const auto vertices = std::ranges::find(elements, "vertex", &PlyElement::name);
    if (vertices == elements.end()) throw CookError("the PLY header names no vertices");
    vertexCount_ = vertices->count;
    checkLimit("the model", vertexCount_, kMaxScanValues, "vertices");
    scan_.colours.byPosition = !findColourColumns(*vertices).empty();
    addMaterials();
    for (const PlyElement& element : elements) {
      if (&element == &*vertices) {
        readVertices(element);
      } else if (element.name == "face" || element.name == "tristrips") {
        readFaces(element);
      } else {
        for (uint64_t row = 0; row < element.count; ++row) rows_.read(element, row);
        if (element.name == "edge" && element.count > 0) log_.note(kSkippedPointsAndLines, "");
      }
    }
    if (object_.positions.empty()) {
      throw CookError("the file has no triangles; a point cloud must be made into a mesh first");
    }
    if (rows_.hasMore()) log_.warn("the file goes on after all that its header counts, and the rest is left out");
    if (!cornerUvs_.empty()) scan_.uvs = {std::move(cornerUvs_)};
    scan_.objects.push_back(std::move(object_));
    return std::move(scan_);
  }

 private:
  /// One for each texture, and a last one without.
  void addMaterials() {
    const std::vector<std::string>& files = rows_.textureFiles();
    scan_.materials.resize(files.size() + 1);
    for (size_t i = 0; i < files.size(); ++i) {
      scan_.materials[i].colourMap.path = files[i];
      if (files.size() > 1) scan_.materials[i].name = "texture" + std::to_string(i);
    }
  }

  /// The rest of it stays 1.
  [[nodiscard]] glm::vec4 vectorIn(std::span<const size_t> columns) const {
    glm::vec4 vector(1);
    for (size_t c = 0; c < columns.size(); ++c) vector[static_cast<int>(c)] = narrow(rows_.values(columns[c])[0]);
    return vector;
  }

  void readVertices(const PlyElement& element) {
    const std::vector<size_t> position = findColumns(element, {{"x"}, {"y"}, {"z"}});
    const std::vector<size_t> normal = findColumns(element, {{"nx"}, {"ny"}, {"nz"}});
    const std::vector<size_t> uv =
        findColumns(element, {{"u", "s", "texture_u", "texture_s", "tx"}, {"v", "t", "texture_v", "texture_t", "ty"}});
    const std::vector<size_t> colour = findColourColumns(element);
    scan_.normals.byPosition = !normal.empty();
    scan_.uvs.byPosition = !uv.empty();
    for (uint64_t row = 0; row < element.count; ++row) {
      rows_.read(element, row);
      if (position.empty()) continue;
      scan_.positions.emplace_back(rows_.values(position[0])[0], rows_.values(position[1])[0],
                                   rows_.values(position[2])[0]);
      if (!isUsablePosition(scan_.positions.back())) {
        throw CookError("at vertex " + std::to_string(row) + ", " + kUnusablePosition);
      }
      if (!normal.empty()) scan_.normals.values.emplace_back(vectorIn(normal));
      if (!uv.empty()) scan_.uvs.values.emplace_back(vectorIn(uv));
      if (!colour.empty()) scan_.colours.values.push_back(vectorIn(colour));
    }
    if (position.empty()) throw CookError("the PLY header gives the vertices no x, y and z");
    scaleColours(element, colour, scan_.colours.values);
  }

  /// The colours of vertices win over those of faces, which programs that write both leave plain.
  void readFaces(const PlyElement& element) {
    const Column indices = findColumn(element, {"vertex_indices", "vertex_index"}, true);
    if (!indices) {
      if (element.count == 0) return;
      throw CookError("the PLY header gives the faces no list of vertex_indices");
    }
    const Column uvs = findColumn(element, {"texcoord"}, true);
    const Column texture = findColumn(element, {"texnumber"});
    const std::vector<size_t> colour = scan_.colours.byPosition ? std::vector<size_t>() : findColourColumns(element);
    const size_t firstColour = scan_.colours.values.size();
    const bool isStrips = element.name == "tristrips";
    for (row_ = 0; row_ < element.count; ++row_) {
      rows_.read(element, row_);
      const size_t firstCorner = object_.positions.size();
      if (isStrips) {
        addStrips(rows_.values(*indices));
      } else {
        addPolygon(rows_.values(*indices), uvs ? rows_.values(*uvs) : std::span<const double>());
      }
      object_.materials.resize(object_.cornerCounts.size(), materialOf(texture ? rows_.values(*texture)[0] : 0));
      if (colour.empty()) continue;
      object_.colours.resize(firstCorner, kNone);
      object_.colours.resize(object_.positions.size(), static_cast<uint32_t>(scan_.colours.values.size()));
      scan_.colours.values.push_back(vectorIn(colour));
    }
    scaleColours(element, colour, std::span(scan_.colours.values).subspan(firstColour));
  }

  [[nodiscard]] uint32_t materialOf(double texture) const {
    const auto last = static_cast<uint32_t>(scan_.materials.size() - 1);
    return texture >= 0 && texture < last ? static_cast<uint32_t>(texture) : last;
  }

  void addPolygon(std::span<const double> corners, std::span<const double> uvs) {
    if (corners.size() < 3) return log_.note(kSkippedPointsAndLines, "");
    for (size_t i = 0; i < corners.size(); ++i) {
      object_.positions.push_back(checkedIndex(corners[i]));
      if (uvs.size() != 2 * corners.size()) continue;
      object_.setLast(object_.uvs, cornerUvs_.size());
      cornerUvs_.emplace_back(narrow(uvs[2 * i]), narrow(uvs[2 * i + 1]));
    }
    object_.cornerCounts.push_back(static_cast<uint32_t>(corners.size()));
  }

  /// An index of -1 ends a strip, and a repeated one joins two.
  void addStrips(std::span<const double> corners) {
    size_t length = 0;
    for (size_t i = 0; i < corners.size(); ++i) {
      length = corners[i] == -1 || corners[i] == kNone ? 0 : length + 1;
      if (length < 3) continue;
      std::array triangle{corners[i - 2], corners[i - 1], corners[i]};
      if (length % 2 == 0) std::swap(triangle[0], triangle[1]);
      if (triangle[0] != triangle[1] && triangle[1] != triangle[2] && triangle[2] != triangle[0])
        addPolygon(triangle, {});
    }
  }

  [[nodiscard]] uint32_t checkedIndex(double index) const {
    if (index >= 0 && index < static_cast<double>(vertexCount_)) return static_cast<uint32_t>(index);
    const std::string number = std::to_string(index);
    throw CookError("an index is out of range: face " + std::to_string(row_) + " uses vertex " +
                    number.substr(0, number.find('.')) + " of " + std::to_string(vertexCount_));
  }

  PlyRows rows_;
  ImportLog& log_;
  Scan scan_;
  ScanObject object_;
  std::vector<glm::vec2> cornerUvs_;  ///< They replace those of the vertices.
  uint64_t vertexCount_ = 0;
  uint64_t row_ = 0;
};

}  // namespace

Scan readPly(const ByteSource& file, ImportLog& log) { return PlyReader(file, log).run(); }

}  // namespace vgeo
