#include "foliage/parts.h"

#include <algorithm>
#include <glm/common.hpp>
#include <numeric>

#include "geometry/hash.h"
#include "geometry/snap.h"

namespace vgeo {
namespace {

constexpr size_t kProbes = 2048;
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

}  // namespace

void Part::add(const Part& other) {
  low = glm::min(low, other.low);
  high = glm::max(high, other.high);
  area += other.area;
  triangles += other.triangles;
  seeThrough = seeThrough || other.seeThrough;
}

std::vector<Part> describeParts(const Patch& source, const Pieces& pieces, const Palette& palette) {
  std::vector<Part> parts(pieces.count);
  std::vector<double> areas(pieces.count);
  for (size_t t = 0; t < source.triangleCount(); ++t) {
    const Corners3 p = source.triangle(t);
    const uint32_t piece = pieces.ofTriangle(source, t);
    areas[piece] += glm::length(areaVector(p)) / 2;
    parts[piece].add({glm::min(p[0], glm::min(p[1], p[2])), glm::max(p[0], glm::max(p[1], p[2])), 0, 1,
                      palette.material(source.materials[t]).alphaMode != AlphaMode::Opaque});
  }
  for (size_t i = 0; i < parts.size(); ++i) parts[i].area = static_cast<float>(areas[i]);
  return parts;
}

bool isSolidAmong(const Part& part, float diagonal) {
  // Thinner parts are below a pixel wherever a stand-in of theirs could be drawn.
  constexpr float kMinLengthShare = 1.F / 5;
  constexpr float kMinThicknessShare = 1.F / 160;
  return !part.seeThrough && part.diagonal() > kMinLengthShare * diagonal &&
         part.thickness() > kMinThicknessShare * diagonal;
}

bool isFoliage(const Patch& source, const Pieces& pieces, std::span<const Part> parts, const Palette& palette) {
  Part whole;
  for (const Part& part : parts) whole.add(part);
  Part mass;
  double area = 0;
  double massArea = 0;
  double squares = 0;
  std::vector<uint8_t> loose(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    area += parts[i].area;
    if (isSolidAmong(parts[i], whole.diagonal())) continue;
    loose[i] = 1;
    mass.add(parts[i]);
    massArea += parts[i].area;
    squares += double{parts[i].area} * parts[i].area;
  }
  const auto count = static_cast<size_t>(std::ranges::count(loose, 1));
  if (count < kMinFoliagePieces || massArea <= kMinCutOutShare * area) return false;

  const Patch drawn = extract(source, drawTriangles(source, pieces, loose, massArea));
  const glm::vec3 size = mass.high - mass.low;
  const double fill = massArea / (size.x * size.y + size.y * size.z + size.z * size.x);
  if (cutOutShare(toSourceMesh(drawn), palette) * massArea > kMinCutOutShare * area) return true;
  // The number of equal pieces that would share the area as evenly.
  const double evenCount = massArea * massArea / squares;
  return evenCount >= kMinOpaquePieces && massArea > kMinLoosePartShare * area && fill > kMinFill &&
         alignedShare(drawn) < kMaxAlignedShare;
}

}  // namespace vgeo
