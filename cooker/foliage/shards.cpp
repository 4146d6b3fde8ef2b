// The surface is a mixture of Gaussians, which is reduced by merging the pair that loses least, again and again
// (Runnalls, 2007). That joins the stretches of a bar first, then bars in line, then bars side by side.
#include "foliage/shards.h"

#include <algorithm>
#include <map>

#define GLM_ENABLE_EXPERIMENTAL
#include <glm/gtx/pca.hpp>
#include <glm/matrix.hpp>

#include "foliage/shell_patch.h"
#include "geometry/pieces.h"

namespace vgeo {
namespace {

// Merging takes the square of this in time.
constexpr size_t kMostClumps = 1100;
// The share of the error to which each clump is blurred when clumps are compared.
constexpr double kBlurPerError = 0.15;
// A shard is widened until it needs no more opacity than this. Lowering it blurs walls and plates past their outlines.
constexpr double kMostOpacity = 0.95;
// Hidden area still counts this much, so that every clump has some.
constexpr float kLeastExposure = 0.02F;
// An even bar reaches this many standard deviations from its middle.
constexpr double kReachPerDeviation = 1.7320508;
// Snapping could flatten a thinner shard.
constexpr double kLeastReachSteps = 2;
// The factors by which two searches go on: for a cell that gives few enough clumps, and for a shard that is wide
// enough. Raising one takes fewer tries, and overshoots more.
constexpr float kCellGrowth = 1.3F;
constexpr double kWidthGrowth = 1.1;

/// Sums over some of the source's area.
struct Clump {
  double area = 0;
  glm::dvec3 positions{0};
  glm::dmat3 squares{0};
  glm::dvec3 colours{0};

  Clump operator+(const Clump& other) const {
    return {area + other.area, positions + other.positions, squares + other.squares, colours + other.colours};
  }
  [[nodiscard]] glm::dvec3 middle() const { return positions / area; }
  [[nodiscard]] glm::dmat3 covariance() const { return squares / area - glm::outerProduct(middle(), middle()); }
};

/// Of the two as one, from the determinant of their covariance. A low power stands for Runnalls's logarithm, which
/// could round differently on another processor.
double costOf(const Clump& a, const Clump& b, double blur) {
  const double area = a.area + b.area;
  const double perArea = 1 / area;
  const glm::dvec3 middle = (a.positions + b.positions) * perArea;
  const auto at = [&](int i, int j) {
    return (a.squares[i][j] + b.squares[i][j]) * perArea - middle[i] * middle[j] + (i == j ? blur * blur : 0);
  };
  const double determinant = at(0, 0) * (at(1, 1) * at(2, 2) - at(1, 2) * at(1, 2)) -
                             at(0, 1) * (at(0, 1) * at(2, 2) - 2 * at(1, 2) * at(0, 2)) -
                             at(0, 2) * at(0, 2) * at(1, 1);
  return area * std::sqrt(std::sqrt(std::max(determinant, 0.)));
}

/// One for each piece in each cell of a grid, or for each cell if the pieces are too many.
std::vector<Clump> gatherClumps(StandInSource& source, float cell) {
  const Surface surface = source.surface();
  const Pieces pieces = findPieces(source.patch(), source.patch().places());
  const double areaOfPoint = source.area() / static_cast<double>(source.sampleTries());
  const std::span<const float> exposures = source.exposures();
  for (;; cell *= kCellGrowth) {
    std::map<std::array<int32_t, 4>, Clump> clumps;
    for (size_t i = 0; i < exposures.size(); ++i) {
      const SurfacePoint& point = source.samples()[i];
      const glm::ivec3 at = glm::floor(point.position / cell);
      const uint32_t piece = pieces.count < kMostClumps / 2 ? pieces.ofTriangle(source.patch(), point.triangle) : 0;
      const glm::vec2 weights = nearestWeights(surface.mesh.triangle(point.triangle), point.position);
      const glm::dvec3 colour = surface.sampler.shade(surface.mesh, point.triangle, weights);
      const double area = areaOfPoint * point.opacity * std::max(exposures[i], kLeastExposure);
      const glm::dvec3 position = point.position;
      Clump& clump = clumps[{static_cast<int32_t>(piece), at.x, at.y, at.z}];
      clump = clump + Clump{.area = area,
                            .positions = area * position,
                            .squares = area * glm::outerProduct(position, position),
                            .colours = area * colour};
    }
    if (clumps.size() > kMostClumps && cell < 2 * source.diagonal()) continue;
    std::vector<Clump> all;
    all.reserve(clumps.size());
    for (const auto& [key, clump] : clumps) all.push_back(clump);
    return all;
  }
}

class Merger {
 public:
  Merger(std::vector<Clump> clumps, double blur) : clumps_(std::move(clumps)), blur_(blur), best_(clumps_.size()) {
    for (const Clump& clump : clumps_) costs_.push_back(costOf(clump, {}, blur));
    for (size_t a = 0; a < clumps_.size(); ++a) {
      for (size_t b = 0; b < a; ++b) {
        const double loss = lossOf(a, b);
        if (loss < best_[a].loss) best_[a] = {loss, b};
        if (loss < best_[b].loss) best_[b] = {loss, a};
      }
    }
  }

