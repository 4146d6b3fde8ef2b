// A house built as from a kit: a plain core, clad in placed bricks, tiles and windows. Its door faces +Z.
#include <cmath>

#include "kit.h"

namespace vgeo::samples {
namespace {

constexpr uint64_t kDefaultTriangles = 2400;
constexpr uint32_t kBrickKinds = 3;
constexpr uint32_t kTileKinds = 2;

// Lengths are in metres. Those of a brick include its joints.
constexpr float kBrickLength = 0.4F;
constexpr float kCourseHeight = 0.16F;
constexpr float kBrickDepth = 0.12F;
constexpr float kJoint = 0.02F;
constexpr float kJointDepth = 0.03F;  ///< From the bricks' faces back to the core.
constexpr glm::vec3 kTileSize{0.34F, 0.03F, 0.5F};
constexpr float kTileGauge = 0.38F;  ///< How much of its length the tile above leaves bare.
constexpr float kBayWidth = 7 * kBrickLength;
constexpr float kStoreyHeight = 17 * kCourseHeight;
constexpr float kHalfDepth = 7.5F * kBrickLength;
constexpr float kPitch = 0.8F;  ///< The roof's rise over its run.
constexpr float kOverhang = 0.45F;
constexpr float kRoofThickness = 0.14F;
constexpr glm::vec2 kWindowSize{2.5F * kBrickLength, 8 * kCourseHeight};
constexpr float kSillHeight = 6 * kCourseHeight;
constexpr glm::vec2 kDoorSize{3 * kBrickLength, 14 * kCourseHeight};

enum : uint32_t {
  kMortar,
  kStone,
  kTimber,
  kTrim,
  kPaint,
  kGlass,
  kFirstBrick,
  kFirstTile = kFirstBrick + kBrickKinds
};

struct Colours {
  glm::vec3 brick;
  glm::vec3 tile;
  glm::vec3 paint;
};

/// The seed chooses one.
constexpr std::array<Colours, 4> kColours{{{{0.72F, 0.58F, 0.36F}, {0.45F, 0.1F, 0.04F}, {0.03F, 0.12F, 0.3F}},
                                           {{0.48F, 0.13F, 0.065F}, {0.09F, 0.1F, 0.13F}, {0.03F, 0.2F, 0.09F}},
                                           {{0.82F, 0.78F, 0.68F}, {0.58F, 0.17F, 0.05F}, {0.3F, 0.03F, 0.03F}},
                                           {{0.55F, 0.25F, 0.11F}, {0.27F, 0.08F, 0.045F}, {0.1F, 0.27F, 0.33F}}}};

std::vector<Material> makeMaterials(const Colours& colours) {
  return {makeMaterial("mortar", glm::mix(colours.brick, glm::vec3(0.45F), 0.5F), 1),
          makeMaterial("stone", {0.42F, 0.4F, 0.36F}, 0.9F),
          makeMaterial("timber", {0.07F, 0.04F, 0.025F}, 0.8F),
          makeMaterial("trim", {0.85F, 0.84F, 0.8F}, 0.5F),
          makeMaterial("paint", colours.paint, 0.5F),
          makeMaterial("glass", {0.03F, 0.06F, 0.1F}, 0.15F),
          makeMaterial("brick", colours.brick, 0.9F),
          makeMaterial("dark brick", colours.brick * 0.72F, 0.9F),
          makeMaterial("pale brick", glm::mix(colours.brick, glm::vec3(0.8F, 0.6F, 0.4F), 0.15F), 0.9F),
          makeMaterial("tile", colours.tile, 0.7F),
          makeMaterial("dark tile", colours.tile * 0.7F, 0.7F)};
}

/// Arched across X. It runs down the roof along +Z.
SourceMesh makeTile(double triangles, uint32_t material, uint32_t seed) {
  SourceMesh mesh = makeBlock({kTileSize, 0.01F, triangles, material, seed});
  for (glm::vec3& position : mesh.positions) position.y += 0.05F - 1.7F * position.x * position.x;
  return mesh;
}

// A window and a door have their origin at the middle of their lower edge, in the plane of the bricks' faces.

SourceMesh makeWindow() {
  constexpr float kHalf = kWindowSize.x / 2;
  constexpr float kTop = kWindowSize.y;
  constexpr float kBack = -2 * kJointDepth;
  SourceMesh mesh;
  addBox(mesh, {-kHalf, 0, kBack}, {kHalf, kTop, 0}, kGlass);
  addBox(mesh, {-kHalf - 0.1F, -0.1F, kBack}, {kHalf + 0.1F, 0, 0.14F}, kStone);
  addBox(mesh, {-kHalf - 0.12F, kTop, kBack}, {kHalf + 0.12F, kTop + 0.18F, 0.06F}, kStone);
  for (const float x : {0.035F - kHalf, 0.F, kHalf - 0.035F}) {
    addBox(mesh, {x - 0.035F, 0, kBack}, {x + 0.035F, kTop, 0.05F}, kTrim);
  }
  for (const float y : {0.03F, kTop / 3, 2 * kTop / 3, kTop - 0.03F}) {
    addBox(mesh, {0.03F - kHalf, y - 0.025F, kBack}, {kHalf - 0.03F, y + 0.025F, 0.035F}, kTrim);
  }
  for (const float x : {-kHalf - 0.24F, kHalf + 0.24F}) {
    addBox(mesh, {x - 0.22F, 0.02F, kBack}, {x + 0.22F, kTop - 0.02F, 0.06F}, kPaint);
  }
  return mesh;
}

SourceMesh makeDoor() {
  constexpr float kHalf = kDoorSize.x / 2 - 0.1F;
  SourceMesh mesh;
  addBox(mesh, {-kHalf, 0.16F, 0.01F}, {kHalf, kDoorSize.y - 0.1F, 0.06F}, kPaint);
  for (const float x : {-0.23F, 0.23F}) {
    addBox(mesh, {x - 0.15F, 0.35F, 0.05F}, {x + 0.15F, 1.05F, 0.08F}, kPaint);
    addBox(mesh, {x - 0.15F, 1.3F, 0.05F}, {x + 0.15F, 1.95F, 0.08F}, kGlass);
  }
  addBox(mesh, {0.36F, 1.13F, 0.05F}, {0.44F, 1.21F, 0.13F}, kTrim);
  return mesh;
}

/// What stays when the door is moved or hidden: a dark opening, its frame, a step and a canopy.
SourceMesh makeDoorway() {
  constexpr float kHalf = kDoorSize.x / 2;
  constexpr float kTop = kDoorSize.y;
  constexpr float kBack = -2 * kJointDepth;
  SourceMesh mesh;
  addBox(mesh, {-kHalf, 0, kBack}, {kHalf, kTop, 0}, kTimber);
  for (const float x : {0.05F - kHalf, kHalf - 0.05F}) {
    addBox(mesh, {x - 0.06F, 0, kBack}, {x + 0.06F, kTop, 0.1F}, kTrim);
  }
  addBox(mesh, {-kHalf - 0.2F, kTop - 0.1F, kBack}, {kHalf + 0.2F, kTop + 0.05F, 0.5F}, kTrim);
  addBox(mesh, {-kHalf - 0.2F, -0.3F, kBack}, {kHalf + 0.2F, 0.16F, 0.7F}, kStone);
  return mesh;
}

struct Opening {
  glm::vec2 foot;  ///< The middle of its lower edge.
  glm::vec2 size;
};

struct Wall {
  Frame frame;  ///< At the middle of its foot, with Z outward.
  float halfWidth = 0;
  float height = 0;
  bool gabled = false;  ///< Above `height` it narrows with the roof.
  std::vector<Opening> openings;
};

class House {
 public:
  explicit House(const Options& options)
      : options_(options),
        random_(options.seed),
        bays_(3 + options.seed / 2 % 2),
        storeys_(1 + options.seed % 2),
        halfLength_(bays_ * kBayWidth / 2),
        eaves_(storeys_ * kStoreyHeight + 3 * kCourseHeight),
        ridge_(eaves_ + kPitch * kHalfDepth) {}

