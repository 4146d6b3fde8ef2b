#include "measure/raster.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "geometry/parallel.h"
#include "lanes.h"

namespace vgeo {
namespace {

Lanes lanesOf(const glm::vec3& v, float last = 0) { return Lanes::of(v.x, v.y, v.z, last); }

Corners3 cornersOf(const SourceMesh& mesh, const std::vector<glm::vec3>& values, size_t t) {
  return {values[mesh.indices[3 * t]], values[mesh.indices[3 * t + 1]], values[mesh.indices[3 * t + 2]]};
}

/// Sums shares of pixels into some rows of a picture.
class PictureBuilder {
 public:
  PictureBuilder(uint32_t side, Range rows, size_t mostPixels)
      : side_(side), rows_(rows), numbers_(size_t{side} * rows.count, kNone) {
    sums_.reserve(std::min(mostPixels, numbers_.size()));
  }

  /// `row` counts from the first of the builder's.
  void add(uint32_t column, uint32_t row, Lanes colour, Lanes normal) {
    uint32_t& number = numbers_[size_t{row} * side_ + column];
    if (number == kNone) {
      number = sums_.size();
      sums_.push_back({colour, normal});
    } else {
      sums_[number] = {sums_[number].colour + colour, sums_[number].normal + normal};
    }
  }

  [[nodiscard]] SparsePicture finish(float share) const {
    SparsePicture picture{.side = side_, .offsets = std::vector<uint32_t>(sums_.size() + 1)};
    size_t covered = 0;
    for (uint32_t i = 0; i < numbers_.size(); ++i) {
      picture.offsets[covered] = i;
      covered += numbers_[i] != kNone ? 1 : 0;
    }
    picture.offsets.pop_back();
    picture.pixels.reserve(covered);
    for (uint32_t& offset : picture.offsets) {
      const auto colour = toArray(sums_[numbers_[offset]].colour * Lanes::all(share));
      const auto normal = toArray(sums_[numbers_[offset]].normal * Lanes::all(share));
      picture.pixels.push_back({{colour[0], colour[1], colour[2]}, colour[3], {normal[0], normal[1], normal[2]}});
      offset += rows_.first * side_;
    }
    return picture;
  }

 private:
  struct Sum {
    Lanes colour;  ///< With the coverage in its last lane.
    Lanes normal;
  };

  uint32_t side_;
  Range rows_;
  std::vector<uint32_t> numbers_;  ///< For each pixel, of its sum.
  std::vector<Sum> sums_;
};

/// A mesh as one view sees it.
struct Projection {
  struct Run {
    Range triangles;
    float top = -kLargestFloat;  ///< No vertex lies beyond these two rows.
    float bottom = kLargestFloat;
  };

