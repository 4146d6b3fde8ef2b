#include "foliage/parts.h"

#include <algorithm>
#include <glm/common.hpp>
#include <numeric>

#include "geometry/hash.h"
#include "geometry/snap.h"

namespace vgeo {
namespace {

constexpr size_t kProbes = 2048;
constexpr uint32_t kMinPieces = 6;
// A scan with some specks around it needs no closer look.
constexpr size_t kMaxTrianglesPerPiece = 4096;
// Of the mesh's area: cut-out cards need little to make a plant, since a trunk can have more area than its leaves.
constexpr float kMinCutOutShare = 0.1F;
constexpr float kMinLoosePartShare = 0.4F;
// Opaque pieces must be many and alike in size, face every way, and fill a good part of the picture of their box.
// Planks, tiles and windows face few ways, and a machine's area lies in a few of its parts.
constexpr double kMinOpaquePieces = 48;
constexpr float kMaxAlignedShare = 0.35F;
constexpr float kMinFill = 0.1F;

/// Triangles of loose parts, drawn with a chance that follows their area.
std::vector<uint32_t> drawTriangles(const Patch& source, const Pieces& pieces, std::span<const uint8_t> loose,
                                    double area) {
  std::vector<uint32_t> drawn;
  double passed = 0;
  for (uint32_t t = 0; t < source.triangleCount(); ++t) {
    if (loose[pieces.ofTriangle(source, t)] == 0) continue;
    passed += glm::length(areaVector(source.triangle(t))) / 2 / area * kProbes;
    while (static_cast<double>(drawn.size()) + hashUnit(drawn.size()) < passed) drawn.push_back(t);
  }
  return drawn;
}

/// The share of triangles that lie on a see-through material with both clear and opaque texels.
float cutOutShare(const SourceMesh& drawn, const Palette& palette) {
  constexpr float kClear = 0.1F;
  constexpr float kOpaque = 0.5F;
  constexpr float kRare = 0.02F;
  float seeThrough = 0;
  float clear = 0;
  float opaque = 0;
  for (size_t t = 0; t < drawn.triangleCount(); ++t) {
    if (palette.material(drawn.materials[t]).alphaMode == AlphaMode::Opaque) continue;
    glm::vec2 weights(hashUnit(t, 1), hashUnit(t, 2));
    if (weights.x + weights.y > 1) weights = 1.F - weights;
    const float opacity = palette.shade(drawn, t, weights).a;
    seeThrough += 1;
    clear += opacity < kClear ? 1 : 0;
    opaque += opacity >= kOpaque ? 1 : 0;
  }
  return std::min(clear, opaque) > kRare * seeThrough ? seeThrough / static_cast<float>(drawn.triangleCount()) : 0;
}

/// The share of triangles that face along one of the few most common axes, to within about 4 degrees.
float alignedShare(const Patch& drawn) {
  constexpr size_t kCommonAxes = 6;
  constexpr size_t kCandidates = 128;
  constexpr float kAlignedCosine = 0.9975F;
  std::vector<glm::vec3> normals;
  normals.reserve(drawn.triangleCount());
  for (size_t t = 0; t < drawn.triangleCount(); ++t) normals.push_back(normalisedOr(areaVector(drawn.triangle(t)), {}));
  for (size_t axis = 0; axis < kCommonAxes && !normals.empty(); ++axis) {
    const auto along = [](glm::vec3 a) {
      return [a](glm::vec3 b) { return std::abs(glm::dot(a, b)) > kAlignedCosine; };
    };
    std::pair<ptrdiff_t, size_t> best{};
    for (size_t i = 0; i < normals.size(); i += normals.size() / kCandidates + 1) {
      best = std::max(best, {std::ranges::count_if(normals, along(normals[i])), i});
    }
    std::erase_if(normals, along(normals[best.second]));
  }
  return 1 - static_cast<float>(normals.size()) / static_cast<float>(drawn.triangleCount());
}

std::vector<Part> describeParts(const Patch& source, const Pieces& pieces, const Palette& palette) {
  std::vector<Part> parts(pieces.count);
  for (size_t t = 0; t < source.triangleCount(); ++t) {
    Part triangle = partOf(source.triangle(t));
    triangle.seeThrough = palette.material(source.materials[t]).alphaMode != AlphaMode::Opaque;
    parts[pieces.ofTriangle(source, t)].add(triangle);
  }
  return parts;
}

/// Some of a mesh's parts, and triangles drawn from them.
struct Mass {
  Part sum;
  size_t count = 0;
  double squaredAreas = 0;
  Patch drawn;

