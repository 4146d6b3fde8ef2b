// POSIX. A port to another system replaces this file alone.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vgeo/byte_source.h>
#include <vgeo/files.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <random>
#include <system_error>
#include <tuple>

namespace vgeo {
namespace {

Error failure(const std::string& name, const std::string& action, int number) {
  return {ErrorCode::Io, name + ": can't " + action + ": " + std::generic_category().message(number)};
}

// A quarter of what a process may usually open. The rest is the host's.
constexpr size_t kMaxHeldFiles = 256;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }
  [[nodiscard]] int get() const { return number_; }
  bool close() { return ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

/// Tells a file from one that has taken its name.
auto identityOf(const struct stat& facts) { return std::tuple(facts.st_dev, facts.st_ino, facts.st_mtime); }

struct OpenFile {
  Descriptor descriptor;
  struct stat facts;
};

Result<OpenFile> openRegular(const std::filesystem::path& path, const std::string& name) {
  // Tested before opening, since opening a device or a pipe can itself block or act.
  struct stat facts{};
  if (::stat(path.c_str(), &facts) != 0) return failure(name, "open", errno);
  if (!S_ISREG(facts.st_mode)) return Error{ErrorCode::Io, name + ": not a regular file"};
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file.get() < 0 || ::fstat(file.get(), &facts) != 0) return failure(name, "open", errno);
  return OpenFile{std::move(file), facts};
}

class FileSource final : public ByteSource {
 public:
  FileSource(std::string name, std::filesystem::path absolute, OpenFile file)
      : name_(std::move(name)), path_(std::move(absolute)), file_(std::move(file)) {
    if (heldFiles++ < kMaxHeldFiles) return;
    --heldFiles;
    file_.descriptor.close();
  }
  ~FileSource() override { heldFiles -= isHeld() ? 1 : 0; }
  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] uint64_t size() const override { return file_.facts.st_size; }

  Status read(uint64_t offset, std::span<uint8_t> out) const override {
    if (isHeld()) return readFrom(file_, offset, out);
    const Result<OpenFile> again = openRegular(path_, name_);
    if (!again) return again.error();
    if (identityOf(again->facts) != identityOf(file_.facts))
      return Error{ErrorCode::Io, name_ + ": has changed since it was opened; load it again"};
    return readFrom(*again, offset, out);
  }

 private:
  [[nodiscard]] bool isHeld() const { return file_.descriptor.get() >= 0; }

  Status readFrom(const OpenFile& file, uint64_t offset, std::span<uint8_t> out) const {
    while (!out.empty()) {
      const ssize_t got = ::pread(file.descriptor.get(), out.data(), out.size(), static_cast<off_t>(offset));
      if (got < 0 && errno == EINTR) continue;
      if (got < 0) return failure(name_, "read", errno);
      if (got == 0) return Error{ErrorCode::Io, name_ + ": ends early, at byte " + std::to_string(offset)};
      out = out.subspan(got);
      offset += got;
    }
    return {};
  }

  static inline std::atomic<size_t> heldFiles = 0;
  std::string name_;
  std::filesystem::path path_;
  OpenFile file_;
};

class MemorySource final : public ByteSource {
 public:
  MemorySource(std::string name, std::vector<uint8_t> bytes) : name_(std::move(name)), bytes_(std::move(bytes)) {}
  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] uint64_t size() const override { return bytes_.size(); }

  Status read(uint64_t offset, std::span<uint8_t> out) const override {
    if (offset > size() || out.size() > size() - offset) return Error{ErrorCode::Io, name_ + ": read past the end"};
    std::copy_n(bytes_.data() + offset, out.size(), out.begin());
    return {};
  }

 private:
  std::string name_;
  std::vector<uint8_t> bytes_;
};

bool writeAll(Descriptor& file, std::span<const uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t put = ::write(file.get(), bytes.data(), bytes.size());
    if (put < 0 && errno != EINTR) return false;
    bytes = bytes.subspan(std::max<ssize_t>(put, 0));
  }
  // Without the sync, a power cut could leave the new name on a file whose bytes never arrived.
  return ::fdatasync(file.get()) == 0 && file.close();
}

}  // namespace

Result<std::shared_ptr<ByteSource>> openFileSource(const std::filesystem::path& path) {
  Result<OpenFile> file = openRegular(path, path.string());
  if (!file) return file.error();
  std::error_code error;
  std::filesystem::path absolute = std::filesystem::absolute(path, error);
  if (error) return failure(path.string(), "open", error.value());
  return std::shared_ptr<ByteSource>(
      std::make_shared<FileSource>(path.string(), std::move(absolute), std::move(*file)));
}

std::shared_ptr<ByteSource> makeMemorySource(std::string name, std::vector<uint8_t> bytes) {
  return std::make_shared<MemorySource>(std::move(name), std::move(bytes));
}

Result<std::vector<uint8_t>> readFile(const std::filesystem::path& path, uint64_t maxBytes) {
  const auto source = openFileSource(path);
  if (!source) return source.error();
  if ((*source)->size() > maxBytes) {
    return Error{ErrorCode::OutOfMemory, path.string() + ": has " + std::to_string((*source)->size()) +
                                             " bytes, and the limit is " + std::to_string(maxBytes)};
  }
  std::vector<uint8_t> bytes((*source)->size());
  if (Status read = (*source)->read(0, bytes); !read) return read.error();
  return bytes;
}

Status writeFileAtomically(const std::filesystem::path& path, std::span<const uint8_t> bytes) {
  const std::filesystem::path folder = path.parent_path();
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  if (error) return failure(path.string(), "make its folder", error.value());
  // A rename would put a plain file in the place of a device such as /dev/null.
  if (std::filesystem::is_other(path, error)) return Error{ErrorCode::Io, path.string() + ": not a regular file"};

  // Random, since writers on several machines may share the folder.
  std::random_device random;
  const auto temporary = folder / (".vgeo-" + std::to_string(uint64_t{random()} << 32 | random()) + ".tmp");
  Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0) return failure(path.string(), "write", errno);
  if (writeAll(file, bytes) && ::rename(temporary.c_str(), path.c_str()) == 0) return {};
  const int cause = errno;
  ::unlink(temporary.c_str());
  return failure(path.string(), "write", cause);
}

}  // namespace vgeo
