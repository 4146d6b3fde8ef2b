#include <vgeo/asset_reader.h>
#include <vgeo/checksum.h>
#include <vgeo/memory_check.h>
#include <vgeo/validate.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <numeric>
#include <string_view>

#include "header.h"
#include "page_decoder.h"
#include "tables.h"

namespace vgeo {
namespace {

Error corrupt(const std::string& cause) { return {ErrorCode::Corrupt, cause + "; the file is damaged, cook it again"}; }

Result<Header> readHeader(const ByteSource& source) {
  Header header{.magic = {}};
  const std::span bytes(reinterpret_cast<uint8_t*>(&header), std::min<uint64_t>(sizeof header, source.size()));
  if (bytes.empty()) return Error{ErrorCode::Corrupt, "the file is empty"};
  if (Status read = source.read(0, bytes); !read) return read.error();
  if (std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size())
          .starts_with("version https://git-lfs")) {
    return Error{ErrorCode::Corrupt, "this is a Git LFS pointer, not the asset; run git lfs pull"};
  }
  if (bytes.size() >= kMagic.size() && header.magic != kMagic) {
    return Error{ErrorCode::Corrupt,
                 "not a .vgeo that vgcook wrote: it is another tool's file, or its start is damaged"};
  }
  if (bytes.size() < sizeof header) return corrupt("it ends inside its header");
  if (header.version > kFormatVersion) {
    return Error{ErrorCode::Unsupported, "format version " + std::to_string(header.version) +
                                             " is newer than this vgeo, which reads up to version " +
                                             std::to_string(kFormatVersion) + "; update vgeo"};
  }
  if (header.headerChecksum != checksum(bytes.first(offsetof(Header, headerChecksum))) || header.version == 0) {
    return corrupt("its header fails the checksum");
  }
  if (header.fileBytes != source.size()) {
    return corrupt("it has " + std::to_string(source.size()) + " bytes of " + std::to_string(header.fileBytes));
  }
  if (header.storedTableBytes > header.fileBytes - sizeof header ||
      header.tableBytes > kTableAllowanceBytes + kMaxTableRatio * header.storedTableBytes) {
    return corrupt("its tables claim more bytes than it can hold");
  }
  return header;
}

/// The buffer grows with what really comes out, since a small file can claim large tables.
Result<std::vector<uint8_t>> decompressTables(std::span<const uint8_t> stored, uint64_t claimedBytes) {
  constexpr uint64_t kUsualRatio = 8;
  for (uint64_t room = kUsualRatio * stored.size() + 1;; room *= 2) {
    room = std::min(room, claimedBytes);
    if (Status fits = checkMemory(room, "its tables"); !fits) return fits.error();
    std::vector<uint8_t> tables(room);
    const size_t bytes = ZSTD_decompress(tables.data(), room, stored.data(), stored.size());
    if (bytes == claimedBytes) return tables;
    if (ZSTD_getErrorCode(bytes) == ZSTD_error_memory_allocation)
      return Error{ErrorCode::OutOfMemory, "its tables: out of memory"};
    if (ZSTD_getErrorCode(bytes) != ZSTD_error_dstSize_tooSmall || room == claimedBytes) {
      return corrupt("its tables don't decompress");
    }
  }
}

Result<Asset> readTables(const ByteSource& source, const Header& header) {
  if (Status fits = checkMemory(header.storedTableBytes, "its tables"); !fits) return fits.error();
  std::vector<uint8_t> stored(header.storedTableBytes);
  if (Status read = source.read(sizeof header, stored); !read) return read.error();
  if (checksum(stored) != header.tableChecksum) return corrupt("its tables fail the checksum");
  const Result<std::vector<uint8_t>> tables = decompressTables(stored, header.tableBytes);
  if (!tables) return tables.error();
  // A record is up to twice as large in memory as in the file, and its list may have to move as it grows.
  constexpr uint64_t kParsedBytesPerByte = 6;
  if (Status fits = checkMemory(kParsedBytesPerByte * tables->size(), "its tables"); !fits) return fits.error();
  Result<Asset> asset = parseTables(*tables);
  if (!asset) return asset;
  if (Status valid = validateTables(*asset); !valid) return valid.error();
  const Blob last = asset->blobs.empty() ? Blob{} : asset->blobs.back();
  if (last.offset + last.bytes != header.fileBytes - sizeof header - header.storedTableBytes) {
    return corrupt("its blobs don't end where the file does");
  }
  return asset;
}

/// An assembly's file, inside its asset's. It has checksums of its own.
class AssemblySource : public ByteSource {
 public:
  AssemblySource(std::shared_ptr<ByteSource> whole, uint64_t offset, uint64_t size)
      : whole_(std::move(whole)), offset_(offset), size_(size) {}

  [[nodiscard]] std::string name() const override { return whole_->name() + ": its assembly"; }
  [[nodiscard]] uint64_t size() const override { return size_; }
  Status read(uint64_t offset, std::span<uint8_t> out) const override {
    if (offset > size_ || out.size() > size_ - offset) return corrupt("a read runs past its end");
    return whole_->read(offset_ + offset, out);
  }

