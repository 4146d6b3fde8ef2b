// A glTF or GLB file: its JSON, and the bytes of its buffer views wherever and however they are stored.
#pragma once

#include "import/gltf/field.h"
#include "import/model_files.h"

namespace vgeo::gltf {

/// A range of a file, or of bytes that were decoded.
struct ByteRange {
  std::shared_ptr<ByteSource> source;
  uint64_t offset = 0;
  uint64_t size = 0;

  void read(uint64_t at, std::span<uint8_t> out) const { readBytes(*source, offset + at, out); }
  [[nodiscard]] std::vector<uint8_t> readAll() const;
};

class Document {
 public:
  /// Reads the JSON alone, and refuses versions and required extensions that we don't know. Throws CookError.
  Document(std::shared_ptr<ByteSource> file, ModelFiles& files);

  Field operator[](std::string_view key) const { return Field(json_.get(), "")[key]; }

  /// The buffer view whose index is `reference`. One that meshoptimizer compressed is decoded now.
  ByteRange view(const Field& reference);

  /// Counts `bytes` that `field` is about to make us allocate, and throws when the files are too small to justify them.
  void chargeDecoded(const Field& field, uint64_t bytes);

 private:
  std::string readContainer();
  ByteRange buffer(const Field& reference);
  ByteRange storedRange(const Field& view);

  std::shared_ptr<ByteSource> file_;
  ModelFiles& files_;
  std::shared_ptr<const nlohmann::json> json_;
  ByteRange binaryChunk_;
  std::map<uint32_t, ByteRange> buffers_;
  std::map<std::string, std::shared_ptr<ByteSource>> bufferFiles_;
  std::map<uint32_t, ByteRange> decodedViews_;
  uint64_t storedBytes_ = 0;
  uint64_t decodedBytes_ = 0;
};

bool isDataUri(std::string_view uri);
std::vector<uint8_t> decodeDataUri(const Field& uri);

/// A URI with a % that starts no escape was never escaped, and stays as it is.
std::string percentDecoded(std::string_view uri);

}  // namespace vgeo::gltf
