#include "import/scans/scan.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "import/node_selection.h"
#include "import/polygon.h"
#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo {
namespace {

struct Bounds {
  glm::dvec3 least{std::numeric_limits<double>::max()};
  glm::dvec3 most{std::numeric_limits<double>::lowest()};

  void add(const glm::dvec3& point) {
    least = glm::min(least, point);
    most = glm::max(most, point);
  }
};

Bounds boundsOf(std::span<const ScanObject> objects, const Scan& scan) {
  Bounds bounds;
  for (const ScanObject& object : objects) {
    for (const uint32_t index : object.positions) bounds.add(scan.positions[index]);
  }
  return bounds;
}

/// `preferred` if floats about it are fine enough. Else a multiple of a power of two, so that the grids of tiles that
/// are cooked apart still line up.
glm::dvec3 originFor(const Bounds& bounds, const glm::dvec3& preferred) {
  if (bounds.least.x > bounds.most.x) return preferred;
  const double diagonal = glm::distance(bounds.least, bounds.most);
  const glm::dvec3 centre = (bounds.least + bounds.most) / 2.0;
  if (diagonal == 0 || glm::distance(centre, preferred) <= kDiagonalsThatFloatsHold * diagonal) return preferred;
  const double step = std::ldexp(1.0, std::ilogb(diagonal) + 1);
  const glm::dvec3 origin = glm::round(centre / step) * step + 0.0;
  return isUsablePosition(origin) ? origin : preferred;
}

/// Scanners and painting tools write colours as they look on a screen.
glm::vec4 linearColour(const glm::vec4& colour) {
  glm::vec4 linear = glm::clamp(colour, 0.F, 1.F);
  for (int c = 0; c < 3; ++c) {
    const double value = linear[c];
    linear[c] = static_cast<float>(value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
  }
  return linear;
}

/// Makes one vertex of the corners that agree in all their indices.
class MeshBuilder {
 public:
  explicit MeshBuilder(const Scan& scan) : scan_(scan), lastVertexAt_(scan.positions.size(), kNone) {}

  SourceMesh build(const ScanObject& object, const glm::dvec3& origin) {
    SourceMesh mesh{validUtf8(object.name)};
    addTriangles(object, mesh);
    mesh.positions.reserve(vertices_.size());
    for (const Vertex& vertex : vertices_) {
      const uint32_t index = object.positions[vertex.corner];
      mesh.positions.emplace_back(scan_.positions[index] - origin);
      lastVertexAt_[index] = kNone;
    }
    mesh.normals = gather(object, object.normals, scan_.normals, glm::vec3(0));
    if (std::vector uvs = gather(object, object.uvs, scan_.uvs, glm::vec2(0)); !uvs.empty()) {
      for (glm::vec2& uv : uvs) uv.y = 1 - uv.y;
      mesh.uvSets.push_back(std::move(uvs));
    }
    std::vector colours = gather(object, object.colours, scan_.colours, glm::vec4(1));
    if (std::ranges::any_of(colours, [](const glm::vec4& colour) { return colour != glm::vec4(1); })) {
      std::ranges::transform(colours, colours.begin(), linearColour);
      mesh.colourSets.push_back(std::move(colours));
    }
    vertices_.clear();
    return mesh;
  }

 private:
  struct Vertex {
    uint32_t corner = 0;
    uint32_t earlier = kNone;  ///< The vertex before it at the same position.
  };

  static uint32_t indexAt(const CornerIndices& list, size_t corner) {
    return corner < list.size() ? list[corner] : kNone;
  }

  void addTriangles(const ScanObject& object, SourceMesh& mesh) {
    const size_t count = object.positions.size() - 2 * object.cornerCounts.size();
    mesh.indices.reserve(3 * count);
    mesh.materials.reserve(count);
    std::vector<glm::dvec3> outline;
    std::vector<uint32_t> triangles;
    uint32_t first = 0;
    for (size_t polygon = 0; polygon < object.cornerCounts.size(); ++polygon) {
      outline.resize(object.cornerCounts[polygon]);
      for (size_t i = 0; i < outline.size(); ++i) outline[i] = scan_.positions[object.positions[first + i]];
      triangulatePolygon(outline, triangles);
      for (const uint32_t corner : triangles) mesh.indices.push_back(vertexOf(object, first + corner));
      mesh.materials.resize(mesh.triangleCount(), object.materials[polygon]);
      first += object.cornerCounts[polygon];
    }
  }

  uint32_t vertexOf(const ScanObject& object, uint32_t corner) {
    // The cooker welds later, so a long search at the tip of a fan would only cost time.
    constexpr int kLongestSearch = 8;
    uint32_t& last = lastVertexAt_[object.positions[corner]];
    uint32_t vertex = last;
    for (int step = 0; step < kLongestSearch && vertex != kNone; ++step) {
      const uint32_t other = vertices_[vertex].corner;
      if (agree(object.uvs, scan_.uvs, corner, other) && agree(object.normals, scan_.normals, corner, other) &&
          agree(object.colours, scan_.colours, corner, other)) {
        return vertex;
      }
      vertex = vertices_[vertex].earlier;
    }
    vertices_.push_back({corner, last});
    last = static_cast<uint32_t>(vertices_.size() - 1);
    return last;
  }

  template <class T>
  static bool agree(const CornerIndices& list, const ScanValues<T>& source, uint32_t corner, uint32_t other) {
    const uint32_t a = indexAt(list, corner);
    const uint32_t b = indexAt(list, other);
    return a == b || (a != kNone && b != kNone && source.values[a] == source.values[b]);
  }

  /// A value for each vertex, or none if no corner has one.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const ScanObject& object, const CornerIndices& own, const ScanValues<T>& source,
                                      const T& absent) const {
    const CornerIndices& list = source.byPosition ? object.positions : own;
    std::vector<T> values;
    if (list.empty()) return values;
    values.reserve(vertices_.size());
    for (const Vertex& vertex : vertices_) {
      const uint32_t index = indexAt(list, vertex.corner);
      values.push_back(index == kNone ? absent : source.values[index]);
    }
    return values;
  }

  const Scan& scan_;
  std::vector<uint32_t> lastVertexAt_;
  std::vector<Vertex> vertices_;
};

void checkCounts(const Scan& scan) {
  uint64_t triangles = 0;
  for (const ScanObject& object : scan.objects) triangles += object.positions.size() - 2 * object.cornerCounts.size();
  checkLimit("the model", triangles, kMaxSourceTriangles, "triangles");
  checkLimit("the model", scan.objects.size(), kMaxSourceNodes, "nodes");
}

}  // namespace

