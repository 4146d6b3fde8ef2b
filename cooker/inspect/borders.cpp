#include "inspect/borders.h"

#include <algorithm>

namespace vgeo {
namespace {

void append(Border& sum, const Border& border, int32_t sign = 1) {
  for (const BorderEdge& edge : border) sum.push_back({edge.ends, sign * edge.count});
}

/// Sorts the edges, sums equal ones and drops those that cancel.
void reduce(Border& edges) {
  std::ranges::sort(edges, {}, &BorderEdge::ends);
  size_t kept = 0;
  for (size_t next = 0; next < edges.size();) {
    BorderEdge sum = edges[next];
    for (++next; next < edges.size() && edges[next].ends == sum.ends; ++next) sum.count += edges[next].count;
    if (sum.count != 0) edges[kept++] = sum;
  }
  edges.resize(kept);
}

int32_t countOf(const Border& border, const BorderEdge& edge) {
  const auto found = std::ranges::equal_range(border, edge.ends, {}, &BorderEdge::ends);
  return found.empty() ? 0 : found.front().count;
}

bool holds(const Border& border, const BorderEdge& edge) { return countOf(border, edge) != 0; }

std::string edgeText(const BorderEdge& edge) {
  const auto point = [](const GridPoint& p) {
    return "(" + std::to_string(p[0]) + ", " + std::to_string(p[1]) + ", " + std::to_string(p[2]) + ")";
  };
  return "the edge between grid points " + point(edge.ends[0]) + " and " + point(edge.ends[1]);
}

/// What is wrong with a group's `change` to the border of its `members`, or nothing.
/// `open` is the whole mesh's border, with every finer level applied.
std::string judgeChange(const Mesh& mesh, const Group& group, const Border& members, const Border& change,
                        const Border& open, bool sourceIsClosed) {
  if (change.empty()) return {};
  for (const BorderEdge& edge : change) {
    // An open edge may collapse onto a shared one, which then counts twice and is still there.
    const int32_t before = countOf(members, edge);
    if (before != 0 && before * (before + edge.count) <= 0 && !holds(open, edge))
      return "its output loses " + edgeText(edge) + ", which it shares";
  }
  if (mesh.borderLocked) return "its output changes " + edgeText(change.front()) + ", though the border is locked";
  const bool remakesPieces = group.method == Method::Cards || group.method == Method::Voxels;
  const bool hadOpenEdges = std::ranges::any_of(members, [&](const BorderEdge& edge) { return holds(open, edge); });
  if (!sourceIsClosed && (remakesPieces || hadOpenEdges)) return {};
  return "its output opens " + edgeText(change.front()) + " in a closed surface";
}

}  // namespace

Border borderOf(const ClusterView& cluster) {
  // Most edges cancel by vertex number, which is much cheaper than by position.
  std::array<std::array<int16_t, kMaxClusterVertices>, kMaxClusterVertices> counts{};
  std::vector<std::array<uint32_t, 2>> edges;
  edges.reserve(3 * cluster.triangleCount());
  for (uint32_t number = 0; number < cluster.triangleCount(); ++number) {
    const std::array<uint32_t, 3> corners = cluster.triangle(number);
    for (size_t side = 0; side < 3; ++side) {
      const auto [from, to] = edges.emplace_back(std::array{corners[side], corners[(side + 1) % 3]});
      ++counts[from][to];
      --counts[to][from];
    }
  }
  const auto point = [&](uint32_t v) { return GridPoint{cluster.code(v, 0), cluster.code(v, 1), cluster.code(v, 2)}; };
  Border border;
  for (const auto& [from, to] : edges) {
    if (counts[from][to] <= 0) continue;
    --counts[from][to];
    const GridPoint a = point(from);
    const GridPoint b = point(to);
    if (a != b) border.push_back(a < b ? BorderEdge{{a, b}, 1} : BorderEdge{{b, a}, -1});
  }
  reduce(border);
  border.shrink_to_fit();
  return border;
}

std::vector<std::string> findCracks(const Asset& asset, const Mesh& mesh, std::span<const Border> clusterBorders) {
  const auto borderAt = [&](uint32_t cluster) -> const Border& {
    return clusterBorders[cluster - mesh.clusters.first];
  };
  Border open;
  std::vector<std::vector<uint32_t>> outputs(mesh.groups.count);
  for (uint32_t cluster = mesh.clusters.first; cluster < mesh.clusters.end(); ++cluster) {
    const uint32_t producer = asset.clusters[cluster].producer;
    if (producer == kNone) {
      append(open, borderAt(cluster));
    } else {
      outputs[producer - mesh.groups.first].push_back(cluster);
    }
  }
  reduce(open);
  const bool sourceIsClosed = open.empty();

  std::vector<std::string> faults;
  for (uint32_t level = mesh.levels.first; level + 1 < mesh.levels.end(); ++level) {
    Border changes;
    for (uint32_t index = asset.levels[level].groups.first; index < asset.levels[level].groups.end(); ++index) {
      const Group& group = asset.groups[index];
      Border members;
      for (uint32_t cluster = group.clusters.first; cluster < group.clusters.end(); ++cluster) {
        append(members, borderAt(cluster));
      }
      reduce(members);
      Border change;
      append(change, members, -1);
      for (const uint32_t cluster : outputs[index - mesh.groups.first]) append(change, borderAt(cluster));
      reduce(change);
      const std::string fault = judgeChange(mesh, group, members, change, open, sourceIsClosed);
      if (!fault.empty()) faults.push_back("group " + std::to_string(index) + " can crack: " + fault);
      append(changes, change);
    }
    append(open, changes);
    reduce(open);
  }
  return faults;
}

}  // namespace vgeo
