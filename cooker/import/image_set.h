// The images of a model, as its materials ask for them. Only bytes that are an image get in.
#pragma once

#include "import/import_log.h"
#include "import/model_files.h"
#include "scene/source_scene.h"

namespace vgeo {

/// Each `add` gives the image's index, or kNone with a warning for one that is missing or of a kind that we don't read.
/// It throws CookError for what is no image, damaged or too large.
class ImageSet {
 public:
  ImageSet(ModelFiles& files, ImportLog& log) : files_(files), log_(log) {}

  /// A path as the model spells it.
  uint32_t addReference(const std::string& reference);
  /// A path from the settings: absolute, or from the model's folder. It must exist.
  uint32_t addFile(const std::filesystem::path& path);
  /// `name` may be empty. `place` says where the image is, for messages.
  uint32_t addEmbedded(std::vector<uint8_t> bytes, const std::string& name, const std::string& place);

  /// Gives a KTX2 or DDS image that has no fallback yet the texels of `readable`, which may be kNone.
  void setFallback(uint32_t index, uint32_t readable);
  /// The same from an image file of the same stem, if there is one. `index` may be kNone.
  void findFallback(uint32_t index);

  [[nodiscard]] const SourceImage& image(uint32_t index) const { return entries_[index].image; }
  [[nodiscard]] bool hasAlpha(uint32_t index) const { return entries_[index].hasAlpha; }
  [[nodiscard]] uint64_t hash(uint32_t index) const { return entries_[index].hash; }

  /// Moves out the images that `materials` use, in the order of their first use, and renumbers the textures.
  std::vector<SourceImage> takeUsed(std::vector<Material>& materials);

 private:
  struct Entry {
    SourceImage image;
    uint64_t hash = 0;
    bool hasAlpha = false;
    std::string stem;  ///< Its path or name without the extension. Empty for an embedded image with no name.
  };
  std::optional<Entry> inspect(std::vector<uint8_t> bytes, const std::string& subject);
  uint32_t insert(Entry entry);

  ModelFiles& files_;
  ImportLog& log_;
  std::vector<Entry> entries_;
  std::map<std::string, uint32_t> byPath_;
};

/// Eight hexadecimal digits, for made-up names.
std::string shortHash(uint64_t hash);

}  // namespace vgeo
