#include "measure/raster.h"

#include <algorithm>

#include "geometry/patch.h"

namespace vgeo {
namespace {

constexpr int kFractionBits = 8;
constexpr int64_t kOne = 1 << kFractionBits;
// Corners are clamped to this, which keeps the edge functions within 64 bits.
constexpr float kFarthest = 1 << 29;

constexpr size_t kRunTriangles = 16;

struct Point {
  int64_t x, y;
};

/// Positive on the inner side of a clockwise triangle's edge, in a picture whose y runs down.
struct Edge {
  int64_t perX, perY, atOrigin;
  int64_t least;  ///< 0 on a top or left edge, which owns the points on it, else 1.

  Edge(const Point& from, const Point& to)
      : perX(from.y - to.y),
        perY(to.x - from.x),
        atOrigin(-(perX * from.x + perY * from.y)),
        least(perX > 0 || (perX == 0 && perY > 0) ? 0 : 1) {}
  [[nodiscard]] int64_t at(int64_t x, int64_t y) const { return perX * x + perY * y + atOrigin; }
};

/// The part of a row that may be inside. A slanting sliver has a large box, and next to nothing in it.
std::pair<int64_t, int64_t> narrowRow(const std::array<Edge, 3>& edges, int64_t y, int64_t left, int64_t right) {
  constexpr int64_t kShortRow = 12;  // Walking these costs less than the divisions.
  if (right - left < kShortRow) return {left, right};
  for (const Edge& edge : edges) {
    if (edge.perX == 0) continue;
    const auto crossing =
        static_cast<int64_t>(static_cast<double>(edge.at(0, y * kOne)) / static_cast<double>(-edge.perX * kOne));
    if (edge.perX > 0) left = std::max(left, crossing);
    if (edge.perX < 0) right = std::min(right, crossing + 1);
  }
  return {left, right};
}

struct Look {
  glm::vec4 colour{0};
  glm::vec3 normal{0};
};

struct ClearLayer {
  uint32_t subsample;
  float depth;
  Look look;
};

Corners3 cornersOf(const SourceMesh& mesh, const std::vector<glm::vec3>& values, size_t t) {
  return {values[mesh.indices[3 * t]], values[mesh.indices[3 * t + 1]], values[mesh.indices[3 * t + 2]]};
}

/// The nearest opaque surface at each subsample, and every partly opaque one in front of it.
struct Layers {
  explicit Layers(size_t subsamples) : depths(subsamples, kRootError), places(subsamples), looks(1) {}

  /// Adds an empty one if there was none.
  Look& opaqueAt(uint32_t subsample) {
    if (places[subsample] == 0) {
      places[subsample] = static_cast<uint32_t>(looks.size());
      looks.emplace_back();
    }
    return looks[places[subsample]];
  }

