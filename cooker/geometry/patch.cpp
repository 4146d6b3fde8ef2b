#include "geometry/patch.h"

#include <algorithm>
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
  const auto first = static_cast<uint32_t>(vertexCount());
  for (const uint32_t v : other.indices) indices.push_back(first + v);
  codes.insert(codes.end(), other.codes.begin(), other.codes.end());
  materials.insert(materials.end(), other.materials.begin(), other.materials.end());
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

std::vector<uint32_t> Patch::places() const {
  auto all = largeVector<glm::ivec3>(vertexCount());
  parallelEach(all.size(), [&](size_t v) { all[v] = point(v); });
  return firstEqualPoints(all);
}

float Patch::meanEdgeLength() const {
  constexpr size_t kProbes = 255;
  float sum = 0;
  for (size_t i = 0; i < kProbes; ++i) {
    const size_t t = i * triangleCount() / kProbes;
    sum += glm::distance(position(indices[3 * t + i % 3]), position(indices[3 * t + (i + 1) % 3]));
  }
  return sum / kProbes;
}

float Patch::typicalSize() const {
  constexpr size_t kProbes = 63;
  std::array<float, kProbes> areas{};
  for (size_t i = 0; i < kProbes; ++i) areas[i] = glm::length(areaVector(triangle(i * triangleCount() / kProbes))) / 2;
  std::ranges::sort(areas);
  return std::sqrt(areas[kProbes / 2]);
}

float Patch::area() const {
  double sum = 0;
  for (size_t t = 0; t < triangleCount(); ++t) sum += glm::length(areaVector(triangle(t))) / 2;
  return static_cast<float>(sum);
}

PatchBuilder::PatchBuilder(const VertexFormat& format, bool baked, size_t expectedVertices)
    : patch_(format, baked), table_(std::bit_ceil(2 * expectedVertices + 2), kNone) {
  patch_.codes.reserve(expectedVertices * patch_.layout.count);
  vertexMaterials_.reserve(expectedVertices);
}

uint32_t PatchBuilder::addVertex(std::span<const int32_t> codes, uint32_t material) {
  constexpr int32_t kWhite = 255;
  std::array<int32_t, VGEO_MAX_CHANNELS> padded;
  if (codes.size() < patch_.layout.count) {
    std::fill_n(std::ranges::copy(codes, padded.begin()).out, 4, kWhite);
    codes = padded;
  }
  codes = codes.first(patch_.layout.count);

  const size_t mask = table_.size() - 1;
  size_t slot = hashCodes(codes.first(VGEO_CHANNEL_FIRST_OPTIONAL)) & mask;
  for (; table_[slot] != kNone; slot = (slot + 1) & mask) {
    const uint32_t v = table_[slot];
    if (vertexMaterials_[v] == material && std::ranges::equal(patch_.vertex(v), codes)) return v;
  }
  const auto added = table_[slot] = static_cast<uint32_t>(vertexMaterials_.size());
  vertexMaterials_.push_back(material);
  patch_.codes.insert(patch_.codes.end(), codes.begin(), codes.end());
  if (2 * vertexMaterials_.size() > table_.size()) growTable();
  return added;
}

void PatchBuilder::growTable() {
  table_.assign(2 * table_.size(), kNone);
  const size_t mask = table_.size() - 1;
  for (uint32_t v = 0; v < vertexMaterials_.size(); ++v) {
    size_t slot = hashCodes(patch_.vertex(v).first(VGEO_CHANNEL_FIRST_OPTIONAL)) & mask;
    while (table_[slot] != kNone) slot = (slot + 1) & mask;
    table_[slot] = v;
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

void PatchBuilder::add(const Patch& from, size_t triangle) {
  const uint32_t material = from.materials[triangle];
  const auto corner = [&](size_t k) { return addVertex(from.vertex(from.indices[3 * triangle + k]), material); };
  addTriangle({corner(0), corner(1), corner(2)}, material);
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

// A second pass drops the vertices that only a dropped triangle used.
Patch PatchBuilder::finish() && { return droppedAny_ ? tidy(patch_) : std::move(patch_); }

Patch tidy(const Patch& patch) {
  PatchBuilder builder(patch.format, patch.baked(), std::min(patch.vertexCount(), patch.indices.size()));
  builder.add(patch);
  return std::move(builder).finish();
}

Patch extract(const Patch& patch, std::span<const uint32_t> triangles) {
  PatchBuilder builder(patch.format, patch.baked(), triangles.size());
  for (const uint32_t t : triangles) builder.add(patch, t);
  return std::move(builder).finish();
}

std::vector<uint8_t> openVertices(const Patch& patch) {
  const std::vector<uint32_t> places = patch.places();
  std::vector<std::pair<uint64_t, int>> edges;
  for (size_t i = 0; i < patch.indices.size(); ++i) {
    const uint32_t a = places[patch.indices[i]];
    const uint32_t b = places[patch.indices[i - i % 3 + (i + 1) % 3]];
    edges.emplace_back(uint64_t{std::min(a, b)} << 32 | std::max(a, b), a < b ? 1 : -1);
  }
  std::ranges::sort(edges);
  std::vector<uint8_t> open(patch.vertexCount());
  for (size_t i = 0; i < edges.size();) {
    const uint64_t key = edges[i].first;
    int sum = 0;
    for (; i < edges.size() && edges[i].first == key; ++i) sum += edges[i].second;
    if (sum != 0) open[key >> 32] = open[key & kNone] = 1;
  }
  for (size_t v = 0; v < open.size(); ++v) open[v] = open[places[v]];
  return open;
}

}  // namespace vgeo