 private:
  std::shared_ptr<ByteSource> whole_;
  uint64_t offset_;
  uint64_t size_;
};

}  // namespace

Result<AssetReader> AssetReader::open(std::shared_ptr<ByteSource> source) {
  if (!source) return Error{ErrorCode::InvalidArgument, "the byte source is null"};
  Result<AssetReader> reader = openTables(std::move(source));
  if (!reader || reader->asset_.assembly.blob == kNone) return reader;
  if (const Status opened = reader->openAssembly(); !opened) return reader->named(opened.error());
  return reader;
}

Status AssetReader::openAssembly() {
  const Blob& blob = asset_.blobs[asset_.assembly.blob];
  Result<AssetReader> assembly =
      openTables(std::make_shared<AssemblySource>(source_, blobsOffset_ + blob.offset, blob.bytes));
  if (!assembly) return assembly.error();
  assembly_ = std::make_shared<const AssetReader>(*std::move(assembly));
  return validateAssembly(asset_, assembly_->asset());
}

Result<AssetReader> AssetReader::openTables(std::shared_ptr<ByteSource> source) {
  AssetReader reader;
  reader.source_ = std::move(source);
  const Result<Header> header = readHeader(*reader.source_);
  if (!header) return reader.named(header.error());
  Result<Asset> asset = readTables(*reader.source_, *header);
  if (!asset) return reader.named(asset.error());
  reader.asset_ = *std::move(asset);
  reader.formatVersion_ = header->version;
  reader.blobsOffset_ = sizeof(Header) + header->storedTableBytes;
  reader.listPageClusters();
  return reader;
}

Result<AssetReader> AssetReader::open(const std::filesystem::path& path) {
  auto source = openFileSource(path);
  if (!source) return source.error();
  return open(*std::move(source));
}

void AssetReader::listPageClusters() {
  pageStarts_.assign(asset_.pages.size() + 1, 0);
  for (const Cluster& cluster : asset_.clusters) ++pageStarts_[cluster.page + 1];
  std::partial_sum(pageStarts_.begin(), pageStarts_.end(), pageStarts_.begin());
  std::vector<uint32_t> next = pageStarts_;
  pageClusters_.resize(asset_.clusters.size());
  for (uint32_t i = 0; i < asset_.clusters.size(); ++i) pageClusters_[next[asset_.clusters[i].page]++] = i;
}

Error AssetReader::named(Error error) const {
  const std::string prefix = source_->name() + ": ";
  if (!error.message.starts_with(prefix)) error.message.insert(0, prefix);
  return error;
}

std::span<const uint32_t> AssetReader::clustersOf(uint32_t page) const {
  return std::span(pageClusters_).subspan(pageStarts_[page], pageStarts_[page + 1] - pageStarts_[page]);
}

uint32_t AssetReader::slotOf(uint32_t cluster) const {
  const auto clusters = clustersOf(asset_.clusters[cluster].page);
  return static_cast<uint32_t>(std::ranges::lower_bound(clusters, cluster) - clusters.begin());
}

Result<std::vector<uint8_t>> AssetReader::readBlob(uint32_t blob) const {
  if (blob >= asset_.blobs.size()) return named({ErrorCode::InvalidArgument, "no blob " + std::to_string(blob)});
  const Blob& place = asset_.blobs[blob];
  if (Status fits = checkMemory(place.bytes, "blob " + std::to_string(blob)); !fits) return named(fits.error());
  std::vector<uint8_t> bytes(place.bytes);
  if (Status read = source_->read(blobsOffset_ + place.offset, bytes); !read) return named(read.error());
  if (checksum(bytes) != place.checksum) {
    return named(corrupt("the " + std::to_string(place.bytes) + " bytes at offset " +
                         std::to_string(blobsOffset_ + place.offset) + " fail their checksum"));
  }
  return bytes;
}

Status AssetReader::decodePage(uint32_t page, std::span<const uint8_t> blob, std::span<uint32_t> words) const {
  if (page >= asset_.pages.size() || words.size_bytes() < asset_.pages[page].decodedBytes) {
    return named({ErrorCode::InvalidArgument, "no page " + std::to_string(page) + ", or too few words for it"});
  }
  const Status decoded =
      decodePageBlob(asset_, clustersOf(page), blob, words.first(asset_.pages[page].decodedBytes / 4));
  if (!decoded) return named(corrupt("page " + std::to_string(page) + ": " + decoded.error().message));
  return {};
}

Result<std::vector<uint32_t>> AssetReader::readPage(uint32_t page) const {
  if (page >= asset_.pages.size()) return named({ErrorCode::InvalidArgument, "no page " + std::to_string(page)});
  const auto blob = readBlob(asset_.pages[page].blob);
  if (!blob) return blob.error();
  std::vector<uint32_t> words(asset_.pages[page].decodedBytes / 4);
  if (Status decoded = decodePage(page, *blob, words); !decoded) return decoded.error();
  return words;
}

}  // namespace vgeo
