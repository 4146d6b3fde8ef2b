#include "import/gltf/document.h"

#include <algorithm>
#include <boost/url/pct_string_view.hpp>

#include "import/base64.h"
#include "import/gltf/compression.h"
#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo::gltf {
namespace {

constexpr uint32_t kJsonChunk = 0x4e4f534a;
constexpr uint32_t kBinaryChunk = 0x004e4942;
constexpr uint64_t kGlbHeaderBytes = 12;
constexpr uint64_t kChunkHeaderBytes = 8;

/// Those that we read, then those that change only shading or lights, which a cooked file has no place for.
constexpr std::array<std::string_view, 24> kAcceptedExtensions{"EXT_mesh_gpu_instancing",
                                                               "EXT_meshopt_compression",
                                                               "EXT_texture_webp",
                                                               "KHR_draco_mesh_compression",
                                                               "KHR_materials_emissive_strength",
                                                               "KHR_materials_pbrSpecularGlossiness",
                                                               "KHR_mesh_quantization",
                                                               "KHR_meshopt_compression",
                                                               "KHR_node_visibility",
                                                               "KHR_texture_basisu",
                                                               "KHR_texture_transform",
                                                               "MSFT_texture_dds",
                                                               "KHR_lights_punctual",
                                                               "KHR_materials_anisotropy",
                                                               "KHR_materials_clearcoat",
                                                               "KHR_materials_diffuse_transmission",
                                                               "KHR_materials_dispersion",
                                                               "KHR_materials_ior",
                                                               "KHR_materials_iridescence",
                                                               "KHR_materials_sheen",
                                                               "KHR_materials_specular",
                                                               "KHR_materials_transmission",
                                                               "KHR_materials_unlit",
                                                               "KHR_materials_volume"};

void checkVersion(const Field& asset) {
  const std::string_view version = asset["version"].text();
  if (version.empty()) asset["version"].fail("is missing, so this is not a glTF file");
  if (!version.starts_with("2.")) asset["version"].fail("is " + inQuotes(version) + "; export as glTF 2.0");
  if (const std::string_view least = asset["minVersion"].text("2.0"); least != "2.0") {
    asset["minVersion"].fail("is " + inQuotes(least) + "; export as glTF 2.0");
  }
}

void checkRequiredExtensions(const Field& required) {
  for (size_t i = 0; i < required.size(); ++i) {
    const std::string_view name = required.element(i).text();
    if (std::ranges::find(kAcceptedExtensions, name) != kAcceptedExtensions.end()) continue;
    required.fail("names " + inQuotes(name) + ", which the cooker doesn't support; export without it");
  }
}

std::array<uint32_t, 2> readTwoWords(const ByteSource& file, uint64_t offset) {
  std::array<uint32_t, 2> words{};
  readBytes(file, offset, {reinterpret_cast<uint8_t*>(words.data()), sizeof(words)});
  return words;
}

/// Any bytes can pass for vertices, so a model must not reach for files that were never meant as its own.
void checkIsBufferPath(const Field& uri, const std::string& path) {
  const std::string extension = lowerCase(utf8FromPath(pathFromUtf8(path).extension()));
  const bool staysInside = ('/' + path).find("/../") == std::string::npos;
  if (staysInside || extension == ".bin" || extension == ".glbin" || extension == ".glbuf") return;
  uri.fail("is " + inQuotes(path) + ": a buffer outside the model's folder must be a .bin file");
}

}  // namespace

std::vector<uint8_t> ByteRange::readAll() const {
  std::vector<uint8_t> bytes(size);
  read(0, bytes);
  return bytes;
}

Document::Document(std::shared_ptr<ByteSource> file, ModelFiles& files)
    : file_(std::move(file)), files_(files), storedBytes_(file_->size()) {
  json_ = parseJson(readStart(*file_, 4) == "glTF" ? readContainer() : readStart(*file_, file_->size()));
  checkVersion((*this)["asset"]);
  checkRequiredExtensions((*this)["extensionsRequired"]);
}

std::string Document::readContainer() {
  if (file_->size() < kGlbHeaderBytes) throw CookError("the file is cut short within its GLB header");
  const auto [version, length] = readTwoWords(*file_, 4);
  if (version != 2) throw CookError("the GLB header has version " + std::to_string(version) + "; export as glTF 2.0");
  if (length > file_->size()) {
    throw CookError("the file is cut short: its header says " + std::to_string(length) + " bytes, and it has " +
                    std::to_string(file_->size()) + "; export or copy it again");
  }
  std::string json;
  for (uint64_t at = kGlbHeaderBytes; at + kChunkHeaderBytes <= length && !binaryChunk_.source;) {
    const auto [bytes, type] = readTwoWords(*file_, at);
    const ByteRange chunk{file_, at + kChunkHeaderBytes, bytes};
    if (chunk.offset + bytes > length) {
      throw CookError("the GLB chunk at byte " + std::to_string(at) + " runs past the end of the file");
    }
    if (at == kGlbHeaderBytes && type == kJsonChunk) {
      json.resize(bytes);
      chunk.read(0, {reinterpret_cast<uint8_t*>(json.data()), json.size()});
    } else if (type == kBinaryChunk) {
      binaryChunk_ = chunk;
    }
    at = chunk.offset + bytes;
  }
  if (json.empty()) throw CookError("the GLB file doesn't start with a JSON chunk");
  return json;
}

