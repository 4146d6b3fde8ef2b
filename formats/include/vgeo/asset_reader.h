// Opens a .vgeo. The file is untrusted: whatever it holds, the result is valid data or an error that names it.
#pragma once

#include <vgeo/asset.h>
#include <vgeo/byte_source.h>
#include <vgeo/page_layout.h>

namespace vgeo {

/// Immutable once open, so any number of threads may use one.
class AssetReader {
 public:
  /// Reads the header and the tables, its assembly's too, and nothing else. The tables have passed validateTables.
  static Result<AssetReader> open(std::shared_ptr<ByteSource> source);
  static Result<AssetReader> open(const std::filesystem::path& path);

  [[nodiscard]] const Asset& asset() const { return asset_; }
  [[nodiscard]] const ByteSource& source() const { return *source_; }
  [[nodiscard]] uint32_t formatVersion() const { return formatVersion_; }

  /// The file inside Assembly::blob, or null if the asset has no assembly. Its one mesh lies in the asset's space.
  /// Its materials have no textures: use the asset's, which have the same numbers.
  [[nodiscard]] const AssetReader* assembly() const { return assembly_.get(); }
  /// The bytes of that file, or null. A Streamer loads them as an asset of their own.
  [[nodiscard]] std::shared_ptr<ByteSource> assemblySource() const { return assembly_ ? assembly_->source_ : nullptr; }

  /// The clusters that a page holds, ascending. A cluster's place here is its slot in the decoded page.
  [[nodiscard]] std::span<const uint32_t> clustersOf(uint32_t page) const;
  [[nodiscard]] uint32_t slotOf(uint32_t cluster) const;

  /// Reads a blob (an image, or a page as stored) and tests its checksum.
  [[nodiscard]] Result<std::vector<uint8_t>> readBlob(uint32_t blob) const;

  /// Decodes a page's blob into the layout of page_layout.h, where every offset, count and vertex number is in range.
  /// `words` must hold Page::decodedBytes. It is written and never read, so it may be write-combined memory.
  Status decodePage(uint32_t page, std::span<const uint8_t> blob, std::span<uint32_t> words) const;

  /// readBlob, then decodePage.
  [[nodiscard]] Result<std::vector<uint32_t>> readPage(uint32_t page) const;

 private:
  AssetReader() = default;
  static Result<AssetReader> openTables(std::shared_ptr<ByteSource> source);
  Status openAssembly();
  void listPageClusters();
  [[nodiscard]] Error named(Error error) const;

  std::shared_ptr<ByteSource> source_;
  Asset asset_;
  std::shared_ptr<const AssetReader> assembly_;
  uint32_t formatVersion_ = 0;
  uint64_t blobsOffset_ = 0;
  std::vector<uint32_t> pageClusters_;
  std::vector<uint32_t> pageStarts_;
};

}  // namespace vgeo