  SourceScene build() && {
    scene_.materials = makeMaterials(kColours[options_.seed % kColours.size()]);
    makeKit();
    for (uint32_t side = 0; side < 4; ++side) buildWall(side);
    for (const float side : {-1.F, 1.F}) tileSlope(side);
    tileRidge();
    buildChimney();
    return std::move(scene_);
  }

 private:
  /// The bricks and the tiles share the triangles that the joinery and the core leave.
  void makeKit() {
    const std::array plain{makeWindow(), makeDoor(), makeDoorway(), makeCore()};
    auto triangles = static_cast<double>(options_.triangles != 0 ? options_.triangles : kDefaultTriangles);
    for (const SourceMesh& mesh : plain) triangles -= static_cast<double>(mesh.triangleCount());
    const double each = std::max(triangles, 0.) / (kBrickKinds + kTileKinds);
    for (uint32_t kind = 0; kind < kBrickKinds; ++kind) {
      const glm::vec3 size(kBrickLength - kJoint, kCourseHeight - kJoint, kBrickDepth);
      addPart(scene_, "brick" + std::to_string(kind),
              makeBlock({size, 0.012F, each, kFirstBrick + kind, options_.seed * 8 + kind}));
    }
    for (uint32_t kind = 0; kind < kTileKinds; ++kind) {
      addPart(scene_, "tile" + std::to_string(kind), makeTile(each, kFirstTile + kind, options_.seed * 8 + 4 + kind));
    }
    window_ = addPart(scene_, "window", plain[0]);
    door_ = addPart(scene_, "door", plain[1]);
    doorway_ = addPart(scene_, "doorway", plain[2]);
    placePart(scene_, addPart(scene_, "core", plain[3]), {});
  }