  Mass(const Patch& source, const FoliageParts& all, const auto& belongs) {
    std::vector<uint8_t> flags(all.parts.size());
    for (size_t i = 0; i < flags.size(); ++i) {
      if (!belongs(all.parts[i])) continue;
      flags[i] = 1;
      sum.add(all.parts[i]);
      ++count;
      squaredAreas += all.parts[i].area * all.parts[i].area;
    }
    if (sum.area > 0) drawn = extract(source, drawTriangles(source, all.pieces, flags, sum.area));
  }

  /// The number of equal pieces that would share the area as evenly.
  [[nodiscard]] double evenCount() const { return sum.area * sum.area / squaredAreas; }

  [[nodiscard]] double fill() const {
    const glm::vec3 size = sum.high - sum.low;
    return sum.area / (size.x * size.y + size.y * size.z + size.z * size.x);
  }
};

}  // namespace

Part partOf(const Corners3& p) {
  return {glm::min(p[0], glm::min(p[1], p[2])), glm::max(p[0], glm::max(p[1], p[2])), glm::length(areaVector(p)) / 2,
          1};
}

void Part::add(const Part& other) {
  low = glm::min(low, other.low);
  high = glm::max(high, other.high);
  area += other.area;
  triangles += other.triangles;
  seeThrough = seeThrough || other.seeThrough;
}

bool isSolidAmong(const Part& part, float diagonal) {
  // Thinner parts are below a pixel wherever a stand-in of theirs could be drawn.
  constexpr float kMinLengthShare = 1.F / 5;
  constexpr float kMinThicknessShare = 1.F / 160;
  return part.built || (!part.seeThrough && part.diagonal() > kMinLengthShare * diagonal &&
                        part.thickness() > kMinThicknessShare * diagonal);
}

std::optional<FoliageParts> findFoliage(const Patch& source, std::span<const uint32_t> places, const Palette& palette) {
  FoliageParts all{findPieces(source, places)};
  if (all.pieces.count < kMinPieces || source.triangleCount() / all.pieces.count > kMaxTrianglesPerPiece) return {};
  all.parts = describeParts(source, all.pieces, palette);
  Part whole;
  for (const Part& part : all.parts) whole.add(part);

  const auto isLoose = [&](const Part& part) { return !isSolidAmong(part, whole.diagonal()); };
  const Mass loose(source, all, isLoose);
  if (loose.count < kMinPieces || loose.drawn.indices.empty()) return {};
  if (cutOutShare(toSourceMesh(loose.drawn), palette) * loose.sum.area <= kMinCutOutShare * whole.area) {
    const bool isMass = loose.evenCount() >= kMinOpaquePieces && loose.sum.area > kMinLoosePartShare * whole.area &&
                        loose.fill() > kMinFill && alignedShare(loose.drawn) < kMaxAlignedShare;
    return isMass ? std::optional(std::move(all)) : std::nullopt;
  }

  // The planks of a house under ivy are no twigs.
  const Mass opaque(source, all, [&](const Part& part) { return isLoose(part) && !part.seeThrough; });
  if (!opaque.drawn.indices.empty() && alignedShare(opaque.drawn) >= kMaxAlignedShare) {
    for (Part& part : all.parts) part.built = !part.seeThrough;
  }
  return all;
}

}  // namespace vgeo
