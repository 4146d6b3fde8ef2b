#include "group_trees.h"

namespace vgeo::rays {
namespace {

/// Linking this many takes about a tenth of the time in which a page is decoded.
constexpr size_t kGroupsPerNewPage = 4096;

Box boxAround(const Sphere& sphere) {
  Box box;
  for (size_t axis = 0; axis < 3; ++axis) {
    box.low[axis] = sphere.centre[axis] - sphere.radius;
    box.high[axis] = sphere.centre[axis] + sphere.radius;
  }
  return box;
}

}  // namespace

GroupTrees::GroupTrees(const Asset& asset, std::span<const Extra> extras)
    : asset_(asset), pagesPerRefit_(asset.groups.size() / kGroupsPerNewPage + 1), notedPages_(asset.pages.size()) {
  for (size_t index = 0; index < asset.groups.size(); ++index) {
    const Extra extra = extras.empty() ? Extra{} : extras[index];
    progress_.push_back({extra.box, pagesOf(asset, asset.groups[index]).count});
    groupBoxes_.push_back(extra.box);
    if (extra.hasTriangles) groupBoxes_.back().add(boxAround(asset.groups[index].cullBounds));
  }
  const std::vector<Box> nodeBoxes = link(nodes_[0]);
  for (const Mesh& mesh : asset.meshes) {
    Box& box = meshBoxes_.emplace_back();
    for (uint32_t level = mesh.levels.first; level < mesh.levels.end(); ++level) {
      box.add(nodeBoxes[asset.levels[level].treeRoot]);
    }
  }
}

std::vector<Box> GroupTrees::link(std::vector<BoxNode>& nodes) const {
  nodes.resize(asset_.nodes.size());
  std::vector<Box> nodeBoxes(nodes.size());
  // Children come after their parents.
  for (size_t index = nodes.size(); index-- > 0;) {
    const Node& node = asset_.nodes[index];
    for (uint32_t lane = 0; lane < node.children.count; ++lane) {
      const uint32_t child = node.children.first + lane;
      const Box& box = node.leaf ? groupBoxes_[child] : nodeBoxes[child];
      nodes[index].setChild(lane, node.leaf ? child | kLeafBit : child, box);
      nodeBoxes[index].add(box);
    }
  }
  return nodeBoxes;
}

void GroupTrees::notePage(uint32_t page, const PageTrees& trees) {
  const std::scoped_lock lock(progressMutex_);
  if (notedPages_[page]) return;
  notedPages_[page] = true;
  for (const PageTrees::GroupTree& group : trees.groups) {
    Progress& progress = progress_[group.group];
    progress.box.add(group.tree.box);
    if (--progress.pagesLeft == 0) groupBoxes_[group.group] = progress.box;
  }
  ++newPages_;
}

void GroupTrees::refit(PageCache& cache) {
  const std::unique_lock refitting(refitMutex_, std::try_to_lock);
  if (!refitting) return;
  {
    const std::scoped_lock lock(progressMutex_);
    newPages_ = 0;
    link(nodes_[1 - current_]);
  }
  current_ = 1 - current_;
  cache.waitForCasts();
}

}  // namespace vgeo::rays