  /// The plinth, the mortar behind the bricks, and the boards under the tiles.
  [[nodiscard]] SourceMesh makeCore() const {
    SourceMesh mesh;
    const glm::vec3 plinth(halfLength_ + 0.08F, 0, kHalfDepth + 0.08F);
    addBox(mesh, -plinth - 0.6F * kUp, plinth + 0.1F * kUp, kStone);
    for (const float side : {-1.F, 1.F}) {
      std::array<glm::vec3, 8> wall{};
      std::array<glm::vec3, 8> boards{};
      for (int i = 0; i < 8; ++i) {
        const float x = (i & 1) != 0 ? side : -side;
        const bool isUpper = (i & 2) != 0;
        const float z = (i & 4) != 0 ? kHalfDepth - kJointDepth : 0;
        const float reach = (i & 4) != 0 ? kHalfDepth + kOverhang : 0;
        wall[i] = {x * (halfLength_ - kJointDepth), isUpper ? ridge_ - kPitch * z : 0, side * z};
        boards[i] = {x * (halfLength_ + kOverhang), ridge_ - kPitch * reach + (isUpper ? kRoofThickness : -0.05F),
                     side * reach};
      }
      addHexahedron(mesh, wall, kMortar);
      addHexahedron(mesh, boards, kTimber);
    }
    const glm::vec3 stack(kBrickLength - kJointDepth, 0, kBrickLength - kJointDepth);
    const glm::vec3 top = chimneyFoot() + kChimneyHeight * kUp;
    addBox(mesh, chimneyFoot() - stack, top + stack, kMortar);
    addBox(mesh, top - stack * 1.3F, top + stack * 1.3F + 0.12F * kUp, kStone);
    const std::array pot{Ring{top, kUp, 0.17F}, Ring{top + 0.55F * kUp, kUp, 0.13F}};
    addTube(mesh, pot, 10, kFirstTile);
    return mesh;
  }

  uint32_t anyOf(uint32_t kinds) { return static_cast<uint32_t>(random_.between(0, 1000)) % kinds; }

  /// Side 0 is the front, and the others follow counter-clockwise.
  void buildWall(uint32_t side) {
    const bool gabled = side % 2 == 1;
    const glm::vec3 outward = glm::round(heading(kTurn * (side + 3) / 4));
    Wall wall{pointing(outward * (gabled ? halfLength_ : kHalfDepth), outward, kUp), gabled ? kHalfDepth : halfLength_,
              eaves_, gabled};
    const uint32_t bays = gabled ? 2 : bays_;
    for (uint32_t storey = 0; storey < storeys_; ++storey) {
      for (uint32_t bay = 0; bay < bays; ++bay) {
        const bool isDoor = side == 0 && storey == 0 && bay == 1;
        const glm::vec2 foot((bay - (bays - 1) / 2.F) * kBayWidth, isDoor ? 0 : storey * kStoreyHeight + kSillHeight);
        wall.openings.push_back({foot, isDoor ? kDoorSize : kWindowSize});
        const Frame frame = wall.frame.moved({foot, 0});
        placePart(scene_, isDoor ? doorway_ : window_, frame);
        if (!isDoor) continue;
        placePart(scene_, door_, frame);
        scene_.placements.back().name = kDoorNode;
      }
    }
    layBricks(wall);
  }

