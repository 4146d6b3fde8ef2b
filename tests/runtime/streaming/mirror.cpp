#include "mirror.h"

#include <gtest/gtest.h>

#include <set>

#include "support/value_of.h"

namespace vgeo::test {

Mirror::Mirror(const StreamerOptions& options) : options_(options), streamer_(valueOf(Streamer::create(options))) {}

void Mirror::unload(AssetId id) {
  streamer_.unload(id);
  copies_.erase(id.index);
}

Mirror::Copy& Mirror::copyOf(AssetId id) {
  Copy& copy = copies_[id.index];
  if (copy.id == id) return copy;
  const std::shared_ptr<const AssetReader> reader = streamer_.reader(id);
  if (!reader) throw std::logic_error("an update names an asset that is not open");
  copy = {id, reader, std::vector<uint8_t>(reader->asset().groups.size()),
          std::vector<uint32_t>(reader->asset().meshes.size(), kNone)};
  return copy;
}

const StreamingUpdate& Mirror::frame() {
  ++frame_;
  const StreamingUpdate& update = streamer_.update();
  uint64_t uploadedBytes = 0;
  for (const auto& upload : update.uploads) {
    apply(upload);
    uploadedBytes += upload.words.size() * 4;
  }
  EXPECT_LE(uploadedBytes, options_.uploadBytesPerFrame);
  EXPECT_LE(streamer_.stats().residentBytes, options_.poolBytes);

  std::set<std::pair<uint32_t, uint32_t>> named;
  for (const auto& change : update.groups) {
    EXPECT_TRUE(named.emplace(change.asset.index, change.group).second) << "a group is named twice";
    EXPECT_NE(std::exchange(copyOf(change.asset).groups[change.group], change.resident), change.resident);
  }
  for (const auto& change : update.meshes) copyOf(change.asset).wholeFromLevels[change.mesh] = change.wholeFromLevel;
  for (const auto& [index, copy] : copies_) {
    if (streamer_.state(copy.id) == AssetState::Ready) draw(copy);
  }
  return update;
}

void Mirror::apply(const StreamingUpdate::Upload& upload) {
  Copy& copy = copyOf(upload.asset);
  const Block block{upload.poolOffset, upload.words.size() * 4};
  const auto words = copy.reader->readPage(upload.page);
  EXPECT_TRUE(words ? *words == upload.words : words.error().code == ErrorCode::Io);  // Some sources fail on purpose.
  EXPECT_EQ(block.offset % 16, 0U);
  EXPECT_LE(block.offset + block.bytes, options_.poolBytes);
  EXPECT_LE(block.offset % VGEO_PAGE_BYTES + block.bytes, VGEO_PAGE_BYTES);
  for (Block& old : blocks_) {
    if (old.offset >= block.offset + block.bytes || block.offset >= old.offset + old.bytes) continue;
    EXPECT_LE(old.lastReadFrame + options_.framesInFlight, frame_) << "a frame in flight reads what is overwritten";
    old.overwritten = true;
  }
  copy.blockOfPage[upload.page] = blocks_.size();
  blocks_.push_back(block);
}

/// Reads every resident group, as a frame may.
void Mirror::draw(const Copy& copy) {
  const Asset& asset = copy.reader->asset();
  EXPECT_TRUE(std::ranges::equal(copy.groups, streamer_.residentGroups(copy.id)));
  for (const Cluster& cluster : asset.clusters) {
    if (copy.groups[cluster.group] == 0) {
      ASSERT_TRUE(cluster.producer == kNone || copy.groups[cluster.producer] == 0) << "a group outlasts a coarser one";
      continue;
    }
    Block& block = blocks_[copy.blockOfPage.at(cluster.page)];
    ASSERT_FALSE(block.overwritten);
    block.lastReadFrame = frame_;
  }
  for (uint32_t mesh = 0; mesh < asset.meshes.size(); ++mesh) {
    EXPECT_EQ(copy.wholeFromLevels[mesh], firstWholeLevel(asset, mesh, copy.groups));
    const Cut cut = selectCut(asset, mesh, makeErrorView({}), 0.002F * (frame_ % 8), copy.groups);
    EXPECT_TRUE(findHoles(asset, mesh, cut).empty());
    EXPECT_TRUE(findOverlaps(asset, mesh, cut).empty());
  }
}

std::vector<uint32_t> Mirror::slotsOf(AssetId id, uint32_t group) const {
  const Copy& copy = copies_.at(id.index);
  const Range pages = pagesOf(copy.reader->asset(), copy.reader->asset().groups[group]);
  std::vector<uint32_t> slots;
  for (uint32_t page = pages.first; page < pages.end(); ++page) {
    slots.push_back(blocks_[copy.blockOfPage.at(page)].offset / VGEO_PAGE_BYTES);
  }
  return slots;
}

}  // namespace vgeo::test