  std::vector<glm::vec3> vertices;
  /// Runs of neighbouring triangles, nearest first. In a dense crown most fragments are hidden, and drawing the front
  /// first saves shading them. It also leaves the lists of layers nearly sorted.
  std::vector<Run> runs;
};

Projection project(const SourceMesh& mesh, const OrthoView& view) {
  // Each run is sorted by its first triangle. Shorter runs give a truer order and a longer sort.
  constexpr size_t kWantedRuns = 512;
  constexpr size_t kLongestRun = 32;
  const TriangleScanner scanner(view);
  Projection projection{.vertices = std::vector<glm::vec3>(mesh.positions.size())};
  parallelEach(mesh.positions.size(), [&](size_t v) { projection.vertices[v] = scanner.project(mesh.positions[v]); });

  // Depths are sorted only into slices, which is quicker and nearly as good.
  constexpr size_t kSlices = 256;
  const size_t triangles = mesh.triangleCount();
  const size_t runTriangles = std::clamp<size_t>(triangles / kWantedRuns, 1, kLongestRun);
  std::vector<uint32_t> slices;
  std::array<uint32_t, kSlices> next{};
  for (size_t t = 0; t < triangles; t += runTriangles) {
    const Corners3 p = cornersOf(mesh, projection.vertices, t);
    const float share = (p[0].z + p[1].z + p[2].z) / (6 * view.radius) + 0.5F;
    slices.push_back(share > 0 ? static_cast<uint32_t>(std::min(share, 1.F) * (kSlices - 1)) : 0);
    ++next[slices.back()];
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  projection.runs.resize(slices.size());
  for (size_t run = 0; run < slices.size(); ++run) {
    const size_t first = run * runTriangles;
    projection.runs[next[slices[run]]++] = {
        {static_cast<uint32_t>(first), static_cast<uint32_t>(std::min(runTriangles, triangles - first))}};
  }
  return projection;
}

/// A band then passes over most of the runs that miss it.
void findRows(const SourceMesh& mesh, Projection& projection) {
  constexpr size_t kGrain = 1024;
  parallelRuns(projection.runs.size(), kGrain, [&](size_t begin, size_t end) {
    for (Projection::Run& run : std::span(projection.runs).subspan(begin, end - begin)) {
      const auto corners =
          std::span(mesh.indices).subspan(size_t{3} * run.triangles.first, size_t{3} * run.triangles.count);
      const auto [top, bottom] =
          std::ranges::minmax(corners | std::views::transform([&](uint32_t v) { return projection.vertices[v].y; }));
      run.top = top;
      run.bottom = bottom;
    }
  });
}

/// A shaded fragment. Its colour and normal are multiplied by its opacity, which is the colour's last lane.
struct Layer {
  Lanes colour;
  Lanes normal;
  float depth;
  uint32_t earlier;  ///< The layer that was drawn before it at its subsample, or kNone.
};

/// For each subsample, a list of the layers that were in front of all that was opaque there when they were drawn.
class Canvas {
 public:
  /// `rows` are those of pixels.
  Canvas(const SourceMesh& mesh, const MaterialSampler& sampler, const OrthoView& view, Normals normals, Range rows)
      : mesh_(mesh),
        sampler_(sampler),
        view_(view),
        drawsNormals_(normals == Normals::Drawn),
        rows_(rows),
        across_(view.side * view.subsamples),
        scanner_(view, {rows.first * view.subsamples, rows.count * view.subsamples}),
        latestLayers_(size_t{across_} * rows.count * view.subsamples, kNone),
        opaqueDepths_(latestLayers_.size() + TriangleScanner::kRun, kLargestFloat) {
    layers_.reserve(latestLayers_.size());
    covered_.reserve(latestLayers_.size());
  }

  void drawAll(const Projection& projection) {
    const auto firstRow = static_cast<float>(rows_.first * view_.subsamples);
    const auto endRow = static_cast<float>(rows_.end() * view_.subsamples);
    for (const Projection::Run& run : projection.runs) {
      if (run.bottom + 1 < firstRow || run.top > endRow) continue;
      for (size_t t = run.triangles.first; t < run.triangles.end(); ++t) {
        const Corners3 p = cornersOf(mesh_, projection.vertices, t);
        if (scanner_.mayCover(p)) draw(t, p);
      }
    }
  }

  SparsePicture resolve() {
    std::vector<uint32_t> pixelOf(across_);
    for (uint32_t i = 0; i < across_; ++i) pixelOf[i] = i / view_.subsamples;
    PictureBuilder picture(view_.side, rows_, covered_.size());
    for (const uint32_t subsample : covered_) {
      const Layer& latest = layers_[latestLayers_[subsample]];
      const Layer whole = latest.earlier == kNone ? latest : composite(latest);
      picture.add(pixelOf[subsample % across_], pixelOf[subsample / across_], whole.colour, whole.normal);
    }
    return picture.finish(1 / static_cast<float>(view_.subsamples * view_.subsamples));
  }

 private:
  void draw(size_t t, const Corners3& projected) {
    const bool front = TriangleScanner::facesEye(projected);
    if (!front && !sampler_.material(mesh_.materials[t]).doubleSided) return;
    std::span<Fragment> fragments = scanner_.scan(projected, opaqueDepths_.data());
    if (fragments.empty()) return;
    if (colours_.size() < fragments.size()) colours_.resize(fragments.size());
    fragments = sampler_.shade(sampler_.cornersOf(mesh_, t), fragments, colours_.data());
    if (fragments.empty()) return;

    const Corners3 normals = drawsNormals_ && !mesh_.normals.empty() ? cornersOf(mesh_, mesh_.normals, t) : Corners3{};
    const float side = front ? 1 : -1;
    for (size_t i = 0; i < fragments.size(); ++i) {
      const float opacity = colours_[i].a;
      if (opacity <= 0) continue;
      Lanes normal = Lanes::all(0);
      if (drawsNormals_) {
        glm::vec3 direction = interpolate(normals, fragments[i].weights);
        if (glm::dot(direction, direction) == 0) direction = normalisedOr(areaVector(mesh_.triangle(t)), {0, 1, 0});
        normal = lanesOf(direction) * Lanes::all(side * opacity / glm::length(direction));
      }
      add(fragments[i], lanesOf(colours_[i], 1) * Lanes::all(opacity), normal, opacity >= 1);
    }
  }

  void add(const Fragment& fragment, Lanes colour, Lanes normal, bool isOpaque) {
    uint32_t& latest = latestLayers_[fragment.subsample];
    if (latest == kNone) covered_.push_back(fragment.subsample);
    if (isOpaque) opaqueDepths_[fragment.subsample] = fragment.depth;
    if (isOpaque && latest != kNone && layers_[latest].depth > fragment.depth) {
      layers_[latest] = {colour, normal, fragment.depth, layers_[latest].earlier};
    } else {
      layers_.push_back({colour, normal, fragment.depth, latest});
      latest = layers_.size() - 1;
    }
  }

  Layer composite(const Layer& latest) {
    stack_.assign(1, &latest);
    while (stack_.back()->earlier != kNone) stack_.push_back(&layers_[stack_.back()->earlier]);
    const auto isBehind = [](const Layer* a, const Layer* b) {
      return a->depth > b->depth || (a->depth == b->depth && a > b);
    };
    if (!std::ranges::is_sorted(stack_, isBehind)) std::ranges::sort(stack_, isBehind);
    Layer whole{Lanes::all(0), Lanes::all(0)};
    for (const Layer* layer : stack_) {
      const Lanes through = Lanes::all(1 - toArray(layer->colour)[3]);
      whole.colour = layer->colour + whole.colour * through;
      whole.normal = layer->normal + whole.normal * through;
    }
    return whole;
  }

  const SourceMesh& mesh_;
  const MaterialSampler& sampler_;
  const OrthoView& view_;
  bool drawsNormals_;
  Range rows_;
  uint32_t across_;  ///< Subsamples along a side.
  TriangleScanner scanner_;
  std::vector<uint32_t> latestLayers_;
  std::vector<float> opaqueDepths_;
  std::vector<Layer> layers_;
  std::vector<uint32_t> covered_;  ///< The subsamples that have a layer.
  std::vector<glm::vec4> colours_;
  std::vector<const Layer*> stack_;
};

}  // namespace

SparsePicture SparsePicture::halved() const {
  PictureBuilder half(side / 2, {0, side / 2}, offsets.size());
  for (size_t i = 0; i < offsets.size(); ++i) {
    half.add(offsets[i] % side / 2, offsets[i] / side / 2, lanesOf(pixels[i].albedo, pixels[i].coverage),
             lanesOf(pixels[i].normal));
  }
  return half.finish(0.25F);
}

std::vector<Pixel> SparsePicture::dense() const {
  std::vector<Pixel> all(size_t{side} * side);
  for (size_t i = 0; i < offsets.size(); ++i) all[offsets[i]] = pixels[i];
  return all;
}

SparsePicture rasteriseInBands(const SourceMesh& mesh, const MaterialSampler& sampler, const OrthoView& view,
                               Normals normals, uint32_t bands) {
  Projection projection = project(mesh, view);
  if (bands > 1) findRows(mesh, projection);
  std::vector<SparsePicture> pictures(bands);
  parallelTasks(bands, [&](uint32_t band) {
    const uint32_t first = band * view.side / bands;
    Canvas canvas(mesh, sampler, view, normals, {first, (band + 1) * view.side / bands - first});
    canvas.drawAll(projection);
    pictures[band] = canvas.resolve();
  });
  SparsePicture whole = std::move(pictures[0]);
  for (const SparsePicture& band : std::span(pictures).subspan(1)) {
    whole.offsets.insert(whole.offsets.end(), band.offsets.begin(), band.offsets.end());
    whole.pixels.insert(whole.pixels.end(), band.pixels.begin(), band.pixels.end());
  }
  return whole;
}

SparsePicture rasteriseSparsely(const SourceMesh& mesh, const MaterialSampler& sampler, const OrthoView& view,
                                Normals normals) {
  // Triangles that cross between bands are set up twice, so bands pay only in a large picture, and while the views that
  // are drawn side by side leave threads idle.
  constexpr uint32_t kLeastBandRows = 64;
  constexpr size_t kThreadsPerBand = 2;
  const size_t bands = std::min<size_t>(view.side * view.subsamples / kLeastBandRows, threadCount() / kThreadsPerBand);
  return rasteriseInBands(mesh, sampler, view, normals, std::clamp<size_t>(bands, 1, view.side));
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