  /// In stretcher bond. A brick that meets a corner, the roof or an opening is shortened.
  void layBricks(const Wall& wall) {
    constexpr float kShortest = kBrickLength / 5;
    const float top = wall.height + (wall.gabled ? kPitch * wall.halfWidth : 0);
    for (uint32_t course = 0; (course + 0.5F) * kCourseHeight < top; ++course) {
      const float y = (course + 0.5F) * kCourseHeight;
      // A little short of the corner, so that a brick's end is not in the plane of the next wall's faces.
      const float half = wall.halfWidth - kJoint / 2 - std::max(y - wall.height, 0.F) / kPitch;
      const float start = -wall.halfWidth - (course % 2) * kBrickLength / 2;
      for (uint32_t brick = 0; start + brick * kBrickLength < half; ++brick) {
        float left = std::max(start + brick * kBrickLength, -half);
        float right = std::min(start + (brick + 1) * kBrickLength, half);
        for (const auto& [foot, size] : wall.openings) {
          if (y < foot.y || y > foot.y + size.y) continue;
          if (left < foot.x) {
            right = std::min(right, foot.x - size.x / 2);
          } else {
            left = std::max(left, foot.x + size.x / 2);
          }
        }
        if (right - left < kShortest) continue;
        const float proud = random_.between(0, 0.008F);
        const Frame frame = wall.frame.moved({(left + right) / 2, y, proud - kBrickDepth / 2});
        placePart(scene_, anyOf(kBrickKinds), frame.scaled({(right - left - kJoint) / (kBrickLength - kJoint), 1, 1}));
      }
    }
  }

  void tileSlope(float side) {
    const glm::vec3 down(0, -kPitch, side);
    const Frame slope = pointing((ridge_ + kRoofThickness) * kUp, down, kUp);
    // Each tile is a little flatter than the roof, since its lower end rests on the next.
    const Frame tilted = pointing({}, slope.z + slope.y * 0.1F, kUp);
    const float length = (kHalfDepth + kOverhang) * glm::length(down);
    const float width = 2 * (halfLength_ + kOverhang);
    const uint32_t rows = atLeast(1, length / kTileGauge);
    const uint32_t columns = atLeast(1, std::ceil(width / kTileSize.x));
    for (uint32_t row = 0; row < rows; ++row) {
      for (uint32_t column = 0; column < columns; ++column) {
        Frame frame = tilted;
        const float slip = random_.between(-0.015F, 0.015F);
        frame.origin =
            slope.at({((column + 0.5F) / columns - 0.5F) * width, 0.04F, (row + 0.6F) * length / rows + slip});
        placePart(scene_, kBrickKinds + anyOf(kTileKinds), frame);
      }
    }
  }

  void tileRidge() {
    const float length = 2 * (halfLength_ + kOverhang);
    const uint32_t count = atLeast(1, std::ceil(length / kTileSize.z));
    for (uint32_t i = 0; i < count; ++i) {
      const glm::vec3 centre(((i + 0.5F) / count - 0.5F) * length, ridge_ + kRoofThickness + 0.02F, 0);
      placePart(scene_, kBrickKinds + anyOf(kTileKinds), pointing(centre, {1, 0.03F, 0}, kUp).scaled({1.2F, 2.6F, 1}));
    }
  }

  [[nodiscard]] glm::vec3 chimneyFoot() const { return {halfLength_ - kBayWidth / 2, ridge_ - 3 * kCourseHeight, 0}; }

  void buildChimney() {
    for (uint32_t side = 0; side < 4; ++side) {
      const glm::vec3 outward = glm::round(heading(kTurn * side / 4));
      layBricks({pointing(chimneyFoot() + outward * kBrickLength, outward, kUp), kBrickLength, kChimneyHeight});
    }
  }

  static constexpr float kChimneyHeight = 10 * kCourseHeight;

  Options options_;
  Random random_;
  uint32_t bays_;
  uint32_t storeys_;
  float halfLength_;
  float eaves_;
  float ridge_;
  SourceScene scene_;  ///< Its first meshes are the bricks, and then the tiles.
  uint32_t window_ = 0;
  uint32_t door_ = 0;
  uint32_t doorway_ = 0;
};

}  // namespace

SourceScene makeHouse(const Options& options) { return House(options).build(); }

}  // namespace vgeo::samples
