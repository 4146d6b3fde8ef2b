#include "import/assimp/load.h"

#include <assimp/BaseImporter.h>
#include <assimp/config.h>

#include <algorithm>
#include <assimp/IOStream.hpp>
#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>

#include "import/model_files.h"
#include "scene/cook_error.h"
#include "scene/text.h"

namespace vgeo {
namespace {

/// Assimp turns every exception into text, or swallows it. The first of ours is kept here to be thrown again.
template <class Action>
auto keepingFailure(std::exception_ptr& failure, Action action) -> decltype(action()) {
  try {
    if (!failure) return action();
  } catch (...) {
    failure = std::current_exception();
  }
  return {};
}

class SourceStream : public Assimp::IOStream {
 public:
  SourceStream(std::shared_ptr<ByteSource> source, std::exception_ptr& failure)
      : source_(std::move(source)), failure_(failure) {}

  size_t Read(void* out, size_t size, size_t count) override {
    count = size == 0 ? 0 : std::min<size_t>(count, (source_->size() - position_) / size);
    return keepingFailure(failure_, [&] {
      readBytes(*source_, position_, {static_cast<uint8_t*>(out), size * count});
      position_ += size * count;
      return count;
    });
  }
  aiReturn Seek(size_t offset, aiOrigin origin) override {
    const size_t target = offset + (origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? position_ : FileSize());
    if (target > FileSize()) return aiReturn_FAILURE;
    position_ = target;
    return aiReturn_SUCCESS;
  }
  [[nodiscard]] size_t Tell() const override { return position_; }
  [[nodiscard]] size_t FileSize() const override { return source_->size(); }
  size_t Write(const void*, size_t, size_t) override { return 0; }
  void Flush() override {}

 private:
  std::shared_ptr<ByteSource> source_;
  std::exception_ptr& failure_;
  size_t position_ = 0;
};

class ServedFiles : public Assimp::IOSystem {
 public:
  ServedFiles(std::string modelName, std::shared_ptr<ByteSource> model, OpenCompanion openCompanion,
              std::exception_ptr& failure)
      : modelName_(std::move(modelName)),
        model_(std::move(model)),
        openCompanion_(std::move(openCompanion)),
        failure_(failure) {}

  // Told "no", Assimp would try spellings of its own.
  bool Exists(const char*) const override { return true; }
  [[nodiscard]] char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* name, const char*) override {
    const auto source = keepingFailure(failure_, [&] { return name == modelName_ ? model_ : openCompanion_(name); });
    return source ? new SourceStream(source, failure_) : nullptr;
  }
  void Close(Assimp::IOStream* stream) override { delete stream; }

 private:
  std::string modelName_;
  std::shared_ptr<ByteSource> model_;
  OpenCompanion openCompanion_;
  std::exception_ptr& failure_;
};

[[noreturn]] void refuse(const Assimp::Importer& importer, const std::string& modelName) {
  std::string cause = validUtf8(importer.GetErrorString());
  if (cause == std::bad_alloc().what()) throw std::bad_alloc();
  if (const size_t at = cause.find(modelName); at != std::string::npos) cause.replace(at, modelName.size(), "model");
  throw CookError("the file is damaged, cut short or of another format: " + inQuotes(cause));
}

}  // namespace

std::unique_ptr<aiScene> loadScene(const std::shared_ptr<ByteSource>& model, const std::string& extension,
                                   const OpenCompanion& openCompanion) {
  const std::string name = "$model." + extension;
  std::exception_ptr failure;
  Assimp::Importer importer;
  // Else a file that its reader declines goes on to every other reader that Assimp has.
  std::vector<std::unique_ptr<Assimp::BaseImporter>> others;
  for (size_t i = importer.GetImporterCount(); i-- > 0;) {
    Assimp::BaseImporter* reader = importer.GetImporter(i);
    std::set<std::string> extensions;
    reader->GetExtensionList(extensions);
    if (!extensions.contains(extension) && importer.UnregisterLoader(reader) == aiReturn_SUCCESS) {
      others.emplace_back(reader);
    }
  }
  importer.SetIOHandler(new ServedFiles(name, model, openCompanion, failure));
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);

  const aiScene* scene = importer.ReadFile(name, 0);
  if (failure) std::rethrow_exception(failure);
  if (scene == nullptr || scene->mRootNode == nullptr) refuse(importer, name);
  return std::unique_ptr<aiScene>(importer.GetOrphanedScene());
}

}  // namespace vgeo