  std::vector<float> depths;
  std::vector<uint32_t> places;  ///< Into `looks`, whose first is the empty one: most of a plant's picture is empty.
  std::vector<Look> looks;
  std::vector<ClearLayer> clear;
};

void drawTriangle(const SourceMesh& mesh, const Palette& palette, size_t t, TriangleScanner& scanner, Layers& layers) {
  const Corners3 p = cornersOf(mesh, mesh.positions, t);
  std::span<Fragment> fragments =
      keepFragments(scanner.scan(p), [&](const Fragment& f) { return f.depth < layers.depths[f.subsample]; });
  if (fragments.empty()) return;
  const bool front = scanner.facesEye(p);
  if (!front && !palette.material(mesh.materials[t]).doubleSided) return;

  const Palette::Corners corners = palette.cornersOf(mesh, t);
  fragments = palette.dropClear(corners, fragments);
  if (fragments.empty()) return;
  const glm::vec3 faceNormal = normalisedOr(areaVector(p), {});
  const Corners3 normals = mesh.normals.empty() ? Corners3{} : cornersOf(mesh, mesh.normals, t);
  for (const Fragment& f : fragments) {
    const glm::vec4 colour = palette.shade(corners, f.weights);
    if (colour.a <= 0) continue;
    const Look look{colour, normalisedOr(interpolate(normals, f.weights), faceNormal) * (front ? 1.F : -1.F)};
    if (colour.a >= 1) {
      layers.depths[f.subsample] = f.depth;
      layers.opaqueAt(f.subsample) = look;
    } else {
      layers.clear.push_back({f.subsample, f.depth, look});
    }
  }
}

/// In a dense crown most fragments are hidden, and drawing the front first saves shading them.
std::vector<std::pair<float, size_t>> runsFrontToBack(const SourceMesh& mesh, const glm::vec3& toEye) {
  std::vector<std::pair<float, size_t>> runs;
  for (size_t t = 0; t < mesh.triangleCount(); t += kRunTriangles)
    runs.emplace_back(-glm::dot(mesh.positions[mesh.indices[3 * t]], toEye), t);
  std::ranges::sort(runs);
  return runs;
}

}  // namespace

TriangleScanner::TriangleScanner(const OrthoView& view)
    : centre_(view.centre), toEye_(view.toEye), side_(int64_t{view.side} * view.subsamples) {
  const glm::vec3 right = normalisedOr(glm::cross(view.up, toEye_), {1, 0, 0});
  const float scale = static_cast<float>(side_ * kOne) / (2 * view.radius);
  right_ = right * scale;
  down_ = glm::cross(right, toEye_) * scale;
}

bool TriangleScanner::facesEye(const Corners3& corners) const {
  const glm::dvec3 normal = glm::cross(glm::dvec3(corners[1] - corners[0]), glm::dvec3(corners[2] - corners[0]));
  return glm::dot(normal, glm::dvec3(toEye_)) >= 0;
}

glm::vec3 TriangleScanner::project(const glm::vec3& point) const {
  const glm::vec2 offset(glm::dot(point - centre_, right_), glm::dot(point - centre_, down_));
  return {offset / float{kOne} + static_cast<float>(side_ - 1) / 2, glm::dot(centre_ - point, toEye_)};
}

std::span<Fragment> TriangleScanner::scan(const Corners3& corners) {
  // Subsample centres fall on whole numbers.
  const int64_t middle = (side_ - 1) * kOne / 2;
  std::array<Point, 3> p{};
  for (size_t k = 0; k < 3; ++k) {
    const auto along = [&](const glm::vec3& axis) {
      return middle + static_cast<int64_t>(std::clamp(glm::dot(corners[k] - centre_, axis), -kFarthest, kFarthest));
    };
    p[k] = {along(right_), along(down_)};
  }
  const int64_t left = std::max<int64_t>((std::min({p[0].x, p[1].x, p[2].x}) + kOne - 1) >> kFractionBits, 0);
  const int64_t right = std::min(std::max({p[0].x, p[1].x, p[2].x}) >> kFractionBits, side_ - 1);
  const int64_t top = std::max<int64_t>((std::min({p[0].y, p[1].y, p[2].y}) + kOne - 1) >> kFractionBits, 0);
  const int64_t bottom = std::min(std::max({p[0].y, p[1].y, p[2].y}) >> kFractionBits, side_ - 1);
  const int64_t area = Edge(p[0], p[1]).at(p[2].x, p[2].y);
  if (left > right || top > bottom || area == 0) return {};

  const auto opposite = [&](size_t k) {
    return area > 0 ? Edge(p[(k + 1) % 3], p[(k + 2) % 3]) : Edge(p[(k + 2) % 3], p[(k + 1) % 3]);
  };
  const std::array edges{opposite(0), opposite(1), opposite(2)};
  const auto depthOf = [&](size_t k) { return glm::dot(centre_ - corners[k], toEye_); };
  const std::array depths{depthOf(0), depthOf(1), depthOf(2)};
  const float perArea = 1 / static_cast<float>(std::abs(area));
  fragments_.resize(std::max<size_t>(fragments_.size(), (right - left + 1) * (bottom - top + 1)));
  size_t count = 0;
  for (int64_t y = top; y <= bottom; ++y) {
    const auto [first, last] = narrowRow(edges, y, left, right);
    if (first > last) continue;
    std::array at{edges[0].at(first * kOne, y * kOne), edges[1].at(first * kOne, y * kOne),
                  edges[2].at(first * kOne, y * kOne)};
    // Every point is written and only the inner ones are counted, since small triangles would mispredict a branch.
    for (int64_t x = first; x <= last; ++x) {
      const glm::vec2 weights = glm::vec2(at[1], at[2]) * perArea;
      fragments_[count] = {static_cast<uint32_t>(y * side_ + x), interpolate(depths, weights), weights};
      count += ((at[0] - edges[0].least) | (at[1] - edges[1].least) | (at[2] - edges[2].least)) >= 0 ? 1 : 0;
      at = {at[0] + edges[0].perX * kOne, at[1] + edges[1].perX * kOne, at[2] + edges[2].perX * kOne};
    }
  }
  return std::span(fragments_).first(count);
}

std::vector<Pixel> rasterise(const SourceMesh& mesh, const Palette& palette, const OrthoView& view) {
  const size_t side = size_t{view.side} * view.subsamples;
  Layers layers(side * side);
  TriangleScanner scanner(view);
  for (const auto& [depth, first] : runsFrontToBack(mesh, view.toEye)) {
    for (size_t t = first; t < std::min(first + kRunTriangles, mesh.triangleCount()); ++t)
      drawTriangle(mesh, palette, t, scanner, layers);
  }

  std::erase_if(layers.clear, [&](const ClearLayer& layer) { return layer.depth >= layers.depths[layer.subsample]; });
  std::ranges::stable_sort(layers.clear, std::greater(), &ClearLayer::depth);
  for (const auto& [subsample, depth, look] : layers.clear) {
    Look& behind = layers.opaqueAt(subsample);
    behind.colour += (glm::vec4(glm::vec3(look.colour), 1) - behind.colour) * look.colour.a;
    behind.normal += (look.normal - behind.normal) * look.colour.a;
  }

  std::vector<Pixel> pixels(size_t{view.side} * view.side);
  const float share = 1 / static_cast<float>(view.subsamples * view.subsamples);
  for (uint32_t y = 0; y < side; ++y) {
    for (uint32_t x = 0; x < side; ++x) {
      const Look& layer = layers.looks[layers.places[y * side + x]];
      if (layer.colour.a == 0) continue;
      Pixel& pixel = pixels[size_t{y / view.subsamples} * view.side + x / view.subsamples];
      pixel.albedo += glm::vec3(layer.colour) * share;
      pixel.coverage += layer.colour.a * share;
      pixel.normal += layer.normal * share;
    }
  }
  return pixels;
}

glm::vec3 viewDirection(uint32_t number) {
  // Turns by the golden angle, as a product of rotations, since the library's sine may differ between processors.
  constexpr glm::dvec2 kTurn(-0.7373688780783197, 0.6754902942615238);
  constexpr std::array kHeights{0.1, 0.5, -0.2, 0.85, 0.3, 0.0, 0.68, -0.55, 0.2, 0.97, 0.4, -0.08};
  glm::dvec2 around(0.6, 0.8);
  for (uint32_t i = 0; i < number; ++i) {
    around = {around.x * kTurn.x - around.y * kTurn.y, around.x * kTurn.y + around.y * kTurn.x};
  }
  const double height = kHeights[number % kHeights.size()];
  around *= std::sqrt(1 - height * height);
  return {around.x, height, around.y};
}

}  // namespace vgeo