ByteRange Document::buffer(const Field& reference) {
  const uint32_t index = reference.indexInto((*this)["buffers"]);
  if (const auto known = buffers_.find(index); known != buffers_.end()) return known->second;
  const Field entry = (*this)["buffers"].element(index);
  const Field uri = entry["uri"];
  ByteRange range = binaryChunk_;
  if (!uri) {
    if (index != 0 || !range.source) entry.fail("has no uri, and is not the binary chunk of a GLB file");
  } else if (isDataUri(uri.text())) {
    range = {makeMemorySource(entry.place(), decodeDataUri(uri))};
  } else {
    std::optional<std::string> path = files_.find(percentDecoded(uri.text()));
    if (!path) path = files_.find(uri.text());
    if (!path) uri.fail("is " + inQuotes(uri.text()) + ", which was not found; keep it beside the model");
    checkIsBufferPath(uri, *path);
    std::shared_ptr<ByteSource>& source = bufferFiles_[*path];
    if (!source) {
      source = files_.open(pathFromUtf8(*path));
      storedBytes_ += source->size();
    }
    range = {source};
  }
  const uint64_t present = uri ? range.source->size() : range.size;
  range.size = entry["byteLength"].whole();
  if (range.size > present) {
    const bool isFile = uri && !isDataUri(uri.text());
    entry.fail((isFile ? '(' + inQuotes(uri.text()) + ") " : "") + "is cut short: it should have " +
               std::to_string(range.size) + " bytes, and has " + std::to_string(present));
  }
  return buffers_[index] = range;
}

ByteRange Document::storedRange(const Field& view) {
  const ByteRange whole = buffer(view["buffer"]);
  const uint64_t offset = view["byteOffset"].whole(0);
  const uint64_t size = view["byteLength"].whole();
  if (offset + size > whole.size) {
    view.fail("is out of range: it ends at byte " + std::to_string(offset + size) + " of a buffer of " +
              std::to_string(whole.size));
  }
  return {whole.source, whole.offset + offset, size};
}

ByteRange Document::view(const Field& reference) {
  const uint32_t index = reference.indexInto((*this)["bufferViews"]);
  const Field entry = (*this)["bufferViews"].element(index);
  Field compressed = entry.extension("KHR_meshopt_compression");
  if (!compressed) compressed = entry.extension("EXT_meshopt_compression");
  if (!compressed) return storedRange(entry);
  ByteRange& decoded = decodedViews_[index];
  if (!decoded.source) {
    const ByteRange stored = storedRange(compressed);
    const uint64_t size = entry["byteLength"].whole();
    chargeDecoded(entry, size + stored.size);
    decoded = {makeMemorySource(entry.place(), decodeMeshopt(compressed, stored.readAll(), size)), 0, size};
  }
  return decoded;
}

void Document::chargeDecoded(const Field& field, uint64_t bytes) {
  decodedBytes_ += bytes;
  if (decodedBytes_ <= decodedBytesAllowed(storedBytes_)) return;
  field.fail("brings the decoded size to " + std::to_string(decodedBytes_) + " bytes, above the limit of " +
             std::to_string(decodedBytesAllowed(storedBytes_)) + " for a model of " + std::to_string(storedBytes_));
}

bool isDataUri(std::string_view uri) { return lowerCase(uri.substr(0, 5)) == "data:"; }

std::vector<uint8_t> decodeDataUri(const Field& uri) {
  const std::string_view text = uri.text();
  const size_t comma = text.find(',');
  if (comma == std::string_view::npos || !text.substr(0, comma).ends_with(";base64")) uri.fail("is not base64");
  std::optional<std::vector<uint8_t>> bytes = decodeBase64(text.substr(comma + 1));
  if (!bytes) uri.fail("holds a character that is not base64");
  return *std::move(bytes);
}

std::string percentDecoded(std::string_view uri) {
  const auto escaped = boost::urls::make_pct_string_view(uri);
  return escaped ? escaped->decode() : std::string(uri);
}

}  // namespace vgeo::gltf
