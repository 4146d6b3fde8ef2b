#include "import/image_set.h"

#include <vgeo/checksum.h>
#include <vgeo/gpu_image.h>
#include <vgeo/images.h>

#include <algorithm>

#include "image/bitmap.h"
#include "image/readable.h"
#include "scene/input_limits.h"
#include "scene/text.h"

namespace vgeo {
namespace {

/// The last part of `name` without its extension, holding nothing that a file's name can't.
std::string safeStem(std::string name) {
  constexpr size_t kLongestStem = 100;
  name.erase(0, name.find_last_of("/\\") + 1);
  name.resize(std::min({name.size(), name.rfind('.'), kLongestStem}));
  const auto unsafe = [](char c) {
    return static_cast<unsigned char>(c) < ' ' || std::string_view("<>:\"|?*").find(c) != std::string_view::npos;
  };
  std::ranges::replace_if(name, unsafe, '_');
  return name.empty() ? "image" : validUtf8(name);
}

/// A damaged KTX2 or DDS file counts as unsupported, so that it costs the model one texture and not its cook.
Result<ImageHeader> probeAnyImage(std::span<const uint8_t> file) {
  if (!isGpuImage(file)) return probeImage(file);
  const Result<GpuImageHeader> header = probeGpuImage(file);
  if (!header) return Error{ErrorCode::Unsupported, header.error().message};
  return ImageHeader{header->mimeType, header->width, header->height, header->channels == 4};
}

}  // namespace

std::string shortHash(uint64_t hash) {
  std::string digits;
  for (int shift = 60; shift >= 32; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  return digits;
}

uint32_t ImageSet::addReference(const std::string& reference) {
  if (const std::optional<std::string> found = files_.search(reference)) return addFile(pathFromUtf8(*found));
  log_.warn("the texture " + inQuotes(reference) + " was not found, and is left out; " +
            remedyForMissing(reference, "put it beside the model, or embed the textures when you export"));
  return kNone;
}

uint32_t ImageSet::addFile(const std::filesystem::path& path) {
  const std::string relative = path.is_absolute() ? files_.relativePath(path) : utf8FromPath(path);
  if (const auto known = byPath_.find(relative); known != byPath_.end()) return known->second;
  const std::string subject = "the texture " + inQuotes(relative);
  const std::shared_ptr<ByteSource> file = files_.open(path);
  checkLimit(subject, file->size(), kMaxImageFileBytes, "bytes");
  std::vector<uint8_t> bytes(file->size());
  readBytes(*file, 0, bytes);
  std::optional<Entry> entry = inspect(std::move(bytes), subject);
  if (entry) {
    entry->image.path = validUtf8(relative);
    entry->stem = utf8FromPath(pathFromUtf8(relative).replace_extension());
  }
  return byPath_[relative] = entry ? insert(std::move(*entry)) : kNone;
}

uint32_t ImageSet::addEmbedded(std::vector<uint8_t> bytes, const std::string& name, const std::string& place) {
  std::optional<Entry> entry = inspect(std::move(bytes), place);
  if (!entry) return kNone;
  // The hash keeps equal names apart, whatever the order of the images in the model.
  const std::string path = "embedded/" + safeStem(name) + '-' + shortHash(entry->hash) + '.' +
                           std::string(imageExtension(entry->image.mimeType));
  const auto known = byPath_.find(path);
  if (known != byPath_.end() && known->second != kNone && hash(known->second) == entry->hash) return known->second;
  entry->image.path = path;
  entry->image.insideModel = true;
  if (!name.empty()) entry->stem = safeStem(name);
  return byPath_[path] = insert(std::move(*entry));
}

void ImageSet::setFallback(uint32_t index, uint32_t readable) {
  SourceImage& target = entries_[index].image;
  if (readable == kNone || !isGpuImage(target.bytes) || !target.fallback.empty()) return;
  if (!isGpuImage(image(readable).bytes)) target.fallback = image(readable).bytes;
}

void ImageSet::findFallback(uint32_t index) {
  if (index == kNone || entries_[index].stem.empty() || !isGpuImage(image(index).bytes)) return;
  for (const char* extension : kReadableExtensions) {
    if (!image(index).fallback.empty()) return;
    const std::string name = entries_[index].stem + extension;
    const std::optional<std::string> found = image(index).insideModel ? files_.search(name) : files_.find(name);
    if (found) setFallback(index, addFile(pathFromUtf8(*found)));
  }
}

std::optional<ImageSet::Entry> ImageSet::inspect(std::vector<uint8_t> bytes, const std::string& subject) {
  const Result<ImageHeader> header = probeAnyImage(bytes);
  if (header) {
    const uint64_t hash = checksum(bytes);
    return Entry{{"", std::string(header->mimeType), std::move(bytes)}, hash, header->hasAlpha};
  }
  const std::string fault = subject + ' ' + header.error().message;
  if (header.error().code != ErrorCode::Unsupported) throw CookError(fault);
  log_.warn(fault + ", and is left out; save it as PNG, JPEG, WebP, TGA, KTX2 or DDS");
  return std::nullopt;
}

uint32_t ImageSet::insert(Entry entry) {
  entries_.push_back(std::move(entry));
  return static_cast<uint32_t>(entries_.size() - 1);
}

std::vector<SourceImage> ImageSet::takeUsed(std::vector<Material>& materials) {
  std::vector<SourceImage> used;
  std::vector<uint32_t> newIndex(entries_.size(), kNone);
  for (Material& material : materials) {
    for (const auto slot : kTextureSlots) {
      uint32_t& index = (material.*slot).image;
      if (index == kNone) continue;
      if (newIndex[index] == kNone) {
        newIndex[index] = static_cast<uint32_t>(used.size());
        used.push_back(std::move(entries_[index].image));
      }
      index = newIndex[index];
    }
  }
  return used;
}

}  // namespace vgeo