  std::vector<Clump> mergeDownTo(size_t count) && {
    for (size_t left = clumps_.size(); left > count;) {
      const size_t c = std::ranges::min_element(best_, {}, &Choice::loss) - best_.begin();
      const size_t partner = best_[c].partner;
      // A choice is checked only when its turn comes, since merging seldom lowers a loss.
      if (clumps_[partner].area > 0 && lossOf(c, partner) <= best_[c].loss) {
        clumps_[c] = clumps_[c] + clumps_[partner];
        clumps_[partner] = {};
        costs_[c] = costOf(clumps_[c], {}, blur_);
        best_[partner] = {};
        --left;
      }
      findPartner(c);
    }
    std::erase_if(clumps_, [](const Clump& clump) { return clump.area == 0; });
    return std::move(clumps_);
  }

 private:
  struct Choice {
    double loss = std::numeric_limits<double>::infinity();
    size_t partner = 0;
  };

  [[nodiscard]] double lossOf(size_t a, size_t b) const {
    return costOf(clumps_[a], clumps_[b], blur_) - (costs_[a] + costs_[b]);
  }

  void findPartner(size_t c) {
    best_[c] = {};
    for (size_t other = 0; other < clumps_.size(); ++other) {
      if (other == c || clumps_[other].area == 0) continue;
      if (const double loss = lossOf(c, other); loss < best_[c].loss) best_[c] = {loss, other};
    }
  }

  std::vector<Clump> clumps_;
  double blur_;
  std::vector<double> costs_;
  std::vector<Choice> best_;
};

/// Of the tetrahedron on every other corner of a box that reaches so far from its middle.
double surfaceOf(const glm::dvec3& reach) {
  return 8 * glm::length(glm::dvec3(reach.y * reach.z, reach.z * reach.x, reach.x * reach.y));
}

/// Adds four triangles with vertices of their own.
void addShard(const Clump& clump, Patch& shards) {
  glm::dvec3 variances(0);
  glm::dmat3 axes(1);
  if (glm::findEigenvaluesSymReal(clump.covariance(), variances, axes) != 3) axes = glm::dmat3(1);
  if (glm::determinant(axes) < 0) axes[0] = -axes[0];
  glm::dvec3 reach = kReachPerDeviation * glm::sqrt(glm::max(variances, 0.));
  for (double least = kLeastReachSteps;; least *= kWidthGrowth) {
    reach = glm::max(reach, least);
    if (kMostOpacity * surfaceOf(reach) >= clump.area) break;
  }
  const glm::vec4 look(clump.colours / clump.area, clump.area / surfaceOf(reach));
  constexpr std::array<glm::dvec3, 4> kCorners{{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}}};
  for (const size_t corner : {0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2}) {
    const auto v = static_cast<uint32_t>(shards.vertexCount());
    shards.codes.resize(shards.codes.size() + shards.layout.count);
    shards.setPosition(v, clump.middle() + axes * (kCorners[corner] * reach));
    shards.setBakedColour(v, look);
    shards.indices.push_back(v);
  }
  shards.materials.resize(shards.triangleCount());
}

}  // namespace

Patch buildShards(StandInSource& source, size_t triangles, float error) {
  Patch shards({}, true);
  Merger merger(gatherClumps(source, std::max(error / 2, 1.F)), std::max(kBlurPerError * error, 1.));
  for (const Clump& clump : std::move(merger).mergeDownTo(std::max<size_t>(triangles / 4, 1))) addShard(clump, shards);
  if (shards.indices.empty()) return {};

  Patch standIn = withSourceAttributes(source, shards, StandInKind::Sheer);
  for (size_t v = 0; v < standIn.vertexCount(); ++v) {
    const bool isTwoSided = source.surface().sampler.material(standIn.materials[v / 3]).doubleSided;
    glm::vec4 colour = shards.bakedColour(v);
    // The far faces are drawn too, so each ray meets two layers.
    if (isTwoSided) colour.a = 1 - std::sqrt(1 - colour.a);
    standIn.setBakedColour(v, colour);
    standIn.setNormal(v, normalisedOr(areaVector(standIn.triangle(v / 3)), {0, 1, 0}));
  }
  return tidy(standIn);
}

}  // namespace vgeo
