#include "geometry/patch.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

#include "geometry/hash.h"
#include "geometry/parallel.h"
#include "geometry/weld.h"

namespace vgeo {

glm::vec4 Patch::colour(size_t v) const {
  if (format.colourSets == 0) return glm::vec4(1);
  const auto at = [&](uint32_t i) { return dequantiseColour(vertex(v)[layout.colour + i], format.colourBits); };
  return {at(0), at(1), at(2), at(3)};
}

glm::vec4 Patch::bakedColour(size_t v) const {
  if (!baked()) return glm::vec4(1);
  const auto at = vertex(v).subspan(layout.baked);
  const auto [r, g, b, a] = dequantiseBaked({at[0], at[1], at[2], at[3]});
  return {r, g, b, a};
}

void Patch::append(const Patch& other) {
  if (other.baked() != baked()) {
    PatchBuilder converted(format, baked(), other.vertexCount());
    converted.add(other);
    append(std::move(converted).finish());
    return;
  }
  const auto first = static_cast<uint32_t>(vertexCount());
  for (const uint32_t v : other.indices) indices.push_back(first + v);
  codes.insert(codes.end(), other.codes.begin(), other.codes.end());
  materials.insert(materials.end(), other.materials.begin(), other.materials.end());
}

Patch joinPatches(std::span<const Patch> patches) {
  struct Start {
    size_t code = 0;
    size_t triangle = 0;
  };
  std::vector<Start> starts(1);
  for (const Patch& patch : patches) {
    starts.push_back({starts.back().code + patch.codes.size(), starts.back().triangle + patch.triangleCount()});
  }
  Patch all(patches[0].format, patches[0].baked());
  all.codes = largeVector<int32_t>(starts.back().code);
  all.indices.resize(3 * starts.back().triangle);
  all.materials.resize(starts.back().triangle);
  parallelTasks(patches.size(), [&](size_t p) {
    const auto firstVertex = static_cast<uint32_t>(starts[p].code / all.layout.count);
    std::ranges::copy(patches[p].codes, all.codes.data() + starts[p].code);
    std::ranges::copy(patches[p].materials, all.materials.data() + starts[p].triangle);
    std::ranges::transform(patches[p].indices, all.indices.data() + 3 * starts[p].triangle,
                           [&](uint32_t v) { return firstVertex + v; });
  });
  return all;
}

void Patch::setPosition(size_t v, const glm::vec3& position) {
  for (int i = 0; i < 3; ++i) vertex(v)[i] = nearestCode(position[i]);
}

void Patch::setNormal(size_t v, const glm::vec3& normal) {
  std::ranges::copy(quantiseDirection({normal.x, normal.y, normal.z}, format.normalBits), &vertex(v)[3]);
}

void Patch::setUv(size_t v, uint32_t set, const glm::vec2& uv) {
  for (int i = 0; i < 2; ++i) vertex(v)[layout.uv + 2 * set + i] = quantiseUv(uv[i]);
}

void Patch::setBakedColour(size_t v, const glm::vec4& colour) {
  std::ranges::copy(quantiseBaked({colour.r, colour.g, colour.b, colour.a}), &vertex(v)[layout.baked]);
}

std::vector<glm::vec3> Patch::positions() const {
  auto all = largeVector<glm::vec3>(vertexCount());
  parallelEach(all.size(), [&](size_t v) { all[v] = position(v); });
  return all;
}

std::vector<uint32_t> Patch::places() const { return firstEqualPoints(codes, layout.count); }

float Patch::meanEdgeLength() const {
  constexpr size_t kProbes = 255;  // A multiple of three, so that each edge of a triangle is taken equally often.
  float sum = 0;
  for (size_t i = 0; i < kProbes; ++i) {
    const size_t t = i * triangleCount() / kProbes;
    sum += glm::distance(position(indices[3 * t + i % 3]), position(indices[3 * t + (i + 1) % 3]));
  }
  return sum / kProbes;
}

float Patch::typicalSize() const {
  constexpr size_t kProbes = 63;  // Odd, so that one is the median.
  std::array<float, kProbes> areas{};
  for (size_t i = 0; i < kProbes; ++i) areas[i] = glm::length(areaVector(triangle(i * triangleCount() / kProbes))) / 2;
  std::ranges::sort(areas);
  return std::sqrt(areas[kProbes / 2]);
}

float Patch::area() const {
  const auto areaOf = [&](size_t begin, size_t end) {
    double sum = 0;
    for (size_t t = begin; t < end; ++t) sum += glm::length(areaVector(triangle(t))) / 2;
    return sum;
  };
  std::vector<double> sums(triangleCount() / kCheapGrain + 1);
  parallelRuns(triangleCount(), kCheapGrain,
               [&](size_t begin, size_t end) { sums[begin / kCheapGrain] = areaOf(begin, end); });
  return static_cast<float>(std::accumulate(sums.begin(), sums.end(), 0.0));
}

PatchBuilder::PatchBuilder(const VertexFormat& format, bool baked, size_t expectedVertices)
    : patch_(format, baked), table_(std::bit_ceil(2 * expectedVertices + 2), kNone) {
  patch_.codes.resize((expectedVertices + 1) * patch_.layout.count);
  patch_.indices.reserve(3 * expectedVertices);
  patch_.materials.reserve(expectedVertices);
  vertexMaterials_.reserve(expectedVertices);
}

size_t PatchBuilder::firstEntryOf(std::span<const int32_t> codes) const {
  return mixHash(hashPoint(codes[0], codes[1], codes[2]), static_cast<uint32_t>(codes[3] << 16 ^ codes[4])) &
         (table_.size() - 1);
}

uint32_t PatchBuilder::addVertex(std::span<const int32_t> codes, uint32_t material) {
  constexpr int32_t kWhite = 255;
  std::array<int32_t, VGEO_MAX_CHANNELS> padded;
  if (codes.size() < patch_.layout.count) {
    std::fill_n(std::ranges::copy(codes, padded.begin()).out, 4, kWhite);
    codes = padded;
  }
  codes = codes.first(patch_.layout.count);

  size_t entry = firstEntryOf(codes);
  for (; table_[entry] != kNone; entry = (entry + 1) & (table_.size() - 1)) {
    const uint32_t v = table_[entry];
    const std::span<const int32_t> known = patch_.vertex(v);
    if (known[0] == codes[0] && vertexMaterials_[v] == material && std::ranges::equal(known, codes)) return v;
  }
  const auto added = static_cast<uint32_t>(vertexMaterials_.size());
  table_[entry] = added;
  vertexMaterials_.push_back(material);
  copyCodes(codes, patch_.vertex(added).data());
  if (vertexMaterials_.size() * codes.size() == patch_.codes.size()) grow();
  return added;
}

void PatchBuilder::grow() {
  patch_.codes.resize(2 * patch_.codes.size());
  table_.assign(2 * table_.size(), kNone);
  for (uint32_t v = 0; v < vertexMaterials_.size(); ++v) {
    size_t entry = firstEntryOf(patch_.vertex(v));
    while (table_[entry] != kNone) entry = (entry + 1) & (table_.size() - 1);
    table_[entry] = v;
  }
}

bool PatchBuilder::addTriangle(const std::array<uint32_t, 3>& vertices, uint32_t material) {
  const std::array points{patch_.point(vertices[0]), patch_.point(vertices[1]), patch_.point(vertices[2])};
  if (points[0] == points[1] || points[1] == points[2] || points[2] == points[0]) {
    droppedAny_ = true;
    return false;
  }
  for (const uint32_t v : vertices) patch_.indices.push_back(v);
  patch_.materials.push_back(material);
  return true;
}

void PatchBuilder::add(const Patch& from) {
  std::vector<uint32_t> added(from.vertexCount(), kNone);
  for (size_t t = 0; t < from.triangleCount(); ++t) {
    const uint32_t material = from.materials[t];
    const auto corner = [&](size_t k) {
      const uint32_t v = from.indices[3 * t + k];
      if (added[v] == kNone || vertexMaterials_[added[v]] != material) added[v] = addVertex(from.vertex(v), material);
      return added[v];
    };
    addTriangle({corner(0), corner(1), corner(2)}, material);
  }
}

Patch PatchBuilder::finish() && {
  patch_.codes.resize(vertexMaterials_.size() * patch_.layout.count);
  // A second pass drops the vertices that only a dropped triangle used.
  return droppedAny_ ? tidy(patch_) : std::move(patch_);
}

Patch tidy(const Patch& patch) {
  PatchBuilder builder(patch.format, patch.baked(), std::min(patch.vertexCount(), patch.indices.size()));
  builder.add(patch);
  return std::move(builder).finish();
}

Patch extract(const Patch& patch, std::span<const uint32_t> triangles) {
  PatchBuilder builder(patch.format, patch.baked(), triangles.size());
  // Neighbours share vertices, so remembering the latest few spares most of the builder's searches.
  constexpr size_t kMostRemembered = 1024;
  struct Remembered {
    uint32_t vertex = kNone;
    uint32_t material = 0;
    uint32_t added = 0;
  };
  std::vector<Remembered> latest(std::min(std::bit_ceil(2 * triangles.size()), kMostRemembered));
  for (const size_t t : triangles) {
    const uint32_t material = patch.materials[t];
    const auto corner = [&](size_t k) {
      const uint32_t v = patch.indices[3 * t + k];
      Remembered& entry = latest[v & (latest.size() - 1)];
      if (entry.vertex != v || entry.material != material)
        entry = {v, material, builder.addVertex(patch.vertex(v), material)};
      return entry.added;
    };
    builder.addTriangle({corner(0), corner(1), corner(2)}, material);
  }
  return std::move(builder).finish();
}

Patch subset(const Patch& patch, std::span<const uint32_t> triangles) {
  Patch part(patch.format, patch.baked());
  part.indices.resize(3 * triangles.size());
  part.materials.resize(triangles.size());
  parallelEach(triangles.size(), [&](size_t t) {
    std::copy_n(&patch.indices[size_t{3} * triangles[t]], 3, &part.indices[3 * t]);
    part.materials[t] = patch.materials[triangles[t]];
  });
  std::vector<uint32_t> newNumbers(patch.vertexCount(), kNone);
  std::vector<uint32_t> oldNumbers;
  for (uint32_t& v : part.indices) {
    if (newNumbers[v] == kNone) {
      newNumbers[v] = oldNumbers.size();
      oldNumbers.push_back(v);
    }
    v = newNumbers[v];
  }
  part.codes = largeVector<int32_t>(oldNumbers.size() * part.layout.count);
  parallelEach(oldNumbers.size(), [&](size_t v) { copyCodes(patch.vertex(oldNumbers[v]), part.vertex(v).data()); });
  return part;
}

std::vector<uint32_t> renumberVertices(Patch& patch) {
  std::vector<uint32_t>& indices = patch.indices;
  // Counted from the end, so that 0 can stand for none.
  auto firstUses = largeVector<uint32_t>(patch.vertexCount());
  const auto useAt = [&](size_t corner) { return static_cast<uint32_t>(indices.size() - corner); };
  parallelEach(indices.size(), [&](size_t corner) {
    const std::atomic_ref first(firstUses[indices[corner]]);
    uint32_t known = first.load(std::memory_order_relaxed);
    while (known < useAt(corner) && !first.compare_exchange_weak(known, useAt(corner), std::memory_order_relaxed))
      continue;
  });
  std::vector<std::vector<uint32_t>> newInRun(indices.size() / kCheapGrain + 1);
  parallelRuns(indices.size(), kCheapGrain, [&](size_t begin, size_t end) {
    for (size_t corner = begin; corner < end; ++corner) {
      if (firstUses[indices[corner]] == useAt(corner)) newInRun[begin / kCheapGrain].push_back(indices[corner]);
    }
  });
  std::vector<uint32_t> oldNumbers;
  oldNumbers.reserve(firstUses.size());
  touchPages(oldNumbers.data(), firstUses.size() * sizeof(uint32_t));
  for (const std::vector<uint32_t>& run : newInRun) oldNumbers.insert(oldNumbers.end(), run.begin(), run.end());

  std::vector<uint32_t> newNumbers = std::move(firstUses);
  auto codes = unsetVector<int32_t>(oldNumbers.size() * patch.layout.count);
  parallelEach(oldNumbers.size(), [&](size_t v) {
    newNumbers[oldNumbers[v]] = v;
    copyCodes(patch.vertex(oldNumbers[v]), &codes[v * patch.layout.count]);
  });
  patch.codes.resize(codes.size());
  copyInParallel(codes, patch.codes);
  parallelEach(indices.size(), [&](size_t corner) { indices[corner] = newNumbers[indices[corner]]; });
  return oldNumbers;
}

std::vector<uint8_t> openVertices(const Patch& patch) {
  const std::vector<uint32_t> places = patch.places();
  std::vector<std::pair<uint64_t, int>> edges;
  for (size_t i = 0; i < patch.indices.size(); ++i) {
    const uint32_t a = places[patch.indices[i]];
    const uint32_t b = places[patch.indices[nextCorner(i)]];
    edges.emplace_back(uint64_t{std::min(a, b)} << 32 | std::max(a, b), a < b ? 1 : -1);
  }
  std::ranges::sort(edges);
  std::vector<uint8_t> open(patch.vertexCount());
  for (size_t i = 0; i < edges.size();) {
    const uint64_t key = edges[i].first;
    int sum = 0;
    for (; i < edges.size() && edges[i].first == key; ++i) sum += edges[i].second;
    if (sum == 0) continue;
    open[key >> 32] = 1;
    open[static_cast<uint32_t>(key)] = 1;
  }
  for (size_t v = 0; v < open.size(); ++v) open[v] = open[places[v]];
  return open;
}

}  // namespace vgeo