bool isUsablePosition(const glm::dvec3& position) {
  // Half, so that the difference of any two is a float too.
  constexpr double kLargest = std::numeric_limits<float>::max() / 2;
  return std::abs(position.x) <= kLargest && std::abs(position.y) <= kLargest && std::abs(position.z) <= kLargest;
}

float narrow(double number) {
  return std::abs(number) > std::numeric_limits<float>::max() ? std::numeric_limits<float>::infinity()
                                                              : static_cast<float>(number);
}

SourceScene sceneOf(Scan scan, ImportContext& context) {
  checkCounts(scan);
  // Objects share one origin where they can, so that the vertices that they share are rounded alike.
  const glm::dvec3 common = originFor(boundsOf(scan.objects, scan), glm::dvec3(0));
  std::vector<ImportedNode> nodes;
  for (const ScanObject& object : scan.objects) {
    ImportedNode node{validUtf8(object.name), object.parent};
    if (!object.positions.empty()) {
      node.mesh = static_cast<uint32_t>(nodes.size());
      node.copies = {glm::dmat4(1)};
      node.copies[0][3] = glm::dvec4(originFor(boundsOf({&object, 1}, scan), common), 1);
    }
    nodes.push_back(std::move(node));
  }
  NodeSelection selection = selectNodes(nodes, context.settings, context.log);
  SourceScene scene{.placements = std::move(selection.placements), .nodes = std::move(selection.nodes)};
  MeshBuilder builder(scan);
  for (const uint32_t index : selection.meshes) {
    scene.meshes.push_back(builder.build(scan.objects[index], nodes[index].copies[0][3]));
    scan.objects[index] = {};
  }
  resolveMaterials(scan.materials, scene, context);
  return scene;
}

}  // namespace vgeo
