#include "import/fbx/nodes.h"

#include <algorithm>
#include <cmath>
#include <glm/gtc/matrix_transform.hpp>

#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo::fbx {
namespace {

glm::dmat4 moving(const glm::dvec3& offset) { return glm::translate(glm::dmat4(1), offset); }
glm::dmat4 scaling(const glm::dvec3& factors) { return glm::scale(glm::dmat4(1), factors); }

/// `order` is a RotationOrder. With 0, which is XYZ, the turn about X comes first.
glm::dmat4 turning(const glm::dvec3& degrees, double order = 0) {
  constexpr std::array<std::array<int, 3>, 6> kOrders{
      {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
  glm::dmat4 matrix(1);
  for (const int axis : kOrders[order >= 0 && order < kOrders.size() ? static_cast<size_t>(order) : 0]) {
    if (degrees[axis] == 0) continue;
    matrix = glm::rotate(glm::dmat4(1), glm::radians(degrees[axis]), glm::dmat3(1)[axis]) * matrix;
  }
  return matrix;
}

/// A node's transform within its parent, with the pivots and offsets worked into the translation.
struct Local {
  glm::dvec3 translation;
  glm::dmat4 rotation;
  glm::dvec3 scale;
};

Local localOf(const Properties& node) {
  const auto vector = [&](const char* name) { return node.vector(name, glm::dvec3(0)); };
  glm::dmat4 rotation = turning(vector("lcl rotation"));
  if (node.number("rotationactive", 1) != 0 && node.number("rotationspaceforlimitonly", 0) == 0) {
    rotation = turning(vector("prerotation")) * turning(vector("lcl rotation"), node.number("rotationorder", 0)) *
               glm::transpose(turning(vector("postrotation")));
  }
  const glm::dvec3 scale = node.vector("lcl scaling", glm::dvec3(1));
  const glm::dvec3 scaled = vector("scalingoffset") + vector("scalingpivot") - scale * vector("scalingpivot");
  const glm::dvec3 turned = vector("rotationpivot") + glm::dmat3(rotation) * (scaled - vector("rotationpivot"));
  return {vector("lcl translation") + vector("rotationoffset") + turned, rotation, scale};
}

/// It moves a node's geometry, and not its children.
glm::dmat4 geometricTransform(const Properties& node) {
  return moving(node.vector("geometrictranslation", glm::dvec3(0))) *
         turning(node.vector("geometricrotation", glm::dvec3(0))) *
         scaling(node.vector("geometricscaling", glm::dvec3(1)));
}

/// A node's place in the world, with its scale kept apart for children that inherit it in their own way.
struct Pose {
  glm::dmat4 unscaled{1};
  glm::dvec3 scale{1};
  glm::dvec3 inheritedScale{1};  ///< The part of `scale` that came from above.

  [[nodiscard]] glm::dmat4 world() const { return unscaled * scaling(scale); }
};

/// With an InheritType of 0 the parent's scale acts along the child's own axes. With 2, Maya's "segment scale
/// compensate", it only moves the child. With 1 the matrices are multiplied.
Pose poseOf(const Properties& node, const Pose& parent) {
  const Local local = localOf(node);
  const double inheritType = node.number("inherittype", 1);
  if (inheritType != 0 && inheritType != 2) {
    return {parent.world() * moving(local.translation) * local.rotation, local.scale};
  }
  const glm::dvec3 inherited = inheritType == 0 ? parent.scale : parent.inheritedScale;
  return {parent.unscaled * moving(parent.scale * local.translation) * local.rotation, inherited * local.scale,
          inherited};
}

/// From the file's axes to X right, Y up and Z to the front.
glm::dmat4 axesOf(const Properties& settings) {
  constexpr std::array kNames{"coordaxis", "upaxis", "frontaxis"};
  glm::dmat3 matrix(0);
  for (int row = 0; row < 3; ++row) {
    const std::string name = kNames[row];
    const double axis = settings.number(name, row);
    if (axis >= 0 && axis < 3) matrix[static_cast<int>(axis)][row] = settings.number(name + "sign", 1) < 0 ? -1 : 1;
  }
  if (glm::determinant(matrix) == 0)
    throw CookError("the UpAxis, FrontAxis and CoordAxis are not three different axes");
  return glm::dmat4(matrix);
}

class HierarchyReader {
 public:
  HierarchyReader(const Document& document, ImportLog& log) : document_(document), log_(log) {}

  Hierarchy run() {
    // Maya gives an instanced group a second parent. Paths that double at every level are no artist's work.
    constexpr uint64_t kMostPathsPerObject = 100;
    allowedNodes_ = std::min(kMaxSourceNodes, document_.objects().size() * kMostPathsPerObject);
    const Properties settings = document_.root().properties();
    hierarchy_.unitMetres = settings.number("unitscalefactor", 1) / 100;
    if (!std::isnormal(hierarchy_.unitMetres) || hierarchy_.unitMetres < 0) {
      throw CookError("the UnitScaleFactor is not a length");
    }
    queueChildren(document_.root(), kNone, {axesOf(settings) * scaling(glm::dvec3(hierarchy_.unitMetres))});
    while (!waiting_.empty()) {
      const Visit visit = waiting_.back();
      waiting_.pop_back();
      path_.resize(visit.depth);
      checkPlace(*visit.model);
      path_.push_back(visit.model);
      const auto index = static_cast<uint32_t>(hierarchy_.nodes.size());
      queueChildren(*visit.model, index, addNode(*visit.model, visit.parent, visit.parentPose));
    }
    return std::move(hierarchy_);
  }

 private:
  struct Visit {
    const Object* model = nullptr;
    uint32_t parent = kNone;
    size_t depth = 0;
    Pose parentPose;
  };

  /// The last first, so that the walk meets them in the file's order.
  void queueChildren(const Object& owner, uint32_t index, const Pose& pose) {
    const std::vector<const Object*> children = owner.membersOf("Model");
    for (size_t i = children.size(); i-- > 0;) waiting_.push_back({children[i], index, path_.size(), pose});
    checkLimit("the hierarchy", hierarchy_.nodes.size() + waiting_.size(), allowedNodes_, "nodes");
  }

  void checkPlace(const Object& model) const {
    const std::string place = "node " + inQuotes(model.name);
    if (std::ranges::find(path_, &model) != path_.end()) throw CookError(place + " is in a cycle of nodes");
    checkLimit(place, path_.size() + 1, kMaxNesting, "levels of nesting");
  }

  Pose addNode(const Object& model, uint32_t parent, const Pose& parentPose) {
    const Properties properties = model.properties();
    const Pose pose = poseOf(properties, parentPose);
    ImportedNode node{model.name, parent, shapeOf(model)};
    if (node.mesh != kNone) node.copies = {pose.world() * geometricTransform(properties)};
    node.cameraOrLight = model.type == "Camera" || model.type == "Light";
    node.world = pose.world() * scaling(glm::dvec3(1 / hierarchy_.unitMetres));
    node.extras = model.extras();
    node.hidden = properties.number("visibility", 1) == 0 || (parent != kNone && hierarchy_.nodes[parent].hidden);
    node.lodGroup = model.type == "LodGroup";
    hierarchy_.nodes.push_back(std::move(node));
    return pose;
  }

  uint32_t shapeOf(const Object& model) {
    Shape shape{.materials = model.membersOf("Material")};
    for (const Object* geometry : model.membersOf("Geometry")) {
      const Record& record = *geometry->record;
      if (geometry->type == "Mesh" && record["PolygonVertexIndex"].number() > 0) {
        shape.geometries.push_back(geometry);
      } else if (geometry->type.ends_with("Surface") || geometry->type == "Nurb" || geometry->type == "Patch") {
        log_.warn(kSkippedSurfaces, model.name);
      } else {
        log_.note(kSkippedPointsAndLines, model.name);
      }
    }
    if (shape.geometries.empty()) return kNone;
    const auto [known, isNew] = shapeIndices_.try_emplace(shape, hierarchy_.shapes.size());
    if (isNew) hierarchy_.shapes.push_back(std::move(shape));
    return known->second;
  }

  const Document& document_;
  ImportLog& log_;
  Hierarchy hierarchy_;
  std::map<Shape, uint32_t> shapeIndices_;
  std::vector<Visit> waiting_;
  std::vector<const Object*> path_;
  uint64_t allowedNodes_ = 0;
};

}  // namespace

Hierarchy readHierarchy(const Document& document, ImportLog& log) { return HierarchyReader(document, log).run(); }

}  // namespace vgeo::fbx
